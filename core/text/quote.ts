// Hands a model text that a stranger wrote, in a form that the text cannot break out of.
import { stripVTControlCharacters } from "node:util";

/** Characters that a person does not see and a model reads: zero-width ones, direction marks and the tag block. */
const INVISIBLE = /[\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]|[^\P{Cc}\n\t]/gu;

/** The tags with which hosts mark their own messages, and the turns of a conversation. */
const HOST_TAG =
  /<(?=\/?\s*(?:\||(?:system|human|user|assistant|developer|function|tool|antml|command|local-command|task-notification|environment_context|instructions)(?![a-z])))/gi;

/** The text with plain line ends, and with nothing in it that is hidden from a person. */
export const visible = (text: string): string =>
  stripVTControlCharacters(text)
    .replace(/\r\n?|[\v\f\u0085\u2028\u2029]/g, "\n")
    .replace(INVISIBLE, "");

/** For a stranger's words that go into a message of aidlc's own, which a host may put between such tags. */
export const withoutHostTags = (text: string): string => visible(text).replace(HOST_TAG, "‹");

/** Every line starts with `>`, so there is no closing mark for the text to imitate. */
export const quote = (text: string): string => withoutHostTags(text).replace(/^/gm, "> ");
