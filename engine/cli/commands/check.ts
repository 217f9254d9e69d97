import { describeClaims } from "../../../core/checks/describe.ts";
import { usageError, WorkflowError } from "../../../core/errors.ts";
import { printErrorLine } from "../../../core/files/stdio.ts";
import { describeFindings } from "../../../core/findings.ts";
import type { CheckFinding } from "../../../core/model/checks.ts";
import { oneLine, plural, printable } from "../../../core/text/phrases.ts";
import { callingSession, isAgentShell } from "../../../protocols/hosts/index.ts";
import { Runs } from "../../checks/runs.ts";
import { recordWaiver, waiverOf } from "../../checks/waivers.ts";
import { SHOWING_PROGRESS } from "../../terminal/progress.ts";
import { confirm, isPersonTyping, isPersonWatching } from "../../terminal/prompt.ts";
import { checkTree, readTree, TO_TRUST, trustQuestionFor } from "../../verify/checks.ts";
import { nameOfBase } from "../../verify/text.ts";
import type { Invocation } from "../command.ts";
import { askAtTerminal } from "./approve.ts";

export async function check(invocation: Invocation) {
  const { text, has } = invocation;
  // In a git hook these point at the commit being made, but `check` judges the working tree.
  for (const name of ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_PREFIX"]) delete process.env[name];
  const { root } = invocation;
  refuseForAgent(invocation);

  let branch = await readTree(root, text("base"));
  const ask = !has("trust") && !has("json") && isPersonWatching() && (await trustQuestionFor(branch));
  if (ask) {
    await askAtTerminal(root, ask, false);
    // The answer may have changed the config.
    branch = await readTree(root, text("base"));
  }
  const runs = new Runs(root, { ...SHOWING_PROGRESS, afresh: has("rerun") });
  process.once("SIGINT", () => {
    runs.stop();
    process.exit(130);
  });
  const judge = () => checkTree(branch, runs, has("trust") ? "all" : "trusted");

  const first = await judge();
  const waiver = await askToWaive(root, first.waivable, text("waive"));
  if (waiver) branch = await readTree(root, text("base"));
  const { findings, claims } = waiver ? await judge() : first;
  const ok = findings.length === 0;
  const scope = `${plural(claims.length, "check")} against ${nameOfBase(branch.fork)}`;
  const lines = [
    ...describeFindings(findings),
    ...describeClaims(claims),
    ...(waiver ? [`Commit ${waiver} with the change.`] : []),
    ok ? `✓ Nothing found by ${scope}.` : `✗ ${plural(findings.length, "finding")} by ${scope}.`,
  ];
  return {
    json: { ok, base: branch.fork, findings, checks: claims, intents: branch.records.map(({ ref }) => ref.id) },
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

/** Returns the file of the waiver, if the person gave one. */
async function askToWaive(
  root: string,
  findings: CheckFinding[],
  reason: string | undefined,
): Promise<string | undefined> {
  if (!reason || findings.length === 0) return undefined;
  const waiver = waiverOf(findings, reason);
  for (const { message } of waiver.findings) printErrorLine(`- ${oneLine(message, 1500)}`);
  return (await confirm(`Waive these findings, for the reason "${oneLine(reason)}"?`))
    ? recordWaiver(root, waiver)
    : undefined;
}
