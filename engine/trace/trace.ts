// An intent's whole trace, for `aidlc trace`, gates, `verify` and the dashboard. No ordinary step reads it.
import type { FilePatch } from "../../core/changes/patch.ts";
import type { IntentEvent, Verdict } from "../../core/model/events.ts";
import type { Stage } from "../../core/model/graph.ts";
import type { TestLine } from "../../core/trace/graph.ts";
import type { Reading } from "../../core/trace/reading.ts";
import { buildTrace, type Demands, type Trace } from "../../core/trace/trace.ts";
import { type Intent, isFinished, progressOf, stagesOf } from "../../core/workflow/intent.ts";
import { stageOfStep } from "../../core/workflow/steps.ts";
import { codeChanges } from "../conductor/code-changes.ts";
import { latestIntent } from "../store/find.ts";
import type { IntentRecord } from "../store/record.ts";
import { readingOf, sourcesOf } from "./sources.ts";
import { testLinesOf } from "./tests.ts";

/** `patches` are the intent's changes, where the caller has them already. `isPast`: later work has begun, where it knows. */
export async function traceOf(record: IntentRecord, patches?: readonly FilePatch[], isPast?: boolean): Promise<Trace> {
  return (await traceWithTests(record, patches, isPast)).trace;
}

export async function traceWithTests(
  record: IntentRecord,
  patches?: readonly FilePatch[],
  isPast?: boolean,
): Promise<{ trace: Trace; tests: TestLine[] }> {
  const { root, intent } = record;
  const reading = readingOf(intent, sourcesOf(root, intent));
  const hasCode = stagesOf(intent).some(({ slug, edits_code }) => edits_code && progressOf(intent, slug).attempt > 0);
  const changes = async () =>
    (isPast ?? isHistory(record)) ? "history" : (patches ?? (await codeChanges(record)).patches);
  const tests = hasCode && reading.catalogue.definitions.size > 0 ? testLinesOf(record, await changes()) : [];
  const trace = buildTrace(reading, tests, demandsOf(intent, reading));
  if (trace.gaps.length === 0) return { trace, tests };
  const accepted = acceptedGaps(record.events);
  return { trace: { ...trace, gaps: trace.gaps.map((gap) => ({ ...gap, accepted: accepted.get(gap.key) })) }, tests };
}

function isHistory({ root, intent, ref }: IntentRecord): boolean {
  return isFinished(intent) && latestIntent(root)?.ref.id !== ref.id;
}

function demandsOf(intent: Intent, { documents }: Reading): Demands {
  const stages = stagesOf(intent);
  const isWritten = ({ slug }: Stage) => ["done", "waiting"].includes(progressOf(intent, slug).status);
  const lastOnceWritten = (some: Stage[]) => (some.every(isWritten) ? some.at(-1)?.slug : undefined);
  const writing = (role: string) =>
    stages.filter(({ slug }) => documents.some((document) => document.role === role && document.stage === slug));

  const building = stages.filter(({ edits_code, phase }) => edits_code && phase === "construction");
  // Mockups, contracts and the designs of construction rightly pass over what is not theirs.
  const structural = writing("design").filter(
    ({ slug, phase }) => phase === "inception" && !/mockup|contract/.test(slug),
  );
  return {
    due: {
      stories: lastOnceWritten(writing("stories")),
      design: lastOnceWritten(structural),
      units: lastOnceWritten(writing("units")),
      tests:
        lastOnceWritten(building) ??
        lastOnceWritten(building.filter(({ slug }) => stageOfStep(slug) === stageOfStep(building[0]?.slug ?? ""))),
    },
    stages: stages.map(({ slug }) => slug),
    request: intent.request,
  };
}

/** A person accepts the gaps that a question lists by approving it. */
function acceptedGaps(events: readonly IntentEvent[]): Map<string, Verdict> {
  const listed = new Map<string, readonly string[]>();
  const accepted = new Map<string, Verdict>();
  for (const event of events) {
    if (event.type === "GateOpened") listed.set(event.id, event.trace?.gaps ?? []);
    if (event.type === "ProposalMade" && event.proposal.topic === "trace") listed.set(event.id, event.proposal.gaps);
    if (event.type === "GateApproved" || (event.type === "ProposalSettled" && event.accepted))
      for (const key of listed.get(event.id) ?? []) accepted.set(key, event.verdict);
  }
  return accepted;
}
