import { commandsOf, packageFolder } from "../../core/config.ts";
import type { Check } from "../../core/model/checks.ts";
import type { ChecksConfig } from "../../core/model/config.ts";
import { PROJECT_CHECKS, type ProjectCheckName } from "../../core/model/terms.ts";
import { commandOf, type Judge, judgeOf } from "../../memory/rules/kinds.ts";
import type { Runnable } from "./runs.ts";

/** A command that is a check: a rule's `run`, or one of the project's own. */
export interface CommandCheck extends Runnable {
  rule: string;
  /** Absent for the project's own commands. */
  check?: Check;
  /** The JUnit XML or TAP file that the command writes, relative to its folder. */
  report?: string;
  /** Set for a package that is run although none of its own files changed. */
  isDependent?: true;
}

export const DEFAULT_SECONDS = { rule: 120, project: 900 };

/** The commands of those checks that are judged in one of these ways. */
export const ruleCommands = (checks: readonly Check[], ways: Judge["by"][] = ["command"]): CommandCheck[] =>
  checks.flatMap((check) => {
    const [command, seconds] = [commandOf(check), check.timeout ?? DEFAULT_SECONDS.rule];
    return command && ways.includes(judgeOf(check).by) ? { rule: check.rule, check, command, folder: "", seconds } : [];
  });

/**
 * The project's commands of one kind that a change calls for, in dependency order: those of the changed packages, of
 * all that use them, and of the folders above them wherever those may cover the change. A command is left out if the
 * others run all that it would. With no change to go by, the whole project's.
 */
export async function projectCommands(
  root: string,
  config: ChecksConfig,
  name: ProjectCheckName,
  changed: readonly string[],
): Promise<CommandCheck[]> {
  const seconds = config.timeout ?? DEFAULT_SECONDS.project;
  const all = commandsOf(config, name).map(({ folder, command, report }): CommandCheck => {
    return { rule: name, command, folder, seconds, ...(report && { report }) };
  });
  const packages = Object.keys(config.packages ?? {}).map(packageFolder);
  // A project with no packages has nothing to choose between, so its files need not be read.
  if (all.every(({ folder }) => folder === "")) return all;

  const { chooseCommands } = await import("./detect/choose.ts");
  const paths = [...new Set(changed)].map((path) => path.replace(/^\.\//, "/"));
  const isUntouched = (folder: string) =>
    folder && paths.length > 0 && !paths.some((path) => path.startsWith(`${folder}/`));
  return chooseCommands(root, all, packages, paths).map((check) =>
    isUntouched(check.folder) ? { ...check, isDependent: true } : check,
  );
}

/** The changed source files that no test command covers, by folder and by language. Deleted ones are left out. */
export async function uncoveredCode(root: string, config: ChecksConfig, changed: readonly string[]): Promise<string[]> {
  const { filesNotCovered } = await import("./detect/choose.ts");
  return filesNotCovered(root, commandsOf(config, "test"), changed);
}

export function allCommandsOf(config: ChecksConfig): string[] {
  const checks = PROJECT_CHECKS.flatMap((name) => commandsOf(config, name)).map(({ command }) => command);
  return [...new Set([...checks, ...(config.setup ? [config.setup] : [])])];
}
