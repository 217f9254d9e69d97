// When the trace has something to ask. Deciding that reads only the log, so an ordinary step pays nothing for it.
import { type Intent, progressOf, stagesBefore } from "../../core/workflow/intent.ts";
import type { StepPosition, WorkPosition } from "../../core/workflow/position.ts";
import { undecidedStages } from "../../core/workflow/stale.ts";
import type { IntentRecord } from "../records/record.ts";

function opensPhaseUngated(intent: Intent, position: WorkPosition): boolean {
  const last = stagesBefore(intent, position.stage).at(-1);
  if (!last || last.phase === position.stage.phase) return false;
  return (last.phase === "inception" || last.phase === "construction") && !progressOf(intent, last.slug).approval;
}

/** Gives whether a question was put. */
export async function proposeFromTrace(record: IntentRecord, position: StepPosition): Promise<boolean> {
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
