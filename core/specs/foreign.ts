// Reads requirements that were written in another form: by spec-kit, by Kiro, or in an intent with no delta.
import { addTo } from "../groups.ts";
import { oneLine } from "../text/phrases.ts";
import { type Line, scanLines } from "../text/scan.ts";
import { type Opening, ownersOfLines } from "../trace/outline.ts";
import { keyOf } from "./format.ts";

export interface Foreign {
  /** As written, such as FR-001, where it has one. */
  id?: string;
  /** A few words, where a heading gives them. */
  title?: string;
  statement: string;
  examples: string[];
  line: number;
}

const NUMBERED =
  /^(?:requirement|requisito|requerimiento|exigence|anforderung|требование|(?:primary )?user story|要件|要求|需求|요구사항|ユーザーストーリー|用户故事|使用者故事)\s*#?(\d+(?:\.\d+)*[a-z]?)[\s:：.—–-]*/i;
const ACCEPTANCE =
  /^\P{L}*(?:acceptance (?:criteria|scenarios)|受け?入れ?(?:基準|条件|シナリオ)|[验驗]收(?:标准|標準|场景|場景|情境|条件|條件)|crit[ée]ri[oa]s de acei?p?ta\S*|критерии при\S*|(?:수용|인수) 기준)[^:：\n]{0,30}[:：*\s]*$/iu;
const ID = /^((?:N?FR|REQ|US|(?!ADR)[A-Z]{1,3}R)(?:[-_.][A-Za-z\d]{1,12}){1,4}|N?F?R\d+(?:\.\d+)*[a-z]?)(?![A-Za-z\d])/;
const OF_REQUIREMENTS = /requirements|acceptance criteria|user stories|要件|要求|需求/i;
const TURNED_DOWN = /^[\d.\s]*(?:not (?:included|needed)|out of scope|non-goals|対象外|スコープ外)/i;
/** The sections that speak of requirements and usually hold none. */
const BACKGROUND =
  /^[\d.\s]*(?:assumptions?|(?:open )?questions|clarifications|glossary|key entities|section requirements|.*(?:checklist|traceability|completeness)|前提|仮定|用語|主要エンティティ)/i;

type Heading = Extract<Line, { kind: "heading" }>;
const isHeading = (line: Line | undefined): line is Heading => line?.kind === "heading";
const plainTitle = ({ title }: Heading) =>
  title
    .replace(/\*/g, "")
    .replace(/^[^\p{L}\p{N}]+/u, "")
    .trim();

/** In the order of the document. What is neither a requirement nor a part of one stays in the original alone. */
export function requirementsOfForeign(text: string): Foreign[] {
  const lines = scanLines(text);
  const under = (title: RegExp) =>
    ownersOfLines(lines, ({ line }) => {
      const text = isHeading(line) && line.level > 1 ? plainTitle(line) : "";
      return (title.test(text) && !NUMBERED.test(text)) || undefined;
    });
  const [turnedDown, background] = [under(TURNED_DOWN), under(BACKGROUND)];
  const kept = lines.filter((line, index) => !turnedDown[index] && line.kind !== "comment");
  const [main, taken] = [kept.filter(({ number }) => !background[number - 1]), new Set<Line>()];
  const found = [...storiesIn(kept, taken), ...numberedIn(main, taken)];
  // A product about checklists or questions has requirements under such headings, and their ids are new.
  const ids = new Set(found.map(({ id }) => id));
  const strays = numberedIn(kept, taken).filter(({ id = "" }) => !ids.has(id) && /^(?:N?FR|REQ)/.test(id));
  return [...found, ...strays, ...sectionsIn(main, taken)].sort((a, b) => a.line - b.line);
}

/** The lines below a heading, down to the next of its level or, with `level`, of that one. */
function below(lines: readonly Line[], index: number, level = (lines[index] as Heading).level): Line[] {
  let end = index + 1;
  while (end < lines.length && !(isHeading(lines[end]) && (lines[end] as Heading).level <= level)) end++;
  return lines.slice(index + 1, end);
}

const opensCriteria = (line: Line) => line.kind !== "code" && ACCEPTANCE.test(line.text.slice(0, 200));

