import { posix } from "node:path";
import * as z from "zod/mini";
import { type ProjectCheckName, Seconds } from "../checks.ts";

/** A list serves a folder with several languages. Each of its commands is run and judged on its own. */
const Command = z.optional(z.union([z.string(), z.array(z.string())], "must be text, or a list of texts"));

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
  setup: z.optional(z.string()),
  /** By folder. A package's commands run in its folder, when a change may affect it. */
  packages: z.optional(z.record(z.string(), Commands)),
  timeout: z.optional(Seconds),
  /** How long `report` waits for a command before it answers `wait`. */
  wait: z.optional(Seconds),
});
export type ChecksConfig = z.infer<typeof ChecksConfig>;

/** A key of `packages` as a path from the root, however it was spelt. The root itself is "". */
export const packageFolder = (key: string): string =>
  posix.join(".", key.replaceAll("\\", "/"), ".").replace(/^\.$/, "");

interface StatedCommand {
  folder: string;
  command: string;
  /** Its place, from 1, where the folder has a list of this kind. */
  number?: number;
  /** `test_report`, which in a list is the last command's. */
  report?: string;
}

/** Every command of one kind, the root's first. */
export function commandsOf(config: ChecksConfig, kind: ProjectCheckName): StatedCommand[] {
  return [["", config] as const, ...Object.entries(config.packages ?? {})].flatMap(([key, own]) => {
    const commands = [own[kind] ?? []].flat().filter(Boolean);
    return commands.map((command, index) => ({
      folder: packageFolder(key),
      command,
      number: commands.length > 1 ? index + 1 : undefined,
      report: kind === "test" && index === commands.length - 1 ? own.test_report : undefined,
    }));
  });
}
