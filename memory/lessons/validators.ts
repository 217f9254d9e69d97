// The journal, the lessons, and each session's trail and handoff.

import * as z from "zod/mini";
import { Verdict } from "../../core/model/events.ts";
import { objectValidator, type Valid, validator } from "../../core/validator.ts";
import { Context, JournalEntry, Proposed } from "./schema.ts";

export const StoredEntry = validator(JournalEntry);

export const Settled = validator(z.extend(Proposed, { accepted: z.boolean(), verdict: Verdict }));

/** Rows of tab-separated text, since checking thousands of JSON values would cost more than the rest of the hook. */
export const FixIndex = objectValidator({
  /** One row for each journal file: its path and its size. */
  files: z.string(),
  /** One row for each kind of failure: its name, the time of its latest fix, and the fix. */
  fixes: z.string(),
});

export const Review = objectValidator({ at: z.string(), ids: z.array(z.string()) });

/** The size of the session's transcript when something began. Turns are counted from there. */
const Mark = z.optional(z.number());

const Run = z.object({
  id: z.string(),
  skill: z.string(),
  timestamp: z.string(),
  context: z.optional(Context),
  mark: Mark,
  /** Whether anything failed on the way. */
  stumbled: z.optional(z.boolean()),
  /** Whether a check refused it. */
  refused: z.optional(z.boolean()),
  /** The last round of review whose findings are in the journal. */
  reviewed: z.optional(z.number()),
});
export type Run = z.infer<typeof Run>;

const OpenFailure = z.object({
  entry: JournalEntry,
  /** The command whose success ends it. A check has none: it ends when its stage does. */
  awaits: z.optional(z.string()),
  /** It builds or tests the project, so a run that leaves it failing has failed. */
  vital: z.optional(z.boolean()),
  mark: Mark,
  /** The commands and edits since the failure. */
  steps: z.array(z.string()),
});
export type OpenFailure = z.infer<typeof OpenFailure>;

export const Trail = objectValidator({
  stage: z.optional(Run),
  skill: z.optional(Run),
  open: z._default(z.array(OpenFailure), []),
  /** The last edit was to a test, which is then expected to fail. */
  testFirst: z._default(z.boolean(), false),
  /** The entries that hooks made during a workflow. Hooks write only local files, so the conductor shares these. */
  outbox: z._default(z.array(JournalEntry), []),
});
export type Trail = Valid<typeof Trail>;

const text = z.optional(z.string());

const Notes = z.object({ progress: text, decisions: text, next: text });
export type Notes = z.infer<typeof Notes>;

export const Handoff = objectValidator({
  session: z.string(),
  at: z.string(),
  branch: text,
  intent: z.optional(z.object({ space: z.string(), id: z.string() })),
  notes: Notes,
  /** When the notes were written, which a later save before compaction leaves as it is. */
  noted_at: text,
  /** Saved before compaction, when no model can be asked: the last words of the person and of the agent. */
  last_request: text,
  last_reply: text,
});
export type Handoff = Valid<typeof Handoff>;
