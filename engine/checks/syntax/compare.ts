// Finds what a change did to the tests, from their syntax and without running them.

import { languageOf, servesTests } from "../../../core/checks/test-files.ts";
import { countEach } from "../../../core/groups.ts";
import type { DeclaredTest, FileVersions, TestChanges } from "../../../core/model/test-changes.ts";
import type { TestFile } from "./read-tests.ts";

export { declares } from "./declares.ts";

const HOLDS_SCRIPTS = /(?:^|\/)(?:package\.json|(?:GNUm|[Mm])akefile|[^/]+\.mk)$/;

export const isReadable = (path: string): boolean => languageOf(path) !== undefined;

export const bearsOnTests = (path: string): boolean =>
  (isReadable(path) || HOLDS_SCRIPTS.test(path)) && !/(?:^|\/)node_modules\//.test(path);

const RUST_TESTS = /#\[(?:cfg\(test\)|[\w:]*(?:test|test_case|quickcheck)\b)/;

const mayHoldTests = (path: string, text = "") =>
  isReadable(path) && (servesTests(path) || (languageOf(path) === "rust" && RUST_TESTS.test(text)));

export async function testsIn(path: string, text: string): Promise<DeclaredTest[]> {
  if (!mayHoldTests(path, text)) return [];
  const { describeTest, isTest, readFile, routinesIn } = await import("./read-tests.ts");
  return routinesIn([await readFile(path, text)])
    .filter(isTest)
    .map(describeTest);
}

/** Takes all the changed files at once, because a test may have moved from one to another. */
export async function compareTests(files: FileVersions[]): Promise<TestChanges> {
  const changed = files.filter(({ path, before, after }) => before !== after && bearsOnTests(path));
  const changes = await compareSources(changed.filter(({ path }) => isReadable(path)));
  for (const file of changed.filter(({ path }) => HOLDS_SCRIPTS.test(path))) {
    const { ignoredFailures } = await import("./ignored-failures.ts");
    changes.weakenings.push(...ignoredFailures(file));
  }
  return changes;
}

async function compareSources(files: FileVersions[]): Promise<TestChanges> {
  const withTests = files.filter(({ path, before, after }) => mayHoldTests(path, before) || mayHoldTests(path, after));
  if (withTests.length === 0) return { weakenings: [], expectations: [], added: [], altered: [] };
  const [{ readFile }, { compareFiles }] = await Promise.all([import("./read-tests.ts"), import("./compare-tests.ts")]);
  const [before, after]: [TestFile[], TestFile[]] = [[], []];
  for (const file of withTests) {
    if (file.before !== undefined) before.push(await readFile(file.path, file.before));
    if (file.after !== undefined) after.push(await readFile(file.path, file.after));
  }
  // Any new file may be a test file that was renamed so that the runner no longer finds it.
  const deleted = before.filter(({ source }) => !after.some((file) => file.source.path === source.path));
  const titles = deleted.flatMap(({ declarations }) => declarations.find(({ role }) => role === "test")?.title ?? []);
  for (const file of files.filter((each) => each.before === undefined && !withTests.includes(each))) {
    if (titles.some((title) => file.after?.includes(title))) after.push(await readFile(file.path, file.after ?? ""));
  }
  return compareFiles(before, after, retiredNames(files));
}

/** The part of a file that is not its tests. */
const productionCodeIn = (path: string, text = "") => (servesTests(path) ? "" : (text.split(RUST_TESTS)[0] ?? ""));

// Finds the names that a change removes, so that a test which follows a rename is still recognised.

const NAME = /([\p{L}_$][\p{L}\d_$]*)/gu;
const DECLARED = /\b(?:fn|def|function|func(?: \([^)\n]*\))?) (\w+)/g;
/** The first function after a mark of deprecation, with only comments and annotations between them. */
const DEPRECATED =
  /(?:#\[deprecated[^\]]*\]|@[dD]eprecated\b|\/\/ Deprecated:).*\r?\n(?:[ \t]*(?:\/\/|\*|@|#\[).*\r?\n)*(?:func \([^)\n]*\) )?[^(\n={]*?\b(\w+)(?:<[^(\n]*>)?\(/g;

/** How often the pattern finds each name. */
const countIn = (texts: string[], pattern: RegExp) =>
  countEach(texts.flatMap((text) => Array.from(text.matchAll(pattern), ([, name = ""]) => name)));

const moreOftenIn = (one: string[], other: string[], pattern: RegExp): string[] => {
  const counts = countIn(other, pattern);
  return [...countIn(one, pattern)].filter(([name, count]) => count > (counts.get(name) ?? 0)).map(([name]) => name);
};

/** Tests for a name that no changed file has any longer, or a function that the change deletes or deprecates. */
function retiredNames(files: FileVersions[]): (name: string) => boolean {
  const read = () => {
    const was = files.map(({ path, before }) => productionCodeIn(path, before));
    const is = files.map(({ path, after }) => productionCodeIn(path, after));
    const texts = files.map(({ after = "" }) => after);
    const kept = countIn(texts, NAME);
    return new Set([
      ...[...countIn(was, NAME).keys()].filter((name) => !kept.has(name)),
      ...moreOftenIn(was, is, DECLARED),
      ...moreOftenIn(is, was, DEPRECATED),
    ]);
  };
  let retired: Set<string> | undefined;
  return (name) => {
    retired ??= read();
    return retired.has(name);
  };
}
