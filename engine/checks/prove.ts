// Runs checks on a change and judges them. `report`, a gate, `check` and `verify` all get their verdicts here.
import type { FilePatch } from "../../core/changes/patch.ts";
import { NO_FILE } from "../../core/checks/claims.ts";
import { sampleOf } from "../../core/checks/labels.ts";
import { locate } from "../../core/files/paths.ts";
import { peekSource } from "../../core/files/read.ts";
import { digestOfTree } from "../../core/files/snapshot.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Check, CheckFinding, CheckResult } from "../../core/model/checks.ts";
import { type CommitMessage, changedFilesOf, filesUnder, judgeFiles, judgeMessages } from "../../memory/rules/judge.ts";
import { judgeOf } from "../../memory/rules/kinds.ts";
import { proveNoSecrets } from "./credentials.ts";
import { NO_TEST_RAN } from "./faults.ts";
import { codeToCover, evidenceOf } from "./new-tests.ts";
import { type CommandRun, proveCommand } from "./prove-command.ts";
import { type JudgedWork, proveJudged } from "./prove-judged.ts";
import { followRed, mayHaveLostTests, proveKept } from "./prove-kept.ts";
import { proveRed, type RedRequest } from "./prove-red.ts";
import { proveRuleCommand } from "./prove-rule-command.ts";
import { hasResult } from "./runs.ts";
import type { CommandCheck } from "./select.ts";
import { testChangesIn } from "./test-changes.ts";
import {
  changedPathsOf,
  faultsOf,
  isTestCommand,
  joinProofs,
  type Proof,
  resultOnly,
  runnableOf,
  subjectOf,
  subjectOfRule,
  verdictOn,
  type Work,
} from "./verdict.ts";

/** The work to check, and the commands to check it with. */
interface ProofRequest extends Pick<Work, "root" | "waivers" | "red" | "retired" | "runs" | "othersWork"> {
  /** Absent outside git. */
  patches: FilePatch[] | undefined;
  /** The project's root. It differs from `root` when a unit's worktree is checked. */
  home: string;
  base: string | null;
  /** The last commit before the work, where that is not the base. */
  branchedAt?: string;
  /** In the order in which their results are to be shown. */
  commands: CommandCheck[];
  /** Why a command may not run, if so. */
  whyNotRun(check: CommandCheck): string | undefined;
  /** Present where the tests have to fail. */
  mustFail?: RedRequest;
  /** The changed code that no test command covers. Absent where the tests are not asked for. */
  uncovered?: string[];
  /** The digest of the settings that name the project's commands. */
  settings: string;
}

export const UNTRUSTED = "its command is not trusted";
const NO_GIT = "changes cannot be told without git";

interface FilesRequest extends Pick<ProofRequest, "root" | "patches" | "waivers">, Pick<JudgedWork, "judgements"> {
  /** The messages of the work's commits. They are read only if a check is about them. */
  messages(): CommitMessage[];
}

/** The checks that need no command: those of the changed files and the commit messages, and that no credential is added. */
export async function proveFiles(
  work: FilesRequest,
  checks: readonly Check[],
  documents: readonly string[],
): Promise<Proof> {
  const { root, patches, waivers } = work;
  const files = changedFilesOf(patches ?? [], (path) => peekSource(root, path, LIMITS.document));
  const messages = checks.some(({ on }) => on) && patches ? work.messages() : [];
  const verdictOf = (check: Check, found: CheckFinding[] | undefined): Proof => {
    if (!patches) return resultOnly(subjectOfRule(check), "not-run", NO_GIT);
    if (!found) return resultOnly(subjectOfRule(check), "not-applicable", NO_FILE);
    const isBroken = found.some(({ id, code }) => code !== "CHECK_NOT_RUN" && !waivers.has(id));
    return verdictOn(work, subjectOfRule(check), faultsOf(check, found), isBroken ? "failed" : "not-run");
  };
  const proofOf = async (check: Check): Promise<Proof> => {
    const { by } = judgeOf(check);
    switch (by) {
      case "files":
        return verdictOf(check, await judgeFiles(check, files, LIMITS.patternMilliseconds));
      case "messages":
        return verdictOf(check, await judgeMessages(check, messages));
      case "calls":
        return resultOnly(subjectOfRule(check), "held-by-hooks");
      case "review":
        return filesUnder(check, patches ?? []).length > 0
          ? proveJudged(check, { ...work, patches: patches ?? [] })
          : verdictOf(check, undefined);
      case "command":
        return joinProofs([]);
      default:
        return by satisfies never;
    }
  };
  const proofs = await Promise.all(checks.map(proofOf));
  return joinProofs([...proofs, proveNoSecrets({ ...work, patches: patches ?? [] }, documents)]);
}

export const applies = ({ check }: CommandCheck, patches: readonly FilePatch[] | undefined): boolean =>
  !check || check.in.length === 0 || !patches || filesUnder(check, patches).length > 0;

/**
 * Tests may need what the build makes, and come late so that they see what any other command has rewritten. The command
 * of a `before` comes last, since it has to pass on the final tree.
 */