/** Kiro's numbered requirements and spec-kit's user stories: a statement, and then a list of acceptance criteria. */
function storiesIn(lines: readonly Line[], taken: Set<Line>): Foreign[] {
  return lines.flatMap((heading, index) => {
    if (!isHeading(heading) || heading.level === 1 || taken.has(heading) || opensCriteria(heading)) return [];
    const [title, direct] = [plainTitle(heading), below(lines, index, 6)];
    const next = lines[index + direct.length + 1];
    const isCriteriaNext =
      isHeading(next) && opensCriteria(next) && (next.level > heading.level || /story/i.test(title));
    const hasCriteria = direct.some(opensCriteria) || isCriteriaNext;
    const whole = below(lines, index);
    const isGroup = whole.some((line) => isHeading(line) && NUMBERED.test(plainTitle(line)));
    if (!hasCriteria && (!NUMBERED.test(title) || isGroup)) return [];
    if (!NUMBERED.test(title) && whole.filter(opensCriteria).length > 1 && !direct.some(opensCriteria)) return [];
    const sibling = isCriteriaNext && next.level <= heading.level ? [next, ...below(lines, lines.indexOf(next))] : [];
    const body = [...(isGroup ? direct : whole), ...sibling];
    for (const line of [heading, ...body]) taken.add(line);
    const id = ID.exec(title)?.[1];
    const words = title
      .replace(NUMBERED, "")
      .replace(id ?? "", "")
      .replace(/^[\s:：.—–-]+|\s*[(（](?:priority|優先度|优先级)[^)）]*[)）].*/gi, "");
    return {
      id,
      title: words || undefined,
      line: heading.number,
      ...withCriteria(body, body.findIndex(opensCriteria)),
    };
  });
}

const ITEM = /^ ?(?:[-*+]|\d{1,4}(?:\.\d+)*[.)]|\d+(?:\.\d+)+) +(?:\[[ xX]\] +)?/;

/** Each list item after the line `marker` is an example. Without a marker, the first item begins them. */
function withCriteria(body: readonly Line[], marker: number): Pick<Foreign, "statement" | "examples"> {
  const opensItem = (line: Line) => line.kind === "text" && ITEM.test(line.text);
  const groups: Line[][] = [[]];
  body.forEach((line, index) => {
    if (index > marker && opensItem(line)) groups.push([]);
    if (index !== marker) groups.at(-1)?.push(line);
  });
  const [statement = "", ...examples] = groups.map(textOf);
  return { statement, examples: examples.map((each) => each.replace(ITEM, "")) };
}

