import { attempt, problemOf } from "../../core/errors.ts";
import { logHookFailure } from "../../memory/sessions/hook-failures.ts";
import { checkForCollisions, enrolIntent, sessionsConfigOf } from "../../memory/sessions/peers/check.ts";
import { enrol } from "../../memory/sessions/peers/roster.ts";
import { hostOfShell } from "../../protocols/hosts/index.ts";
import type { IntentRecord } from "../records/record.ts";
import { hostTranscripts } from "../records/transcripts.ts";
import type { Call } from "./call.ts";

/** Warnings about other sessions, for a session that has just started or opened an intent. They never stop it. */
export async function collisionWarnings({ root, sessionId, session }: Call, record: IntentRecord): Promise<string[]> {
  if (record.salvaged?.standing !== "active") return [];
  try {
    await enrolIntent(root, sessionId, record.salvaged);
    // Commands typed in a terminal share one id, which no hook will ever end.
    if (sessionId === "terminal") enrol(root, sessionId, { ended: Date.now() });
    const [transcripts, config] = [await hostTranscripts(), await sessionsConfigOf(root)];
    const check = { root, sessionId, transcripts, config, transcript: session.transcript };
    return (await checkForCollisions({ ...check, audiences: ["model"] })).model;
  } catch (error) {
    // The roster is in `.git`, so behind a sandbox it is left to the next prompt's hook.
    if (problemOf(error).code === "FILE_UNWRITABLE" && hostOfShell()?.sandboxed) return [];
    attempt(() => logHookFailure(root, "the comparison of sessions", problemOf(error).message));
    return [];
  }
}