function runOrderOf(command: CommandCheck): number {
  if (command.check) return judgeOf(command.check).by === "calls" ? 3 : 1;
  return isTestCommand(command) ? 2 : command.rule === "build" ? 0 : 1;
}

/** Runs and judges the commands, and puts the proof of `proveFiles` first. Each result gets the digest of its tree. */
export async function proveAll(given: ProofRequest, ofFiles: Proof): Promise<Proof> {
  const { root, patches, commands, whyNotRun, mustFail } = given;
  const due = commands.filter((check) => applies(check, patches) && !whyNotRun(check));
  for (const { folder } of due) locate(root, folder);
  const work = await workOf(given, due);

  const proofs = new Map<CommandCheck, Proof>();
  const testRuns: CommandRun[] = [];
  const mustPass = due.filter((check) => !mustFail || !isTestCommand(check));
  for (const check of mustPass.toSorted((a, b) => runOrderOf(a) - runOrderOf(b))) {
    if (check.check) {
      proofs.set(check, await proveRuleCommand(work, check, check.check));
      continue;
    }
    const { proof, run } = await proveCommand(work, check, { cover: codeToCover(work.patches) });
    proofs.set(check, proof);
    if (isTestCommand(check)) testRuns.push(run);
  }
  const tests = due.filter(isTestCommand);
  const red = mustFail && tests.length > 0 ? [await proveRed(work, tests, mustFail)] : [];
  const isEveryTestRun = commands.filter(isTestCommand).length === tests.length;
  const kept = await proveTests(work, testRuns, proofs, isEveryTestRun);

  const proofOf = (check: CommandCheck): Proof | [] => {
    if (!applies(check, patches)) return resultOnly(subjectOf(check), "not-applicable", NO_FILE);
    return whyNotRun(check) ? resultOnly(subjectOf(check), "not-run", whyNotRun(check)) : (proofs.get(check) ?? []);
  };
  const { results, findings } = joinProofs([ofFiles, ...red, ...commands.flatMap(proofOf), kept]);
  const all = withUncovered(results, given);
  const tree = all.length === 0 ? "" : due.length > 0 ? given.runs.tree : await digestOfTree(root);
  return { results: all.map((result) => ({ check: given.settings, ...result, code_digest: tree })), findings };
}

async function workOf(given: ProofRequest, due: readonly CommandCheck[]): Promise<Work> {
  const { root, home, base: commit, patches = [] } = given;
  const changed = changedPathsOf(patches);
  const moved = new Map(patches.map(({ oldPath, path }) => [oldPath, path]));
  const builds = due.filter((check) => runOrderOf(check) === 0).map(({ command, folder }) => ({ command, folder }));
  const base = commit ? { home, commit, changed, builds } : undefined;
  const testChanges = await testChangesIn(root, patches, given.branchedAt ?? commit);
  return {
    ...given,
    patches,
    changed,
    renamed: (path) => moved.get(path) ?? path,
    base,
    testChanges,
    passed: new Set(),
  };
}

/** Proves that no test was weakened or lost, and adds what the test runs show of the new tests to their `proofs`. */
async function proveTests(
  work: Work,
  runs: readonly CommandRun[],
  proofs: Map<CommandCheck, Proof>,
  isEveryTestRun: boolean,
): Promise<Proof> {
  const hasTests = ({ outcome }: CommandRun) => outcome.results.tests.length > 0;
  for (const run of runs) {
    // A package that is tested only because it depends on a changed one need not have tests of its own.
    const isEmpty = run.outcome.exitCode === 0 && run.outcome.results.runners.length > 0 && !hasTests(run);
    if (run.check.isDependent && isEmpty && hasResult(run) && runs.some(hasTests))
      proofs.set(run.check, resultOnly(subjectOf(run.check), "not-run", NO_TEST_RAN));
    if (work.base && hasResult(run) && mayHaveLostTests(work, run))
      run.onBase ??= await work.runs.onBase(runnableOf(run.check), work.base);
  }
  const { green, faults } = await followRed(work, runs, isEveryTestRun && runs.every(hasResult));
  const kept = proveKept(work, runs.filter(hasResult), faults);

  for (const run of runs.filter(hasTests)) {
    const proof = proofs.get(run.check);
    // Work that is refused goes to no gate, so no further run is spent on it.
    if (proof?.findings.length !== 0) continue;
    const evidence = await evidenceOf(work, run, green);
    proof.results = proof.results.map((result) => ({
      ...result,
      tests: result.tests && { ...result.tests, ...evidence },
    }));
  }
  return kept;
}

/** Notes the code that no test command covers on the first test command's result, or on a result of its own. */
function withUncovered(results: CheckResult[], { uncovered }: ProofRequest): CheckResult[] {
  if (!uncovered) return results;
  const first = results.findIndex(({ rule, rule_file }) => rule === "test" && !rule_file);
  const result: CheckResult = results[first] ?? { rule: "test", outcome: "not-run", note: "no test command is known" };
  return results.toSpliced(first < 0 ? results.length : first, 1, { ...result, uncovered: sampleOf(uncovered) });
}
