// What follows from the values in aidlc/config.yaml.

import { posix } from "node:path";
import type { ChecksConfig, Config, SessionsConfig, Settings } from "./model/config.ts";
import type { ProjectCheckName } from "./model/terms.ts";
import { FrozenSettings } from "./validators.ts";

/** A key of `packages` as a path from the root, however it was spelt. The root itself is "". */
export const packageFolder = (key: string): string =>
  posix.join(".", key.replaceAll("\\", "/"), ".").replace(/^\.$/, "");

interface StatedCommand {
  folder: string;
  command: string;
  /** The command's position, from 1, if the folder has a list of this kind. */
  number?: number;
  /** The value of `test_report`. In a list of commands it belongs to the last. */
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

export const windowOf = ({ window_hours }: SessionsConfig): number => window_hours * 3_600_000;

export const settingsOf = (config: Config): Settings => FrozenSettings.parse(config);
