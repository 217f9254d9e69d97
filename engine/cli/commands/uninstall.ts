import { usageError, WorkflowError } from "../../../core/errors.ts";
import { findRoot, likelyRoot } from "../../../core/files/root.ts";
import { SPACES, WORKSPACE } from "../../../core/layout.ts";
import { listSome, printable } from "../../../core/text/phrases.ts";
import { HOSTS } from "../../../protocols/hosts/index.ts";
import { hostsNamed } from "../../install/choose-hosts.ts";
import { carryOut, type Step } from "../../install/plan.ts";
import { copyOfLogs, removeUnitWorktrees, sharedState, uncommittedFiles, workspace } from "../../install/purge.ts";
import { RECEIPTS, readReceipt } from "../../install/receipt.ts";
import { changesAnything, changesOf, linesOf } from "../../install/report.ts";
import { hostsIn, pathsWanted, planForUser, planSetUp, type Scope } from "../../install/set-up.ts";
import { refuseUnseen } from "../../records/sparse.ts";
import { confirm, isPersonWatching } from "../../terminal/prompt.ts";
import type { Invocation, Report } from "../command.ts";

export async function uninstall(invocation: Invocation): Promise<Report> {
  const { cwd, text, has } = invocation;
  if (has("purge") && ["host", "user"].some(has)) {
    throw usageError(
      "--purge removes a project's whole set-up, so it takes neither --host nor --user.",
      "Leave one out.",
    );
  }
  const leaving = has("host") ? hostsNamed(text("host") ?? "") : HOSTS;
  if (has("user")) {
    const steps = (await Promise.all(leaving.map((host) => planForUser(host, false, has("force"))))).flatMap(
      (each) => each ?? [],
    );
    if (!has("dry-run")) carryOut(steps);
    return reportOf(invocation, cwd, steps, "your own settings", []);
  }

  const root = likelyRoot(cwd);
  if (!has("local")) {
    const added = Object.keys(readReceipt(root, RECEIPTS.project)?.files ?? {});
    refuseUnseen(root, [RECEIPTS.project, ...added, ...(has("purge") ? [SPACES] : [])]);
  }
  const staying = (scope: Scope) => hostsIn(root, scope).filter((host) => !leaving.includes(host));
  const scopes: Scope[] = has("local") ? ["local"] : ["local", "project"];
  const remaining = [...staying("local"), ...(has("local") ? hostsIn(root, "project") : staying("project"))];
  if (has("purge") && remaining.length > 0) {
    throw usageError("The workspace serves the team's set-up too, so --local cannot purge it.", "Leave one out.");
  }
  const steps: Step[] = [];
  for (const scope of scopes) {
    if (has("host") && staying(scope).length === hostsIn(root, scope).length) continue;
    const planned = await planSetUp({ root, scope, hosts: staying(scope), force: has("force") });
    // What the team edited for a host that stays is no left-over.
    const inUse = await pathsWanted(root, scope, staying(scope));
    steps.push(...planned.filter(({ change, path }) => change !== "kept" || !inUse.includes(path)));
  }
  if (remaining.length === 0) steps.push(...sharedState(root));
  if (has("purge")) steps.push(...copyOfLogs(root), ...workspace(root));

  if (!has("dry-run")) {
    if (has("purge") && changesAnything(steps)) await confirmPurge(root, has);
    carryOut(steps);
  }
  const staysBehind = remaining.length === 0 && !has("purge") && findRoot(cwd);
  const advice = staysBehind
    ? [`${WORKSPACE}/ stays, with your rules and records. \`aidlc uninstall --purge\` removes it.`]
    : [];
  const from = remaining.length > 0 && has("host") ? leaving.map(({ title }) => title).join(", ") : "this project";
  return reportOf(invocation, root, steps, from, advice);
}

async function confirmPurge(root: string, has: Invocation["has"]): Promise<void> {
  const files = uncommittedFiles(root);
  const loss =
    files.length > 0 ? `Git cannot bring back ${printable(listSome(files, 5))}.` : "All of them are committed.";
  if (isPersonWatching() && !has("json")) {
    if (!(await confirm(`Delete the rules, knowledge and records in ${WORKSPACE}/ too? ${loss}`)))
      throw usageError("Nothing was removed.", "Without --purge, the workspace stays.");
  } else if (files.length > 0 && !has("force")) {
    throw new WorkflowError({
      code: "LOCAL_EDITS",
      file: files[0],
      message: `${loss} Nothing was removed.`,
      fix: "Commit or move what you want to keep. To delete it, run `aidlc uninstall --purge` in a terminal of your own, which asks; a script adds --force.",
    });
  }
  removeUnitWorktrees(root);
}

function reportOf({ has }: Invocation, root: string, steps: Step[], from: string, advice: string[]): Report {
  const files = changesOf(root, steps);
  const headline = changesAnything(steps)
    ? `aidlc ${has("dry-run") ? "would be" : "is"} removed from ${from}.`
    : `There is nothing of aidlc's to remove from ${from}.`;
  const notes = [
    ...(files.some(({ change }) => change === "kept")
      ? ["What was edited is yours now: remove it by hand, if at all."]
      : []),
    ...(has("dry-run") ? ["Nothing was written (--dry-run)."] : advice),
  ];
  return {
    json: { files, dry_run: has("dry-run") },
    text: [headline, ...linesOf(files), ...(notes.length > 0 ? ["", ...notes] : [])].join("\n"),
  };
}
