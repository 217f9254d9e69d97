// Runs checks on a change and judges them. `report`, the gate, `check` and `verify` differ only in what they put on trial.
import type { FilePatch } from "../../core/changes/patch.ts";
import { NO_FILE } from "../../core/checks/claims.ts";
import { sampleOf } from "../../core/checks/labels.ts";
import { placeOf } from "../../core/errors.ts";
import { locate } from "../../core/files/paths.ts";
import { peekSource } from "../../core/files/read.ts";
import { digestOfTree } from "../../core/files/snapshot.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Check, CheckResult } from "../../core/model/checks.ts";
import { changedFilesOf, filesUnder, judgeFiles } from "../../memory/rules/judge.ts";
import { CHECK_KINDS } from "../../memory/rules/kinds.ts";
import { NO_TEST_RAN } from "./faults.ts";
import { codeToCover, evidenceOf } from "./new-tests.ts";
import { type CommandRun, proveCommand } from "./prove-command.ts";
import { followRed, mayHaveLostTests, proveKept } from "./prove-kept.ts";
import { proveRed, type RedDemand } from "./prove-red.ts";
import { proveNoSecrets } from "./prove-secrets.ts";
import type { Runs } from "./runs.ts";
import type { CommandCheck } from "./select.ts";
import { testChangesIn } from "./test-changes.ts";
import {
  changedPathsOf,
  isTestCommand,
  joinProofs,
  judge,
  type Proof,
  resultOnly,
  runnableOf,
  subjectOf,
  subjectOfRule,
  type Trial,
} from "./trial.ts";

/** What differs between one caller and another. */
export interface Case extends Pick<Trial, "root" | "patches" | "waivers" | "red"> {
  /** The project, which is another folder than `root` for a unit's worktree. */
  home: string;
  base: string | null;
  /** The last commit before the work, where that is not the base. */
  branchedAt?: string;
  runs: Runs;
  /** In the order in which their results are to be shown. */
  commands: CommandCheck[];
  /** Why a command may not run, if so. */
  ban(check: CommandCheck): string | undefined;
  /** Present where the tests have to fail. */
  mustFail?: RedDemand;
  /** The changed code that no test command covers. Absent where the tests are not asked for. */
  uncovered?: string[];
  /** The digest of the settings that name the project's commands. */
  settings: string;
}

export const UNTRUSTED = "its command is not trusted";
const NO_GIT = "changes cannot be told without git";

/** The checks that need no command: the rules' checks of the changed files, and that no credential is added. */
export async function proveFiles(
  work: Pick<Trial, "root" | "patches" | "waivers">,
  checks: readonly Check[],
  documents: readonly string[],
): Promise<Proof> {
  const { root, patches, waivers } = work;
  const files = changedFilesOf(patches ?? [], (path) => peekSource(root, path, LIMITS.document));
  const proofOf = async (check: Check): Promise<Proof> => {
    const found = await judgeFiles(check, files, LIMITS.patternMilliseconds);
    if (!found)
      return resultOnly(subjectOfRule(check), patches ? "not-applicable" : "not-run", patches ? NO_FILE : NO_GIT);
    const faults = found.map(({ id, ...finding }) => ({
      ids: [id],
      label: placeOf(finding.file ?? check.file, finding.line),
      finding,
    }));
    const isBroken = found.some(({ id, code }) => code !== "CHECK_NOT_RUN" && !waivers.has(id));
    return judge(work, subjectOfRule(check), faults, isBroken ? "failed" : "not-run");
  };
  const proofs = await Promise.all(checks.filter(({ kind }) => CHECK_KINDS[kind].judge.by === "files").map(proofOf));
  return joinProofs([...proofs, proveNoSecrets(work, documents)]);
}

export const applies = ({ check }: CommandCheck, patches: readonly FilePatch[] | undefined): boolean =>
  !check || check.in.length === 0 || !patches || filesUnder(check, patches).length > 0;

/** Tests may need what the build makes, and come last so that they see what any other command has rewritten. */
const turnOf = (check: CommandCheck) => (isTestCommand(check) ? 2 : !check.check && check.rule === "build" ? 0 : 1);