/** Headings become bold text, since they would end the requirement. */
const textOf = (lines: readonly Line[]): string =>
  lines
    .flatMap((line) => (line.kind === "markup" && !line.text.includes("#") ? [] : line))
    .map((line) => (line.kind === "code" ? line.text : line.text.replace(/^(\s*)#{1,6}\s+(.*\S).*/, "$1**$2**")))
    .join("\n")
    .trim();

/** A list item, table row, paragraph or heading that begins with an id. */
function numberedIn(all: readonly Line[], taken: Set<Line>): Foreign[] {
  const lines = all.filter((line) => !taken.has(line));
  const forms = new Map<string, Opening["form"]>();
  const owners = ownersOfLines<Opening & { id: string }>(lines, (opening) => {
    const [text = ""] = opening.texts;
    const id = opening.line.kind === "code" ? undefined : ID.exec(text)?.[1];
    const isList = /^[*`]* ?(?:[-–~〜,、/&]|and|to) ?[*`]*(?:N?F?R|REQ)[-\d]/.test(text.slice(id?.length));
    // A second list item with the same id is a slip in the numbering. Any other repeat only cites the first.
    const isCitation = id && forms.has(id) && (forms.get(id) !== opening.form || opening.form !== "item");
    if (!id || !/\d/.test(id) || isList || isCitation) return undefined;
    forms.set(id, opening.form);
    return { ...opening, id };
  });
  const passages = new Map<Opening & { id: string }, Line[]>();
  lines.forEach((line, index) => {
    const owner = owners[index];
    if (owner) addTo(passages, owner, line);
  });
  return [...passages].flatMap(([{ id, form, texts, line }, own]) => {
    for (const each of own) taken.add(each);
    const first = texts
      .map((cell) => cell.trim())
      .join(" | ")
      .slice(id.length)
      .replace(/^[\s*_`\])】:：.|—–-]+/, "");
    const rest = textOf(own.slice(1));
    const statement = form === "heading" ? rest || first : [first, rest].filter(Boolean).join("\n");
    return statement
      ? { id, title: form === "heading" ? first : undefined, statement, examples: [], line: line.number }
      : [];
  });
}

/** What stands under a heading about requirements with no id, as non-functional ones often do. */
function sectionsIn(lines: readonly Line[], taken: Set<Line>): Foreign[] {
  const within = ownersOfLines(
    lines,
    ({ line }) => (isHeading(line) && line.level > 1 && OF_REQUIREMENTS.test(line.title)) || undefined,
  );
  return lines.flatMap((heading, index) => {
    if (!isHeading(heading) || !within[index] || taken.has(heading)) return [];
    const body = below(lines, index, 6).filter((line) => !taken.has(line));
    const found = withCriteria(body, -1);
    const isRequirement = found.examples.length > 0 || /\b(?:SHALL|MUST)\b/.test(found.statement);
    return isRequirement ? { title: plainTitle(heading), line: heading.number, ...found } : [];
  });
}

/** The first words of a text that say something, as a name. */
function gistOf(text: string): string {
  const sentence = oneLine(text.split(/\n\s*(?:\n|[-*+] |\d+\. )/, 1)[0] ?? "", 600).replace(/[*`#[\]<>]/g, "");
  const words = sentence
    .replace(/^(?:user story|ユーザーストーリー|用户故事|用戶故事|目的|objective)\s*[:：]\s*/i, "")
    .replace(/^as an? [^,]{1,80}, I (?:want|need)(?: to)? |^(?:the )?system (?:MUST|SHALL|SHOULD) (?!not)/i, "")
    .split(/(?<=.{12})(?:[.:;] |[。：；]| \(|,? so that | \| )/, 1)[0]
    ?.split(" ")
    .slice(0, 14);
  const gist = [...(words ?? []).join(" ")].slice(0, /[\u3040-\u9fff]/.test(sentence) ? 50 : 100).join("");
  const whole = gist.replace(/(?: (?:a|an|the|to|of|for|and|or|with|in|on|by|that|when))*[\s.,:;、]*$/i, "");
  return whole.charAt(0).toUpperCase() + whole.slice(1);
}

/** Gives out names, numbering one that was given before. */
function namer(): (wanted: string) => string {
  const given = new Set<string>();
  return (wanted) => {
    let name = wanted;
    for (let nth = 2; given.has(keyOf(name)); nth++) name = `${wanted} ${nth}`;
    given.add(keyOf(name));
    return name;
  };
}

/** The requirements in OpenSpec's form. `notesOn` gives lines to put below a statement. */
export function asRequirements(
  found: readonly Foreign[],
  source: string,
  notesOn: (one: Foreign) => string[],
): string[] {
  const requirementName = namer();
  return found.map((one) => {
    const { id, title, statement, examples, line } = one;
    const name = requirementName(
      oneLine(title ?? "")
        .replace(/[`#]/g, "")
        .trim() ||
        gistOf(statement || (examples[0] ?? "")) ||
        (id ?? "Unnamed"),
    );
    const scenarioName = namer();
    // OpenSpec wants a scenario, and none is made up.
    const scenarios =
      examples.length > 0
        ? examples.map((text) => `#### Scenario: ${scenarioName(gistOf(text) || "Example")}\n\n- ${text}`)
        : [
            `#### Scenario: As stated\n\n- The statement holds. It is ${id ?? `line ${line}`} of ${source}, which gives no scenario for it.`,
          ];
    const own = id && examples.length > 0 ? `${statement || name} (${id})` : statement || name;
    return [`### Requirement: ${name}`, own, ...notesOn(one), ...scenarios].join("\n\n");
  });
}
