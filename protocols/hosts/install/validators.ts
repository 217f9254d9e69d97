// The receipt of what `init` added to a project.

import * as z from "zod/mini";
import { objectValidator, type Valid } from "../../../core/validator.ts";

const Remainder = z.object({
  of: z.string(),
  /** Characters to keep (a positive count), to drop (a negative one) and to put in. */
  steps: z.array(z.union([z.number(), z.string()])),
});
export type Remainder = z.infer<typeof Remainder>;

const FileRecord = z.object({
  kind: z.enum(["file", "section", "entries"]),
  added: z.record(z.string(), z.array(z.string())),
  remainder: z.optional(Remainder),
});
export type FileRecord = z.infer<typeof FileRecord>;

export const Receipt = objectValidator({
  hosts: z.array(z.string()),
  files: z.record(z.string(), FileRecord),
  /** With `--local`: the paths that git is told to overlook, and what that added to its `info/exclude`. */
  hidden: z.optional(z.object({ paths: z.array(z.string()), files: z.record(z.string(), FileRecord) })),
});
export type Receipt = Valid<typeof Receipt>;
