// A rule file as its authors see it: sections, and the files that each is about.
import type { Check } from "../../core/model/checks.ts";
import { splitAtSpaces } from "../../core/text/glob-lists.ts";
import { foldName, splitList } from "../../core/text/phrases.ts";
import { type Line, scanLines } from "../../core/text/scan.ts";

export interface RuleSection {
  /** Empty for what stands above the first heading. */
  heading: string;
  level: number;
  /** Its first line, and the last line of its last subsection. */
  line: number;
  end: number;
  /** Its own lines, from its heading to the next one. */
  lines: Line[];
  /** What its `Applies to:` lines name. */
  globs: string[];
}

export function ruleSections(text: string): RuleSection[] {
  const sections: RuleSection[] = [];
  const open: RuleSection[] = [];
  for (const line of scanLines(text)) {
    if (line.kind === "heading" || sections.length === 0) {
      const { title, level } = line.kind === "heading" ? line : { title: "", level: 0 };
      const section = { heading: title, level, line: line.number, end: line.number, lines: [], globs: [] };
      open.splice(0, open.length, ...open.filter((outer) => outer.level > 0 && outer.level < level), section);
      sections.push(section);
    }
    for (const section of open) section.end = line.number;
    open.at(-1)?.lines.push(line);
    for (const glob of globsNamedBy(line)) open.at(-1)?.globs.push(glob);
  }
  return sections;
}

export const textOf = (lines: readonly Line[]): string => lines.map(({ text }) => text).join("\n");

/** The checks in a section's own lines, without those of its subsections. */
export const checksOf = ({ line, lines }: RuleSection, checks: readonly Check[]): Check[] =>
  checks.filter((check) => check.line >= line && check.line < line + lines.length);

const LABEL = /^\s*(?:[-*+]\s+)?(?:<!--\s*)?([*_`]*)(?:applies[ _-]to|in|paths?|globs?|適用)([*_`]*)\s*[:：](.*)$/i;

export function globsNamedBy({ kind, text }: Line): string[] {
  const [, opening = "", closing, rest] = ((kind === "text" || kind === "comment") && LABEL.exec(text)) || [];
  if (!rest) return [];
  let list = rest.replace(/-->.*$/, "").trimEnd();
  // Emphasis that is still open closes after the colon, or else at the end of the line.
  if (opening && !closing) {
    if (list.startsWith(opening)) list = list.slice(opening.length);
    else if (list.endsWith(opening)) list = list.slice(0, -opening.length);
  }
  const quoted = [...list.matchAll(/`([^`]+)`/g)].map(([, glob = ""]) => glob);
  const globs = (quoted.length > 0 ? quoted : [list]).flatMap(splitGlobs);
  // "In: any doubt, ask first" is a sentence.
  return quoted.length > 0 || globs.every((glob) => !/\s/.test(glob) || glob.includes("*")) ? globs : [];
}

/** `a, b`, `["a", "b"]` or `*.a *.b`. A comma between braces belongs to its glob. */
export function splitGlobs(list: string): string[] {
  return splitList(list.trim().replace(/^[[［]([^[\]]*|\s*["'].*)[\]］]$/, "$1"))
    .map((item) => item.replace(/^["'‘“]|["'’”]$|(?<=[\w*])[.。]$/g, ""))
    .flatMap(splitAtSpaces)
    .filter(Boolean);
}

export const BULLET = /^\s*(?:[-*+]|\d+[.)])\s+/;

/** The same for two spellings of one rule: bullet, wrapping, letter case and the full stop aside. */
export const gistOf = (text: string): string =>
  foldName(text)
    .replace(BULLET, "")
    .replace(/\s+/g, " ")
    .trim()
    .replace(/[.。]$/, "");
