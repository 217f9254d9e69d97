// What has changed under a piece of work since it was done.

import { outputsOf } from "../../core/layout.ts";
import type { FileDigest, IntentEvent } from "../../core/model/events.ts";
import type { Stage } from "../../core/model/graph.ts";
import { answersTo } from "../../core/workflow/answer.ts";
import { stagesInView } from "../../core/workflow/units.ts";
import type { IntentRecord } from "../records/record.ts";

/** The place in the log at which a stage last took its inputs as they were: its report, or a person's acceptance. */
function lastLook(events: readonly IntentEvent[], slug: string): number {
  const kept: IntentEvent[] = answersTo(events, "stale").flatMap(({ proposal, answer }) =>
    !answer.accepted && proposal.stages.includes(slug) ? answer : [],
  );
  const look = events.findLastIndex((event) =>
    event.type === "StageReported" ? event.stage === slug : kept.includes(event),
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
