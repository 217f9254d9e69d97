// What `aidlc check` judges: the working tree, by the rules' checks and the project's commands.

import { askGit } from "../../core/files/git.ts";
import { userLanguage } from "../../core/files/user-language.ts";
import { isActive } from "../../core/workflow/intent.ts";
import { askToTrust } from "../checks/permission.ts";
import { applies } from "../checks/prove.ts";
import type { Runs } from "../checks/runs.ts";
import { unfinishedIntents } from "../records/find.ts";
import { type BranchReading, readBranch } from "./branch.ts";
import { commandsOf, runChecks } from "./checks.ts";
import { fromCheck } from "./findings.ts";

export const TO_TRUST =
  "A person runs `aidlc check` at a terminal of their own, and is asked once. In CI, pass --trust.";
/** A result is kept while the tree is the same, and installing what was missing does not change the tree. */
const TO_RERUN = "If only the environment was at fault, mend that and run `aidlc check --rerun`.";

/** On the trunk, what an intent in progress has committed would otherwise pass for the base. */
export async function readTree(root: string, named: string | undefined): Promise<BranchReading> {
  const branch = await readBranch(root, named, { mayGuess: true });
  if (named !== undefined || branch.fork !== askGit(root, ["rev-parse", "HEAD"])) return branch;
  const start = unfinishedIntents(root).find(({ salvaged }) => salvaged && isActive(salvaged))?.salvaged?.origin?.base;
  const isBehind =
    start && start !== branch.fork && askGit(root, ["merge-base", "--is-ancestor", start, "HEAD"]) === "";
  return isBehind ? readBranch(root, start) : branch;
}

/** The question to put to a person first, if a command that applies is not yet trusted. */
export async function trustQuestionFor(branch: BranchReading) {
  const { root, own, patches } = branch;
  const { all, project } = await commandsOf(branch);
  const asking = { root, project, detected: !own.config.checks, language: await userLanguage(root) };
  const applying = all.filter((each) => applies(each, patches));
  return askToTrust(asking, applying);
}

/** `waivable` are the findings of the checks themselves, which a person may waive. */
export async function checkTree(branch: BranchReading, runs: Runs, toRun: "all" | "trusted") {
  const proof = await runChecks(branch, await commandsOf(branch), runs, toRun);
  const lastOfRuns = proof.findings.findLastIndex(({ command }) => command);
  const findings = [
    ...branch.own.faults,
    ...proof.findings.map(fromCheck).map((each, index) => (index === lastOfRuns ? { ...each, fix: TO_RERUN } : each)),
    ...proof.untrusted.map((each) => ({ ...each, fix: TO_TRUST })),
  ];
  return { findings, claims: proof.claims, waivable: proof.findings };
}
