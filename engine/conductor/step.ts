import { isShared } from "../../core/files/root.ts";
import { questionsFile } from "../../core/layout.ts";
import type { Ask, Directive, Message } from "../../core/model/directives.ts";
import { listSome } from "../../core/text/phrases.ts";
import { type Intent, isActive, progressOf, stagesBefore, undecidedStages } from "../../core/workflow/intent.ts";
import { awaitsGoAhead, awaitsUnitGates, type StepPosition, type WorkPosition } from "../../core/workflow/position.ts";
import { hasReachedUnits } from "../../core/workflow/units.ts";
import { dropQuestion, noteBranch, queueWarning, takeUpIntent, takeWarnings } from "../../memory/sessions/session.ts";
import { askProposal } from "../questions/proposal.ts";
import { branchOf } from "../records/find.ts";
import type { IntentRecord } from "../records/record.ts";
import { askInSession, type Call } from "./call.ts";

/** Makes the intent the session's own, and gives the directive for the step that is open in it. */
export async function currentStep(call: Call, record: IntentRecord): Promise<Directive> {
  call.record = record;
  const isTakenUp = call.session.intent?.id !== record.ref.id;
  // This is done even if the id is the same, since the intent's space may have been renamed.
  takeUpIntent(call.session, record.ref);
  if (isTakenUp || (record.salvaged && isActive(record.salvaged))) noteBranch(call.session, await branchOf(call.root));
  if (isTakenUp) {
    const { collisionWarnings } = await import("./collisions.ts");
    queueWarning(call.session, ...(await collisionWarnings(call, record)));
  }
  const standing = record.salvaged?.standing;
  const deferred = standing === "active" && !call.session.unattended ? record.passableGate : undefined;
  const position = standing && standing !== "active" ? { at: standing } : (deferred ?? record.position);
  if (position.at !== "gate" && position.at !== "proposal") dropQuestion(call.session);

  if (isShared(call.root)) {
    const { takeTurn, endTurn } = await import("../records/turns.ts");
    await (position.at === "work" && position.stage.edits_code ? takeTurn(record, "handed") : endTurn(record));
  }

  if ("stage" in position && hasReachedUnits(record.intent, record.openSteps)) {
    if (await (await import("../units/plan.ts")).planUnits(record)) return currentStep(call, record);
  }

  if ("stage" in position && !call.session.unattended && (await proposeFromTrace(record, position)))
    return currentStep(call, record);

  const kept = record.salvaged?.units ? await (await import("../units/tidy.ts")).tidyWorktrees(record) : [];

  switch (position.at) {
    case "work": {
      if (awaitsUnitGates(record.intent, position)) {
        await record.commit({ type: "Propose", proposal: { topic: "unit-gates" } });
        return currentStep(call, record);
      }
      if (position.stage.mode === "engine") {
        await (await import("../method/workspace.ts")).runEngineStages(record);
        return currentStep(call, record);
      }
      if (awaitsGoAhead(record.intent, position)) {
        await (await import("./gate.ts")).proposeGoAhead(record, position);
        return currentStep(call, record);
      }
      const question = await stageQuestion(call, record);
      if (question) return question;
      const detour = position.stage.unit && (await beforeUnitWork(call, record, position));
      if (detour) return detour;
      const { Delivery } = await import("./delivery.ts");
      return new Delivery(call, record, position).begin();
    }
    case "review":
      return (await (await import("./review.ts")).requestReview(call, record, position)) ?? currentStep(call, record);
    case "gate": {
      const { openGate } = await import("./gate.ts");
      const gate = await openGate(record, position, { unattended: call.session.unattended }).catch(
        async (error: unknown) => (await import("./proof.ts")).waitFor(error),
      );
      if (gate && gate.kind !== "ask") return gate;
      return gate ? askInSession(call, withWarnings(call, gate)) : currentStep(call, record);
    }
    case "proposal":
      if (position.proposal.topic === "unit-gates") await (await import("./units/wave.ts")).adviseCommit(call, record);
      return askInSession(call, withWarnings(call, await askProposal(record, position)));
    case "parked":
    case "abandoned":
      return withKeptWorktrees(setAsideMessage(record, position.at), kept);
    case "done":
      return withKeptWorktrees(await (await import("./done.ts")).doneMessage(record), kept);
    default:
      return position satisfies never;
  }
}

/** What has to come before a unit's work, if anything: an interrupted merge, a failed unit or a worktree's set-up. */
async function beforeUnitWork(call: Call, record: IntentRecord, lead: WorkPosition): Promise<Directive | undefined> {
  const { unitStepAt, prepareWave, unitsInWorktrees } = await import("./units/wave.ts");
  for (const unitStep of unitsInWorktrees(record)) {
    const { report } = unitStep.worktree.notes;
    if (!report) continue;
    const { mergeUnit, unitReportedBy } = await import("./units/merge.ts");
    if (await unitReportedBy(call, record, report.token))
      return (await mergeUnit(call, record, unitStep, report)) ?? currentStep(call, record);
    unitStep.worktree.note({ report: undefined });
    return currentStep(call, record);
  }
  if (lead.started && progressOf(record.intent, lead.stage.slug).failure)
    return (await import("./units/failure.ts")).askAboutFailure(call, record, unitStepAt(record, lead));
  return prepareWave(call, record, lead);
}

export async function stageQuestion(call: Call, record: IntentRecord): Promise<Ask | undefined> {
  if (record.documents(questionsFile(record.ref)) === undefined) return undefined;
  return (await import("./stage-questions.ts")).askStageQuestion(call, record);
}

function withWarnings({ session }: Call, ask: Ask): Ask {
  const warnings = takeWarnings(session);
  return warnings.length > 0 ? { ...ask, context_warnings: warnings } : ask;
}

const withKeptWorktrees = (end: Message, worktrees: string[]): Message =>
  worktrees.length > 0
    ? { ...end, message: `${end.message} Unmerged work is kept in ${listSome(worktrees, 10)}.` }
    : end;

function setAsideMessage({ ref }: IntentRecord, standing: "parked" | "abandoned"): Message {
  const message = `${ref.id} is ${standing}. Its guards are lifted and its files stay; \`aidlc restore --intent ${ref.id}\` brings it back.`;
  return { kind: standing === "parked" ? "parked" : "print", message, intent: ref.id };
}

/** Whether a new phase begins here although no gate ended the last, so that nobody has seen its gaps in the trace. */
function opensPhaseUngated(intent: Intent, position: WorkPosition): boolean {
  const last = stagesBefore(intent, position.stage).at(-1);
  if (!last || last.phase === position.stage.phase) return false;
  return (last.phase === "inception" || last.phase === "construction") && !progressOf(intent, last.slug).approval;
}

/** Asks about stale work or gaps in the trace, and says whether it did. An ordinary step reads only the log here. */
async function proposeFromTrace(record: IntentRecord, position: StepPosition): Promise<boolean> {
  // A document that has changed again is approved first, and work that is under way is not interrupted.
  if (position.at !== "work" || position.started) return false;
  const stale = undecidedStages(record.intent);
  if (stale.length > 0) {
    await (await import("../trace/stale.ts")).proposeRedo(record, stale);
    return true;
  }
  return (
    opensPhaseUngated(record.intent, position) &&
    (await import("../trace/boundary.ts")).proposeGaps(record, position.stage)
  );
}
