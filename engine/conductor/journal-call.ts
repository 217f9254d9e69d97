import type { Problem } from "../../core/errors.ts";
import { messageOf } from "../../core/errors.ts";
import type { Directive } from "../../core/model/directives.ts";
import { stageOfStep, stepSlug } from "../../core/workflow/steps.ts";
import { readTrailSummary } from "../../memory/lessons/trail-summary.ts";
import { queueWarning } from "../../memory/sessions/session.ts";
import type { Call } from "./call.ts";
import type { Order } from "./conduct.ts";

/** Writes the journal's entries for a conductor command that has just been answered or refused. */
export async function journalCall(call: Call, order: Order, outcome: Directive | Problem): Promise<void> {
  if (!changesARun(call, order, outcome)) return;
  try {
    await (await import("./journal.ts")).followCall(call, order, outcome);
  } catch (error) {
    // The command has taken effect, and must be answered whatever becomes of the journal.
    const cause = messageOf(error);
    queueWarning(call.session, `The journal missed an entry: ${cause}`);
  }
}

/** A report may be completed by a later `next`, so the answer tells more than the verb. */
function changesARun({ root, sessionId }: Call, { verb }: Order, outcome: Directive | Problem): boolean {
  if (!("kind" in outcome)) return outcome.code === "CHECK_FAILED";
  const { stage, outbox } = readTrailSummary(root, sessionId);
  if (verb === "revise" || outcome.kind === "review" || outbox.length > 0) return true;
  if (outcome.kind === "run-stage")
    return stage?.skill !== stepSlug(outcome.stage, outcome.unit) || stage.context.intent !== outcome.intent;
  return stage !== undefined && !(outcome.kind === "load-steering" && outcome.stage === stageOfStep(stage.skill));
}
