import { digestOf } from "../../core/digest.ts";
import type { Ask } from "../../core/model/directives.ts";
import type { Work } from "../../core/model/session.ts";
import { noteQuestion, type Session } from "../../memory/sessions/session.ts";
import type { IntentRecord } from "../records/record.ts";

/** One conductor command in progress. What it changes in `session` is stored when it ends. */
export interface Call {
  root: string;
  cwd: string;
  sessionId: string;
  session: Session;
  /** The intent whose step is being given, once that is known. */
  record?: IntentRecord;
}

/** Notes that this session was given the question. A reply counts only in a session that was. */
export function askInSession(call: Call, ask: Ask, work?: Work): Ask {
  noteQuestion(call.session, ask, work);
  return ask;
}

/** Goes with an open question whose answer costs the person something. */
export const FOR_THE_PERSON = "Put this to the person, unless their own words have settled it.";

/** Asks a question that the agent may answer itself. `work` is the request that waits for the answer. */
export function askOpenQuestion(
  call: Call,
  ask: Pick<Ask, "topic" | "question" | "options" | "details" | "ticket" | "context_warnings">,
  work?: Work,
) {
  const id = `${ask.topic}-${digestOf([ask, work], 6)}`;
  return askInSession(call, { kind: "ask", id, ...ask, reserved: false }, work);
}
