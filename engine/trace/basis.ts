// What has changed under a piece of work since it was done.

import { outputsOf } from "../../core/layout.ts";
import type { FileDigest, IntentEvent } from "../../core/model/events.ts";
import type { Stage } from "../../core/model/graph.ts";
import { stagesInView } from "../../core/workflow/units.ts";
import type { IntentRecord } from "../records/record.ts";

/** The place in the log at which a stage last took its inputs as they were: its report, or a person's acceptance. */
function lastLook(events: readonly IntentEvent[], slug: string): number {
  const offers = events.flatMap((event) =>
    event.type === "ProposalMade" && event.proposal.topic === "stale" && event.proposal.stages.includes(slug)
      ? event.id
      : [],
  );
  const look = events.findLastIndex((event) =>
    event.type === "ProposalSettled"
      ? !event.accepted && offers.includes(event.id)
      : event.type === "StageReported" && event.stage === slug,
  );
  return look >= 0 ? look : events.findIndex((event) => event.type === "RulesDelivered" && event.stage === slug);
}

function digestsAt(events: readonly IntentEvent[], end: number): Map<string, string> {
  const recorded = events.slice(0, end).flatMap((event) => {
    if (event.type === "StageReported") return event.outputs;
    if (event.type === "GateOpened") return event.subject.documents;
    return event.type === "GateApproved" ? event.documents : [];
  });
  return new Map(recorded.map(({ path, digest }) => [path, digest]));
}

/** The earlier documents that differ from what a stage was built on, each with the digest that it had then. */
export function changedUnder({ intent, events, documents }: IntentRecord, stage: Stage): FileDigest[] {
  const then = digestsAt(events, lastLook(events, stage.slug));
  return stagesInView(intent, stage)
    .flatMap((earlier) => outputsOf(intent.ref, earlier))
    .flatMap((path) => {
      const digest = then.get(path);
      return digest && digest !== documents(path) ? { path, digest } : [];
    });
}
