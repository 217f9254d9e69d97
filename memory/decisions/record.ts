// A decision record: text in, facts out.
import { posix } from "node:path";
import { KIB } from "../../core/limits.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { mayHoldChecks } from "../rules/checks.ts";
import { asFiled } from "./filing.ts";
import { governedBy } from "./governed.ts";
import { isTableRow, LIST_MARKER, plain } from "./markup.ts";
import { choiceIn, type Rejected } from "./options.ts";
import { blocksOf, type Outline, outlineOf, type Part, rowsIn, sentencesOf } from "./outline.ts";
import { isInForce, type Status } from "./standing.ts";
import { ownStatus } from "./status.ts";
import { supersededIn } from "./succession.ts";

export interface ParsedRecord {
  path: string;
  /** As its file's name or its title spells it. A date counts. */
  number?: string;
  title: string;
  status: Status;
  /** In one line. */
  decision: string;
  chosen?: string;
  rejected: Rejected[];
  supersedes: string[];
  governs: string[];
  hasCheck: boolean;
}

/** Characters. A record says what it decided long before this; the rest is an appendix. */
export const READ_AT_MOST = 128 * KIB;

export const readOutline = (path: string, text: string): Outline => outlineOf(path, text.slice(0, READ_AT_MOST));

/** For a text that is not on the disk, such as an earlier commit's. It cannot know of a successor. */
export const isLiveText = (path: string, text: string): boolean =>
  !isAboutRecords(path) && isInForce(asFiled(path, ownStatus(readOutline(path, text))));

