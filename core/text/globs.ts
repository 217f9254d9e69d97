import picomatch from "picomatch/posix";
import { memoize } from "../memoize.ts";

/**
 * Globs as people know them from .gitignore: one without a slash matches at any depth, a folder stands for all below
 * it, and `!` takes files out again. With no glob that lets files in, every file is in.
 */
export function globMatcher(globs: readonly string[]): (path: string) => boolean {
  const included = globs.filter((glob) => !glob.startsWith("!"));
  const isIn = included.length > 0 ? compile(included) : () => true;
  const isOut = compile(globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1)));
  return (path) => isIn(path.normalize("NFC")) && !isOut(path.normalize("NFC"));
}

/** Such as `src/billing/**`. */
const PLAIN_FOLDER = /^(?:\w[\w.-]*\/)+\*\*$/;

/** Many checks name the same globs, and compiling them is most of what a check costs a hook. */
const compiled = memoize((globs: string) =>
  picomatch(globs.split("\0").flatMap(spellingsOf), { dot: true, nocase: true }),
);

function compile(globs: readonly string[]): (path: string) => boolean {
  if (!globs.every((glob) => PLAIN_FOLDER.test(glob))) return compiled(globs.join("\0"));
  // The usual kind, for which a hook need not compile a pattern.
  return (path) => globs.some((glob) => `${path.toLowerCase()}/`.startsWith(glob.slice(0, -2).toLowerCase()));
}

export const matchesAny = (path: string, globs: readonly string[]): boolean =>
  globs.length > 0 && globMatcher(globs)(path);

function spellingsOf(glob: string): string[] {
  const plain = glob
    .trim()
    .normalize("NFC")
    .replaceAll("\\", "/")
    .replace(/\/+$/, "")
    .replace(/\{[^{}]*\}/g, (choice) => choice.replace(/\s*([{,}])\s*/g, "$1"));
  const rooted = (plain.includes("/") ? plain.replace(/^\.?\//, "") : `**/${plain}`).replace(/^\*\*\/\.?$/, "**");
  // A route folder such as `(shop)` is a name, not a group.
  const literal = rooted.replace(/(?<![?*+@!])\(([^()|]*)\)/g, "\\($1\\)");
  // Brackets may be a class, as in `*.[ch]`, or part of a name, as in `[...slug]`.
  const readings = new Set([literal, literal.replace(/[[\]]/g, "\\$&")]);
  return [...readings].flatMap((reading) => [reading, `${reading}/**`]);
}
