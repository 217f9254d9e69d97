// Converts AsciiDoc and reStructuredText to Markdown, line for line, so that one parser serves all three.
import { splitLines, withoutBom } from "../../core/text/encoding.ts";

export type Markup = "markdown" | "asciidoc" | "rst";

export const markupOf = (path: string): Markup =>
  /\.(?:adoc|asciidoc|asc)$/i.test(path) ? "asciidoc" : /\.(?:rst|txt)$/i.test(path) ? "rst" : "markdown";

/** Longer lines are cut, because some patterns that read a line take more than linear time. */
const LONGEST_LINE = 2000;

export function toMarkdown(text: string, markup: Markup): string {
  const lines = splitLines(withoutBom(text)).map((line) => line.slice(0, LONGEST_LINE).trimEnd());
  return (markup === "asciidoc" ? fromAsciidoc(lines) : markup === "rst" ? fromRst(lines) : lines).join("\n");
}

function fromAsciidoc(lines: string[]): string[] {
  return lines.map((line) =>
    /^(?:-{4,}|\.{4,}|\/{4,})$/.test(line)
      ? "````"
      : line
          .replace(/^(?:\/\/.*|\[[^\]]*\]+|[=*_]{4,}|\|={3,}|:(?!(?:adr-)?(?:status|supersede))[\w!-]+:.*)$/i, "")
          .replace(/^=+(?= )/, (marks) => "#".repeat(marks.length))
          .replace(/^(?:\.+|\*+)(?= )/, (marks) => `${"  ".repeat(marks.length - 1)}-`)
          .replace(/^([^:]{1,40})::(?= |$)/, "**$1:**")
          .replace(/\[\.?line-through\]#([^#]*)#/g, "~~$1~~")
          .replace(/\b(?:link|xref):([^\s[]+)\[([^\]]*)\]/g, "[$2]($1)")
          .replace(/<<([^\s,>]+\.adoc)#?[^,>]*,? ?([^>]*)>>/g, "[$2]($1)"),
  );
}

const ADORNMENT = /^([=\-~^"'`#*+_.:])\1{2,}$/;

function fromRst(lines: string[]): string[] {
  // A heading's level is the order in which its adornment first appears.
  const styles: string[] = [];
  return lines.map((line, index) => {
    if (ADORNMENT.test(line) || /^\.\. /.test(line)) return "";
    const [above = "", below = ""] = [lines[index - 1], lines[index + 1]];
    const text = line
      .replace(/^#\. /, "- ")
      .replace(/``/g, "`")
      .replace(/`([^`<]*?) ?<([^`>]+)>`_{1,2}/g, "[$1]($2)")
      .replace(/:\w+:`([^`]*)`/g, "$1");
    if (!line || !ADORNMENT.test(below)) return text;
    const style = `${above === below ? "over" : ""}${below[0]}`;
    if (!styles.includes(style)) styles.push(style);
    return `${"#".repeat(Math.min(styles.indexOf(style) + 1, 6))} ${text.trim()}`;
  });
}

/** Strips the markup from a line of Markdown. Backticks stay, because they mark a name. */
export function plain(line: string): string {
  const unmarked = /[<[*_]/.test(line)
    ? line
        .replace(/<!--.*?-->|<\/?(?:b|i|em|strong|span|br|a|sup|p|u|mark|font|kbd|div)\b[^<>]*>|<https?:[^>]*>/g, "")
        .replace(/!?\[([^[\]]*)\](?:\([^()]*\)|\[[^[\]]*\])/g, "$1")
        .replace(/(`[^`]*`)|\*\*|(?<!\w)__|__(?!\w)/g, "$1")
    : line;
  return unmarked.replace(/\s\s+|[^\S ]/g, " ").trim();
}

export const LIST_MARKER = /^\s*(?:[-*+]\s+|・|\d{1,2}[.)]\s+)/;

export const withoutStruck = (text: string): string => text.replace(/~~+[^~]*~~+|<(del|s|strike)>.*?<\/\1>/g, " ");

export const isTableRow = (line: string): boolean => /^\s*\|/.test(line);
export const isTableRule = (line = ""): boolean => /^[\s|:+=-]+$/.test(line) && /[-=]/.test(line);

export const cellsOf = (row: string): string[] =>
  row
    .trim()
    .replace(/^\||\|$/g, "")
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim());

// Splits a record into rows, each tagged with the part of the record (status, decision and so on) that it is in.
