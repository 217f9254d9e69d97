// Parses the text of a decision record into its title, status, decision and options.
import { posix } from "node:path";
import { KIB } from "../../core/limits.ts";
import { filesLinkedIn, linkTarget } from "../../core/text/links.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { mayHoldChecks } from "../rules/kinds.ts";
import { DOCUMENT, isDecisionPath, packageOf } from "./folders.ts";
import { isInForce, type Status } from "./live.ts";
import { isTableRow, LIST_MARKER, plain } from "./markup.ts";
import { choiceIn, type Rejected } from "./options.ts";
import { blocksOf, type Outline, outlineOf, type Part, rowsIn, sentencesOf } from "./outline.ts";
import { ownStatus, statusByFolder, supersededIn } from "./status.ts";

export interface ParsedRecord {
  path: string;
  /** The number as the file's name or the title spells it. It may be a date. */
  number?: string;
  title: string;
  status: Status;
  /** The decision, summarised in one line. */
  decision: string;
  chosen?: string;
  rejected: Rejected[];
  supersedes: string[];
  governs: string[];
  hasCheck: boolean;
}

/** The most characters to parse. A record states its decision long before this; the rest is appendices. */
export const READ_AT_MOST = 128 * KIB;

export const readOutline = (path: string, text: string): Outline => outlineOf(path, text.slice(0, READ_AT_MOST));

/** Whether a text that is not on disk, such as an earlier commit's, is in force. Successors are not considered. */
export const isLiveText = (path: string, text: string): boolean =>
  !isAboutRecords(path) && isInForce(statusByFolder(path, ownStatus(readOutline(path, text))));

const FRONT_PAGE = /^_?(?:readme|index)(?:[._-][a-z]{2}){0,2}$/i;
const NUMBERED = /^(?:adr-[a-z]{2,8}-|ad-|[a-z]{0,3}(?:adr|dr|dec|decision)[-_ ]?)?(\d{4}-\d\d-\d\d|\d+)(?![a-z\d])/i;
export const TITLE_NUMBER =
  /^(?:\[?(?:ADR-[A-Z]{2,8}-|AD-|ADR:(?= 0)|[A-Z]{0,2}ADR|Decision(?: Record)?|Architecture Decision Record)[-_ ]*#?(\d+)(?:[a-z]\b)?\]?\s*[-–—:：.．|·)]?|(\d+)(?:[.:：．)](?!\d)| [-–—] )|(0\d+)[ -]|(?:ADR|Architecture Decision Record)[:：])\s*/i;

/** The file's name without its extension, or the folder's name for a record such as `0007-cache/README.md`. */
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

/** The blocks of the decision section. If there is no such section, the blocks that belong to no other section. */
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

/** Summarises the blocks as their first sentence, adding more sentences while the line is very short. */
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

/** The search weight of each part of a record. */
export const FIELD_WEIGHTS = { title: 4, gist: 2, options: 2, decision: 1.2, body: 0.8 };
type SearchFields = Partial<Record<keyof typeof FIELD_WEIGHTS, string>>;

/** A `summary` leaves out the options and the body, which cost the most to parse and which a list does not need. */
export type Depth = "summary" | "full";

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
      status: statusByFolder(path, status),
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

// The files that a record governs: those of its globs, and those that it names.

const KEYS = ["governs", "applies_to", "applyto", "affects", "paths", "globs", "files", "scope"];
const DECLARED = /^\W*(?:governs|applies[ _-]to|affects|paths|globs|scope|適用範囲|対象)[*_]*\s*[:：][*_]*\s(.*)/i;
const PATH_LIKE = /`([^`\n]{2,200})`|(?<![\w/:.@~-])((?:[\w.@-]+\/)+(?:[\w.*{},/-]*[\w*}/])?)/g;
const MOST_PATHS = 40;

const isPath = (text: string) =>
  /^(?!\.\.|~|-)(?:[\w.@*{},[\]()+!/-]|[\u00c0-\uffff]|(?<=\/.*) (?=.*[./]))+$/.test(text) &&
  /\w/.test(text) &&
  /\/|\.[a-z]\w{0,7}$/.test(text);

/** Returns globs relative to the project's root. An entry that starts with `/` is a literal path. */
function governedBy(path: string, outline: Outline): string[] {
  const declared = KEYS.flatMap((key) => outline.fields.get(key)?.split(/\n|,(?![^{]*\})/) ?? []).map((glob) =>
    glob.trim(),
  );
  const named: string[] = [];
  const linked: string[] = [];
  for (const { text } of rowsIn(outline, "head", "status", "scope", "context", "decision", "consequences", "other")) {
    if (!/[`/.]/.test(text)) continue;
    const list = DECLARED.exec(text)?.[1];
    if (list)
      declared.push(
        ...list
          .split(/[,、](?![^{]*\})|\s+/)
          .map((glob) => glob.replaceAll("`", ""))
          .filter(isPath),
      );
    if (list || !/\/|`[^`]*\.[^`]*`|\]\(/.test(text)) continue;
    linked.push(
      ...filesLinkedIn(text)
        .filter((link) => !DOCUMENT.test(link))
        .map((link) => linkTarget(path, link)),
    );
    for (const [, code, bare] of text.replace(/\]\([^)]*\)|https?:\S+/g, " ").matchAll(PATH_LIKE)) {
      // Outside backticks, require more than a slash, so that "CI/CD" and "and/or" are not taken for paths.
      const name = code ?? (/[/*]$|\.[a-z]+$|^(?:src|lib|apps?|packages)\//.test(bare ?? "") ? bare : undefined);
      if (name) named.push(name.replace(/:\d+(?:-\d+)?$/, ""));
    }
  }
  const rooted = (each: string) => (each.includes("*") ? each : posix.join("/", each));
  const globs = [
    ...declared.filter((glob) => glob && !/\s/.test(glob.replace(/.*\/.*/, ""))),
    ...named.filter(isPath).map(rooted),
  ];
  // A package's records give paths relative to the package as often as to the root, so both are tried.
  const base = packageOf(path);
  const inPackage = globs.flatMap((glob) => {
    const [, not = "", rest = ""] = /^(!?)(.*)/.exec(glob) ?? [];
    if (!base || rest.replace(/^\//, "").startsWith(base)) return glob;
    return rest.includes("/")
      ? [
          `${not}${posix.join("/", base, rest)}`,
          ...(/^\/?[^*/]+\/./.test(rest) && !/^\/?src\//.test(rest) ? [glob] : []),
        ]
      : `${not}/${base}/**/${rest}`;
  });
  const all = [...inPackage, ...linked.filter(isPath).map(rooted)].filter(
    (glob) => !isDecisionPath(`${glob}/`) || /\bsrc\//.test(glob),
  );
  return all.some((glob) => !glob.startsWith("!")) ? [...new Set(all)].slice(0, MOST_PATHS) : [];
}
