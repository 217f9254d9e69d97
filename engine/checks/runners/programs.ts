// Tells from its words what kind of program a command starts.
import type { RunnerName } from "../../../core/model/results.ts";
import { OTHER_RUNNERS } from "./names.ts";
import { hasOption } from "./probes/arguments.ts";
import { RUNNERS, runnerNames } from "./table.ts";

export type Role =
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
export function roleOf(words: readonly string[]): Role {
  const [program = "", ...args] = words;
  const runner = runnerNames().find((name) => RUNNERS[name].isStartedBy(program, args));
  if (runner || OTHER_RUNNERS.includes(program) || program === "unittest") return { kind: "tests", runner };
  const line = `${words.join(" ")} `;
  if (CHECKERS.some((checker) => checker.test(line)) && !hasOption(args, ...CHANGES_FILES)) return { kind: "checker" };
  return { kind: TASK_RUNNERS.test(program) ? "task-runner" : "other" };
}
