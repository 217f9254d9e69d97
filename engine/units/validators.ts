// What is noted about a unit's worktree, and about the files that units wrote.

import * as z from "zod/mini";
import { Report } from "../../core/model/session.ts";
import { objectValidator, type Valid, validator } from "../../core/validator.ts";

/** What aidlc keeps about a worktree, in a JSON file beside it. */
export const Notes = objectValidator({
  /** The step and attempt that the worktree was prepared for. */
  step: z.optional(z.object({ slug: z.string(), attempt: z.number() })),
  /** A digest of the inputs of the set-up command's last run, and the error if it failed. */
  setUp: z.optional(z.object({ digest: z.string(), problem: z.optional(z.string()) })),
  /** Set from its creation until a sub-agent is sent to it, or its unit is reported. */
  isUnused: z.optional(z.boolean()),
  /** Set until it is checked out and its backup is restored. */
  isBeingMade: z.optional(z.boolean()),
  /** The ignored files and folders that it got back from its backup. */
  restored: z.optional(z.array(z.string())),
  /** The attempt and retry that the conductor was last told to send a sub-agent for. */
  sent: z.optional(z.string()),
  /** The files that have been merged in from the project. */
  takenIn: z.optional(z.array(z.string())),
  /** A report that is still being processed. */
  report: z.optional(Report),
  /** The conflicted files that the conductor was told of, as paths from the repository's top. */
  conflicts: z.optional(z.array(z.string())),
  /** Digests of the ignored files and folders that need no backup, since set-up made them or the project has them. */
  spare: z.optional(z.record(z.string(), z.string())),
  /** A message for the person, saying where the unit's ignored files went. */
  handedOver: z.optional(z.string()),
  /** Set if its unit no longer needs it, but it holds work that was never merged. */
  kept: z.optional(z.boolean()),
});
export type Notes = Valid<typeof Notes>;

/** The part of a worktree's state that copies of its files cannot record. */
export const BackupState = objectValidator({ deleted: z.array(z.string()), wasMerging: z.boolean() });

/** The fields of a worktree's notes that the backup needs. */
export const BackupNotes = objectValidator({
  spare: z.optional(z.record(z.string(), z.string())),
  isBeingMade: z.optional(z.boolean()),
});

/** Each file's change as of the last report, and the units that contributed to it. */
export const Authors = validator(
  z.array(z.object({ path: z.string(), digest: z.string(), units: z.array(z.string()) })),
);
