// What the journal holds. The field names are those of the one-file-per-entry journals that `import` reads.
import * as z from "zod/mini";

export const OUTCOMES = ["success", "failure", "partial"] as const;
export type Outcome = (typeof OUTCOMES)[number];

export const CATEGORIES = ["env", "build", "merge", "test", "type-check", "config", "runtime", "lint"] as const;
export type Category = (typeof CATEGORIES)[number];

export const IMPACT: Record<Category, number> = {
  env: 3,
  build: 3,
  merge: 3,
  test: 2,
  "type-check": 2,
  config: 2,
  runtime: 2,
  lint: 1,
};

export const KINDS = ["stage", "skill", "check", "revision", "command"] as const;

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

export type Failure = JournalEntry & { error: NonNullable<JournalEntry["error"]> };

/** The `skill` of a command that failed outside any stage or skill. */
export const NO_SKILL = "(none)";

export const isFailure = (entry: JournalEntry): entry is Failure => entry.error !== undefined;

export const isFromWorkflow = ({ context }: JournalEntry): boolean => context?.intent !== undefined;

/** A run is a stage or a skill. Failure rates count only runs. */
export const isRun = ({ kind }: JournalEntry): boolean => kind === "stage" || kind === "skill";

/** The size of a run, by the number of stages that an agent works through in its scope. */
export const modeOfScope = (stages: number): string => (stages <= 1 ? "micro" : stages <= 5 ? "standard" : "complex");
