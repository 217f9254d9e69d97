import { splitLines } from "./encoding.ts";

export interface FrontMatter {
  yaml: string;
  /** The line on which `yaml` starts. */
  firstLine: number;
  /** The line that closes the block. */
  lastLine: number;
  body: string;
}

/** Finds the block between two `---` lines. Blank lines, a title or a comment may stand above it. */
export function splitFrontMatter(markdown: string): FrontMatter | undefined {
  const lines = splitLines(markdown);
  const isFence = (line = "") => line.trimEnd() === "---";
  let inComment = false;
  const open = lines.findIndex((line) => {
    if (!inComment && !line.startsWith("<!--")) return !/^(?:\s*$|#)/.test(line);
    inComment = !line.includes("-->");
    return false;
  });
  if (!isFence(lines[open])) return undefined;
  const close = lines.findIndex((line, index) => index > open && isFence(line));
  if (close < 0) return undefined;
  return {
    yaml: lines.slice(open + 1, close).join("\n"),
    firstLine: open + 2,
    lastLine: close + 1,
    body: lines.slice(close + 1).join("\n"),
  };
}

/** For optional front matter. Unless it opens the text and starts with a key, its `---` lines are horizontal rules. */
export function frontMatterAtTop(markdown: string): FrontMatter | undefined {
  return /^---[ \t]*(?:\r\n?|\n)[\w-]+:/.test(markdown) ? splitFrontMatter(markdown) : undefined;
}
