// Whether the work's new tests prove anything. What is found here is shown, and never blocks.
import type { FilePatch } from "../../core/changes/patch.ts";
import { counterparts, countsOf } from "../../core/checks/compare.ts";
import { lineRanges, sampleOf, testLabel } from "../../core/checks/labels.ts";
import { isAmongTests } from "../../core/checks/test-files.ts";
import { groupBy } from "../../core/groups.ts";
import type { TestEvidence } from "../../core/model/checks.ts";
import type { TestResult } from "../../core/model/results.ts";
import { type CommandRun, hasResult } from "./prove-command.ts";
import { canNarrow } from "./runners/table.ts";
import { isReadable } from "./syntax/compare.ts";
import { finderOf } from "./test-changes.ts";
import { changedPathsOf, renamesIn, runnableOf, type Trial } from "./trial.ts";

const addedLinesOf = ({ hunks }: FilePatch) => hunks.flat().flatMap(({ sign, number }) => (sign === "+" ? number : []));

/** The changed files whose coverage is worth asking for. */
export const codeToCover = (patches: readonly FilePatch[] = []): string[] =>
  patches.flatMap((patch) =>
    isReadable(patch.path) && !isAmongTests(patch.path) && addedLinesOf(patch).length > 0 ? patch.path : [],
  );

/** What a run shows beyond its verdict. `green` are the red tests, which are known to fail without the change. */
export async function evidenceOf(trial: Trial, run: CommandRun, green: readonly TestResult[]): Promise<TestEvidence> {
  const { tests, unreached = {} } = run.outcome.results;
  const added = addedIn(trial, run).filter((test) => test.outcome === "passed" && !green.includes(test));
  const without = await withoutChange(trial, run, added);
  const lines = (trial.patches ?? []).flatMap((patch) => {
    const never = new Set(Object.hasOwn(unreached, patch.path) ? unreached[patch.path] : []);
    const changed = addedLinesOf(patch).filter((line) => never.has(line));
    return changed.length > 0 ? `${patch.path}:${lineRanges(changed)}` : [];
  });
  return {
    base: run.onBase && (hasResult(run.onBase) ? countsOf(run.onBase.outcome.results.tests) : null),
    green: sampleOf(tests.filter((test) => green.includes(test)).map(testLabel)),
    added: sampleOf(added.map(testLabel)),
    idle: sampleOf(added.filter((test) => without.get(test)?.outcome === "passed").map(testLabel)),
    unreached: sampleOf(lines),
  };
}

/** By the syntax trees and, in a language that is not read, by the base's results. */
function addedIn(trial: Trial, { outcome: { results }, onBase }: CommandRun): TestResult[] {
  const declarationsOf = finderOf(trial.testChanges.added);
  const before =
    onBase && hasResult(onBase) && counterparts(results.tests, onBase.outcome.results.tests, renamesIn(trial));
  return [...groupBy(results.tests, ({ file }) => file)].flatMap(([file, tests]) =>
    isReadable(file) || !before
      ? tests.filter((test) => declarationsOf(test).length > 0)
      : tests.filter((test) => !before.has(test)),
  );
}

/** How `tests` do on the base's code. A test that stands in the file of the code that it tests cannot be taken there. */
export async function withoutChange(
  trial: Trial,
  { check, outcome: { results } }: CommandRun,
  tests: readonly TestResult[],
): Promise<Map<TestResult, TestResult>> {
  const movable = tests.filter(({ file }) => isAmongTests(file));
  const changed = changedPathsOf(trial.patches);
  const overlay = changed.filter(isAmongTests);
  if (overlay.length === changed.length) return new Map(movable.map((test) => [test, test]));
  if (!trial.base || movable.length === 0 || !canNarrow(results)) return new Map();
  const only = movable.map(({ file, name }) => ({ file, name }));
  const { outcome } = await trial.runs.partlyOnBase(runnableOf(check, { only }), trial.base, overlay);
  return counterparts(results.tests, outcome.results.tests);
}
