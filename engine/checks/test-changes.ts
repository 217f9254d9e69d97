// Reads the tests that the changed files declare, and pairs those declarations with the results of a run.
import { type FilePatch, isAdded, textBefore } from "../../core/changes/patch.ts";
import { isAmongTests } from "../../core/checks/test-files.ts";
import { digestOf, digestOfText } from "../../core/digest.ts";
import { textAt } from "../../core/files/commit-copy.ts";
import { peekSource } from "../../core/files/read.ts";
import { groupBy } from "../../core/groups.ts";
import { LIMITS } from "../../core/limits.ts";
import type { DeclaredTest, FileVersions, TestChanges } from "../../core/model/test-changes.ts";
import { bearsOnTests, compareTests, declares, isReadable, testsIn } from "./syntax/compare.ts";
import type { Work } from "./verdict.ts";

type Named = { file: string; name: string };

const textOf = (root: string, path: string) => peekSource(root, path, LIMITS.document);

export const testChangesIn = (
  root: string,
  patches: readonly FilePatch[],
  start: string | null,
): Promise<TestChanges> => compareTests(versionsIn(root, patches, start, bearsOnTests));

/** For a patch that takes back an earlier change, the earlier text is read from the commit `start`. */
export function versionsIn(
  root: string,
  patches: readonly FilePatch[],
  start: string | null,
  isWanted: (path: string) => boolean,
): FileVersions[] {
  const beforeOf = (patch: FilePatch, after = "") => {
    if (patch.takesBack) return start ? textAt(root, start, patch.oldPath) : undefined;
    return isAdded(patch) ? undefined : textBefore(patch, after);
  };
  const versions = patches
    .filter(({ path, oldPath }) => isWanted(path) || isWanted(oldPath))
    .flatMap((patch): FileVersions[] => {
      const { path, oldPath } = patch;
      const after = textOf(root, path);
      const before = beforeOf(patch, after);
      // git pairs files by their likeness, which says nothing of whether a test is still there.
      if (path === oldPath) return [{ path, before, after }];
      return [
        { path: oldPath, before },
        { path, after },
      ];
    });
  return versions.filter(({ path }) => isWanted(path));
}

/** Finds the declarations, among `declared`, that a result is a run of. */
export function finderOf(declared: readonly DeclaredTest[]): (result: Named) => DeclaredTest[] {
  if (declared.length === 0) return () => [];
  const byFile = groupBy(declared, ({ file }) => file);
  // Where a runner names a folder, any file in it may hold the test.
  const near = ({ file }: Named) => byFile.get(file) ?? (isReadable(file) ? [] : declared);
  return (result) => near(result).filter((each) => declares(each, result));
}

export async function declaredIn(root: string, file: string): Promise<DeclaredTest[]> {
  return isReadable(file) ? testsIn(file, textOf(root, file) ?? "") : [];
}

export function digestOfDeclared(declared: readonly DeclaredTest[]): string {
  const digests = declared.map(({ digest }) => digest);
  return digestOf(digests, 12);
}

/** Shows later whether a test has changed. It is the digest of its declaration or, if none is found, of its file. */
export async function digestOfTest(root: string, test: Named): Promise<string> {
  const declared = test.name ? finderOf(await declaredIn(root, test.file))(test) : [];
  return declared.length > 0 ? digestOfDeclared(declared) : digestOfText(textOf(root, test.file) ?? "").slice(0, 12);
}

export const digestOfTestFiles = ({ root, patches }: Pick<Work, "root" | "patches">): string =>
  digestOf(
    patches.flatMap(({ path }) => (isAmongTests(path) ? [path, digestOfText(textOf(root, path) ?? "")] : [])),
    12,
  );
