import { splitLines } from "./encoding.ts";
import { scanLines } from "./scan.ts";

export type Markup = "markdown" | "rst" | "asciidoc" | "plain";

export interface Section {
  /** Empty for what stands above the first heading, whose level is 0. */
  heading: string;
  level: number;
  /** From 1, heading included. It ends where the next section starts, less blank lines. */
  lines: [first: number, last: number];
  /** The lines below the heading. */
  body: string[];
}

interface Heading {
  title: string;
  level: number;
  /** The indexes of its first line and of the line after it. */
  start: number;
  end: number;
}

export function markupOf(path: string): Markup {
  if (/\.(?:md|mdx|markdown|txt|text)$/i.test(path)) return "markdown";
  if (/\.rst$/i.test(path)) return "rst";
  return /\.(?:adoc|asciidoc)$/i.test(path) ? "asciidoc" : "plain";
}

/** Every line from `firstLine` on that is not blank lies in exactly one section. */
export function sectionsOf(text: string, markup: Markup, firstLine = 1): Section[] {
  const lines = splitLines(text).fill("", 0, firstLine - 1);
  const top = lines.findIndex((line) => line.trim());
  if (top < 0) return [];
  const found = HEADINGS[markup](lines);
  const headings = found[0]?.start === top ? found : [{ title: "", level: 0, start: top, end: top }, ...found];
  return headings.map(({ title, level, start, end }, index) => {
    let last = headings[index + 1]?.start ?? lines.length;
    while (last > end && !lines[last - 1]?.trim()) last--;
    return { heading: title, level, lines: [start + 1, last], body: lines.slice(end, last) };
  });
}

const HEADINGS: Record<Markup, (lines: string[]) => Heading[]> = {
  markdown: (lines) =>
    scanLines(lines.join("\n")).flatMap((line) =>
      line.kind === "heading" ? { title: line.title, level: line.level, start: line.number - 1, end: line.number } : [],
    ),
  rst: rstHeadings,
  asciidoc: (lines) =>
    lines.flatMap((line, start) => {
      const [, marks, title] = /^(={1,6}) +(\S.*)/.exec(line) ?? [];
      return marks && title ? { title: title.trim(), level: marks.length, start, end: start + 1 } : [];
    }),
  plain: () => [],
};

/** A title stands on a row of any punctuation, and levels go by the order in which the styles first appear. */
function rstHeadings(lines: string[]): Heading[] {
  const isRow = (line = "") => line.length < 500 && /^([!-/:-@[-`{-~])\1{2,}\s*$/.test(line);
  const styles: string[] = [];
  return lines.flatMap((line, at) => {
    if (!isRow(lines[at + 1]) || !line.trim() || isRow(line)) return [];
    const start = lines[at - 1] === lines[at + 1] && !lines[at - 2]?.trim() ? at - 1 : at;
    const style = `${lines[at + 1]?.[0]}${at - start}`;
    if (!styles.includes(style)) styles.push(style);
    return { title: line.trim(), level: styles.indexOf(style) + 1, start, end: at + 2 };
  });
}

/** A heading as a link names it: `Retries & back-off` is `retries--back-off`. */
export const anchorOf = (heading: string): string =>
  heading
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\]\([^()]*\)/g, "")
    .trim()
    .replace(/[^\p{L}\p{M}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");

/** The anchor of each section. A repeated heading gets -1, -2 and so on, as on GitHub. */
export function anchorsOf(headings: readonly string[]): string[] {
  const seen = new Map<string, number>();
  return headings.map(anchorOf).map((anchor) => {
    const count = seen.get(anchor) ?? 0;
    seen.set(anchor, count + 1);
    return count > 0 ? `${anchor}-${count}` : anchor;
  });
}
