// Follows a command through its shell lists, package scripts and Makefiles, down to the programs that it would start.
import { basename, resolve } from "node:path";
import type { Command, PipelineNode, Statement } from "unbash";
import { orNothing } from "../../../core/errors.ts";
import type { RunnerName } from "../../../core/model/results.ts";
import { assignmentsOf, syntaxOf, unwrapped, wordsOf } from "../../../core/shell/read.ts";
import { shellWord } from "../../../core/text/phrases.ts";
import { recipesOf } from "./make.ts";
import { isLintName, OTHER_RUNNERS } from "./names.ts";
import { scriptsOf } from "./package-scripts.ts";
import { hasOption } from "./probes/arguments.ts";
import { RUNNERS, runnerNames } from "./table.ts";
import type { Tree } from "./tree.ts";

export interface Step {
  /** The command as the project wrote it. */
  text: string;
  role: Role;
  cwd: string;
  /** Wraps a line so that it runs in this step's folder and environment. Absent if those cannot be reproduced. */
  surround?: (line: string) => string;
  /** Whether the step is part of a lint script, so that no later step depends on it. */
  isInLint: boolean;
  /** The packages of a workspace run side by side, each in a lane that extends the lane of the call. */
  lane: string;
}

/** A shell line that a step leads to, such as a package's script. */
export interface Called {
  line: string;
  cwd: string;
  /** The script's or the target's name. */
  name?: string;
  lane?: string;
  /** Wraps a line in the environment that the caller would give it, such as the package's programs on PATH. */
  surround(line: string): string;
}

interface Context extends Pick<Step, "cwd" | "isInLint" | "lane" | "surround"> {
  depth: number;
  tree: Tree;
  env: NodeJS.ProcessEnv;
}

const DEEPEST = 8;
/** These programs neither find faults nor make anything that a later step needs, unless they are redirected. */
const IDLE = ["echo", "printf", "true", ":", "sleep"];
const SETTINGS = ["cd", "export", "unset", "set"];

/** Returns at least one step, so that the command's output always belongs to a step. */
export function stepsOf(command: string, cwd: string, tree: Tree, env: NodeJS.ProcessEnv): Step[] {
  const place = { cwd, isInLint: false, lane: "" };
  const steps = stepsOfLine(command, { ...place, tree, env, depth: 0, surround: (line) => line });
  return steps.length > 0 ? steps : [{ ...place, text: command, role: { kind: "other" } }];
}

/** The commands that run one after the other. A choice, such as `a || b`, stays whole. */
function sequenceOf(statements: readonly Statement[], source: string): (PipelineNode | Statement)[] {
  return statements.flatMap((statement): (PipelineNode | Statement)[] => {
    const { command, background } = statement;
    if (background) return [statement];
    if (command.type !== "AndOr") return [command];
    const last = command.commands.at(-1);
    const onlyEnds = last && /^(?:true|:|exit(?: \S+)?)$/.test(source.slice(last.pos, last.end));
    const length = command.commands.length - (onlyEnds && command.operators.at(-1) === "||" ? 1 : 0);
    return command.operators.slice(0, length - 1).includes("||") ? [statement] : command.commands.slice(0, length);
  });
}

function stepsOfLine(source: string, context: Context): Step[] {
  const script = orNothing(() => syntaxOf(source));
  if (!script || script.errors?.length || context.depth > DEEPEST) return [unseen(source, context)];
  return stepsOfList(script.commands, source, context);
}

