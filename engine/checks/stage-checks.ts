// What a stage puts on trial.

import { summarizeCode } from "../../core/changes/ownership.ts";
import type { FilePatch } from "../../core/changes/patch.ts";
import { projectChecksOf, redResultsOf } from "../../core/checks/claims.ts";
import { type Comparison, changesOf, comparisonOf } from "../../core/files/changes.ts";
import { loadConfig } from "../../core/files/config.ts";
import { peekText } from "../../core/files/read.ts";
import { outputsOf } from "../../core/layout.ts";
import type { Check } from "../../core/model/checks.ts";
import type { ChecksConfig } from "../../core/model/config/checks.ts";
import type { Ask } from "../../core/model/directives.ts";
import type { Stage } from "../../core/model/graph.ts";
import { placeOfStage, progressOf, stagesOf } from "../../core/workflow/intent.ts";
import { hostOfShell } from "../../protocols/hosts/index.ts";
import type { IntentRecord } from "../records/record.ts";
import { documentsOf } from "./added-credentials.ts";
import { lendSettings } from "./base-copy.ts";
import { mayRun } from "./permission.ts";
import { digestOfSettings } from "./present.ts";
import { applies, proveAll, proveFiles, UNTRUSTED } from "./prove.ts";
import type { RedDemand } from "./prove-red.ts";
import { type RunOptions, Runs } from "./runs.ts";
import { type CommandCheck, projectCommands, ruleCommands, uncoveredCode } from "./select.ts";
import { changedPathsOf, isTestCommand, type Proof } from "./trial.ts";
import { reasonsOf, recordedWaivers } from "./waivers.ts";

/** Other code than the project's own to put on trial: a unit's worktree. */
export interface Site {
  root: string;
  base: string;
  patches: FilePatch[];
  /** Files that came in from the project, whose packages have to pass as well. */
  takenIn: string[];
}

export interface StageOptions extends RunOptions {
  unattended: boolean;
  site?: Site;
}

export type StageProof = Proof & { patchId?: string };

/** Short at first, so a slow suite does not look like a hang; then longer, since every `wait` costs the model a turn. */
const usualPatience = (elapsed: number) => Math.min(Math.max(elapsed * 2, 15), 90);

export function patienceOf({ wait }: Pick<ChecksConfig, "wait">): (elapsed: number) => number {
  const patience = hostOfShell()?.sandboxed ? Number.POSITIVE_INFINITY : wait;
  return (elapsed) => patience ?? usualPatience(elapsed);
}

/** The stage's checks on the intent's changes, or the question that has to be answered before they can run. */
export async function proveStage(
  record: IntentRecord,
  stage: Stage,
  checks: Check[],
  { site, unattended, ...options }: StageOptions,
): Promise<Ask | StageProof> {
  const [{ root }, { root: home, intent }] = [site ?? record, record];
  const comparison: Partial<Comparison> = site ?? (await comparisonOf(root, intent)) ?? {};
  const { base = null, patches, branchedAt } = comparison;
  const waivers = reasonsOf([intent], recordedWaivers(home, base));
  const patterns = await proveFiles({ root, patches, waivers }, checks, documentsOf(root, intent.ref, stage));
  // A broken pattern is known at once, and spares the wait for commands.
  if (patterns.findings.length > 0) return patterns;

  const names = projectChecksOf(intent, stage);
  const configured = (await loadConfig(home)).checks;
  const project = configured ?? (names.length > 0 ? (await import("./detect.ts")).detectChecks(home) : {});
  const red = names.includes("test") ? redResultsOf(intent) : [];
  const changed = [...changedPathsOf(patches), ...(site?.takenIn ?? [])];
  const pinned = red.flatMap(({ folder = ".", tests }) => tests?.red?.map(({ file }) => file) ?? `${folder}/`);
  const commands = ruleCommands(checks);
  for (const name of names) {
    const isTest = name === "test" || name === "failing-test";
    commands.push(
      ...(await projectCommands(root, project, isTest ? "test" : name, isTest ? [...changed, ...pinned] : changed)),
    );
  }

  const mustFail = names.includes("failing-test") ? redDemandOf(record, stage) : undefined;
  // A rule that demands passing tests cannot apply in the stage whose job is a failing one.
  const isHeldBack = ({ check, command }: CommandCheck) =>
    mustFail && check && commands.some((each) => isTestCommand(each) && each.command === command);
  const due = commands.filter((check) => applies(check, patches) && !isHeldBack(check));
  const allowed = await mayRun({ record, project, detected: !configured, unattended }, due);
  if ("kind" in allowed) return allowed;
  const ban = (check: CommandCheck) =>
    isHeldBack(check) ? "the tests have to fail in this stage" : allowed.has(check.command) ? undefined : UNTRUSTED;

  const needsTests = mustFail !== undefined || names.includes("test");
  const uncovered = needsTests ? await uncoveredCode(root, project, changedPathsOf(patches)) : undefined;
  if (site && due.length > 0) lendSettings(home, root);
  const runs = new Runs(root, { patience: patienceOf(project), ...options });
  const settings = digestOfSettings(configured);
  const given = { root, home, patches, base, waivers, red, runs, commands, ban, mustFail, uncovered, settings };
  const proof = await proveAll({ ...given, branchedAt }, patterns);
  // What the commands themselves wrote must not look like a later edit.
  const checked = due.length > 0 && !site ? await changesOf(root, intent) : patches;
  const coversCode = proof.results.some(
    ({ rule_file, command, outcome }) => rule_file || command || outcome !== "not-run",
  );
  return { ...proof, patchId: checked && coversCode ? summarizeCode(checked).patch_id : undefined };
}

function redDemandOf({ root, intent }: IntentRecord, stage: Stage): RedDemand {
  const documents = outputsOf(intent.ref, stage).map((path) => peekText(root, path) ?? "");
  const isFixBegun = stagesOf(intent)
    .slice(placeOfStage(intent, stage.slug) + 1)
    .some(({ slug, edits_code }) => edits_code && progressOf(intent, slug).attempt > 0);
  const earlier = isFixBegun ? redResultsOf(intent).flatMap(({ tests }) => tests?.red ?? []) : undefined;
  return { texts: [intent.request, ...documents], earlier };
}
