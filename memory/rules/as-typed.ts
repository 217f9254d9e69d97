// Mends the quoting of a check block where YAML would misread what a person typed, so that the check would never fire.
import { splitAtSpaces, wordsOfGlobs } from "../../core/text/glob-lists.ts";
import { kindsWhere } from "./kinds.ts";

/** Matches a line that starts with one of `keys` and goes on with `value`. Its first group is all before the value. */
const lineWith = (keys: string[], value: RegExp) =>
  new RegExp(`^([ \\t]*(?:${keys.join("|")})[ \\t]+)${value.source}`, "gim");

const keysOf = (syntax?: string) => kindsWhere((row) => !syntax || row.syntax === syntax).map((kind) => `${kind}:`);

export const asYaml = (block: string): string => withProseQuoted(withGlobsQuoted(withPlainQuotes(block)));

const straightened = (text: string) => text.replace(/[‘’‚＇]/g, "'").replace(/[“”„＂]/g, '"');

/** A value that opens with a typographic quote. An editor may have curled either end the wrong way, or only one. */
const IN_CURLY_QUOTES = lineWith(keysOf(), /[‘’‚＇“”„＂«「](.*)[‘’＇“”＂»」'"](?:[ \t]+#.*|[ \t]*)$/);
const CLOSED_CURLY = lineWith(keysOf(), /(?:'([^'\n]*)[‘’]|"([^"\n]*)[“”])[ \t]*$/);
/** YAML would make 1.1 of `1.10`, and nothing of `null`. */
const NOT_TEXT_TO_YAML = lineWith(keysOf("pattern"), /([-+.]?\d[\w.+-]*|null|true|false|[!&]\w.*?)(?=[ \t]+#|[ \t]*$)/);
const GLOB_KEYS = ["in:", ...keysOf("globs")];
/** `{kind: string}` in a list is part of a syntax rule, and no glob. */
const BARE_GLOB = lineWith([...GLOB_KEYS, "-"], /(?!\{\s*\w+:\s)([*!{](?:[ \t]+[^\s#]|\S)*)/);

/** An editor that curled the outer quotes curled the inner ones too. Between plain quotes, a curly one is text. */
const withPlainQuotes = (block: string) =>
  block
    .replace(IN_CURLY_QUOTES, (line, key, value) =>
      // In `“|”`, the curly quotes are themselves the pattern.
      value.startsWith("|") || value.endsWith("|") ? line : key + JSON.stringify(straightened(value)),
    )
    .replace(CLOSED_CURLY, (_, key, single, double) => key + JSON.stringify(straightened(single ?? double)))
    .replace(lineWith([...GLOB_KEYS, "-"], /.*/), (line) =>
      line.replace(/(?<![\p{L}\p{N}])[‘’“”„]|[‘’“”](?![\p{L}\p{N}])/gu, straightened),
    )
    .replace(NOT_TEXT_TO_YAML, (_, key, value) => key + JSON.stringify(value));

/** A sentence of one line that holds a colon or opens with a backtick, neither of which YAML allows without quotes. */
const BARE_PROSE = lineWith(["instead:", "judge:"], /(`.*|[^\s'"|>].*: .*)$(?!\n[ \t]+[^\s:]+(?:\s|$))/);

const withProseQuoted = (block: string) =>
  block.replace(BARE_PROSE, (_, key, prose) => key + JSON.stringify(prose.trim()));

/** To YAML a bare `*.ts` is an alias and `!tests` a tag; to whoever wrote them they are globs. */
const withGlobsQuoted = (block: string) =>
  block
    .replace(BARE_GLOB, (_, key, glob) => key + JSON.stringify(glob))
    .replace(lineWith(GLOB_KEYS, /\[[^'"\n]*\]/), (list) =>
      list.replace(/[*!](?<=[[,] *.)(?:\{[^{}]*\}|[^,\]])*/g, (glob) => JSON.stringify(glob.trim())),
    );

/**
 * The globs in one item of a block's list of them. Without quotes, `lib src/**` may be two globs or one path with a space, so
 * it counts as both: a check that covers too much is soon noticed, and one that covers nothing never is.
 */
export function globsIn(item: string, block: string): string[] {
  const isQuoted = ["'", '"'].some((quote) => straightened(block).includes(quote + item + quote));
  const parts = splitAtSpaces(item);
  if (parts.length > 1 || isQuoted || item.startsWith("!")) return parts;
  return [...new Set([item, ...wordsOfGlobs(item)])];
}
