import { describeClaims } from "../../../core/checks/describe.ts";
import { usageError, WorkflowError } from "../../../core/errors.ts";
import { askGit } from "../../../core/files/git.ts";
import { requireRoot } from "../../../core/files/root.ts";
import { printErrorLine } from "../../../core/files/stdio.ts";
import { userLanguage } from "../../../core/files/user-language.ts";
import type { Finding } from "../../../core/model/checks.ts";
import { oneLine, plural, printable } from "../../../core/text/phrases.ts";
import { isActive } from "../../../core/workflow/intent.ts";
import { callingSession, isAgentShell } from "../../../protocols/hosts/index.ts";
import { askToTrust } from "../../checks/permission.ts";
import { applies } from "../../checks/prove.ts";
import { Runs } from "../../checks/runs.ts";
import { recordWaiver, waiverOf } from "../../checks/waivers.ts";
import { unfinishedIntents } from "../../records/find.ts";
import { SHOWING_PROGRESS } from "../../terminal/progress.ts";
import { confirm, isPersonTyping, isPersonWatching } from "../../terminal/prompt.ts";
import { type BranchReading, readBranch } from "../../verify/branch.ts";
import { commandsOf, runChecks } from "../../verify/checks.ts";
import { fromCheck } from "../../verify/findings.ts";
import { describeFindings, nameOfBase } from "../../verify/text.ts";
import type { Invocation, Report } from "../command.ts";
import { askAtTerminal } from "./approve.ts";

const TO_TRUST = "A person runs `aidlc check` at a terminal of their own, and is asked once. In CI, pass --trust.";
/** A result is kept while the tree is the same, and installing what was missing does not change the tree. */
const TO_RERUN = "If only the environment was at fault, mend that and run `aidlc check --rerun`.";

export async function check(invocation: Invocation): Promise<Report> {
  const { cwd, text, has } = invocation;
  // In a git hook these name the commit in the making, from the top of the repository. What is judged is the working tree.
  for (const name of ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_PREFIX"]) delete process.env[name];
  const root = requireRoot(cwd);
  refuseForAgent(invocation);

  const read = () => readTree(root, text("base"));
  let branch = await read();
  if (!has("trust") && !has("json") && isPersonWatching() && (await askForTrust(branch))) branch = await read();
  const runs = new Runs(root, { ...SHOWING_PROGRESS, afresh: has("rerun") });
  process.once("SIGINT", () => {
    runs.stop();
    process.exit(130);
  });
  const judge = async () => runChecks(branch, await commandsOf(branch), runs, has("trust") ? "all" : "trusted");

  let proof = await judge();
  const waiver = await askToWaive(root, proof.findings, text("waive"));
  if (waiver) {
    branch = await read();
    proof = await judge();
  }
  const lastOfRuns = proof.findings.findLastIndex(({ command }) => command);
  const findings = [
    ...branch.own.faults,
    ...proof.findings.map(fromCheck).map((each, index) => (index === lastOfRuns ? { ...each, fix: TO_RERUN } : each)),
    ...proof.untrusted.map((each) => ({ ...each, fix: TO_TRUST })),
  ];
  const ok = findings.length === 0;
  const scope = `${plural(proof.claims.length, "check")} against ${nameOfBase(branch.fork)}`;
  const lines = [
    ...describeFindings(findings),
    ...describeClaims(proof.claims),
    ...(waiver ? [`Commit ${waiver} with the change.`] : []),
    ok ? `✓ Nothing found by ${scope}.` : `✗ ${plural(findings.length, "finding")} by ${scope}.`,
  ];
  return {
    json: { ok, base: branch.fork, findings, checks: proof.claims, intents: branch.records.map(({ ref }) => ref.id) },
    text: printable(lines.join("\n")),
    failed: !ok,
  };
}

function refuseForAgent({ has, text }: Invocation): void {
  const personOnly = (message: string, fix: string) => new WorkflowError({ code: "PERSON_ONLY", message, fix });
  const isAgent = isAgentShell() || callingSession() !== "terminal";
  if (has("trust") && isAgent)
    throw personOnly("Only a person can trust a command.", `Run \`aidlc check\` without --trust. ${TO_TRUST}`);
  if (text("waive") === undefined) return;
  if (isAgent || !isPersonTyping()) {
    const fix =
      "Ask the person to run this command. In a workflow, `aidlc report <token> --waive '<reason>'` asks them.";
    throw personOnly("`aidlc check --waive` needs a person at a terminal of their own.", fix);
  }
  if (!text("waive")?.trim()) throw usageError("A waiver needs its reason.", "Run `aidlc check --waive '<reason>'`.");
}

/** On the trunk, what an intent in progress has committed would otherwise pass for the base. */
async function readTree(root: string, named: string | undefined): Promise<BranchReading> {
  const branch = await readBranch(root, named, { mayGuess: true });
  if (named !== undefined || branch.fork !== askGit(root, ["rev-parse", "HEAD"])) return branch;
  const start = unfinishedIntents(root).find(({ salvaged }) => salvaged && isActive(salvaged))?.salvaged?.origin?.base;
  const isBehind =
    start && start !== branch.fork && askGit(root, ["merge-base", "--is-ancestor", start, "HEAD"]) === "";
  return isBehind ? readBranch(root, start) : branch;
}

/** Whether there was a question, whose answer may have changed the config. */
async function askForTrust(branch: BranchReading): Promise<boolean> {
  const { root, own, patches } = branch;
  const { all, project } = await commandsOf(branch);
  const asking = { root, project, detected: !own.config.checks, language: await userLanguage(root) };
  const ask = await askToTrust(
    asking,
    all.filter((each) => applies(each, patches)),
  );
  if (ask) await askAtTerminal(root, ask, false);
  return ask !== undefined;
}

/** Returns the file of the waiver, if the person gave one. */
async function askToWaive(root: string, findings: Finding[], reason: string | undefined): Promise<string | undefined> {
  if (!reason || findings.length === 0) return undefined;
  const waiver = waiverOf(findings, reason);
  for (const { message } of waiver.findings) printErrorLine(`- ${oneLine(message, 1500)}`);
  return (await confirm(`Waive these findings, for the reason "${oneLine(reason)}"?`))
    ? recordWaiver(root, waiver)
    : undefined;
}
