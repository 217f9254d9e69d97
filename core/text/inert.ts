// Puts text into a pull request so that it only reads: it mentions nobody, closes nothing and runs no quick action.
import { visible } from "./quote.ts";
import { scanLines } from "./scan.ts";

/** Forges find mentions and references after they have rendered the text, so an escape would not stop them. This does. */
const BREAK = "\u200b";

/** GitLab closes an issue even from inside a code span. */
const CLOSING = /(clos|fix|resolv|implement)(?=\w*[\s:*_`]+(?:issues? +)?(?:[\w./-]*#\d|https?:|[a-z]\w*-\d))/gi;

const inCode = (code: string) =>
  code.replace(CLOSING, (word) => word[0] + BREAK + word.slice(1)).replaceAll("<!--", `<${BREAK}!--`);

/** For a title, which is no Markdown, and which becomes a commit's message when the pull request is squashed. */
export const withoutReferences = (text: string): string =>
  inCode(text).replace(/@(?=\w)|[#!%&~$](?=\d)|GH-(?=\d)|:(?=\/\/)|\bwww(?=\.)/gi, `$&${BREAK}`);

const ENTITIES: Record<string, string> = { "<": "&lt;", ">": "&gt;", "&": "&amp;", "`": "&#96;" };

/** Beside a slash, two stars are part of a glob. */
const BOLD = /(?<!\/)\*\*(?!\/)/g;

const inProse = (prose: string) =>
  withoutReferences(prose.replace(BOLD, ""))
    .replace(/[\\*_[\]|~$]|#(?!\u200b)/g, "\\$&")
    .replace(/[<>&`]/g, (character) => ENTITIES[character] ?? "");

const CODE_SPAN = /(?<!`)(`+)(?!`)(.{1,1000}?)(?<!`)\1(?!`)/g;

/** One line as Markdown. Its code spans stay code, and all else is plain text. */
export function inertLine(text: string): string {
  const line = inCode(visible(text).replace(/\s+/g, " ").trim());
  let [result, end] = ["", 0];
  for (const { 0: span, index } of line.matchAll(CODE_SPAN)) {
    result += inProse(line.slice(end, index)) + span;
    end = index + span.length;
  }
  // At the start of a line, GitLab takes `/merge` for an order, and `=` or `-` would make the line above a heading.
  return (result + inProse(line.slice(end))).replace(/^[/=-]/, `${BREAK}$&`);
}

/** One cell of a table. A bar would end the cell even inside a code span, so code is plain text here too. */
export const inertCell = (text: string): string => inertLine(text.includes("|") ? text.replaceAll("`", "") : text);

/** A passage as Markdown. It keeps its paragraphs, list items and code blocks, and loses all other markup. */
export function inertText(text: string): string {
  // With a line before it, a rule at the top is not taken for front matter.
  const lines = scanLines(`\n${visible(text)}`);
  const fence = (at: number) => (lines[at]?.kind === "code" ? [] : ["```"]);
  const written = lines.flatMap((line, at) => {
    switch (line.kind) {
      case "code":
        return [...fence(at - 1), inCode(line.text).replace(/^\s*(?=```|\/)/, `$&${BREAK}`), ...fence(at + 1)];
      case "heading":
        return inertLine(line.title);
      case "text": {
        const [marker = ""] = /^\s*(?:[-*+]|\d{1,3}[.)])\s+/.exec(line.text) ?? [];
        const rest = inertLine(line.text.slice(marker.length));
        return marker && rest ? `- ${rest}` : rest;
      }
      default:
        return "";
    }
  });
  return written
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}
