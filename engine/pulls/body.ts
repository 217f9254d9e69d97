// A pull request's body has one part that aidlc writes. An update replaces that part, and keeps all that people wrote.
import { sha256 } from "../../core/digest.ts";
import { splitLines } from "../../core/text/encoding.ts";

const START = /^<!-- aidlc:start ([\da-f]*) -->$/;
const END = "<!-- aidlc:end -->";
const KEY_LENGTH = 6;

const keyOf = (line: string) => sha256(line.trim()).slice(0, KEY_LENGTH);

/** The opening mark lists a hash of each line, so that a later update can tell a person's lines from these. */
function marked(description: string): string {
  const keys = new Set(
    splitLines(description)
      .filter((line) => line.trim())
      .map(keyOf),
  );
  return `<!-- aidlc:start ${[...keys].join("")} -->\n${description}\n\n${END}`;
}

/** The body of a new pull request. The template is outside the marks, so no update touches what people make of it. */
export const firstBody = (description: string, template: string): string =>
  [marked(description), template].filter(Boolean).join("\n\n");

/** `body` with the description in it. Lines that people added to or changed in the earlier one move to just below. */
export function withDescription(body: string, description: string): string {
  const lines = splitLines(body);
  const start = lines.findIndex((line) => START.test(line.trim()));
  if (start < 0) return [body.trimEnd(), marked(description)].filter(Boolean).join("\n\n");
  const closing = lines.findIndex((line, at) => at > start && line.trim() === END);
  const end = closing < 0 ? lines.length : closing;
  const own = new Set(START.exec(lines[start]?.trim() ?? "")?.[1]?.match(new RegExp(`.{${KEY_LENGTH}}`, "g")));
  const theirs = lines
    .slice(start + 1, end)
    .map((line) => (own.has(keyOf(line)) ? "" : line))
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .replace(/^\n+/, "")
    .trimEnd();
  return [...lines.slice(0, start), marked(description), ...(theirs ? ["", theirs] : []), ...lines.slice(end + 1)].join(
    "\n",
  );
}
