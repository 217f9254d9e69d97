import { usageError, WorkflowError } from "../../../core/errors.ts";
import { findRoot, likelyRoot } from "../../../core/files/root.ts";
import { WORKSPACE } from "../../../core/layout.ts";
import { listSome, printable } from "../../../core/text/phrases.ts";
import { HOSTS } from "../../../protocols/hosts/index.ts";
import { hostsNamed } from "../../install/choose-hosts.ts";
import { carryOut, type Step } from "../../install/plan.ts";
import { removeUnitWorktrees, uncommittedFiles } from "../../install/purge.ts";
import { changesAnything, changesOf, linesOf } from "../../install/report.ts";
import { planForUser } from "../../install/set-up.ts";
import { planUninstall } from "../../install/uninstall.ts";
import { confirm, isPersonWatching } from "../../terminal/prompt.ts";
import type { Invocation, Report } from "../command.ts";

export async function uninstall(invocation: Invocation): Promise<Report> {
  const { cwd, text, has } = invocation;
  const [purge, force] = [has("purge"), has("force")];
  if (purge && ["host", "user"].some(has)) {
    const message = "--purge removes a project's whole set-up, so it takes neither --host nor --user.";
    throw usageError(message, "Leave one out.");
  }
  const leaving = has("host") ? hostsNamed(text("host") ?? "") : HOSTS;
  if (has("user")) {
    const plans = await Promise.all(leaving.map((host) => planForUser(host, false, force)));
    const steps = plans.flatMap((plan) => plan ?? []);
    if (!has("dry-run")) carryOut(steps);
    return reportOf(invocation, cwd, steps, "your own settings", []);
  }

  const root = likelyRoot(cwd);
  const request = { leaving, isNamed: has("host"), local: has("local"), purge, force };
  const { steps, remaining } = await planUninstall(root, request);
  if (!has("dry-run")) {
    if (purge && changesAnything(steps)) {
      await confirmPurge(root, has);
      removeUnitWorktrees(root);
    }
    carryOut(steps);
  }
  const staysBehind = remaining.length === 0 && !purge && findRoot(cwd);
  const advice = `${WORKSPACE}/ stays, with your rules and records. \`aidlc uninstall --purge\` removes it.`;
  const from = remaining.length > 0 && has("host") ? leaving.map(({ title }) => title).join(", ") : "this project";
  return reportOf(invocation, root, steps, from, staysBehind ? [advice] : []);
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
