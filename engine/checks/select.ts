import { posix } from "node:path";
import { type Check, PROJECT_CHECKS, type ProjectCheckName } from "../../core/model/checks.ts";
import type { ChecksConfig } from "../../core/model/config/checks.ts";
import type { Runnable } from "./runs.ts";

/** A command that is a check: a rule's `run`, or one of the project's own. */
export interface CommandCheck extends Runnable {
  rule: string;
  /** Absent for the project's own. */
  check?: Check;
  /** The JUnit XML or TAP file that the command writes, relative to its folder. */
  report?: string;
  /** Set for a package that is run although none of its own files changed. */
  isDependent?: true;
}

export const DEFAULT_SECONDS = { rule: 120, project: 900 };

export const ruleCommand = (check: Check): CommandCheck => ({
  rule: check.rule,
  check,
  command: check.value,
  folder: "",
  seconds: check.timeout ?? DEFAULT_SECONDS.rule,
});

/**
 * The project's commands of one kind that a change calls for: each changed package's, and the root's for a change
 * outside all packages or where no package has such a command. With no change to go by, the whole project's.
 */
export async function projectCommands(
  _root: string,
  config: ChecksConfig,
  name: ProjectCheckName,
  changed: readonly string[],
): Promise<CommandCheck[]> {
  const packages = Object.entries(config.packages ?? {})
    .map(([folder, commands]) => ({
      folder: posix.join(folder.replaceAll("\\", "/"), ".").replace(/\/$/, ""),
      command: commands[name],
      report: commands.test_report,
    }))
    .sort((a, b) => b.folder.length - a.folder.length);
  const whole = { folder: "", command: config[name], report: config.test_report };
  const ownerOf = (path: string) => packages.find(({ folder }) => path.startsWith(`${folder}/`)) ?? whole;

  const everything = whole.command ? [whole] : packages;
  const chosen =
    changed.length > 0 && packages.some(({ command }) => command) ? [...new Set(changed.map(ownerOf))] : everything;
  const seconds = config.timeout ?? DEFAULT_SECONDS.project;
  return chosen.flatMap(({ folder, command, report }) =>
    command ? { rule: name, command, folder, seconds, ...(name === "test" && report && { report }) } : [],
  );
}

/** The changed source files that no test command covers. */
export async function uncoveredCode(root: string, config: ChecksConfig, changed: readonly string[]): Promise<string[]> {
  const sources = [...new Set(changed)].filter((path) => /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt)$/.test(path));
  const covering = await Promise.all(sources.map((path) => projectCommands(root, config, "test", [path])));
  return sources.filter((_, index) => covering[index]?.length === 0);
}

export function allCommandsOf(config: ChecksConfig): string[] {
  const checks = [config, ...Object.values(config.packages ?? {})].flatMap((own) =>
    PROJECT_CHECKS.flatMap((name) => own[name] || []),
  );
  return [...new Set([...checks, ...(config.setup ? [config.setup] : [])])];
}
