// One pass over Markdown that finds headings, fences and comments. A full parser costs a hundred times as
// much, which hooks and steps cannot afford; test/unit/scan.test.ts holds this one against micromark.
import { frontMatterAtTop } from "./front-matter.ts";

type Role =
  | { kind: "heading"; level: number; title: string }
  | { kind: "fence-open"; info: string }
  /** `markup` says nothing by itself: a rule, an underline, the rest of an underlined heading, front matter. */
  | { kind: "blank" | "markup" | "comment" | "code" | "fence-close" | "text" };

export type Line = Role & {
  /** From 1. */
  number: number;
  offset: number;
  /** Without its line end. */
  text: string;
};

const LINE = /([^\r\n]*)(?:\r\n?|\n|$)/g;
/** Beyond the standard, it takes the full-width space of a Japanese keyboard and the no-break space of a web page. */
const ATX_HEADING = /^(#{1,6})(?:[ \t\u3000\u00a0]+(.*))?$/s;
const UNDERLINE = /^(=+|-+)[ \t]*$/;
const THEMATIC_BREAK = /^(?:(?:-[ \t]*){3,}|(?:\*[ \t]*){3,}|(?:_[ \t]*){3,})$/;
const FENCE = /^(`{3,}(?=[^`]*$)|~{3,})(.*)$/s;
const LIST_MARKER = /^(?:[-*+]|\d{1,9}[.)])(?: {1,4}(?=\S)|[ \t]|$)/;
const INTERRUPTS_PARAGRAPH = new RegExp(
  [ATX_HEADING, THEMATIC_BREAK, FENCE, LIST_MARKER, /^(?:>|<!--)/].map(({ source }) => source).join("|"),
);

export const scanLines = (markdown: string): Line[] => scanUntil(markdown, () => false);

function scanUntil(markdown: string, isEnough: (lines: readonly Line[]) => boolean): Line[] {
  // Most texts have none, and a hook then need not load its reader.
  const front = markdown.startsWith("---") ? frontMatterAtTop(markdown) : undefined;
  const scanner = new Scanner(front?.lastLine ?? 0);
  LINE.lastIndex = 0;
  for (let match = LINE.exec(markdown); match?.[0]; match = LINE.exec(markdown)) {
    scanner.read(match[1] ?? "", match.index);
    if (isEnough(scanner.lines)) break;
  }
  return scanner.finish();
}

class Scanner {
  readonly lines: Line[] = [];
  /** Where the content of each open list item starts. */
  private readonly itemColumns: number[] = [];
  private fence: string | undefined;
  private commentStart: number | undefined;
  /** `start` is absent inside a list or a quotation, where an underline makes no section. */
  private paragraph: { start?: number } | undefined;

  constructor(private readonly frontMatterLines: number) {}

  read(text: string, offset: number): void {
    const role = this.lines.length < this.frontMatterLines ? { kind: "markup" as const } : this.roleOf(text);
    if (role.kind !== "text") this.paragraph = undefined;
    this.lines.push({ number: this.lines.length + 1, offset, text, ...role });
  }

  finish(): Line[] {
    // A comment that never ends is a slip, and must not swallow the rules below it.
    if (this.commentStart !== undefined) this.recast(this.commentStart, () => ({ kind: "text" }));
    return this.lines;
  }

  private roleOf(text: string): Role {
    const indentation = (startsWithOneOf(" \t", text) && /^[ \t]*/.exec(text)?.[0]) || "";
    const rest = text.slice(indentation.length);
    const column = indentation ? indentation.replace(/ {0,3}\t/g, "    ").length : 0;
    if (this.commentStart !== undefined) return this.inComment(rest);
    if (!rest) return { kind: this.fence ? "code" : "blank" };

    // A paragraph may run on without its list item's indentation.
    if (this.paragraph && column < this.margin && !INTERRUPTS_PARAGRAPH.test(rest)) return { kind: "text" };
    while (column < this.margin) {
      this.itemColumns.pop();
      this.fence = undefined;
    }
    const indented = column - this.margin > 3;
    if (this.fence) return this.inFence(this.fence, rest, indented);
    if (indented) return { kind: this.paragraph ? "text" : "code" };
    return this.blockStart(rest, column);
  }

  private get margin(): number {
    return this.itemColumns.at(-1) ?? 0;
  }

  private inFence(fence: string, rest: string, indented: boolean): Role {
    if (indented || !rest.startsWith(fence) || !/^(?:`+|~+)[ \t]*$/.test(rest)) return { kind: "code" };
    this.fence = undefined;
    return { kind: "fence-close" };
  }

  private inComment(rest: string): Role {
    const end = rest.indexOf("-->");
    if (end < 0) return { kind: "comment" };
    this.commentStart = undefined;
    return { kind: /^(?:\s*<!--(?:(?!-->).)*-->)*\s*$/.test(rest.slice(end + 3)) ? "comment" : "text" };
  }

  private blockStart(rest: string, column: number): Role {
    const start = this.paragraph?.start;
    if (start !== undefined && startsWithOneOf("=-", rest) && UNDERLINE.test(rest))
      return this.underline(start, rest.startsWith("=") ? 1 : 2);
    if (startsWithOneOf("-*_", rest) && THEMATIC_BREAK.test(rest)) return { kind: "markup" };

    const marker = LIST_MARKER.exec(rest)?.[0] ?? "";
    if (marker) {
      this.itemColumns.push(column + marker.length);
      this.paragraph = undefined;
    }
    const content = rest.slice(marker.length);
    const fence = startsWithOneOf("`~", content) && FENCE.exec(content);
    if (fence) {
      this.fence = fence[1];
      return { kind: "fence-open", info: (fence[2] ?? "").trim() };
    }
    if (content.startsWith("<!--")) {
      this.commentStart = this.lines.length;
      this.paragraph = undefined;
      return this.inComment(content);
    }
    const heading = rest[0] === "#" && ATX_HEADING.exec(rest);
    if (heading && this.margin > 0) return { kind: "markup" };
    if (heading) return { kind: "heading", level: heading[1]?.length ?? 1, title: withoutClosingHashes(heading[2]) };

    if (this.margin > 0 || rest.startsWith(">")) this.paragraph = {};
    else this.paragraph ??= { start: this.lines.length };
    return { kind: "text" };
  }

  private underline(start: number, level: number): Role {
    const title = this.lines
      .slice(start)
      .map((line) => line.text.trim())
      .join(" ");
    this.recast(start, (index) => (index === start ? { kind: "heading", level, title } : { kind: "markup" }));
    return { kind: "markup" };
  }

  private recast(start: number, roleAt: (index: number) => Role): void {
    for (let index = start; index < this.lines.length; index++) Object.assign(this.lines[index] ?? {}, roleAt(index));
  }
}

/** Asked before a pattern, because compiling one costs a step more than scanning a short file does. */
const startsWithOneOf = (characters: string, text: string) => text !== "" && characters.includes(text.charAt(0));

const withoutClosingHashes = (title = ""): string =>
  title.includes("#")
    ? title
        .trimEnd()
        .replace(/(?:^|[ \t])#+$/, "")
        .trimEnd()
    : title.trimEnd();

const isContent = (line: Line | undefined) =>
  (line?.kind === "text" || line?.kind === "code") && line.text.trim() !== "";

/** Whether a text says anything beyond headings and comments. */
export function hasContent(markdown: string): boolean {
  // The first paragraph usually tells. Nothing after a blank line changes the role of a line before it.
  return scanUntil(markdown, (lines) => lines.at(-1)?.kind === "blank" && isContent(lines.at(-2))).some(isContent);
}
