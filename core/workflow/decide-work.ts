import { reviewFile } from "../layout.ts";
import { type AtAttempt, type CommandOf, type Decision, digestsOf, record, refuse } from "./command.ts";
import { type Documents, type Intent, progressOf } from "./intent.ts";
import { awaitsGoAhead, awaitsUnitGates, missingOutputs, type Position } from "./position.ts";
import { BAD_TOKEN, unwritten } from "./refusals.ts";
import { isOut } from "./units.ts";

const isWorkOn = (position: Position, { stage, attempt }: AtAttempt) =>
  position.at === "work" && position.stage.slug === stage && position.attempt === attempt;

export function deliver(intent: Intent, position: Position, command: CommandOf<"Deliver">): Decision {
  if (
    !isWorkOn(position, command) ||
    (position.at === "work" && (awaitsGoAhead(intent, position) || awaitsUnitGates(intent, position)))
  )
    return refuse(BAD_TOKEN);
  const { stage, attempt, bundle, rules, apart } = command;
  const progress = progressOf(intent, stage);
  if (progress.attempt === attempt && progress.bundle === bundle) return record();
  return record({ type: "RulesDelivered", stage, attempt, bundle, rules, apart });
}

export function report(
  intent: Intent,
  position: Position,
  command: CommandOf<"Report">,
  documents: Documents,
): Decision {
  const { stage, attempt, bundle } = command;
  const delivered = position.at === "work" && position.started && progressOf(intent, stage).bundle === bundle;
  if (!delivered || !isWorkOn(position, command)) return refuse(BAD_TOKEN);

  const missing = missingOutputs(intent, position.stage, documents);
  if (missing.length > 0) return refuse(unwritten(missing));
  const outputs = digestsOf(intent, [position.stage], documents);
  return record({
    type: "StageReported",
    stage,
    attempt,
    outputs,
    checks: command.checks ?? [],
    patch_id: command.patchId,
  });
}

/** The checks ran again at an open gate. If someone has answered it meanwhile, there is nothing to add. */
export function recheck(intent: Intent, command: CommandOf<"Recheck">): Decision {
  const { stage, attempt } = command;
  const progress = progressOf(intent, stage);
  if (progress.status !== "waiting" || progress.attempt !== attempt) return record();
  return "cause" in command
    ? record({ type: "ChecksOutdated", stage, attempt, cause: command.cause })
    : record({ type: "ChecksRerun", stage, attempt, checks: command.checks, patch_id: command.patchId });
}

/** Work in a worktree could not be merged, or is to be tried again. */
export function setback(intent: Intent, command: CommandOf<"FailUnit" | "RetryUnit">): Decision {
  const { stage } = command;
  const { attempt, failure } = progressOf(intent, stage);
  if (!isOut(progressOf(intent, stage))) return refuse(BAD_TOKEN);
  if (command.type === "RetryUnit") return failure ? record({ type: "UnitRetried", stage, attempt }) : record();
  return failure === command.cause ? record() : record({ type: "UnitFailed", stage, attempt, cause: command.cause });
}

export function review(
  intent: Intent,
  position: Position,
  { type: _, ...found }: CommandOf<"Review">,
  documents: Documents,
): Decision {
  const { stage, attempt, round } = found;
  const isDue =
    position.at === "review" &&
    position.stage.slug === stage &&
    position.attempt === attempt &&
    position.round === round;
  if (!isDue) return refuse(BAD_TOKEN);
  const file = reviewFile(intent.ref, position.stage, attempt, round);
  return documents(file) === undefined ? refuse(unwritten([file])) : record({ type: "ReviewReported", ...found });
}
