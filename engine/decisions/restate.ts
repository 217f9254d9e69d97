// Changes the status that a record states, in its own format, and leaves the rest of its text alone.

import { posix } from "node:path";
import { splitLines } from "../../core/text/encoding.ts";
import { markupOf } from "../../memory/decisions/markup.ts";
import { readOutline } from "../../memory/decisions/record.ts";
import { isStatusLabel, statementsOf, statusOf } from "../../memory/decisions/status.ts";

export interface NewStatus {
  status: "proposed" | "accepted" | "superseded";
  /** The record that supersedes it, or that it supersedes. */
  other?: { id: string; path: string };
}

/** The row of punctuation below a heading, or above it. */
export const ADORNMENT = /^([^\w\s])\1{2,}\s*$/;

const LANGUAGES = [
  {
    sign: /[\u3040-\u9fff]/,
    proposed: "提案中",
    accepted: "採用",
    superseded: "置き換え済み（%）",
    supersedes: "（% を置き換える）",
  },
  {
    sign: /akzeptiert|angenommen|entwurf|vorgeschlagen/i,
    proposed: "Vorgeschlagen",
    accepted: "Akzeptiert",
    superseded: "Ersetzt durch %",
    supersedes: " (ersetzt %)",
  },
];
const ENGLISH = {
  proposed: "Proposed",
  accepted: "Accepted",
  superseded: "Superseded by %",
  supersedes: " (supersedes %)",
};

function linkTo(from: string, { id, path }: { id: string; path: string }): string {
  const target = posix
    .relative(posix.dirname(from), path)
    .replace(/[\s()]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  const forms = {
    markdown: `[ADR ${id}](${target})`,
    asciidoc: `link:${target}[ADR ${id}]`,
    rst: `\`ADR ${id} <${target}>\`_`,
  };
  return forms[markupOf(from)];
}

/** Words a status in the language, letter case and emphasis of `like`, the status that stood there before. */
export function wordFor(status: NewStatus["status"], like: string, reference?: string): string {
  const words = LANGUAGES.find(({ sign }) => sign.test(like)) ?? ENGLISH;
  const isBare = statusOf(like) === status && /^[^\w\s]*\s?[^\s\d(（]+$/.test(like);
  const cased = /^\W*[a-z]/.test(like) ? words[status].toLowerCase() : words[status];
  const word = isBare ? like : like.startsWith("**") ? cased.replace(/^[^\s（]+/, "**$&**") : cased;
  const whole = status === "accepted" && reference ? word + words.supersedes : word;
  return reference ? whole.replace("%", () => reference) : whole.replace(/ \w+ %|（%）/, "");
}

export function restate(path: string, text: string, { status, other }: NewStatus, like?: string): string {
  const lineEnd = /\r\n|\r/.exec(text)?.[0] ?? "\n";
  const lines = splitLines(text);
  const outline = readOutline(path, text);
  const statements = statementsOf(outline);
  const inBody = statements.find(({ line }) => line > 0);
  const inFront = statements.find(({ line }) => line === 0);
  const link = other && linkTo(path, other);

  if (inBody) {
    const raw = lines[inBody.line - 1] ?? "";
    const at = raw.lastIndexOf(inBody.value);
    const word = wordFor(status, like ?? inBody.value, link);
    // A remark may be the only place where the record names its own predecessor.
    const keepsRemark =
      like === undefined && /\d/.test(inBody.value) && statusOf(`${word} (was: ${inBody.value})`) === status;
    const value = keepsRemark && status === "superseded" ? `${word} (was: ${inBody.value})` : word;
    lines[inBody.line - 1] =
      at >= 0
        ? raw.slice(0, at) + value + raw.slice(at + inBody.value.length)
        : raw.replace(/^(\W*\w+:\S* )?.*/, (_, label = "") => label + value);
  }
  // If the body has a status, an unknown one in the front matter belongs to some other tool, and is left alone.
  if (outline.fields.size > 0 && (!inBody || (inFront && inFront.status !== "unknown"))) {
    const reference = other && `ADR-${other.id}`;
    const value = status === "superseded" ? JSON.stringify(`superseded by ${reference}`) : status;
    const close = lines.findIndex(
      (line, at) => line.trim() === "---" && lines.slice(0, at).some((above) => above.trim() === "---"),
    );
    const at = lines.findIndex((line, index) => index < close && isStatusLabel(line.split(/[:：]/)[0] ?? ""));
    const added =
      other && status === "accepted" && !inBody && !outline.fields.get("supersedes")
        ? [`supersedes: ${reference}`]
        : [];
    if (at < 0) lines.splice(close, 0, `status: ${value}`, ...added);
    else lines.splice(at, 1, `${lines[at]?.split(/[:：]/)[0]}: ${value}`, ...added);
  } else if (!inBody) {
    const empty = outline.rows.find(({ opens, part }) => opens && part === "status");
    const above = empty?.number ?? outline.heading?.number ?? 0;
    const at = above > 0 && ADORNMENT.test(lines[above] ?? "") ? above + 1 : above;
    const statement = `${empty ? "" : "Status: "}${wordFor(status, like ?? "", link)}`;
    lines.splice(at, 0, ...(above > 0 ? [""] : []), statement, ...(lines[at]?.trim() ? [""] : []));
  }
  return lines.join(lineEnd);
}
