import { oneLine } from "../../core/text/phrases.ts";

/** Matches closing tags, comments and the tags that hosts use in prompts, but not a generic such as `Result<T>`. */
const TAG = /<(?=[/!|]|[a-z]+[-_:]\w|(?:system|assistant|user|human|instructions?)\b)/gi;
const INVISIBLE = /[\u200b\u202a-\u202e\u2066-\u2069]|\udb40[\udc00-\udc7f]/g;

/** Makes a record's text safe to quote to a model: it cannot start a line, open a tag or pose as aidlc. */
export const sanitize = (text: string, budget = 400): string =>
  oneLine(text.replace(INVISIBLE, ""), budget)
    .replace(TAG, "‹")
    .replace(/\b(aidlc)(?=\s*[:：]|_DISPATCH)/gi, "'$1'");

/** Puts the text in quotation marks that it cannot close itself. */
export const quoted = (text: string, budget?: number): string => `“${sanitize(text, budget).replace(/[“”]/g, '"')}”`;

export const nameOf = ({ id, title }: { id: string; title: string }): string => `ADR ${sanitize(id)} ${quoted(title)}`;
