// Compares the results of two runs. Two failures count as different unless they are known to be the same.
import { groupBy } from "../groups.ts";
import type { Counts } from "../model/checks.ts";
import type { Diagnostic, TestResult } from "../model/results.ts";

/** The path that a file has now, given the one that it had on the base. */
export type Renamed = (path: string) => string;

export const isFailing = ({ outcome }: TestResult): boolean => outcome === "failed" || outcome === "broken";

export function countsOf(tests: readonly TestResult[]): Counts {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { outcome } of tests) counts[outcome === "broken" ? "failed" : outcome]++;
  return counts;
}

/** For each test of `tests`, the same one in `others`. Of two with one name, the first goes with the first. */
export function counterparts(
  tests: readonly TestResult[],
  others: readonly TestResult[],
  renamed: Renamed = (path) => path,
): Map<TestResult, TestResult> {
  const pairs = new Map<TestResult, TestResult>();
  const byFile = groupBy(others, ({ file }) => renamed(file));
  for (const [file, own] of groupBy(tests, ({ file }) => file)) {
    const theirs = byFile.get(file) ?? [];
    // Most files report the same tests in the same order, and those need no look-up by name.
    let same = 0;
    for (const test of own) {
      const other = theirs[same];
      if (other?.name !== test.name) break;
      pairs.set(test, other);
      same++;
    }
    const waiting = groupBy(theirs.slice(same).reverse(), ({ name }) => name);
    for (const test of own.slice(same)) {
      const other = waiting.get(test.name)?.pop();
      if (other) pairs.set(test, other);
    }
  }
  return pairs;
}

/** A message less its numbers and paths, which differ between two runs of one failure. */
const shapeOf = (message: string) => (message.split("\n", 1)[0] ?? "").replace(/\S*[\d/\\]\S*/g, "#");

/**
 * Whether a test fails as it did on the base. Another message there may mean that it failed only because it ran in a
 * copy. If that copy is `lacking` some of the project's files, the two messages have to be exactly the same.
 */
export function failsAlike(now: TestResult, before: TestResult | undefined, lacking: readonly string[]): boolean {
  if (before?.outcome !== now.outcome) return false;
  const [said, saidBefore] = [now.message ?? "", before.message ?? ""];
  if (lacking.length === 0) return shapeOf(said) === shapeOf(saidBefore);
  const namesLack = lacking.some((path) => saidBefore.includes(path.slice(path.lastIndexOf("/") + 1)));
  return said !== "" && said === saidBefore && !namesLack;
}

/** What stays the same of a diagnostic when lines are added above it. */
export const withoutLineNumbers = ({ message }: Diagnostic): string =>
  message.replace(/\bline \d+|:\d+(?::\d+)?\b/g, "");

/**
 * The diagnostics that their file did not have on the base, or had less often. Of several alike, those on `changed`
 * lines count as the new ones.
 */
export function newDiagnostics(
  now: readonly Diagnostic[],
  before: readonly Diagnostic[],
  renamed: Renamed,
  isOnChangedLine: (diagnostic: Diagnostic) => boolean,
): Diagnostic[] {
  const old = groupBy(before, (each) => `${renamed(each.file)}\0${withoutLineNumbers(each)}`);
  return now
    .toSorted((a, b) => Number(isOnChangedLine(a)) - Number(isOnChangedLine(b)))
    .filter((each) => !old.get(`${each.file}\0${withoutLineNumbers(each)}`)?.pop());
}
