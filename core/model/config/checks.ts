import * as z from "zod/mini";
import { Seconds } from "../checks.ts";

const Command = z.optional(z.string());

export const Commands = z.strictObject({
  test: Command,
  lint: Command,
  types: Command,
  build: Command,
  /** The JUnit XML or TAP file that `test` writes, for a runner that aidlc cannot ask for a report itself. */
  test_report: z.optional(z.string()),
});
export type Commands = z.infer<typeof Commands>;

export const ChecksConfig = z.strictObject({
  ...Commands.shape,
  /** Installs what a fresh checkout lacks, in each unit's worktree. */
  setup: Command,
  /** By folder. A package's commands run in its folder, and only when it changed. */
  packages: z.optional(z.record(z.string(), Commands)),
  timeout: z.optional(Seconds),
  /** How long `report` waits for a command before it answers `wait`. */
  wait: z.optional(Seconds),
});
export type ChecksConfig = z.infer<typeof ChecksConfig>;
