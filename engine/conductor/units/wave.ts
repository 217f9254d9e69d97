// A wave is the units that are built at the same time, each in its own worktree. This file chooses and prepares one.

import { loadConfig } from "../../../core/files/config.ts";
import { askGit } from "../../../core/files/git.ts";
import { readBytes } from "../../../core/files/read.ts";
import { commitOf, isMidMerge } from "../../../core/files/refs.ts";
import { repositoryOf } from "../../../core/files/root.ts";
import { snapshotOf } from "../../../core/files/snapshot.ts";
import { remove, writeFile } from "../../../core/files/write.ts";
import { LOCAL } from "../../../core/layout.ts";
import type { Directive } from "../../../core/model/directives.ts";
import type { Stage } from "../../../core/model/graph.ts";
import { listSome } from "../../../core/text/phrases.ts";
import { progressOf } from "../../../core/workflow/intent.ts";
import { awaitsGoAhead, type WorkPosition } from "../../../core/workflow/position.ts";
import { stageOfStep } from "../../../core/workflow/steps.ts";
import { firstSlice } from "../../../core/workflow/units.ts";
import { markNoticed, queueWarning } from "../../../memory/sessions/session.ts";
import { callingHost } from "../../../protocols/hosts/index.ts";
import type { IntentRecord } from "../../records/record.ts";
import { noteAuthor } from "../../units/authors.ts";
import { ALL_CODE, Worktree } from "../../units/worktree.ts";
import { askInSession, type Call } from "../call.ts";

export interface UnitStep {
  position: WorkPosition;
  worktree: Worktree;
}

export const unitStepAt = ({ root, ref }: IntentRecord, position: WorkPosition): UnitStep => ({
  position,
  worktree: new Worktree(root, ref, position.stage.unit ?? ""),
});

const openWork = ({ openSteps }: IntentRecord) => openSteps.filter((position) => position.at === "work");

/** The units that are in their worktrees, failed ones included. */
export const unitsInWorktrees = (record: IntentRecord): UnitStep[] =>
  openWork(record)
    .filter(({ started, stage }) => started && progressOf(record.intent, stage.slug).apart)
    .map((position) => unitStepAt(record, position));

/** The open steps that could be built alongside `lead`, which comes first among them. */
function candidatesForWave(record: IntentRecord, lead: WorkPosition): UnitStep[] {
  const { intent, root } = record;
  if (!lead.stage.edits_code || !repositoryOf(root)) return [];
  if (lead.started && !progressOf(intent, lead.stage.slug).apart) return [];
  const isFree = (position: WorkPosition) => {
    const { apart, failure } = progressOf(intent, position.stage.slug);
    return position.started ? apart && !failure : !awaitsGoAhead(intent, position);
  };
  return openWork(record)
    .filter((position) => stageOfStep(position.stage.slug) === stageOfStep(lead.stage.slug) && isFree(position))
    .map((position) => unitStepAt(record, position));
}

function isReadyFor({ position, worktree }: UnitStep): boolean {
  const { step } = worktree.notes;
  return position.started || (step?.slug === position.stage.slug && step.attempt === position.attempt);
}

/** The wave that `prepareWave` has chosen for `lead`. It is empty if `lead` runs in the project's own folder. */
export function waveOf(record: IntentRecord, lead: WorkPosition): UnitStep[] {
  const wave = candidatesForWave(record, lead).filter(isReadyFor);
  return wave[0]?.position.stage.slug === lead.stage.slug ? wave : [];
}

/** Chooses the wave for `lead` and makes its worktrees. Returns a directive if something else has to come first. */
export async function prepareWave(
  call: Call,
  record: IntentRecord,
  lead: WorkPosition,
): Promise<Directive | undefined> {
  const known = waveOf(record, lead);
  const wave = known.length > 0 || lead.started ? known : await chooseWave(call, record, lead);
  if (wave.every(({ position, worktree }) => position.started && worktree.exists)) return undefined;
  const { askToSetUp, setUp } = await import("./setup.ts");
  const ask = await askToSetUp(call, record);
  if (ask) return askInSession(call, ask);

  // The lead's worktree is made last, since its note is what marks the wave as chosen.
  for (const { position, worktree } of wave.toReversed()) {
    if (position.started && !worktree.exists) queueWarning(call.session, deletedWorktreeWarning(worktree));
    worktree.create();
    worktree.note({ step: { slug: position.stage.slug, attempt: position.attempt }, kept: undefined });
  }
  // A sub-agent may be at work in a worktree that has started, so that one is not set up again.
  const fresh = wave.filter(({ position, worktree }) => !position.started || !worktree.notes.setUp);
  const outcomes = await Promise.allSettled(fresh.map(({ worktree }) => setUp(call, record, worktree)));
  const [failed] = outcomes.filter((outcome) => outcome.status === "rejected");
  if (failed) return (await import("../proof.ts")).waitFor(failed.reason);
  for (const { worktree } of fresh) worktree.noteSetUpOutput();
  return undefined;
}

