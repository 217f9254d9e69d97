import type { Directive } from "../../core/model/directives.ts";
import { sessionIntent } from "../records/find.ts";
import { answer } from "./answer.ts";
import type { Call } from "./call.ts";
import { next } from "./next.ts";

/** With no person present, a recommended answer is taken, a gate is deferred, and anything else reserved is declined. */
export async function withoutAsking(call: Call, directive: Directive): Promise<Directive> {
  if (directive.kind !== "ask") return directive;
  const { id, topic, options, reserved } = directive;
  // Stale work is redone, since declining would accept it.
  const option = options[reserved && topic !== "stale" ? 1 : 0] ?? "";
  if (topic !== "gate") return withoutAsking(call, await answer(call, id, option));
  await sessionIntent(call.root, call.session)?.commit({ type: "Defer", id });
  return withoutAsking(call, await next(call));
}
