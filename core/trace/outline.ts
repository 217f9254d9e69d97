// Which passage of a document each line belongs to: that of a requirement, a story or a unit.
import { foldName } from "../text/phrases.ts";
import type { Line } from "../text/scan.ts";

export interface Opening {
  form: "heading" | "item" | "row" | "paragraph";
  /** The text without leading markers and emphasis. A table row has one text for each cell. */
  texts: string[];
  line: Line;
}

const LIST_MARKER = /^[\s>]*(?:(?:[-*+]|\d{1,9}[.)])\s+|[・●■])(?:\[[ xX]\]\s+)?/;
const DECORATION = /^(?:[\s>*_`[(（【「]|<[^<>]{1,80}>|\d+(?:\.\d+)*\.?\s|\p{Extended_Pictographic}\uFE0F?)+/u;
const bare = (text: string) => text.replace(DECORATION, "");

function openingOf(line: Line): Opening | undefined {
  if (line.kind === "heading") return { form: "heading", texts: [bare(line.title)], line };
  if (line.kind !== "text" && line.kind !== "code") return undefined;
  const marker = LIST_MARKER.exec(line.text)?.[0];
  if (marker) return { form: "item", texts: [bare(line.text.slice(marker.length))], line };
  const isRow = /^\s*\||^\S+ +\| /.test(line.text);
  return isRow
    ? { form: "row", texts: line.text.split("|").map(bare).filter(Boolean), line }
    : { form: "paragraph", texts: [bare(line.text)], line };
}

interface Passage<Owner> {
  owner: Owner;
  form: Opening["form"];
  /** A heading's level, or else the indentation. */
  depth: number;
}

const indentationOf = ({ text }: Line) => text.search(/\S|$/);

function endsAt({ form, depth }: Passage<unknown>, { form: next, line }: Opening, runsOn: boolean): boolean {
  if (line.kind === "heading") return form !== "heading" || line.level <= depth;
  if (form === "item") return indentationOf(line) <= depth && !(next === "paragraph" && runsOn);
  return form === "row";
}

/**
 * The owner of each line, where `ownerOf` says which lines open a passage. A heading's passage is its section, a list
 * item's what is indented under it, and a paragraph's runs up to the next of its kind or the next heading.
 */
export function ownersOfLines<Owner>(
  lines: readonly Line[],
  ownerOf: (opening: Opening, within: { owner: Owner; form: Opening["form"] } | undefined) => Owner | undefined,
): (Owner | undefined)[] {
  let open: Passage<Owner>[] = [];
  return lines.map((line, index) => {
    if (line.kind === "fence-close") open = open.filter(({ form }) => form !== "row");
    const opening = openingOf(line);
    if (!opening) return open.at(-1)?.owner;
    const { form } = opening;
    const runsOn = line.kind === "text" && lines[index - 1]?.kind === "text";
    open = open.filter((passage) => !endsAt(passage, opening, runsOn));
    // An item's wrapped line may happen to begin with an id.
    const isWrapped = form === "paragraph" && runsOn && open.at(-1)?.form === "item";
    const owner = isWrapped ? undefined : ownerOf(opening, open.at(-1));
    if (owner !== undefined) {
      if (form === "paragraph") open = open.filter((passage) => passage.form !== "paragraph");
      open.push({ owner, form, depth: line.kind === "heading" ? line.level : indentationOf(line) });
    }
    return open.at(-1)?.owner;
  });
}

const wordsOf = (text: string) => foldName(text).match(/[\p{L}\p{N}]+/gu) ?? [];
const UNIT_LABEL = /^(?:name:|(?:unit|ユニット|U(?=-?\d))[-\s]*\d*\b[\s:.：—–-]*)/i;
const LONGEST_NAME = 8;

/** For each line of a document, the unit that it is about: by its heading, list item, table row or YAML entry. */
export function unitOfEachLine(lines: readonly Line[], names: readonly string[]): (string | undefined)[] {
  const byWords = new Map(names.map((name) => [wordsOf(name).join(" "), name]));
  const nameAt = (words: string[], start: number) => {
    for (let end = Math.min(words.length, start + LONGEST_NAME); end > start; end--) {
      const name = byWords.get(words.slice(start, end).join(" "));
      if (name) return name;
    }
    return undefined;
  };
  const named = (text: string) => {
    const label = (each: string) => byWords.get(wordsOf(each.split(/[:：(（*`,—–]| - /, 1)[0] ?? "").join(" "));
    return label(text) ?? label(bare(text.replace(UNIT_LABEL, "")).replace(/^["']/, ""));
  };
  const titles = lines.filter((line) => line.kind === "heading" && line.level === 1);

  return ownersOfLines<string>(lines, ({ form, texts, line }, within) => {
    if (form === "heading") {
      if (titles.length === 1 && titles[0] === line) return undefined;
      const words = wordsOf(texts[0] ?? "");
      const anywhere = () => words.map((_, start) => nameAt(words, start)).find(Boolean);
      return named(texts[0] ?? "") ?? (within ? undefined : anywhere());
    }
    // Inside a unit's own passage, other names are what it needs from its dependencies.
    const isInside = within && (within.form !== "paragraph" || form !== "paragraph");
    return isInside ? undefined : texts.map(named).find(Boolean);
  });
}