const deletedWorktreeWarning = ({ unit }: Worktree) =>
  `Tell the person that the worktree of "${unit}" was deleted. It is made again with what had been reported, and with the changes that hooks saw since. Any that were made by hand are gone.`;

async function chooseWave(call: Call, record: IntentRecord, lead: WorkPosition): Promise<UnitStep[]> {
  const candidates = candidatesForWave(record, lead);
  // Work that an earlier attempt left in a worktree goes on there.
  const alone = candidates.slice(0, 1).filter(({ worktree }) => worktree.exists);
  const most = lead.stage.unit === firstSlice(record.intent) ? 1 : await parallelLimit(call);
  if (most < 2) return alone;
  const isUncommitted = await hasUncommittedCode(record);
  if (candidates.length < 2) return alone;
  if (!isUncommitted) return candidates.slice(0, most);

  const key = `in-turn:${record.ref.id}`;
  if (!call.session.noticed.includes(key)) {
    const units = candidates.map(({ worktree }) => worktree.unit);
    markNoticed(call.session, key);
    queueWarning(
      call.session,
      `Tell the person that ${listSome(units, 6)} are built in turn, not in parallel, since the project has uncommitted code.`,
    );
  }
  return alone;
}

/** How many units may be built at once. It is 1 without a writable git or sub-agents, and during a merge. */
async function parallelLimit(call: Call): Promise<number> {
  const repository = repositoryOf(call.root);
  const { subagentRules, sandboxed } = callingHost(call);
  if (!repository || isMidMerge(repository) || subagentRules === "none" || sandboxed) return 1;
  return (await loadConfig(call.root)).units.parallel;
}

/** This file holds a digest of the code for as long as everything uncommitted is the work of units. */
const unitsCodeFile = ({ ref }: IntentRecord) => `${LOCAL}/units/${ref.id}/code`;

/** Whether the project has uncommitted code, not counting what units have added since the last commit. */
async function hasUncommittedCode(record: IntentRecord): Promise<boolean> {
  const { root } = record;
  const repository = repositoryOf(root);
  if (!repository || !(await commitOf(repository, "HEAD"))) return true;
  const known = readBytes(root, unitsCodeFile(record))?.toString();
  if (askGit(root, ["status", "--porcelain", "--untracked-files=normal", ...ALL_CODE]) === "") {
    if (known === undefined) writeFile(root, unitsCodeFile(record), "");
    return false;
  }
  if (known && known === snapshotOf(root).digest) return false;
  remove(root, unitsCodeFile(record));
  return true;
}

/** Records which code is a unit's work. Call it once the unit's step is reported. */
export async function noteUnitsCode(record: IntentRecord, step: Stage): Promise<void> {
  const { root } = record;
  await noteAuthor(record, step);
  if (readBytes(root, unitsCodeFile(record))) writeFile(root, unitsCodeFile(record), snapshotOf(root).digest);
}

/** Suggests a commit after the first slice, if only uncommitted code keeps the other units from running in parallel. */
export async function adviseCommit(call: Call, record: IntentRecord): Promise<void> {
  const [slice, ...others] = record.intent.units?.units ?? [];
  // In build order, units can run side by side unless each depends on the one before.
  const isChain = others.every(({ depends_on }, at) => at === 0 || depends_on.includes(others[at - 1]?.name ?? ""));
  if (isChain || (await parallelLimit(call)) < 2 || !(await hasUncommittedCode(record))) return;
  queueWarning(
    call.session,
    `The other units can be built in parallel only from committed code. Once this question is answered, ask the person whether to commit "${slice?.name}"; if so, commit before \`aidlc next\`.`,
  );
}
