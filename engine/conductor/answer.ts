import { WorkflowError } from "../../core/errors.ts";
import { isSettledInLog, takesPerson } from "../../core/model/ask.ts";
import type { Ask, Directive } from "../../core/model/directives.ts";
import type { Verdict } from "../../core/model/events.ts";
import { suggest } from "../../core/text/nearest.ts";
import { foldName } from "../../core/text/phrases.ts";
import { progressOf } from "../../core/workflow/intent.ts";
import { notAsked, PERSON_ONLY } from "../../core/workflow/refusals.ts";
import { startHookRan } from "../../memory/sessions/session.ts";
import { sessionIntent, unfinishedIntents } from "../records/find.ts";
import type { Call } from "./call.ts";
import { NEW_WORK, next } from "./next.ts";
import { currentStep } from "./step.ts";

export async function answer(call: Call, id: string, typed: string): Promise<Directive> {
  const { asked } = call.session;
  if (asked?.ask.id !== id) throw new WorkflowError(isOpenGate(call, id) ? PERSON_ONLY : notAsked(id));
  const { ask, work } = asked;
  if (isSettledInLog(ask)) return settle(call, ask, typed);
  if (ask.topic === "question") {
    const record = sessionIntent(call.root, call.session);
    if (record) (await import("./questions.ts")).answerQuestion(record, id, typed.trim() || (ask.options[0] ?? ""));
    return next(call);
  }

  if (ask.reserved) throw new WorkflowError(PERSON_ONLY);
  const option = optionNamed(ask, typed);
  if (ask.topic === "unit-failed") {
    const record = sessionIntent(call.root, call.session);
    if (!record) throw new WorkflowError(notAsked(id));
    const { answerFailure } = await import("./units/failure.ts");
    return (await answerFailure(call, record, ask, option)) ?? currentStep(call, record);
  }
  const startsWork = ask.topic === "scope" || (ask.topic === "new-work" && option === NEW_WORK);
  if (!work || !startsWork) return next(call, { intent: ask.topic === "intent" ? option : undefined });
  const { startWork } = await import("./start.ts");
  return startWork(call, ask.topic === "scope" ? { ...work, route: { ...work.route, scope: option } } : work);
}

function isOpenGate({ root, session }: Call, id: string): boolean {
  const own = sessionIntent(root, session);
  return (own ? [own] : unfinishedIntents(root)).some(
    ({ intent, position }) => position.at === "gate" && progressOf(intent, position.stage.slug).shown?.id === id,
  );
}

function optionNamed({ options }: Ask, typed: string): string {
  const option = options.find((known) => foldName(known) === foldName(typed).trim());
  if (option !== undefined) return option;
  throw new WorkflowError({ code: "USAGE", message: `"${typed}" is not an option.`, fix: suggest(typed, options) });
}

/** Keeping things as they are needs no authority. Whether accepting does is the core's decision. */
async function settle(call: Call, ask: Ask, typed: string): Promise<Directive> {
  const record = sessionIntent(call.root, call.session);
  if (!record) throw new WorkflowError(notAsked(ask.id));
  // Where a hook can hear the person, the agent has no need to speak for them.
  const relays =
    ask.reserved && record.intent.plan.settings.relayed_approvals && !call.session.heard && !startHookRan(call.session);
  const declines = ask.options.slice(1).some((option) => foldName(option) === foldName(typed));
  if (ask.topic === "gate" && declines) {
    const message = "Changes are requested with a note, not with an answer.";
    throw new WorkflowError({
      code: "PERSON_ONLY",
      message,
      fix: 'Run `aidlc revise --note "<the person\'s wishes>"`.',
    });
  }
  if (!relays && takesPerson(ask, declines, call.session.unattended)) throw new WorkflowError(PERSON_ONLY);

  const by = relays ? (await import("../../core/files/git.ts")).gitIdentity(call.root) : null;
  const verdict: Verdict = { via: relays ? "relayed" : "agent", by };
  const { settleAsk } = await import("../questions/settle.ts");
  await settleAsk(call.root, record.ref, ask, optionNamed(ask, typed) === ask.options[0], verdict);
  return next(call);
}