/** The commands and the tests, with `patterns` before them. Each result names its check and the tree that it is of. */
export async function proveAll(given: Case, patterns: Proof): Promise<Proof> {
  const { root, patches, commands, ban, mustFail } = given;
  const due = commands.filter((check) => applies(check, patches) && !ban(check));
  for (const { folder } of due) locate(root, folder);
  const trial = await trialOf(given, due);

  const proofs = new Map<CommandCheck, Proof>();
  const testRuns: CommandRun[] = [];
  const mustPass = due.filter((check) => !mustFail || !isTestCommand(check));
  for (const check of mustPass.toSorted((a, b) => turnOf(a) - turnOf(b))) {
    const { proof, run } = await proveCommand(trial, check, { cover: codeToCover(patches) });
    proofs.set(check, proof);
    if (isTestCommand(check)) testRuns.push(run);
  }
  const tests = due.filter(isTestCommand);
  const red = mustFail && tests.length > 0 ? await proveRed(trial, tests, mustFail) : undefined;
  const isEveryTestRun = commands.filter(isTestCommand).length === tests.length;
  const kept = await proveTests(trial, testRuns, proofs, isEveryTestRun);

  const proofOf = (check: CommandCheck): Proof | [] => {
    if (!applies(check, patches)) return resultOnly(subjectOf(check), "not-applicable", NO_FILE);
    return ban(check) ? resultOnly(subjectOf(check), "not-run", ban(check)) : (proofs.get(check) ?? []);
  };
  const { results, findings } = joinProofs([patterns, ...(red ? [red.proof] : []), ...commands.flatMap(proofOf), kept]);
  const all = withUncovered(results, given);
  const tree = all.length === 0 ? "" : due.length > 0 ? given.runs.tree : await digestOfTree(root);
  return { results: all.map((result) => ({ check: given.settings, ...result, code_digest: tree })), findings };
}

async function trialOf({ base: commit, home, ...given }: Case, due: readonly CommandCheck[]): Promise<Trial> {
  const builds = due.filter((check) => turnOf(check) === 0).map(({ command, folder }) => ({ command, folder }));
  const base = commit ? { home, commit, changed: changedPathsOf(given.patches), builds } : undefined;
  return {
    ...given,
    base,
    testChanges: await testChangesIn(given.root, given.patches ?? [], given.branchedAt ?? commit),
  };
}

/** Holds the runs against the base and the red tests, and adds what they show to their `proofs`. */
async function proveTests(
  trial: Trial,
  runs: readonly CommandRun[],
  proofs: Map<CommandCheck, Proof>,
  isEveryTestRun: boolean,
): Promise<Proof> {
  const isSound = (run: CommandRun) => proofs.get(run.check)?.findings.length === 0;
  const hasTests = ({ outcome }: CommandRun) => outcome.results.tests.length > 0;
  const isFinished = ({ outcome }: CommandRun) => outcome.exitCode !== null && !outcome.results.trouble;
  for (const run of runs) {
    // A package that is only run for depending on the change need not have tests of its own.
    const isEmpty = run.outcome.exitCode === 0 && run.outcome.results.runners.length > 0 && !hasTests(run);
    if (run.check.isDependent && isEmpty && isFinished(run) && runs.some(hasTests))
      proofs.set(run.check, resultOnly(subjectOf(run.check), "not-run", NO_TEST_RAN));
    if (trial.base && isFinished(run) && mayHaveLostTests(trial, run))
      run.onBase ??= await trial.runs.onBase(runnableOf(run.check), trial.base);
  }
  const { green, faults } = await followRed(trial, runs, isEveryTestRun && runs.every(isFinished));
  const kept = proveKept(trial, runs.filter(isFinished), faults);

  for (const run of runs.filter(hasTests)) {
    const { results = [], findings = [] } = proofs.get(run.check) ?? {};
    // Work that is refused goes to no gate, so no further run is spent on it.
    if (!isSound(run)) continue;
    const evidence = await evidenceOf(trial, run, green);
    const withEvidence = (result: CheckResult) => ({
      ...result,
      tests: result.tests && { ...result.tests, ...evidence },
    });
    proofs.set(run.check, { results: results.map(withEvidence), findings });
  }
  return kept;
}

/** Code that no test command covers is said with the first of them or, where there is none, by itself. */
function withUncovered(results: CheckResult[], { uncovered }: Case): CheckResult[] {
  if (!uncovered) return results;
  const first = results.find(({ rule, rule_file }) => rule === "test" && !rule_file);
  if (first)
    return results.map((result) => (result === first ? { ...result, uncovered: sampleOf(uncovered) } : result));
  return [
    ...results,
    { rule: "test", outcome: "not-run", note: "no test command is known", uncovered: sampleOf(uncovered) },
  ];
}