const FRONT_PAGE = /^_?(?:readme|index)(?:[._-][a-z]{2}){0,2}$/i;
const NUMBERED = /^(?:adr-[a-z]{2,8}-|ad-|[a-z]{0,3}(?:adr|dr|dec|decision)[-_ ]?)?(\d{4}-\d\d-\d\d|\d+)(?![a-z\d])/i;
export const TITLE_NUMBER =
  /^(?:\[?(?:ADR-[A-Z]{2,8}-|AD-|ADR:(?= 0)|[A-Z]{0,2}ADR|Decision(?: Record)?|Architecture Decision Record)[-_ ]*#?(\d+)(?:[a-z]\b)?\]?\s*[-–—:：.．|·)]?|(\d+)(?:[.:：．)](?!\d)| [-–—] )|(0\d+)[ -]|(?:ADR|Architecture Decision Record)[:：])\s*/i;

/** A record that has a folder to itself goes by the folder's name. */
export function stemOf(path: string): string {
  const { name, dir } = posix.parse(path.normalize("NFKC"));
  return FRONT_PAGE.test(name) && /^\D{0,4}\d{3,}/.test(posix.basename(dir)) ? posix.basename(dir) : name;
}

export const numberOf = (path: string): string | undefined => NUMBERED.exec(stemOf(path))?.[1];

export const isIndexPage = (path: string): boolean =>
  FRONT_PAGE.test(stemOf(path)) ||
  /^(?:0+[-_])?(?:(?:adrs?|decisions?)[-_])?(?:index|toc|summary|log|overview|readme)$/i.test(stemOf(path));

/** `0007-use-a-template-engine` is a record; `0000-template` and `adr-template-short` are not. */
export const isTemplate = (path: string): boolean =>
  /^[\d\W_]*(?:(?:[xn]{3,}|y{4}\w*|m?adr|decision|record)[\d\W_]*)*(?:template|vorlage|plantilla|テンプレート|雛形)(?:[-_.](?:short|long|full|minimal|bare|m?adr|[a-z]{2}))*$/i.test(
    stemOf(path),
  ) ||
  (!numberOf(path) && /template|^(?:adr[-_])?(?:[nx]{3,}\b|yyyy)/i.test(stemOf(path))) ||
  (/(?:^|\/)[._]?templates?\//i.test(path) && !Number(numberOf(path)));

const isAboutRecords = (path: string) =>
  isIndexPage(path) ||
  isTemplate(path) ||
  /^(?:contributing|changelog|license|agents|claude|glossary|_sidebar|how[-_]to[-_].*adrs?)$/i.test(stemOf(path));

/** The blocks that state the decision. Without such a section, those that are not about something else. */
export function decisionBlocks(outline: Outline, most: number): string[] {
  const textOf = (parts: Part[], isWanted = (_text: string) => true) =>
    blocksOf(rowsIn(outline, ...parts).slice(0, most * 10))
      .map(({ text }) => text)
      .filter(isWanted)
      .slice(0, most)
      .map(plain);
  const stated = textOf(["decision"]);
  if (stated.length > 0) return stated;
  const rest = textOf(["head", "other"], (text) => !/^\W{0,8}[^\s:：]{1,30}(?: \S{1,30})?[:：]|^\|/.test(text));
  return rest.length > 0 ? rest : textOf(["status", "context"], (text) => text.length > 30);
}

const LINE_BYTES = 240;

/** The first sentence, and what follows it for as long as too little has been said. */
function inOneLine(blocks: string[]): string {
  let line = "";
  for (const block of blocks.filter((text) => !isTableRow(text)).slice(0, 8)) {
    for (const sentence of sentencesOf(block.replace(LIST_MARKER, ""))) {
      if (Buffer.byteLength(line) >= 60 && !/(?:[:：]|because)$/.test(line)) return oneLine(line, LINE_BYTES);
      line += `${line && (/[.:!?。：]$|because$/.test(line) ? " " : "; ")}${sentence}`;
    }
  }
  return oneLine(line, LINE_BYTES);
}

/** How much a mention in each part says of what a record is about. */
export const FIELD_WEIGHTS = { title: 4, gist: 2, options: 2, decision: 1.2, body: 0.8 };
export type SearchFields = Partial<Record<keyof typeof FIELD_WEIGHTS, string>>;

/** A glance leaves out the options and the body's words, which are most of the cost and of no use to a list. */
export type Depth = "glance" | "full";

function bodyFields({ rows }: Outline, rejected: Rejected[]): SearchFields {
  const fields = { options: rejected.map(({ name }) => name), decision: [] as string[], body: [] as string[] };
  for (const { text, part, level, opens } of rows) {
    if (!text || opens || part === "status" || part === "links") continue;
    if (level) fields.options.push(text);
    fields[part === "decision" ? "decision" : "body"].push(text);
  }
  const joined = (texts: string[]) => texts.join("\n").replace(/\]\([^)\n]*\)|https?:\S+/g, " ");
  return { options: joined(fields.options), decision: joined(fields.decision), body: joined(fields.body) };
}

/** `expected` says that the file is in a folder of records; elsewhere it has to look like one. */
export function parseRecord(
  path: string,
  text: string,
  expected = true,
  depth: Depth = "full",
): { record: ParsedRecord; fields: SearchFields } | undefined {
  if (isAboutRecords(path) || !text.trim()) return undefined;
  const outline = readOutline(path, text);
  const heading = plain(outline.heading?.text ?? outline.fields.get("title") ?? "");
  const [, ...numbers] = TITLE_NUMBER.exec(heading) ?? [];
  const number = numberOf(path) ?? numbers.find(Boolean);
  const status = ownStatus(outline);
  const signs = [
    status !== "unstated",
    outline.rows.some(({ part }) => part === "decision"),
    /^\W*adr\W*\d/i.test(heading) || /^adr\W?\d/i.test(stemOf(path)),
  ];
  if (signs.filter(Boolean).length + (expected ? (number ? 2 : 1) : 0) < 2) return undefined;

  const slug = stemOf(path).replace(NUMBERED, "").replace(/[-_]+/g, " ").trim();
  const title = oneLine(
    heading.replace(TITLE_NUMBER, "") || slug.replace(/^./, (first) => first.toUpperCase()) || stemOf(path),
    400,
  );
  const blocks = decisionBlocks(outline, 8);
  const decision = inOneLine(blocks);
  const { chosen, rejected } =
    depth === "full" ? choiceIn(outline, title, blocks.slice(0, 6).join("\n")) : { rejected: [] };
  return {
    record: {
      path,
      number,
      title,
      status: asFiled(path, status),
      decision,
      chosen,
      rejected,
      supersedes: supersededIn(path, outline),
      governs: governedBy(path, outline),
      hasCheck: mayHoldChecks(text),
    },
    fields: {
      title: `${title}\n${title.toLowerCase().includes(slug.toLowerCase()) ? "" : slug}`,
      gist: [decision, outline.fields.get("description"), outline.fields.get("tags")].join("\n"),
      ...(depth === "full" && bodyFields(outline, rejected)),
    },
  };
}