function stepsOfList(statements: readonly Statement[], source: string, outer: Context): Step[] {
  const steps: Step[] = [];
  let context = outer;
  const sequence = sequenceOf(statements, source);
  for (const node of sequence) {
    const text = source.slice(node.pos, node.end);
    const { surround, cwd } = context;
    if (node.type === "Subshell") steps.push(...stepsOfList(node.body.commands, source, context));
    else if (node.type === "Pipeline") {
      // The rest of a pipeline only reformats the first command's output, so that command cannot be rerun alone.
      const [first] = node.commands;
      const inner =
        first?.type === "Command" && node.prefixes.length === 0 ? stepsOfCommand(first, source, context) : [];
      const isTests = inner.length > 0 && inner.every(({ role }) => role.kind === "tests");
      steps.push(
        ...(isTests
          ? inner.map((step) => ({ ...step, surround: undefined }))
          : [{ ...unseen(text, context), role: { kind: "other" as const } }]),
      );
    } else if (node.type === "Command" && node.name?.value === "exit" && node === sequence.at(-1)) break;
    else if (node.type !== "Command" || node.name?.value === "exit") {
      steps.push(unseen(text, context));
      // Such a command may have changed the folder or a variable, or ended the script.
      context = { ...context, surround: undefined };
    } else if (isSetting(node)) {
      const folder = node.name?.value === "cd" ? resolve(cwd, wordsOf(node)[1] ?? ".") : cwd;
      const isPlain = !/\$\(|`|\$\{?BASH_SOURCE|\$0/.test(text) && !(node.name?.value === "cd" && text.includes("$"));
      const replayed =
        node.name?.value === "set" ? surround : (line: string) => surround?.(`${text} && ${line}`) ?? line;
      context = { ...context, cwd: isPlain ? folder : cwd, surround: surround && isPlain ? replayed : undefined };
    } else steps.push(...stepsOfCommand(node, source, context));
  }
  return steps;
}

function isSetting(command: Command): boolean {
  const [program = "", file = ""] = wordsOf(command);
  return (
    !command.name || SETTINGS.includes(program) || ([".", "source"].includes(program) && basename(file) === "activate")
  );
}

const unseen = (text: string, { cwd, isInLint, lane }: Context): Step => ({
  text,
  role: { kind: "task-runner" },
  cwd,
  isInLint,
  lane,
});

function stepsOfCommand(command: Command, source: string, context: Context): Step[] {
  const { cwd, isInLint, lane, surround, tree, env } = context;
  const [text, written] = [source.slice(command.pos, command.end), wordsOf(command)];
  const writesFile = command.redirects.some((each) => !/^\d?>&\d$|\/dev\/null$/.test(source.slice(each.pos, each.end)));
  if (IDLE.includes(written[0] ?? "") && !writesFile) return [];

  let words = unwrapped(written);
  // A command that contains a variable is not followed, since its value is not known here.
  const isLiteral = !/[$`]/.test(text) || words[0]?.endsWith("sh");
  const called = isLiteral
    ? (shellLineOf(written, cwd, tree) ?? scriptsOf(words, cwd, tree) ?? recipesOf(words, cwd, env))
    : undefined;
  if (called) {
    const settings = [...assignmentsOf(command), ...assignmentsIn(written, words)];
    const exported = settings.map((setting) => `export ${setting} && `).join("");
    // A wrapper such as `dotenv` or `uv run` sets up an environment that cannot be reproduced.
    const isBare = written.length === words.length || /^(?:cross-env|env|npx|exec)$/.test(written[0] ?? "");
    return called.flatMap((each) =>
      stepsOfLine(each.line, {
        ...context,
        cwd: each.cwd,
        depth: context.depth + 1,
        lane: each.lane ? `${lane}${command.pos}:${each.lane}\n` : lane,
        isInLint: isInLint || isLintName(each.name ?? ""),
        surround: surround && isBare ? (line) => surround(exported + each.surround(line)) : undefined,
      }),
    );
  }
  // If no script has that name, yarn and pnpm start a package's program.
  if (/^(?:yarn|pnpm)$/.test(words[0] ?? "") && roleOf(unwrapped(words.slice(1))).kind !== "other")
    words = unwrapped(words.slice(1));
  return [{ text, role: roleOf(words), cwd, isInLint, lane, surround }];
}

const assignmentsIn = (written: readonly string[], words: readonly string[]) =>
  written
    .slice(0, written.length - words.length)
    .flatMap((word) => (/^\w+=/.test(word) ? word.replace(/=([\s\S]*)/, (_, value) => `=${shellWord(value)}`) : []));

/** The text of `sh -c text`, `sh file`, or a file that names a shell in its first line. */
function shellLineOf([program = "", ...args]: readonly string[], cwd: string, tree: Tree): Called[] | undefined {
  const inShell = (shell: string, line: string, name?: string): Called[] => [
    { line, cwd, name, surround: (inner) => `${shell} -c ${shellWord(inner)}` },
  ];
  const isShell = /^(?:ba|da|z)?sh$/.test(basename(program));
  if (isShell && /^-[eux]*c$/.test(args[0] ?? ""))
    return args.length === 2 ? inShell(program, args[1] ?? "") : undefined;
  const [name = "", ...rest] = isShell ? args : [program, ...args];
  const file = rest.length === 0 && (isShell || name.includes("/")) ? tree.fileAt(cwd, name) : undefined;
  // A wrapper such as `gradlew` is a shell script too, but is known by its name.
  if (!file || roleOf(unwrapped([name, "test"])).kind !== "other") return undefined;
  const text = tree.textOf(file);
  const shell = isShell ? program : /^#!.*\b((?:ba|da|z)?sh)\b/.exec(text)?.[1];
  return shell ? inShell(shell, text, basename(name)) : undefined;
}

// Tells from its words what kind of program a command starts.

type Role =
  | { kind: "tests"; runner?: RunnerName }
  /** A checker finds faults and changes no source, so it is safe to run after a failure. */
  | { kind: "checker" }
  /** A task runner runs steps that cannot be seen from here, and a failure may have skipped any of them. */
  | { kind: "task-runner" }
  | { kind: "other" };

const CHECKERS = [
  /^(?:eslint|oxlint|stylelint|standard|xo|markdownlint(?:-cli2)?|knip|publint|cspell|depcruise) /,
  /^(?:tsc|tsgo|vue-tsc|svelte-check|tsd|next lint|biome (?:check|lint|ci|format)) /,
  /^(?:mypy|pyright|flake8|pylint|pycodestyle|pyflakes|ruff check|ty check) /,
  /^(?:go vet|staticcheck|golangci-lint run|gofmt -[ld]|cargo (?:\+\S+ )?(?:clippy|check)|shellcheck) /,
  /^(?:prettier|oxfmt|black|isort|ruff format|cargo (?:\+\S+ )?fmt) (?:.* )?(?:--check(?:-only)?|-c|-l|--list-different|--diff) /,
  /^node (?:--check|-c) /,
];
const CHANGES_FILES = ["--fix", "--fix-only", "--write", "-w", "--apply", "--apply-unsafe", "--watch", "--add-noqa"];
const TASK_RUNNERS =
  /^(?:g?make|just|task|rake|tox|nox|nx|lerna|turbo|wireit|npm|pnpm|yarn|bun|run-[sp]|npm-run-all|concurrently|(?:ba|da|z)?sh|pre-commit)$/;

/** The role of a command whose wrappers have been stripped. */
function roleOf(words: readonly string[]): Role {
  const [program = "", ...args] = words;
  const runner = runnerNames().find((name) => RUNNERS[name].isStartedBy(program, args));
  if (runner || OTHER_RUNNERS.includes(program) || program === "unittest") return { kind: "tests", runner };
  const line = `${words.join(" ")} `;
  if (CHECKERS.some((checker) => checker.test(line)) && !hasOption(args, ...CHANGES_FILES)) return { kind: "checker" };
  return { kind: TASK_RUNNERS.test(program) ? "task-runner" : "other" };
}
