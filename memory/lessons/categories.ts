// Reads a tool's output for what kind of failure it is, and for the one line that says so.
import { withoutColours } from "../../core/text/colours.ts";
import type { Category } from "./entry.ts";

type Signature = [Category, RegExp];

/** Causes come before their symptoms: a test run that cannot import a package failed for its environment. */
const CAUSES: Signature[] = [
  ["merge", /^CONFLICT \(|Automatic merge failed|^error: could not apply|would be overwritten by (?:merge|checkout)/],
  ["merge", /! \[rejected\]|unmerged (?:files|paths)|divergent branches|not possible to fast-forward/i],
  ["merge", /merge conflict|patch does not apply|resolve your current index/i],
  ["env", /(?:cannot find|can't resolve|could not resolve|failed to resolve) (?:module |package |import )?['"][@\w]/i],
  ["env", /No module named|command not found|^\S*sh: .*: not found$|is not recognized as an internal/],
  ["env", /\b(?:EACCES|EADDRINUSE|ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENOSPC|EBADENGINE|ERESOLVE|ENOTCACHED)\b/],
  ["env", /permission denied|connection refused|could not resolve host|no space left|not a git repository/i],
  ["env", /missing dependenc|(?:dependencies|node_modules) .{0,20}(?:missing|not installed|not found)/i],
  ["env", /environment variable .{0,60}(?:not set|missing|required)|externally-managed-environment/i],
  ["env", /No matching distribution|could not determine executable|npx canceled|connect to the Docker daemon/],
  ["env", /^npm (?:error|ERR!) (?:404|notarget)|error while loading shared libraries/],
  ["config", /Missing script|Invalid package\.json|Could not read package\.json|\berror TS(?:5\d{3}|6046|18003)\b/],
  ["config", /(?:invalid|bad|(?:failed to|could not|couldn't|cannot) (?:load|find|read|parse)) .{0,20}config/i],
  ["config", /configuration resulted in errors|Author identity unknown|has no upstream branch|^npm \S+ .*lock ?file/],
  ["config", /^ERROR: .*\.(?:ini|toml|cfg):|YAML(?:Parse)?(?:Error|Exception)|TOMLDecodeError/],
  ["type-check", /\berror TS\d+:|\.pyi?:\d+(?::\d+)?:? (?:- )?error: |^Type error: |^error\[E0308\]/],
  ["lint", /(?:^| )(?:lint|assist)\/\w+\/\w+|Formatter would have printed|Code style issues|^Would reformat/i],
  ["lint", /^\d+:\d+ +error +\S|\.py:\d+:\d+: [A-Z]{1,3}\d{3,4} |^[A-Z]{1,3}\d{3,4} \[\*\]|(?:format|lint) violation/],
  ["build", /^error\[E\d+\]|\.(?:c|cc|cpp|h|java|swift):\d+(?::\d+)?: (?:fatal )?error|\.go:\d+:\d+: |error CS\d+/],
  ["build", /(?:cannot find module|could not resolve|failed to resolve import|can't resolve) ['"][./]|✘ \[ERROR\]/i],
  ["build", /build failed|failed to compile|could not compile|compilation failed|undefined reference to/i],
];

const TESTS: Signature[] = [
  [
    "test",
    /^FAILED \S+::|^--- FAIL: |^FAIL +\S.* > |^● .+ › |^not ok \d+ |^test \S+ \.\.\. FAILED|^(?:FAIL|ERROR): test/,
  ],
  [
    "test",
    /^(?:FAIL|ERROR) +\S+\.\w+|^Tests?:? .*\b[1-9]\d* failed|\b[1-9]\d* (?:tests? )?(?:failed|failing)\b|^AssertionError/,
  ],
];

const CRASHES: Signature[] = [
  ["runtime", /^(?:Uncaught )?[\w.]*(?:Error|Exception)(?: \[\w+\])?: |^panic: |panicked at|Segmentation fault/],
];

/** For output that no signature knows. */
const BY_COMMAND: Signature[] = [
  // Before the tools, whose names it may hold.
  ["env", /\b(?:install|npm ci|uv sync|(?:npm|pnpm|yarn|bun|uv|poetry|cargo) (?:i|add))\b/],
  ["lint", /\b(?:\w*lint|biome|prettier|ruff|black|flake8|clippy|rubocop|format|fmt)\b/],
  ["type-check", /\b(?:tsc|mypy|pyright|type-?check)\b/],
  ["test", /\b(?:tests?|vitest|jest|pytest|mocha|rspec|unittest)\b/],
  ["build", /\b(?:build|compile|make|bundle)\b/],
];

/** Their arguments are files and prose, in which "test" or "build" says nothing about the command. */
const HANDLES_FILES =
  /^(?:\S*\/)?(?:git|gh|cd|ls|cat|head|tail|wc|find|[ef]?grep|rg|sed|awk|jq|diff|cp|mv|rm|ln|mkdir|touch|chmod|tar|echo|curl|wget) /;

/** Source excerpts, passing tests and failed assertions may quote any error without it having happened. */
const QUOTES =
  /^(?:>? *\d+ *[|│]|[-+>✓✔] |(?:E +)?(?:AssertionError|assert )|Expected|Received|FAILED |FAIL |× .*\dms$)/;

const MOST_READ = 64_000;
const LONGEST_LINE = 1000;

export interface Classification {
  category: Category;
  message: string;
  /** Whether the output itself shows a failure. Otherwise the category is a guess from the command. */
  certain: boolean;
}

export function classifyFailure(output: string, command = ""): Classification {
  const lines = linesOf(output);
  const found =
    firstMatch(
      CAUSES,
      lines.filter((line) => !QUOTES.test(line)),
    ) ?? firstMatch([...TESTS, ...CRASHES], lines);
  if (found) return { ...found, certain: true };

  const status = /^Exit code (\d+)/.exec(output)?.[1];
  const category = status === "127" ? "env" : (categoryOfCommand(command) ?? "runtime");
  const telling = lines.find((line) => /error|fatal|fail|cannot|no such/i.test(line)) ?? lines.at(-1);
  return { category, message: telling ?? (command && `${command} failed with no output`), certain: false };
}

export function categoryOfCommand(command: string): Category | undefined {
  if (/^git (?:merge|rebase|cherry-pick|pull)\b/.test(command)) return "merge";
  return HANDLES_FILES.test(command) ? undefined : BY_COMMAND.find(([, pattern]) => pattern.test(command))?.[0];
}

function linesOf(output: string): string[] {
  const ends = output.length > 2 * MOST_READ ? `${output.slice(0, MOST_READ)}\n${output.slice(-MOST_READ)}` : output;
  return withoutColours(ends.replace(/^Exit code \d+/, ""))
    .split(/[\r\n]+/)
    .map((line) => line.trim().slice(0, LONGEST_LINE))
    .filter(Boolean);
}

function firstMatch(signatures: Signature[], lines: string[]) {
  for (const [category, pattern] of signatures) {
    const line = lines.find((each) => pattern.test(each));
    if (line) return { category, message: line.replace(/^(?:E {2,}|[×✘] )|(?: +FIXABLE)? *━+$/g, "") };
  }
  return undefined;
}
