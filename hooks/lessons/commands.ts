// What a shell line is for, as far as the journal cares.

import { commandsIn } from "../../core/shell/read.ts";
import { shellWord } from "../../core/text/phrases.ts";
import { categoryOfCommand } from "../../memory/lessons/categories.ts";

/** These only look, or set the scene: they neither fix anything nor are what a line was run for. */
const READ_ONLY =
  /^(?:(?:cd|pwd|ls|cat|head|tail|less|wc|sort|uniq|cut|tr|tee|awk|jq|echo|printf|true|find|tree|stat|file|sleep|set|exit)|sed(?!.* -i)|git (?:status|log|diff|show|branch|blame|ls-files|rev-parse))(?: |$)/;

/** These answer a question with their exit status, and 1 means no. */
const PREDICATE =
  /^(?:[ef]?grep|rg|ag|diff|cmp|test|'\[\[?'|false|which|type|command -v|pgrep|lsof|git (?:-C \S+ )?(?:grep|check-ignore|merge-base|config --get|diff .*--(?:quiet|exit-code)))(?: |$)/;

const RUNS_PROJECT =
  /^(?:\S*\/)?(?:npm|npx|pnpm|yarn|bunx?|node|deno|python3?|uv|poetry|pytest|vitest|jest|tsc|biome|eslint|ruff|mypy|cargo|go|make|mvn|gradlew?|dotnet|bundle)(?: |$)/;

export interface LinePurpose {
  /** The commands that do something, without their variables, pipes and redirects. */
  work: string[];
  last: string;
  /** Where it changes directory to. */
  folders: string[];
  hasPredicate: boolean;
  callsAidlc: boolean;
}

function spell(words: string[]): string {
  return words
    .map(shellWord)
    .join(" ")
    .replace(/^(?:timeout \S+|time|nice|xargs(?: -I \S+| -\S+| \d+)*) /, "")
    .replace(/^\/(?:usr\/)?bin\/|(?<=^git )--no-pager /g, "");
}

export function purposeOf(line: string): LinePurpose {
  const parsed = commandsIn(line);
  const commands = parsed.map(({ words }) => spell(words)).filter(Boolean);
  return {
    work: commands.filter((command) => !READ_ONLY.test(command) && !PREDICATE.test(command)),
    last: commands.at(-1) ?? "",
    folders: parsed.flatMap(({ words: [program, folder = "~"] }) => (program === "cd" ? folder : [])),
    hasPredicate: commands.some((command) => PREDICATE.test(command)),
    callsAidlc: commands.some((command) => /^(?:npx |pnpm |yarn |\S*\/)?aidlc(?: |$)/.test(command)),
  };
}

/** Whether a failing exit status is only a question's "no". `xargs` passes that on as 123. */
export function isNegativeAnswer({ hasPredicate, last, work }: LinePurpose, output: string): boolean {
  const [, status, said = ""] = /^Exit code (1|123)\b\s*(.*)/s.exec(output) ?? [];
  if (!status || !hasPredicate) return false;
  if (!said || (status === "1" && PREDICATE.test(last))) return true;
  return work.length === 0 && !/^[\w-]+: .*(?:no such|cannot|denied|invalid|usage)/im.test(said);
}

/** Whether it builds or tests the project, so that it could serve as a check. */
export function isVerification(command: string): boolean {
  const category = RUNS_PROJECT.test(command) && categoryOfCommand(command);
  return Boolean(category) && category !== "env" && !/ (?:-[ec]|--write|--fix|format|fmt)(?: |$)/.test(command);
}

/** Flags and launchers aside, so that `npx vitest run --bail` is another try at `vitest run`. */
const withoutOptions = (command: string) =>
  command.replace(
    /^(?:npx|pnpm exec|(?:uv|poetry) run|python3? -m) |^\S*\/|(?<=^npm) run\b|(?<=^(?:python|pip))3| -\S*/g,
    "",
  );

/** Asking a tool for its version or its help proves nothing. */
export const isRetryOf = (failed: string, command: string): boolean =>
  failed === command ||
  (withoutOptions(failed) === withoutOptions(command) && !/ --(?:version|help|abort)\b/.test(command));
