import type { Ask } from "../../core/model/directives.ts";
import { isReserved } from "../../core/workflow/decide-asks.ts";
import type { Documents, Intent } from "../../core/workflow/intent.ts";
import { passableGate, positionOf } from "../../core/workflow/position.ts";

/** What an intent waits for a person to decide, told without a look at git. */
export function waitingIn(intent: Intent, documents: Documents): Pick<Ask, "topic" | "stage"> | undefined {
  const position = positionOf(intent, documents);
  const gate = passableGate(intent, position);
  if (gate) return { topic: "gate", stage: gate.stage.slug };
  if (position.at !== "proposal" || !isReserved(intent, position.proposal)) return undefined;
  const { proposal } = position;
  return { topic: proposal.topic, stage: "stage" in proposal ? proposal.stage : undefined };
}
