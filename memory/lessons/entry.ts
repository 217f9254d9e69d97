// The kinds of entry in the journal, and how they are told apart.
import type { JournalEntry } from "./schema.ts";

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

export type Failure = JournalEntry & { error: NonNullable<JournalEntry["error"]> };

/** The `skill` of a command that failed outside any stage or skill. */
export const NO_SKILL = "(none)";

export const isFailure = (entry: JournalEntry): entry is Failure => entry.error !== undefined;

export const isFromWorkflow = ({ context }: JournalEntry): boolean => context?.intent !== undefined;

/** A run is a stage or a skill. Failure rates count only runs. */
export const isRun = ({ kind }: JournalEntry): boolean => kind === "stage" || kind === "skill";

/** The size of a run, by the number of stages that an agent works through in its scope. */
export const modeOfScope = (stages: number): string => (stages <= 1 ? "micro" : stages <= 5 ? "standard" : "complex");
