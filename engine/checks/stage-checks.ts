// Works out which checks a stage has to pass, and has them proved on the intent's changes.
import { summarizeCode } from "../../core/changes/ownership.ts";
import type { FilePatch } from "../../core/changes/patch.ts";
import { projectChecksOf, redResultsOf } from "../../core/checks/claims.ts";
import { loadConfig } from "../../core/files/config.ts";
import { peekText } from "../../core/files/read.ts";
import { outputsOf } from "../../core/layout.ts";
import type { Check } from "../../core/model/checks.ts";
import type { ChecksConfig } from "../../core/model/config.ts";
import type { Ask } from "../../core/model/directives.ts";
import type { Stage } from "../../core/model/graph.ts";
import { placeOfStage, progressOf, retiredTestsIn, stagesOf } from "../../core/workflow/intent.ts";
import { judgeOf } from "../../memory/rules/kinds.ts";
import { hostOfShell } from "../../protocols/hosts/index.ts";
import { changesOf, type OwnChanges, ownChangesOf } from "../records/code-changes.ts";
import type { IntentRecord } from "../records/record.ts";
import { lendSettings } from "./base-copy.ts";
import { documentsOf } from "./credentials.ts";
import { digestOfSettings } from "./current-state.ts";
import { mayRun } from "./permission.ts";
import { applies, proveAll, proveFiles, UNTRUSTED } from "./prove.ts";
import type { RedRequest } from "./prove-red.ts";
import { type RunOptions, Runs } from "./runs.ts";
import { type CommandCheck, projectCommands, ruleCommands, uncoveredCode } from "./select.ts";
import {
  changedPathsOf,
  isTestCommand,
  joinProofs,
  type Proof,
  resultOnly,
  subjectOfRule,
  type Work,
} from "./verdict.ts";
import { reasonsOf, recordedWaivers } from "./waivers.ts";

/** A unit's worktree, to be checked in place of the project's own checkout. */
export interface Worktree {
  root: string;
  base: string;
  patches: FilePatch[];
  /** Files that came in from the project, whose packages have to pass as well. */
  takenIn: string[];
}

export interface StageOptions extends RunOptions {
  unattended: boolean;
  site?: Worktree;
  /** Given at a report, whose delta is not yet in the log. */
  retired?: Work["retired"];
}

export type StageProof = Proof & { patchId?: string };

/** Short at first, so a slow suite does not look like a hang; then longer, since every `wait` costs the model a turn. */
const usualPatience = (elapsed: number) => Math.min(Math.max(elapsed * 2, 15), 90);

export function patienceOf({ wait }: Pick<ChecksConfig, "wait">): (elapsed: number) => number {
  const patience = hostOfShell()?.sandboxed ? Number.POSITIVE_INFINITY : wait;
  return (elapsed) => patience ?? usualPatience(elapsed);
}

/** Returns the proof, or the question that a person has to answer before the commands can run. */
export async function proveStage(
  record: IntentRecord,
  stage: Stage,
  checks: Check[],
  { site, unattended, retired = retiredTestsIn(record.intent.spec?.drafted), ...options }: StageOptions,
): Promise<Ask | StageProof> {
  const [{ root }, { root: home, intent }] = [site ?? record, record];
  const comparison: Partial<OwnChanges> = site ?? (await ownChangesOf(root, intent)) ?? {};
  // A unit's worktree has no messages to judge, since its commits do not reach the branch.
  const { base = null, patches, branchedAt, messages = () => [], whole = [], neighbours } = comparison;
  const waivers = reasonsOf([intent], recordedWaivers(home, base));
  const work = { root, patches, waivers, messages, judgements: intent.judgements ?? [] };
  // A reviewer gets the whole diff, and a worktree holds only a part. So its questions stay open until it is merged.
  const later = checks.filter((check) => site && judgeOf(check).by === "review");
  const found = joinProofs([
    await proveFiles(
      work,
      checks.filter((check) => !later.includes(check)),
      documentsOf(root, intent.ref, stage),
    ),
    ...later.map((check) => resultOnly(subjectOfRule(check), "not-judged")),
  ]);
  // A reviewer may be wrong, and with no person to waive its finding the run goes on. The result stays "failed".
  const ofFiles = { ...found, findings: found.findings.filter(({ code }) => !unattended || code !== "JUDGED_BREACH") };
  // These findings are known at once, so the agent gets them without waiting for the commands.
  if (ofFiles.findings.length > 0) return ofFiles;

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

  const mustFail = names.includes("failing-test") ? redRequestOf(record, stage) : undefined;
  // A rule that demands passing tests cannot apply in the stage whose job is a failing one.
  const isHeldBack = ({ check, command }: CommandCheck) =>
    mustFail && check && commands.some((each) => isTestCommand(each) && each.command === command);
  const due = commands.filter((check) => applies(check, patches) && !isHeldBack(check));
  const allowed = await mayRun({ record, project, detected: !configured, unattended }, due);
  if ("kind" in allowed) return allowed;
  const whyNotRun = (check: CommandCheck) =>
    isHeldBack(check) ? "the tests have to fail in this stage" : allowed.has(check.command) ? undefined : UNTRUSTED;

  const needsTests = mustFail !== undefined || names.includes("test");
  const uncovered = needsTests ? await uncoveredCode(root, project, changedPathsOf(patches)) : undefined;
  if (site && due.length > 0) lendSettings(home, root);
  const runs = new Runs(root, { patience: patienceOf(project), ...options });
  const settings = digestOfSettings(configured);
  const given = { root, home, patches, base, waivers, red, runs, commands, whyNotRun, mustFail, uncovered, settings };
  const othersWork = neighbours && (await import("./others-work.ts")).othersWorkIn(root, whole, patches ?? []);
  const proof = await proveAll({ ...given, branchedAt, othersWork, retired }, ofFiles);
  // What the commands themselves wrote must not look like a later edit.
  const checked = due.length > 0 && !site ? await changesOf(root, intent) : patches;
  const coversCode = proof.results.some(
    ({ rule_file, command, outcome }) => rule_file || command || outcome !== "not-run",
  );
  return { ...proof, patchId: checked && coversCode ? summarizeCode(checked).patch_id : undefined };
}

function redRequestOf({ root, intent }: IntentRecord, stage: Stage): RedRequest {
  const documents = outputsOf(intent.ref, stage).map((path) => peekText(root, path) ?? "");
  const isFixBegun = stagesOf(intent)
    .slice(placeOfStage(intent, stage.slug) + 1)
    .some(({ slug, edits_code }) => edits_code && progressOf(intent, slug).attempt > 0);
  const earlier = isFixBegun ? redResultsOf(intent).flatMap(({ tests }) => tests?.red ?? []) : undefined;
  return { texts: [intent.request, ...documents], earlier };
}
