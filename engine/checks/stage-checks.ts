import { summarizeCode } from "../../core/changes/ownership.ts";
import type { FilePatch } from "../../core/changes/patch.ts";
import { changesOf, comparisonOf } from "../../core/files/changes.ts";
import type { Check, ProjectCheckName } from "../../core/model/checks.ts";
import type { ChecksConfig } from "../../core/model/config/checks.ts";
import type { Ask } from "../../core/model/directives.ts";
import type { Stage } from "../../core/model/graph.ts";
import { waiversOf } from "../../core/workflow/intent.ts";
import { hostOfShell } from "../../protocols/hosts/index.ts";
import type { IntentRecord } from "../store/record.ts";
import { mayRun } from "./permission.ts";
import {
  joinProofs,
  notRun,
  type Proof,
  proveCommand,
  proveFailing,
  provePatterns,
  reasonToSkip,
  subjectOf,
  type Trial,
} from "./prove.ts";
import { Runs } from "./runs.ts";
import { type CommandCheck, projectCommands, ruleCommand } from "./select.ts";

/** Other code than the project's own to put on trial: a unit's worktree. */
export interface Site {
  root: string;
  base: string;
  patches: FilePatch[];
  /** Files that came in from the project, whose packages have to pass as well. */
  takenIn: string[];
}

export interface StageTrial {
  record: IntentRecord;
  stage: Stage;
  checks: Check[];
  project: ChecksConfig;
  /** The project's commands were detected just now, and are not in config yet. */
  detected: boolean;
  unattended: boolean;
  afresh: boolean;
  site?: Site;
}

/** Short at first, so a slow suite does not look like a hang; then longer, since every `wait` costs the model a turn. */
const usualPatience = (elapsed: number) => Math.min(Math.max(elapsed * 2, 15), 90);

export function patienceOf({ wait }: Pick<ChecksConfig, "wait">): (elapsed: number) => number {
  const patience = hostOfShell()?.sandboxed ? Number.POSITIVE_INFINITY : wait;
  return (elapsed) => patience ?? usualPatience(elapsed);
}

/** The stage's checks on the intent's changes, or the question that has to be answered before they can run. */
export async function proveStage(stageTrial: StageTrial): Promise<Ask | (Proof & { patchId?: string })> {
  const { record, stage, checks, project, afresh, site } = stageTrial;
  const [{ root }, { intent }] = [site ?? record, record];
  const { base = null, patches } = site ?? (await comparisonOf(root, intent)) ?? {};
  const runs = new Runs(root, patienceOf(project), afresh);
  const trial: Trial = { root, patches, base, runs, waivers: waiversOf(intent), bug: intent.bug };

  const changed = (patches ?? []).flatMap(({ path, oldPath }) => [path, oldPath]);
  const commandsFor = (name: ProjectCheckName) => {
    const buggy = name === "test" ? intent.bug.map(({ folder }) => `${folder ?? "."}/`) : [];
    return projectCommands(root, project, name, [...changed, ...(site?.takenIn ?? []), ...buggy]);
  };
  const mustFail = stage.checks.includes("failing-test") ? await commandsFor("test") : [];
  const mustPass = [
    // A rule that demands passing tests cannot apply in the stage whose job is a failing one.
    ...checks
      .filter(({ kind, value }) => kind === "run" && !mustFail.some(({ command }) => command === value))
      .map(ruleCommand),
    ...(await Promise.all(stage.checks.map((name) => (name === "failing-test" ? [] : commandsFor(name))))).flat(),
  ];

  const proofs = [
    provePatterns(
      trial,
      checks.filter(({ kind }) => kind !== "run"),
    ),
  ];
  // A broken pattern is known at once, and spares the wait for commands.
  if (proofs[0]?.findings.length) return joinProofs(proofs);

  const due = [...mustFail, ...mustPass].filter((check) => !reasonToSkip(trial, check));
  const allowed = await mayRun(stageTrial, due);
  if ("kind" in allowed) return allowed;
  const obstacle = (check: CommandCheck) =>
    reasonToSkip(trial, check) ?? (allowed.has(check.command) ? undefined : "its command is not trusted");

  for (const check of [...mustFail, ...mustPass]) {
    const why = obstacle(check);
    if (why) proofs.push(notRun(subjectOf(check), why));
    else if (mustPass.includes(check)) proofs.push(await proveCommand(trial, check));
  }
  const runnable = mustFail.filter((check) => !obstacle(check));
  if (runnable.length > 0) proofs.push(await proveFailing(trial, runnable));
  // What the commands themselves wrote must not look like a later edit.
  const checked = due.length > 0 && !site ? await changesOf(root, intent) : patches;
  return { ...joinProofs(proofs), patchId: checked && summarizeCode(checked).patch_id };
}
