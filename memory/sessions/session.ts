// What this checkout knows of one agent session. It is local and disposable: losing it costs a repeated delivery.
import * as z from "zod/mini";
import { LANGUAGES } from "../../core/language.ts";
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
  /** The path of the host's transcript. Only hooks are told it, so they keep it here for commands. */
  transcript: z.optional(z.string()),
  /** Read it with `startHookRan`. The key is the one that released versions wrote. */
  vouched: z._default(z.boolean(), false),
  /** A prompt hook ran, so a person's verdict can be seen. */
  heard: z._default(z.boolean(), false),
  /** No person is there to ask. Only the session-start hook sets it, from the host's own environment. */
  unattended: z._default(z.boolean(), false),
  planMode: z._default(z.boolean(), false),
  /** The language of the latest prompt in which one could be recognised. */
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
  /** Warnings that wait for the next directive that can carry them. */
  warnings: z._default(z.array(z.string()), []),
  /** The digest of the last conductor command that succeeded. */
  lastCall: z.optional(z.string()),
  /** Whose move it is after this turn's last conductor command. Absent if the turn ran none. */
  move: z.optional(z.enum(["agent", "person", "nobody"])),
});
type Stored = z.output<typeof Session>;

/** A session is read-only outside this file. The functions below are the only ways to change one. */
export type Session = { readonly [Field in keyof Omit<Stored, "vouched">]: Readonly<Stored[Field]> };

function set(session: Session, fields: Partial<Stored>): void {
  Object.assign(session, fields);
}

/** Whether a session-start hook ran. If so, aidlc will be told when the model's context is lost. */
export const startHookRan = (session: Session): boolean => (session as Stored).vouched;

// What the host reports.

/** After this long a host may have dropped old tool output without notice. */
const IDLE_MS = 30 * 60_000;

export function markActive(session: Session, now: number): void {
  if (Math.abs(now - session.lastActive) > IDLE_MS) forgetContext(session);
  set(session, { lastActive: now });
}

export const forgetContext = (session: Session) =>
  set(session, { epoch: session.epoch + 1, received: {}, delivery: undefined, noticed: [], report: undefined });

export function noteStartHook(
  session: Session,
  start: Pick<Stored, "host" | "transcript" | "unattended" | "lostRules">,
) {
  forgetContext(session);
  // After a compaction or a resume, "continue" means "pick up the thread", and is no first reply to a gate.
  countReply(session);
  set(session, { ...start, vouched: true });
}

/** For a session that was cleared or forked from `predecessor`, which was working on `intent`. */
export const inheritFrom = (session: Session, predecessor: string | undefined, intent: Stored["intent"]) =>
  set(session, { predecessor, intent: session.intent ?? intent });

export const notePrompt = (session: Session, prompt: Pick<Stored, "transcript" | "planMode" | "language">) =>
  set(session, { ...prompt, language: prompt.language ?? session.language, heard: true, move: undefined });
export const notePlanMode = (session: Session, planMode: boolean) => set(session, { planMode });
export const noteHost = (session: Session, host: string | undefined) => set(session, { host: session.host ?? host });

// The intent that it works on.

export const beginStartOf = (session: Session, starting: Stored["starting"]) => set(session, { starting });
export const takeUpIntent = (session: Session, intent: Stored["intent"]) => set(session, { intent });
export const leaveIntent = (session: Session) => set(session, { intent: undefined });
export const noteBranch = (session: Session, branch: string | undefined) => set(session, { branch });

// The open question. Only a question that this session was given can be answered in it.

export const noteQuestion = (session: Session, ask: Ask, work?: Work) =>
  set(session, { asked: { ask, work, replies: session.asked?.ask.id === ask.id ? session.asked.replies : 0 } });
export const countReply = (session: Session) =>
  set(session, { asked: session.asked && { ...session.asked, replies: session.asked.replies + 1 } });
export const resetReplies = (session: Session) =>
  set(session, { asked: session.asked && { ...session.asked, replies: 0 } });
export const dropQuestion = (session: Session) => set(session, { asked: undefined });
export const noteAnswer = (session: Session) => set(session, { asked: undefined, move: session.move && "agent" });

// What the model's context has been given.

export const notePartSent = (session: Session, paths: string[], sent: number) =>
  set(session, { delivery: { paths, sent } });

export function noteRulesReceived(session: Session, files: readonly { path: string; digest: string }[]): void {
  const digests = Object.fromEntries(files.map(({ path, digest }) => [path, digest]));
  set(session, { lostRules: false, received: { ...session.received, ...digests } });
}

export const markNoticed = (session: Session, ...keys: string[]) =>
  set(session, { noticed: [...session.noticed, ...keys] });
export const queueWarning = (session: Session, ...warnings: string[]) =>
  set(session, { warnings: [...session.warnings, ...warnings] });
export const takeWarnings = (session: Session): string[] => (session as Stored).warnings.splice(0);

// Conductor commands.

export const holdReport = (session: Session, report: Report) => set(session, { report });
export const dropReport = (session: Session) => set(session, { report: undefined });
export const noteCommand = (session: Session, lastCall: string | undefined, move: Stored["move"]) =>
  set(session, { lastCall, move });
/** The same command will count as a new one, and not as a repeat. */
export const forgetCommand = (session: Session) => set(session, { lastCall: undefined });
/** The agent has been pushed to go on, which happens once in a turn. */
export const notePush = (session: Session) => set(session, { move: undefined });

/** Takes over only the fields that a command changed, since a hook may have changed the others while it ran. */
export function applyChanges(session: Session, before: Session, after: Session): void {
  const changed = Object.entries(after).filter(
    ([field, value]) => JSON.stringify(value) !== JSON.stringify(before[field as keyof Session]),
  );
  set(session, Object.fromEntries(changed));
  if ([before.starting?.id, after.intent?.id].includes(session.starting?.id)) set(session, { starting: undefined });
}
