import { digestOf } from "../digest.ts";
import type { Check } from "../model/checks.ts";

/** As JavaScript writes one. A path such as `/api/v1/`, or a block comment, has slashes of its own and stays text. */
const BETWEEN_SLASHES = /^\/(?!\\?\*)((?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\[])+)\/((?:ig|g?i?m?)[su]?)$/;

/** A pattern without the slashes around it or its leading `(?i)`, and the flags that those ask for. */
export function patternParts(source: string): { body: string; flags: string } {
  if (source.startsWith("(?i)")) return { body: source.slice(4), flags: "i" };
  const [, body = source, flags = ""] = (source.startsWith("/") && BETWEEN_SLASHES.exec(source)) || [];
  return { body, flags: flags.replace(/[gm]/g, "") };
}

/** JavaScript's syntax, with a leading `(?i)` for any letter case. Throws a SyntaxError. */
export function compilePattern(source: string): RegExp {
  const { body, flags } = patternParts(source);
  // Unicode mode rejects harmless escapes such as `\-`, so it is only for patterns that need it.
  const unicode = !flags.includes("u") && /\\[pP]\{|\\u\{|[\ud800-\udbff]/.test(body) ? "u" : "";
  return new RegExp(body, `m${flags}${unicode}`);
}

/** What a check demands, whatever it is called and wherever it is written. */
export const demandOf = (check: Check): string => digestOf([check.kind, check.value, check.in], 12);

export const describeCheck = ({ kind, value, in: globs }: Check): string =>
  `${kind} ${value}${globs.length > 0 ? ` in ${globs.join(", ")}` : ""}`;
