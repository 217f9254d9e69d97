// What the journal holds. The field names are those of the one-file-per-entry journals that `import` reads.

import * as z from "zod/mini";
import { CATEGORIES, KINDS, OUTCOMES } from "./entry.ts";

const text = z.optional(z.string());
const turns = z.optional(z.number());

export const Context = z.object({
  project: text,
  issue: z.optional(z.union([z.number(), z.string()])),
  mode: text,
  space: text,
  intent: text,
});
export type Context = z.infer<typeof Context>;

export const JournalEntry = z.object({
  kind: z.enum(KINDS),
  /** An entry that is written again under its id, say with its recovery, replaces the earlier one. */
  id: z.string(),
  /** UTC, as `toISOString` spells it, so that times compare as text. */
  timestamp: z.string(),
  /** The stage or skill that ran. */
  skill: z.string(),
  outcome: z.enum(OUTCOMES),
  /** The id of the run that this happened in. */
  run: text,
  duration_turns: turns,
  context: z.optional(Context),
  error: z.optional(z.object({ phase: text, category: z.enum(CATEGORIES), message: z.string(), command: text })),
  recovery: z.optional(z.object({ action: text, successful: z.boolean(), turns_spent: turns })),
  /** What the person or the reviewer asked for, in a revision. */
  note: text,
});
export type JournalEntry = z.infer<typeof JournalEntry>;

export const Proposed = z.object({
  pattern: z.string(),
  file: z.string(),
  rule: z.string(),
  checked: z.boolean(),
});
