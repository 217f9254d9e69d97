// Finds the names that a change takes out of use, so that a test which follows the code's renaming is still one test.
import type { FileVersions } from "../../../core/model/test-changes.ts";

const NAME = /([\p{L}_$][\p{L}\d_$]*)/gu;
const DECLARED = /\b(?:fn|def|function|func(?: \([^)\n]*\))?) (\w+)/g;
/** The first function after a mark of deprecation, with only comments and annotations between them. */
const DEPRECATED =
  /(?:#\[deprecated[^\]]*\]|@[dD]eprecated\b|\/\/ Deprecated:).*\r?\n(?:[ \t]*(?:\/\/|\*|@|#\[).*\r?\n)*(?:func \([^)\n]*\) )?[^(\n={]*?\b(\w+)(?:<[^(\n]*>)?\(/g;

/** How often the pattern finds each name. */
function countIn(texts: string[], pattern: RegExp): Map<string, number> {
  const counts = new Map<string, number>();
  for (const text of texts)
    for (const [, name = ""] of text.matchAll(pattern)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}

const oftenerIn = (one: string[], other: string[], pattern: RegExp): string[] => {
  const counts = countIn(other, pattern);
  return [...countIn(one, pattern)].filter(([name, count]) => count > (counts.get(name) ?? 0)).map(([name]) => name);
};

/**
 * Tells the names that no changed file has any longer, and those of the functions that the change deletes or
 * deprecates. `programIn` gives the part of a file that is not its tests.
 */
export function retiredNames(
  files: FileVersions[],
  programIn: (path: string, text?: string) => string,
): (name: string) => boolean {
  const read = () => {
    const was = files.map(({ path, before }) => programIn(path, before));
    const is = files.map(({ path, after }) => programIn(path, after));
    const kept = countIn(
      files.map(({ after = "" }) => after),
      NAME,
    );
    return new Set([
      ...[...countIn(was, NAME).keys()].filter((name) => !kept.has(name)),
      ...oftenerIn(was, is, DECLARED),
      ...oftenerIn(is, was, DEPRECATED),
    ]);
  };
  let retired: Set<string> | undefined;
  return (name) => {
    retired ??= read();
    return retired.has(name);
  };
}
