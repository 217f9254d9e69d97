// What is noted about a unit's worktree, and about the files that units wrote.

import * as z from "zod/mini";
import { Report } from "../../core/model/session.ts";
import { objectValidator, type Valid, validator } from "../../core/validator.ts";

/** What this checkout knows of a worktree beyond what git does. */
export const Notes = objectValidator({
  /** The attempt that it was made ready for. */
  step: z.optional(z.object({ slug: z.string(), attempt: z.number() })),
  /** A digest of what the set-up command last ran for, and how that failed. */
  setUp: z.optional(z.object({ digest: z.string(), problem: z.optional(z.string()) })),
  /** Set from its making until a sub-agent is sent to it, or it is reported. */
  isUnused: z.optional(z.boolean()),
  /** Set until it is checked out and has its work back. */
  isBeingMade: z.optional(z.boolean()),
  /** The ignored files and folders that it got back from its backup. */
  restored: z.optional(z.array(z.string())),
  /** The attempt and retry that the conductor was last told to send a sub-agent for. */
  sent: z.optional(z.string()),
  /** The files that have been merged in from the project. */
  takenIn: z.optional(z.array(z.string())),
  /** A report that has not had its answer. */
  report: z.optional(Report),
  /** The files of a conflict that has been told, from the repository's top. */
  conflicts: z.optional(z.array(z.string())),
  /** Digests of the ignored files and folders that need no keeping as they are: set-up made them, or the project has them. */
  spare: z.optional(z.record(z.string(), z.string())),
  /** What became of the unit's ignored files, for the person. */
  handedOver: z.optional(z.string()),
  /** Its unit has no more use for it, but it holds work that was never merged. */
  kept: z.optional(z.boolean()),
});
export type Notes = Valid<typeof Notes>;

/** What the copied files do not tell. */
export const BackupState = objectValidator({ deleted: z.array(z.string()), wasMerging: z.boolean() });

/** The part of a worktree's notes that bears on its copy. */
export const BackupNotes = objectValidator({
  spare: z.optional(z.record(z.string(), z.string())),
  isBeingMade: z.optional(z.boolean()),
});

/** Each file's change as of the last report, and the units that contributed to it. */
export const Authors = validator(
  z.array(z.object({ path: z.string(), digest: z.string(), units: z.array(z.string()) })),
);
