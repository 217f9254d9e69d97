// Red is a test that this work added, changed or names, and that ran and failed.

import { isAdded } from "../../core/changes/patch.ts";
import { counterparts, countsOf, isFailing } from "../../core/checks/compare.ts";
import { testLabel } from "../../core/checks/labels.ts";
import { isAmongTests, isTestCode } from "../../core/checks/test-files.ts";
import { maskText } from "../../core/files/mask.ts";
import type { RedTest } from "../../core/model/checks.ts";
import { SUITE_SEPARATOR, type TestResult } from "../../core/model/results.ts";
import { standsFor } from "../../core/secrets/texts.ts";
import { listSome, oneLine } from "../../core/text/phrases.ts";
import { FaultsOfRun, NO_TEST_RAN } from "./faults.ts";
import { withoutChange } from "./new-tests.ts";
import { type CommandRun, hasResult, subjectOfRun } from "./prove-command.ts";
import { canNarrow } from "./runners/table.ts";
import type { CommandCheck } from "./select.ts";
import { digestOfTest, digestOfTestFiles, finderOf } from "./test-changes.ts";
import {
  changedPathsOf,
  type Fault,
  joinProofs,
  judge,
  type Proof,
  renamesIn,
  resultOnly,
  runnableOf,
  type Trial,
} from "./trial.ts";

export interface RedDemand {
  /** The request and the stage's documents, in which a test that already fails may be named. */
  texts: string[];
  /** Present when the stage is redone after the fix: the tests that were seen to fail before it. */
  earlier?: RedTest[];
}

/** The log is no place for a whole suite, and a bug that breaks more tests than this is pinned well enough. */
const MOST_PINNED = 100;

export async function proveRed(
  trial: Trial,
  checks: readonly CommandCheck[],
  demand: RedDemand,
): Promise<{ proof: Proof; runs: CommandRun[] }> {
  const runs: CommandRun[] = [];
  for (const check of checks)
    runs.push({ check, outcome: await trial.runs.onWorkingTree(runnableOf(check)), flaky: [] });
  const reds = new Map<CommandRun, TestResult[]>();
  for (const run of runs) reds.set(run, await redIn(trial, run, demand));
  const isPinned = [...reds.values()].some((tests) => tests.length > 0);

  const proofs: Proof[] = [];
  for (const [run, red] of reds)
    proofs.push(red.length > 0 ? await pinning(trial, run, red) : await withoutRed(trial, run, isPinned));
  const isSettled = proofs.some(({ results, findings }) => findings.length > 0 || results[0]?.outcome === "waived");
  if (!isPinned && !isSettled) proofs.push(judge(trial, { rule: "failing-test" }, [nothingPinned(trial, runs)]));
  return { proof: joinProofs(proofs), runs };
}

async function pinning(trial: Trial, run: CommandRun, red: readonly TestResult[]): Promise<Proof> {
  const subject = subjectOfRun(run);
  const base = run.onBase && (hasResult(run.onBase) ? countsOf(run.onBase.outcome.results.tests) : null);
  return resultOnly(
    {
      ...subject,
      tests: { ...subject.tests, base, red: await pinsOf(trial, red), red_files: digestOfTestFiles(trial) },
    },
    "failed-as-required",
  );
}

const pinsOf = ({ root }: Trial, tests: readonly { file: string; name: string }[]): Promise<RedTest[]> =>
  Promise.all(
    tests
      .slice(0, MOST_PINNED)
      .map(async ({ file, name }) => ({ file, name, digest: await digestOfTest(root, { file, name }) })),
  );

/** A run in which no test is red. Where another pins the bug, this one's failures are left for the fix to answer for. */
async function withoutRed(trial: Trial, run: CommandRun, isPinned: boolean): Promise<Proof> {
  const { check, outcome } = run;
  const [subject, faults] = [subjectOfRun(run), new FaultsOfRun(check, outcome, trial.runs.code)];
  const { obstacle } = faults;
  if (obstacle && (isPinned || obstacle.cause === NO_TEST_RAN))
    return resultOnly({ ...subject, tests: undefined }, "not-run", obstacle.cause);
  if (obstacle) return judge(trial, { ...subject, tests: undefined }, [faults.notRun(obstacle)], "not-run");
  if (outcome.exitCode === 0 && !outcome.results.tests.some(isFailing)) return resultOnly(subject, "passed");
  if (isPinned || outcome.results.runners.length > 0)
    return resultOnly(subject, "not-run", "what fails in it is judged with the fix");

  const message = `\`${oneLine(check.command)}\` fails, but gives no report of its tests (see \`test_report\`), so only a person can say that this failure pins the bug.`;
  const files = (trial.patches ?? []).map(({ path }) => path).filter(isTestCode);
  const red = await pinsOf(
    trial,
    files.map((file) => ({ file, name: "" })),
  );
  const fault = faults.whole("TEST_NOT_FAILING", "a failure that is taken to pin the bug", message);
  return judge(trial, { ...subject, tests: { red } }, [fault], "not-run");
}

const touchedTests = ({ testChanges: { added, altered } }: Trial) => [
  ...added,
  ...altered.flatMap(({ before, after }) => (before.digest === after.digest ? [] : after)),
];

