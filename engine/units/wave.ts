// Which units go out together, and what has to happen before they can.
import { repositoryOf } from "../../core/files/root.ts";
import type { Directive } from "../../core/model/directives.ts";
import { listSome } from "../../core/text/phrases.ts";
import { progressOf } from "../../core/workflow/intent.ts";
import { awaitsGoAhead, type WorkPosition } from "../../core/workflow/position.ts";
import { stageOfStep } from "../../core/workflow/steps.ts";
import { firstSlice } from "../../core/workflow/units.ts";
import { type Call, put } from "../conductor/call.ts";
import type { IntentRecord } from "../store/record.ts";
import { hasUncommittedCode, mostAtOnce } from "./parallel.ts";
import { Worktree } from "./worktree.ts";

export interface Member {
  position: WorkPosition;
  worktree: Worktree;
}

export const memberAt = ({ root, ref }: IntentRecord, position: WorkPosition): Member => ({
  position,
  worktree: new Worktree(root, ref, position.stage.unit ?? ""),
});

const openWork = ({ openSteps }: IntentRecord) => openSteps.filter((position) => position.at === "work");

/** The units that are in their worktrees, failed ones included. */
export const unitsOut = (record: IntentRecord): Member[] =>
  openWork(record)
    .filter(({ started, stage }) => started && progressOf(record.intent, stage.slug).apart)
    .map((position) => memberAt(record, position));

/** The steps that could go with `lead`, which is the first of them. */
function companyOf(record: IntentRecord, lead: WorkPosition): Member[] {
  const { intent, root } = record;
  if (!lead.stage.edits_code || !repositoryOf(root)) return [];
  if (lead.started && !progressOf(intent, lead.stage.slug).apart) return [];
  const isFree = (position: WorkPosition) => {
    const { apart, failure } = progressOf(intent, position.stage.slug);
    return position.started ? apart && !failure : !awaitsGoAhead(intent, position);
  };
  return openWork(record)
    .filter((position) => stageOfStep(position.stage.slug) === stageOfStep(lead.stage.slug) && isFree(position))
    .map((position) => memberAt(record, position));
}

function isReadyFor({ position, worktree }: Member): boolean {
  const { step } = worktree.notes;
  return position.started || (step?.slug === position.stage.slug && step.attempt === position.attempt);
}

/** The units that `prepareWave` has sent on their way with `lead`. None if `lead` runs in place. */
export function waveOf(record: IntentRecord, lead: WorkPosition): Member[] {
  const wave = companyOf(record, lead).filter(isReadyFor);
  return wave[0]?.position.stage.slug === lead.stage.slug ? wave : [];
}

/** Gives the units that go out with `lead` their worktrees. Returns a directive if something else has to come first. */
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
  if (ask) return put(call, ask);

  // The lead last, since its note is what says that the wave is chosen.
  for (const { position, worktree } of wave.toReversed()) {
    if (position.started && !worktree.exists) call.session.warnings.push(deletionOf(worktree));
    worktree.create();
    worktree.note({ step: { slug: position.stage.slug, attempt: position.attempt }, kept: undefined });
  }
  // A sub-agent may be at work in one that is out, and setting it up again would pull the ground from under it.
  const fresh = wave.filter(({ position, worktree }) => !position.started || !worktree.notes.setUp);
  const outcomes = await Promise.allSettled(fresh.map(({ worktree }) => setUp(call, record, worktree)));
  const [failed] = outcomes.filter((outcome) => outcome.status === "rejected");
  if (failed) return (await import("../conductor/proof.ts")).waitFor(failed.reason);
  for (const { worktree } of fresh) worktree.spareSetUp();
  return undefined;
}

const deletionOf = ({ unit }: Worktree) =>
  `Tell the person that the worktree of "${unit}" was deleted. It is made again with what had been reported, and with the changes that hooks saw since. Any that were made by hand are gone.`;

async function chooseWave(call: Call, record: IntentRecord, lead: WorkPosition): Promise<Member[]> {
  const company = companyOf(record, lead);
  // Work that an earlier attempt left in a worktree goes on there.
  const alone = company.slice(0, 1).filter(({ worktree }) => worktree.exists);
  const most = lead.stage.unit === firstSlice(record.intent) ? 1 : await mostAtOnce(call);
  if (most < 2) return alone;
  const isUncommitted = await hasUncommittedCode(record);
  if (company.length < 2) return alone;
  if (!isUncommitted) return company.slice(0, most);

  const key = `in-turn:${record.ref.id}`;
  if (!call.session.noticed.includes(key)) {
    const units = listSome(
      company.map(({ worktree }) => worktree.unit),
      6,
    );
    call.session.noticed.push(key);
    call.session.warnings.push(
      `Tell the person that ${units} are built in turn, not in parallel, since the project has uncommitted code.`,
    );
  }
  return alone;
}
