// What people type into a check, where YAML alone would read something else and the check would never fire.
import { splitAtSpaces, wordsOfGlobs } from "../../core/text/glob-lists.ts";

export const asYaml = (block: string): string => withGlobsQuoted(withPlainQuotes(block));

const straightened = (text: string) => text.replace(/[‘’‚＇]/g, "'").replace(/[“”„＂]/g, '"');

/** A value that opens with a typographic quote. An editor may have curled either end the wrong way, or only one. */
const IN_CURLY_QUOTES =
  /^([ \t]*(?:forbid|require|run):[ \t]+)[‘’‚＇“”„＂«「](.*)[‘’＇“”＂»」'"](?:[ \t]+#.*|[ \t]*)$/gim;
const CLOSED_CURLY = /^([ \t]*(?:forbid|require|run):[ \t]+)(?:'([^'\n]*)[‘’]|"([^"\n]*)[“”])[ \t]*$/gim;

/** An editor that curled the outer quotes curled the inner ones too. Between plain quotes, a curly one is text. */
const withPlainQuotes = (block: string) =>
  block
    .replace(IN_CURLY_QUOTES, (line, key, value) =>
      // In `“|”` they are what is forbidden.
      value.startsWith("|") || value.endsWith("|") ? line : key + JSON.stringify(straightened(value)),
    )
    .replace(CLOSED_CURLY, (_, key, single, double) => key + JSON.stringify(straightened(single ?? double)))
    .replace(/^[ \t]*(?:in:|-)[ \t].*/gim, (line) =>
      line.replace(/(?<![\p{L}\p{N}])[‘’“”„]|[‘’“”](?![\p{L}\p{N}])/gu, straightened),
    )
    // YAML would make 1.1 of `1.10`, and nothing of `null`.
    .replace(
      /^([ \t]*(?:forbid|require):[ \t]+)([-+.]?\d[\w.+-]*|null|true|false|[!&]\w.*?)(?=[ \t]+#|[ \t]*$)/gim,
      (_, key, value) => key + JSON.stringify(value),
    );

/** To YAML a bare `*.ts` is an alias and `!tests` a tag; to whoever wrote them they are globs. */
const withGlobsQuoted = (block: string) =>
  block
    .replace(/^([ \t]*(?:in:|-)[ \t]+)([*!{](?:[ \t]+[^\s#]|\S)*)/gim, (_, key, glob) => key + JSON.stringify(glob))
    .replace(/^[ \t]*in:[ \t]+\[[^'"\n]*\]/gim, (list) =>
      list.replace(/[*!](?<=[[,] *.)(?:\{[^{}]*\}|[^,\]])*/g, (glob) => JSON.stringify(glob.trim())),
    );

/**
 * The globs in one item of a block's `in`. Without quotes, `lib src/**` may be two globs or one path with a space, so
 * it counts as both: a check that covers too much is soon noticed, and one that covers nothing never is.
 */
export function globsIn(item: string, block: string): string[] {
  const isQuoted = ["'", '"'].some((quote) => straightened(block).includes(quote + item + quote));
  const parts = splitAtSpaces(item);
  if (parts.length > 1 || isQuoted || item.startsWith("!")) return parts;
  return [...new Set([item, ...wordsOfGlobs(item)])];
}
