// What an intent brings with it from AI-DLC v2.
import * as z from "zod/mini";

/** Imported work whose documents are written. Their names and folder may differ from the current method's. */
export const Written = z.object({
  /** If absent, the stage has the current method's outputs, to be written if it is reopened. */
  outputs: z.optional(z.array(z.string())),
  /** The documents' folder, relative to the intent's. */
  folder: z.optional(z.string()),
  /** Set if the stage ended with no approval on record, so that the next gate covers it. */
  ungated: z.optional(z.boolean()),
  /** Set if the stage's gate was open. */
  waiting: z.optional(z.boolean()),
});
export type Written = z.infer<typeof Written>;

/** A stage of an imported route, which follows the old intent's own list and not the scope of the same name. */
export const ImportedStage = z.object({
  slug: z.string(),
  phase: z.string(),
  /** Set on the stage that the work resumes at. */
  current: z.optional(z.boolean()),
  /** What the stage wrote as a whole. `units` has the same for each unit that got that far. */
  written: z.optional(Written),
  units: z.optional(z.record(z.string(), Written)),
});
export type ImportedStage = z.infer<typeof ImportedStage>;

export const ImportedProgress = z.object({
  /** The slug of a stage, or of a unit's step. */
  stage: z.string(),
  status: z.enum(["pending", "waiting", "done"]),
  /** The files that the stage left beside its outputs: drafts, answers, notes on the code. */
  files: z.array(z.string()),
  revision: z.optional(z.string()),
  /** The old trail holds no digests, so `documents` are as they stood at the import. */
  approval: z.optional(
    z.object({
      at: z.string(),
      by: z.nullable(z.string()),
      documents: z.array(z.object({ path: z.string(), digest: z.string() })),
    }),
  ),
});
export type ImportedProgress = z.infer<typeof ImportedProgress>;

export const Imported = z.object({
  from: z.string(),
  state_version: z.optional(z.number()),
  progress: z.array(ImportedProgress),
});
export type Imported = z.infer<typeof Imported>;
