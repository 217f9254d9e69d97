// A command that has to pass. It fails closed: a failure blocks unless it is known to be an old one.
import { counterparts, countsOf, failsAlike, isFailing, newDiagnostics } from "../../core/checks/compare.ts";
import { diagnosticLabel, sampleOf, testLabel } from "../../core/checks/labels.ts";
import type { Diagnostic, TestRequest, TestResult } from "../../core/model/results.ts";
import { FaultsOfRun } from "./faults.ts";
import type { Outcome } from "./job.ts";
import { canNarrow } from "./runners/table.ts";
import type { Run } from "./runs.ts";
import type { CommandCheck } from "./select.ts";
import {
  changedPathsOf,
  isTestCommand,
  judge,
  type Proof,
  renamesIn,
  resultOnly,
  runnableOf,
  type Subject,
  subjectOf,
  type Trial,
} from "./trial.ts";
import { idOfOldWaiver } from "./waivers.ts";

/** A command with the outcome that counts, and the tests that it took a second try to pass. */
export interface CommandRun {
  check: CommandCheck;
  outcome: Outcome;
  flaky: TestResult[];
  /** Present once the base has been needed. */
  onBase?: Run;
}

/** After this, a failure that the base had may have been one of that hour, such as a database that was down. */
const BASE_IS_FRESH_FOR = 15 * 60_000;

export async function proveCommand(
  trial: Trial,
  check: CommandCheck,
  request?: TestRequest,
): Promise<{ proof: Proof; run: CommandRun }> {
  const run: CommandRun = { check, outcome: await trial.runs.onWorkingTree(runnableOf(check, request)), flaky: [] };
  const proof = await judgeRun(trial, run);
  const waivedBefore = trial.waivers.get(idOfOldWaiver({ ...subjectOfRun(run), code_digest: trial.runs.code }));
  const isWaived = waivedBefore !== undefined && proof.findings.length > 0;
  return { run, proof: isWaived ? resultOnly(subjectOfRun(run), "waived", waivedBefore) : proof };
}

export function subjectOfRun({ check, outcome, flaky }: CommandRun): Subject {
  const { runners, tests } = outcome.results;
  const evidence = { counts: runners.length > 0 ? countsOf(tests) : undefined, flaky: sampleOf(flaky.map(testLabel)) };
  return { ...subjectOf(check), exit_code: outcome.exitCode, tests: isTestCommand(check) ? evidence : undefined };
}

async function judgeRun(trial: Trial, run: CommandRun): Promise<Proof> {
  const { check, outcome } = run;
  const { tests, gaps } = outcome.results;
  const faults = new FaultsOfRun(check, outcome, trial.runs.code);
  const { obstacle } = faults;
  if (obstacle) {
    const found = [faults.notRun(obstacle), ...tests.filter(isFailing).map((test) => faults.ofTest(test))];
    return judge(trial, { ...subjectOfRun(run), tests: undefined }, found, "not-run");
  }

  // A script may ignore its runner's exit code, so the report counts even after a 0.
  const failing = tests.filter(isFailing);
  if (outcome.exitCode === 0 && failing.length === 0) return resultOnly(subjectOfRun(run), "passed");
  const isBlind = isTestCommand(check) && outcome.results.runners.length === 0;
  const diagnostics = outcome.exitCode === 0 || isBlind ? [] : outcome.results.diagnostics;
  if (failing.length + diagnostics.length === 0) {
    return judge(trial, subjectOfRun(run), [faults.unexplained(isBlind ? NO_REPORT : gaps[0])]);
  }

  const hasNoneRun = failing.length > 0 && !tests.some(({ outcome }) => outcome === "passed" || outcome === "failed");
  const doubt = hasNoneRun ? NONE_RAN : doubtAboutBase(trial, check);
  const old = doubt === undefined ? await oldFailures(trial, run, failing, diagnostics) : new Set();
  const fresh = failing.filter((test) => !old.has(test));
  const retried = run.flaky.length === 0 ? await retry(trial, run, fresh) : undefined;
  if (retried) return judgeRun(trial, Object.assign(run, retried));

  const why = doubt ?? (run.onBase && !hasResult(run.onBase) ? NO_BASE_RESULT : "");
  const found = [
    ...fresh.map((test) => faults.ofTest(test, why)),
    ...diagnostics.filter((each) => !old.has(each)).map((each) => faults.ofDiagnostic(each, why)),
    ...(gaps.length > 0 ? [faults.unexplained(gaps.slice(0, 3).join(" "))] : []),
  ];
  if (found.length > 0) return judge(trial, subjectOfRun(run), found);
  const known = sampleOf([...failing.map(testLabel), ...diagnostics.map(diagnosticLabel)]);
  return resultOnly({ ...subjectOfRun(run), found: known }, "fails-on-base");
}

const NO_REPORT = "It gave no report of its tests (see `test_report`), so no failure can be told to be an old one.";
const NONE_RAN = "No test got to run, which blocks even if it was so on the base.";
const NO_BASE_RESULT = "It gave no result on the base, so no failure can be told to be an old one.";

export const hasResult = ({ outcome }: Run): boolean => outcome.exitCode !== null && !outcome.results.trouble;

const DEPENDENCY_FILE =
  /(?:^|\/)(?:package(?:-lock)?\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|(?:yarn|bun|uv|poetry|pdm|Pipfile|Gemfile|composer)\.lock|pyproject\.toml|requirements[^/]*\.txt)$/;