async function redIn(trial: Trial, run: CommandRun, { texts, earlier }: RedDemand): Promise<TestResult[]> {
  const { check, outcome } = run;
  if (new FaultsOfRun(check, outcome, trial.runs.code).obstacle) return [];
  const { tests } = outcome.results;
  const touched = touchedTests(trial);
  const declarationsOf = finderOf(touched);
  const isTouched = (test: TestResult) => declarationsOf(test).length > 0;
  const failed = tests.filter(({ outcome }) => outcome === "failed");

  let red = failed.filter(isTouched);
  if (red.length === 0) red = await madeToFail(trial, run, failed);
  // A document quotes the runner's output, old failures and all. So beside a test of the work's own, a name is not enough.
  if (red.length === 0 && touched.length === 0) red = failed.filter((test) => texts.some((text) => names(text, test)));
  if (red.length > 0) return failingAgain(trial, run, red);
  if (!earlier) return [];

  // With the fix in place the tests pass, so what counts is how they did without it.
  const passed = tests.filter(({ outcome }) => outcome === "passed");
  const seen: TestResult[] = [];
  for (const { file, name, digest } of earlier) {
    for (const test of passed.filter((each) => each.file === file && standsFor(name, each.name)))
      if (!seen.includes(test) && digest === (await digestOfTest(trial.root, test))) seen.push(test);
  }
  const others = passed.filter((test) => isTouched(test) && !seen.includes(test));
  const without = await withoutChange(trial, run, others);
  return [...seen, ...others.filter((test) => without.get(test)?.outcome === "failed")];
}

/** Those that no syntax tree shows as changed: a new row of data, or a test in a language that is not read. */
async function madeToFail(trial: Trial, run: CommandRun, failed: readonly TestResult[]): Promise<TestResult[]> {
  const changed = changedPathsOf(trial.patches);
  if (!trial.base || failed.length === 0 || !changed.some(isAmongTests)) return [];
  run.onBase = await trial.runs.onBase(runnableOf(run.check), trial.base);
  const before = counterparts(run.outcome.results.tests, run.onBase.outcome.results.tests, renamesIn(trial));
  const listed = new Set(run.onBase.outcome.results.tests.flatMap(({ file, name }) => (name ? file : [])));
  const added = new Set(trial.patches?.filter(isAdded).map(({ path }) => path));
  const isKnown =
    hasResult(run.onBase) && run.onBase.outcome.results.tests.every((test) => test.name || !isFailing(test));
  return failed.filter((test) => {
    const was = before.get(test)?.outcome;
    // An old test that a change to the code has broken pins no bug.
    if (was) return was === "passed" && changed.every(isAmongTests);
    return isKnown || listed.has(test.file) || added.has(test.file);
  });
}

/** A title such as "works" turns up in any prose, so a short one counts only between quotes or beside its file's name. */
function names(text: string, { file, name }: TestResult): boolean {
  const title = name.split(SUITE_SEPARATOR).at(-1) ?? "";
  const spellings = new Set([title, maskText(title), title.replace(/[[(].*/s, "")].filter(Boolean));
  return [...spellings].some((spelling) => {
    const literal = spelling.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    const isTelling = spelling.length >= 12 || /^test/i.test(spelling) || text.includes(file.replace(/.*\//, ""));
    return new RegExp(isTelling ? `(?<!\\w)${literal}(?!\\w)` : `[\`"'“「]${literal}[\`"'”」]`).test(text);
  });
}

/** A test that passes on a second try is flaky, and pins nothing. */
async function failingAgain(trial: Trial, run: CommandRun, red: readonly TestResult[]): Promise<TestResult[]> {
  const { results } = run.outcome;
  const only = red.map(({ file, name }) => ({ file, name }));
  const passedIn = async (request: { only?: typeof only }, tests: readonly TestResult[]) => {
    const second = await trial.runs.onWorkingTree(runnableOf(run.check, request), "retry");
    const again = counterparts(results.tests, second.results.tests);
    return tests.filter((test) => again.get(test)?.outcome === "passed");
  };
  const suspects = canNarrow(results) ? await passedIn({ only }, red) : red;
  run.flaky = suspects.length > 0 ? await passedIn({}, suspects) : [];
  return red.filter((test) => !run.flaky.includes(test));
}

function nothingPinned(trial: Trial, runs: readonly CommandRun[]): Fault {
  const tests = runs.flatMap(({ outcome }) => outcome.results.tests);
  const flaky = runs.flatMap((run) => run.flaky);
  const declarationsOf = finderOf(touchedTests(trial));
  const said = (test: TestResult) => `${oneLine(testLabel(test))} (${oneLine(test.message ?? "", 160)})`;
  const sentence = (
    start: string,
    some: readonly TestResult[],
    label = (test: TestResult) => oneLine(testLabel(test)),
  ) => (some.length > 0 ? `${start}: ${listSome(some.map(label), 5, "; ")}.` : "");
  const old = tests.filter((test) => test.outcome === "failed" && !flaky.includes(test));
  const message = [
    `No test of this work ran and failed under \`${oneLine(runs[0]?.check.command ?? "")}\`, so nothing pins the bug.`,
    tests.length === 0 && runs.some(({ outcome }) => outcome.results.runners.length > 0) ? "It finds no test." : "",
    sentence(
      "These did not get to run",
      tests.filter(({ outcome }) => outcome === "broken"),
      said,
    ),
    sentence(
      "These pass",
      tests.filter((test) => test.outcome === "passed" && declarationsOf(test).length > 0),
    ),
    sentence("These passed on a second try", flaky),
    sentence("These fail, but this work did not add or change them", old),
    old.length > 0 ? "If one of those is the bug, name it in the stage's document, and add no test that passes." : "",
  ];
  return {
    ids: ["no-red"],
    label: "no test pins the bug",
    finding: { code: "TEST_NOT_FAILING", rule: "failing-test", message: message.filter(Boolean).join(" ") },
  };
}
