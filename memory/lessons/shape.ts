// Reduces a failure's message to what stays the same each time that the failure happens.
import { digestOf } from "../../core/digest.ts";
import type { Failure } from "./entry.ts";

const FILE_ENDINGS =
  "[cm]?[jt]sx?|json|pyi?|go|rs|java|kt|rb|php|cs|cc|cpp|[ch]|md|ya?ml|toml|txt|s?css|html|vue|sh|sql|lock|log|" +
  "swift|dart|scala|exs?|hpp|svelte|mdx|xml|csv|ini|cfg|conf|gradle|tf|proto|graphql|png|jpe?g|svg|pdf|zip|snap";

/** Japanese has no spaces, so it joins a word only where a path goes on after it. */
const WORD = /(?:\b[A-Z]:(?=\\))?(?:[\w@.~/\\\u00c0-\u024f-]|[\u3040-\u9fff]+(?=[/\\]|\.\w))+/g;

const FILE = new RegExp(`\\.(?:${FILE_ENDINGS})\\b`);

/** A word with a digit in it is a number or an id. `@scope/name` and `lint/style/useConst` are names, not paths. */
const VARIES = new RegExp(`\\d|^(?!@|lint/).*[\\\\/]|${FILE.source}|^[a-f]{7,}$`);

/** A missing package keeps its name even if that holds a digit or a slash: `boto3` and `psycopg2` fail differently. */
const BEFORE_PACKAGE = /(?:module|package|named|resolve|import) ['"`]$/i;

/** Each shell words this in its own way, after its own name or the script's. */
const MISSING_PROGRAM =
  /command not found: ([\w.+-]+)$|(?:^|: )([\w.+-]+): command not found|: \d+: ([\w.+-]+): not found$/;

function shapeOfWord(word: string, at: number, text: string): string {
  if (!VARIES.test(word)) return word;
  if (word.includes("\\") || FILE.test(word)) return "#";
  const isPackage = BEFORE_PACKAGE.test(text.slice(Math.max(0, at - 9), at));
  return isPackage ? word.replace(/^((?:@[^/]*\/)?[^/]*).*/, "$1") : "#";
}

/** A message without its paths, numbers and ids. */
export function shapeOf(message: string): string {
  const program = message.includes("not found") && MISSING_PROGRAM.exec(message)?.slice(1).find(Boolean);
  if (program) return `${program}: command not found`;
  return message
    .normalize("NFKC")
    .replace(/(['"`])[.~]*[\\/][^'"`]*\1/g, "0")
    .replace(/\S*…$/, "")
    .replace(/(conflict in ).+/i, "$1#")
    .replace(WORD, shapeOfWord)
    .replace(/['"`]/g, "")
    .replace(/#[\s#:,()]*/g, "# ")
    .trim();
}

/** A key that is the same for failures whose messages differ only in paths, numbers, ids or plurals. */
export function keyOf({ category, message }: Failure["error"]): [category: string, words: string] {
  const shape = shapeOf(message).toLowerCase();
  return [category, shape.replace(/s\b|[\s#:,.()]+/g, "")];
}

/** The id of the pattern that a failure belongs to. Lessons store it, so it must never change. */
export const patternOf = (error: Failure["error"]): string => digestOf(keyOf(error), 8);
