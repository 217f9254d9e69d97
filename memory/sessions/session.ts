// What this checkout knows of one agent session. It is local and disposable: losing it costs a repeated delivery.
import * as z from "zod/mini";
import { LANGUAGES } from "../../core/language/language.ts";
import { Ask } from "../../core/model/ask.ts";
import { Route } from "../../core/model/route.ts";

const IntentRef = z.object({ space: z.string(), id: z.string() });

export const Work = z.object({ request: z.string(), space: z.string(), route: Route });
export type Work = z.infer<typeof Work>;

export const Report = z.object({ token: z.string(), waive: z.optional(z.string()), afresh: z.optional(z.boolean()) });
export type Report = z.infer<typeof Report>;

export const Session = z.object({
  intent: z.optional(IntentRef),
  /** The branch on which it last took a step of that intent. */
  branch: z.optional(z.string()),
  /** An intent that a command set out to start. It is left here only if that command never ended. */
  starting: z.optional(IntentRef),
  /** The session that this one was cleared or forked from. */
  predecessor: z.optional(z.string()),
  /** The name of its host. */
  host: z.optional(z.string()),
  /** The host's transcript, for commands, which are not told. */
  transcript: z.optional(z.string()),
  /** A session-start hook ran, so aidlc will hear of it when the context is lost. */
  vouched: z._default(z.boolean(), false),
  /** A prompt hook ran, so a person's verdict can be seen. */
  heard: z._default(z.boolean(), false),
  /** No person is there to ask. Only the session-start hook sets it, from the host's own environment. */
  unattended: z._default(z.boolean(), false),
  planMode: z._default(z.boolean(), false),
  /** Of the latest prompt that showed one. */
  language: z.optional(z.enum(LANGUAGES)),
  lastActive: z._default(z.number(), 0),

  /** Counts the times that the model's context was lost. */
  epoch: z._default(z.number(), 0),
  /** The digest of each rule file that this context holds. */
  received: z._default(z.record(z.string(), z.string()), {}),
  /** The host has dropped the context since the open stage's rules were sent. */
  lostRules: z._default(z.boolean(), false),
  /** The rule files on their way to this context, and the last part sent. */
  delivery: z.optional(z.object({ paths: z.array(z.string()), sent: z.number() })),
  /** The keys of the notices that this context has been given. */
  noticed: z._default(z.array(z.string()), []),

  /** The question that this session was last given. `replies` counts what the person has said since. */
  asked: z.optional(z.object({ ask: Ask, work: z.optional(Work), replies: z.number() })),
  /** A report that waits for a command or for a person. */
  report: z.optional(Report),
  /** For the next directive that can carry them. */
  warnings: z._default(z.array(z.string()), []),
  /** The digest of the last conductor command that succeeded. */
  lastCall: z.optional(z.string()),
  /** Whose move it is after this turn's last conductor command. Absent if the turn ran none. */
  move: z.optional(z.enum(["agent", "person", "nobody"])),
});
export type Session = z.output<typeof Session>;

/** After this long a host may have dropped old tool output without notice. */
const IDLE_MS = 30 * 60_000;

export function forgetContext(session: Session): void {
  session.epoch++;
  session.received = {};
  session.delivery = undefined;
  session.noticed = [];
  session.report = undefined;
}

export function markActive(session: Session, now: number): void {
  if (Math.abs(now - session.lastActive) > IDLE_MS) forgetContext(session);
  session.lastActive = now;
}