const NAMES_A_VERSION = /(?:["'@~^=<>]|version:? )\s*\d+(?:\.\d+|["'])/;

/** Why the base cannot excuse a failure, if so; empty where that needs no saying. */
function doubtAboutBase({ base, patches = [] }: Trial, { check }: CommandCheck): string | undefined {
  // A rule's command states what must hold, whoever broke it.
  if (check || !base) return "";
  const upgraded = patches.find(({ path, hunks }) => {
    if (!DEPENDENCY_FILE.test(path)) return false;
    const linesWith = (sign: string) =>
      hunks.flat().flatMap((line) => (line.sign === sign ? line.text.replace(/,\s*$/, "").trim() : []));
    const isOwnVersion = (line: string) => !/lock|shrinkwrap/.test(path) && /^"?version"?\s*[:=]/.test(line);
    const added = new Set(linesWith("+"));
    return linesWith("-").some((line) => NAMES_A_VERSION.test(line) && !added.has(line) && !isOwnVersion(line));
  });
  // The copy borrows what is installed, which would be the new versions.
  return upgraded && `${upgraded.path} changes a dependency, so no failure can be told to be an old one.`;
}

/** Those that the base has too. */
async function oldFailures(
  trial: Trial,
  run: CommandRun,
  failing: readonly TestResult[],
  diagnostics: readonly Diagnostic[],
): Promise<Set<TestResult | Diagnostic>> {
  const { base, runs, patches = [] } = trial;
  const candidates = failing.filter((test) => mayBeOld(trial, test));
  if (!base || candidates.length + diagnostics.length === 0) return new Set();
  const onBase = await runs.onBase(runnableOf(run.check), base);
  run.onBase = onBase;
  if (!hasResult(onBase)) return new Set();

  const [now, renamed] = [run.outcome.results, renamesIn(trial)];
  const failingAlikeIn = ({ outcome, lacking }: Run, tests: readonly TestResult[]) => {
    const names = new Set(tests.map(({ name }) => name));
    const named = (all: readonly TestResult[]) => all.filter(({ name }) => names.has(name));
    const before = counterparts(named(now.tests), named(outcome.results.tests), renamed);
    return tests.filter((test) => failsAlike(test, before.get(test), lacking));
  };
  let tests = isBugUntouched(trial, run, onBase) ? [] : failingAlikeIn(onBase, candidates);
  if (tests.length > 0 && canNarrow(now) && Math.abs(Date.now() - onBase.at) > BASE_IS_FRESH_FOR) {
    const earlier = new Map(patches.map(({ path, oldPath }) => [path, oldPath]));
    const only = tests.map(({ file, name }) => ({ file: earlier.get(file) ?? file, name }));
    tests = failingAlikeIn(await runs.partlyOnBase(runnableOf(run.check, { only }), base), tests);
  }

  const added = new Set(
    patches.flatMap(({ path, hunks }) => hunks.flat().flatMap((l) => (l.sign === "+" ? `${path}:${l.number}` : []))),
  );
  const isOnChangedLine = ({ file, line }: Diagnostic) => added.has(`${file}:${line}`);
  const fresh = new Set(newDiagnostics(diagnostics, onBase.outcome.results.diagnostics, renamed, isOnChangedLine));
  return new Set([...tests, ...diagnostics.filter((each) => !fresh.has(each))]);
}

const isRed = ({ red }: Trial, { file, name }: TestResult) =>
  red.some(({ tests }) => tests?.red?.some((pinned) => pinned.file === file && pinned.name === name));

/** The bug is never an old failure. Nor is a changed file that does not load, since that hides what was changed in it. */
function mayBeOld(trial: Trial, test: TestResult): boolean {
  const isChanged = (path: string) => path === test.file || path.startsWith(`${test.file}/`) || test.file === ".";
  return !isRed(trial, test) && !(test.outcome === "broken" && changedPathsOf(trial.patches).some(isChanged));
}

/** Where the red tests are not known by name, at least something that did not pass has to pass now. */
function isBugUntouched({ red }: Trial, { check, outcome }: CommandRun, onBase: Run): boolean {
  const isNameless = red.some(
    ({ folder = "", tests }) => folder === check.folder && !tests?.red?.some(({ name }) => name),
  );
  if (!isNameless) return false;
  const before = counterparts(outcome.results.tests, onBase.outcome.results.tests);
  return !outcome.results.tests.some((test) => test.outcome === "passed" && before.get(test)?.outcome !== "passed");
}

/** The run once more, if that shows all of `fresh` to be flaky. A red test gets no second try: it pins the bug. */
async function retry(trial: Trial, run: CommandRun, fresh: readonly TestResult[]) {
  if (fresh.length === 0 || fresh.some((test) => test.outcome === "broken" || isRed(trial, test))) return undefined;
  const first = run.outcome.results;
  const passesIn = ({ results }: Outcome) => {
    const again = counterparts(first.tests, results.tests);
    return !results.trouble && fresh.every((test) => again.get(test)?.outcome === "passed");
  };
  const only = fresh.map(({ file, name }) => ({ file, name }));
  // By themselves they fail quickly. But a test that only fails among the others is not flaky, so the whole decides.
  if (canNarrow(first) && !passesIn(await trial.runs.onWorkingTree(runnableOf(run.check, { only }), "retry")))
    return undefined;
  const outcome = await trial.runs.onWorkingTree(runnableOf(run.check), "retry");
  const results = { ...outcome.results, unreached: first.unreached };
  return passesIn(outcome) ? { outcome: { ...outcome, results }, flaky: [...fresh] } : undefined;
}
