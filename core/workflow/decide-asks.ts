// The commands that put something to a person, and the one that takes their verdict.

import { digestOf } from "../digest.ts";
import type { Proposal, Verdict } from "../model/events.ts";
import { approversOf, isAmong } from "./approvers.ts";
import { type CommandOf, type Decision, digestsOf, record, refuse } from "./command.ts";
import { type Documents, type Intent, lastGateOf, progressOf, stagesUnderGate } from "./intent.ts";
import { type GatePosition, isEditedSincePassing, type Position, passableGate } from "./position.ts";
import { notAsked, PERSON_ONLY } from "./refusals.ts";
import { differencesBetween } from "./replan.ts";

export function showGate(
  intent: Intent,
  { stage, attempt }: GatePosition,
  { code, trace, lines }: CommandOf<"ShowGate">,
  documents: Documents,
) {
  const subject = { documents: digestsOf(intent, stagesUnderGate(intent, stage), documents), code };
  const { shown, approval, status, report } = progressOf(intent, stage.slug);
  if (status === "waiting" && !approval && code && report?.patch_id && report.patch_id !== code.patch_id) {
    return record({ type: "ChecksOutdated", stage: stage.slug, attempt });
  }
  // The lines around a change are not the intent's, so an edit to them asks no new question. A gate that 0.1.0
  // showed knew no modes, and keeps its id.
  const own = { ...subject, code: code && { ...code, files: code.files.map(({ place, mode, ...file }) => file) } };
  const id = `gate-${digestOf([intent.ref.id, stage.slug, attempt, own, approval?.id, ...(trace?.gaps ?? [])], 8)}`;
  return shown?.id === id
    ? record()
    : record({ type: "GateOpened", stage: stage.slug, attempt, id, subject, trace, lines });
}

/** Whoever may pass the intent's last gate may also approve what came after it. */
export function approveChanges(intent: Intent, { files, verdict }: CommandOf<"ApproveChanges">): Decision {
  if (verdict.via === "agent" || verdict.via === "relayed") return refuse(PERSON_ONLY);
  return unlessApprover(intent, [lastGateOf(intent)], verdict) ?? record({ type: "ChangesApproved", files, verdict });
}

export function propose(intent: Intent, proposal: Proposal): Decision {
  // A composed route is accepted before anything else is asked of it.
  if (intent.proposal?.proposal.topic === "route") return record();
  const id = `${proposal.topic}-${digestOf([intent.plan, proposal], 8)}`;
  return intent.proposal?.id === id ? record() : record({ type: "ProposalMade", id, proposal });
}

export const isReserved = (intent: Intent, proposal: Proposal): boolean =>
  proposal.topic !== "replan" || differencesBetween(intent.plan, proposal.plan).some(({ loosens }) => loosens);

export function settle(
  intent: Intent,
  position: Position,
  command: CommandOf<"Settle">,
  documents: Documents,
): Decision {
  const { id, accepted, verdict } = command;
  const byPerson = verdict.via !== "agent" && (verdict.via !== "relayed" || intent.plan.settings.relayed_approvals);

  if (position.at === "proposal" && position.id === id) {
    const { proposal } = position;
    // Of stale work it is keeping, not redoing, that takes authority: it puts approvals back.
    const kept = proposal.topic === "stale" && !accepted ? proposal.stages : [];
    const takesPerson = proposal.topic === "stale" ? !accepted : accepted && isReserved(intent, proposal);
    if (takesPerson && !byPerson) return refuse(PERSON_ONLY);
    const approved = kept.filter((slug) => progressOf(intent, slug).beforeEdit?.progress.approval);
    return unlessApprover(intent, approved, verdict) ?? record({ type: "ProposalSettled", id, accepted, verdict });
  }
  const gate = passableGate(intent, position);
  if (!gate) return refuse(notAsked(id));
  const { stage, attempt } = gate;
  const { shown, approval } = progressOf(intent, stage.slug);
  if (shown?.id !== id || shown.attempt !== attempt || approval?.id === id) return refuse(notAsked(id));
  if (!byPerson) return refuse(PERSON_ONLY);
  // Declining leaves the gate open: it takes a revision note to reopen the work.
  if (!accepted) return record();
  return (
    unlessApprover(intent, [stage.slug], verdict) ??
    record({
      type: "GateApproved",
      stage: stage.slug,
      attempt,
      id,
      documents: digestsOf(intent, stagesUnderGate(intent, stage), documents),
      patch_id: shown.subject.code?.patch_id ?? null,
      edited: isEditedSincePassing(intent, stage, documents) || undefined,
      verdict,
    })
  );
}

function unlessApprover({ plan }: Intent, slugs: readonly string[], { by }: Verdict): Decision | undefined {
  for (const slug of slugs) {
    const approvers = approversOf(plan.settings, slug);
    if (!approvers || isAmong(approvers, by)) continue;
    return refuse({
      code: "NOT_APPROVER",
      message: `"${slug}" is approved by ${approvers.join(" or ")}, and this checkout's git identity is ${by ?? "not set"}.`,
      fix: "Commit and push the branch, and ask one of them to run `aidlc approve` in their clone.",
    });
  }
  return undefined;
}
