import { wording } from "../../../core/language.ts";
import type { IntentEvent, Proposal, Verdict } from "../../../core/model/events.ts";
import { rowOf } from "../../../core/workflow/topics.ts";
import type { IntentRecord } from "../../records/record.ts";
import type { TimelineEntry } from "../model/views.ts";

/** Who did what, oldest first. Rules that are sent again within one attempt are left out. */
export function timelineOf({ entries }: IntentRecord): TimelineEntry[] {
  const proposals = new Map(
    entries.flatMap(({ event }) => (event.type === "ProposalMade" ? [[event.id, event.proposal]] : [])),
  );
  const begun = new Set<string>();
  return entries.flatMap(({ at, event }): TimelineEntry[] => {
    const subject = "stage" in event ? event.stage : undefined;
    if (event.type === "CostNoted" || (event.type === "UnitsPlanned" && event.units.length === 0)) return [];
    if (event.type === "RulesDelivered") {
      const run = `${subject} ${event.attempt}`;
      if (begun.has(run)) return [];
      begun.add(run);
    }
    return [...importedApprovals(event, at), { at, type: event.type, subject, ...detailsOf(event, proposals) }];
  });
}

/** Approvals that were given in AI-DLC v2. One whose time is not known gets that of the import. */
const importedApprovals = (event: IntentEvent, importedAt: string): TimelineEntry[] =>
  (event.type === "IntentStarted" ? (event.imported?.progress ?? []) : []).flatMap(({ stage, approval }) =>
    approval
      ? {
          at: approval.at || importedAt,
          type: "GateApproved",
          subject: stage,
          ...decidedBy({ via: "imported", by: approval.by }),
        }
      : [],
  );

const decidedBy = ({ via, by }: Verdict) =>
  ({ actor: via === "agent" ? "agent" : "person", via, by: by ?? undefined }) as const;

function detailsOf(
  event: IntentEvent,
  proposals: Map<string, Proposal>,
): Pick<TimelineEntry, "actor"> & Partial<TimelineEntry> {
  switch (event.type) {
    case "IntentStarted":
      return { actor: "person", by: event.by ?? undefined };
    case "RulesDelivered":
    case "StageReported":
    case "IntentParked":
    case "IntentAbandoned":
    case "IntentRestored":
      return { actor: "agent" };
    case "ReviewReported":
      return { actor: "reviewer", detail: event.open.join("\n") || undefined };
    case "RulesJudged": {
      const found = event.judgements.flatMap(({ findings }) => findings.map(({ message }) => message));
      return { actor: "reviewer", detail: found.join("\n") || undefined };
    }
    case "GateApproved":
    case "TextRemoved":
      return decidedBy(event.verdict);
    case "ChangesApproved":
      return { ...decidedBy(event.verdict), detail: event.files.map(({ path }) => path).join(", ") };
    case "RevisionRequested":
      return { actor: "person", ...(event.verdict && decidedBy(event.verdict)), detail: event.note };
    case "UnitsPlanned":
      return { actor: "engine", detail: event.units.map(({ name }) => name).join(", ") || undefined };
    case "UnitFailed":
      return { actor: "engine", detail: event.cause };
    case "ProposalMade":
      return {
        actor: "agent",
        deed: aboutTopic(event.proposal, "asked for a decision", "が判断を依頼"),
        detail: "reason" in event.proposal ? event.proposal.reason : undefined,
      };
    case "ProposalSettled": {
      const proposal = proposals.get(event.id);
      return { ...decidedBy(event.verdict), ...(proposal && describeAnswer(proposal, event.accepted)) };
    }
    default:
      return { actor: "engine" };
  }
}

function describeAnswer(proposal: Proposal, accepted: boolean): Partial<TimelineEntry> {
  const { agree, decline } = rowOf(proposal);
  const deed = accepted
    ? (agree.timeline ?? aboutTopic(proposal, "accepted", "が承認"))
    : (decline.timeline ?? aboutTopic(proposal, "declined", "が見送り"));
  return {
    deed,
    subject: "stages" in proposal ? proposal.stages.join(", ") : "stage" in proposal ? proposal.stage : "",
  };
}

function aboutTopic(proposal: Proposal, english: string, japanese: string) {
  const { name } = rowOf(proposal);
  return wording(`${english}: ${name.en}`, `${japanese}: ${name.ja}`);
}
