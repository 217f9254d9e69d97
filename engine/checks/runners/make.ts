// Finds the recipe lines that GNU make would run for a command, by asking make for a dry run.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { shellWord } from "../../../core/text/phrases.ts";
import { isLintName } from "./names.ts";
import { valuesOf, withoutOptions } from "./probes/arguments.ts";
import { outputOf } from "./probes/launch.ts";
import type { Called } from "./steps.ts";

/** Replaces `$(MAKE)`, whose lines even a dry run executes. It does nothing, and is read back as a call of make. */
const INNER_MAKE = ": make";
const TARGET = "aidlc-step";
const CALLS_MAKE = /\$[({]MAKE[)}]|^\t[@-]*\+/;
const ONLY_CALLS_MAKE = /^\t[@+-]*(?:cd [\w./-]+ && )?\$[({]MAKE[)}][^;&|`<>\\]*$/;

/** Undefined if the words do not call make, or if even a dry run would execute something. */
export function recipesOf(
  [program = "", ...args]: readonly string[],
  from: string,
  env: NodeJS.ProcessEnv,
): Called[] | undefined {
  if (!/^g?make$/.test(program)) return undefined;
  const cwd = resolve(from, ...valuesOf(args, "-C", "--directory"));
  const makefile =
    valuesOf(args, "-f", "--file")[0] ??
    ["GNUmakefile", "makefile", "Makefile"].find((name) => existsSync(join(cwd, name)));
  if (!makefile) return undefined;
  const words = withoutOptions(args, "-C", "--directory", "-f", "--file").filter((arg) => !/^-|^\d+$/.test(arg));
  const [variables, goals] = [words.filter((word) => word.includes("=")), words.filter((word) => !word.includes("="))];
  const common = ["--no-print-directory", "-f", makefile, ...variables];
  const dryRun = (...more: string[]) => outputOf(program, ["-n", ...common, `MAKE=${INNER_MAKE}`, ...more], cwd, env);

  // With `/dev/null` as the goal, make prints its database without reaching any of the project's recipes.
  const database = dryRun("-p", "-r", "/dev/null");
  const rules = database === undefined ? undefined : rulesBehind(goals, database);
  const isHarmless = (line: string) => !CALLS_MAKE.test(line) || ONLY_CALLS_MAKE.test(line);
  if (!rules || /^\.ONESHELL:/m.test(database ?? "") || ![...rules.values()].flat().every(isHarmless)) return undefined;
  const linesFor = (...targets: string[]) =>
    dryRun("-s", ...targets)
      ?.replaceAll(/\\\n\t?/g, " ")
      .split("\n")
      .filter(Boolean);
  const lints = [...rules.keys()].filter((name) => isLintName(name) && !goals.includes(name));
  const ofLints = new Set(lints.length > 0 ? linesFor(...lints) : []);

  // Run the line through make, so that it gets the Makefile's shell and exported variables.
  const surround = (line: string) => {
    const rule = [`${TARGET}:`, `\t@${line.replaceAll("$", "$$$$")}`].map(shellWord).join(" ");
    const call = [program, "-C", cwd, ...common, "-f", "-", TARGET].map(shellWord).join(" ");
    return `printf '%s\\n' ${rule} | ${call}`;
  };
  return linesFor(...goals)?.map((line) => ({
    line: line.replace(INNER_MAKE, program),
    name: ofLints.has(line) ? "lint" : undefined,
    cwd,
    surround,
  }));
}

/** The recipes of the goals and of all that they need, from make's database. A pattern rule may serve any target. */
export function rulesBehind(goals: readonly string[], database: string): Map<string, string[]> {
  const known = new Map<string, { needs: string[]; recipe: string[] }>();
  let rule: { needs: string[]; recipe: string[] } | undefined;
  for (const line of database.split("\n")) {
    const [, target, needs = ""] = /^([^#\s][^:=]*)::?(?!=)([^=]*)$/.exec(line) ?? [];
    if (target) {
      rule = known.get(target) ?? { needs: [], recipe: [] };
      rule.needs.push(...needs.split(/[\s|]+/));
      known.set(target, rule);
    } else if (line.startsWith("\t")) rule?.recipe.push(line);
  }
  const asked = goals.length > 0 ? goals : [/^\.DEFAULT_GOAL :?= (.+)$/m.exec(database)?.[1] ?? ""];
  const reached = new Set([...asked, ...[...known.keys()].filter((name) => name.includes("%") || name === ".DEFAULT")]);
  for (const name of reached) for (const need of known.get(name)?.needs ?? []) reached.add(need);
  return new Map([...reached].flatMap((name) => (known.has(name) ? [[name, known.get(name)?.recipe ?? []]] : [])));
}
