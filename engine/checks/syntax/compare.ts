// What a change did to the tests, read from their syntax and without running them.
import { languageOf, servesTests } from "../../../core/checks/test-files.ts";
import type { DeclaredTest, FileVersions, TestChanges } from "../../../core/model/test-changes.ts";
import type { TestFile } from "./read-tests.ts";
import { retiredNames } from "./retired-names.ts";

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
  // A new file under any name may be a file of tests that was renamed out of the runner's sight.
  const deleted = before.filter(({ source }) => !after.some((file) => file.source.path === source.path));
  const titles = deleted.flatMap(({ declarations }) => declarations.find(({ role }) => role === "test")?.title ?? []);
  for (const file of files.filter((each) => each.before === undefined && !withTests.includes(each))) {
    if (titles.some((title) => file.after?.includes(title))) after.push(await readFile(file.path, file.after ?? ""));
  }
  return compareFiles(before, after, retiredNames(files, programIn));
}

const programIn = (path: string, text = "") => (servesTests(path) ? "" : (text.split(RUST_TESTS)[0] ?? ""));
