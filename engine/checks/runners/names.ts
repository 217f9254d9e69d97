// Recognises runners and tasks by their names. The probes use this file too, so it must import no library.
import type { RunnerName } from "../../../core/model/results.ts";

/** Test runners whose results are not read. They are safe to run, and runners that their tests start are ignored. */
export const OTHER_RUNNERS = ["mocha", "_mocha", "ava", "tap", "tape", "jasmine", "uvu", "karma", "rspec", "phpunit"];

/** Whether a script or target only looks for faults, so that no later step depends on its output. */
export const isLintName = (name: string): boolean =>
  /(?:^|[:_.-])(?:\w*lint\w*|types|type-?check|check|format|fmt|style|vet|prettier|ruff|mypy|clippy)(?:$|[:_.-])/.test(
    name,
  );

export const isCheckName = (name: string): boolean => isLintName(name) || /^(?:tests?|unit)(?:$|[:_-])/.test(name);

const isTestTask = (arg: string) => /(?:^|:)(?:test\w*|\w+Test|check|build)$/.test(arg);

/** For a runner that is a build tool too: whether these arguments make it run tests. */
export function runsTests(runner: RunnerName, args: readonly string[]): boolean {
  const has = (...words: string[]) => args.some((arg) => words.includes(arg));
  if (has("--help", "-h", "--version")) return false;
  if (runner === "go") return args[args[0] === "-C" ? 2 : 0] === "test" && !has("-c", "-list");
  if (runner === "cargo")
    return /^t(?:est)?$/.test(args.find((arg) => !/^[+-]/.test(arg)) ?? "") && !has("--no-run", "--list");
  if (runner === "gradle")
    return args.some((arg, at) => isTestTask(arg) && args[at - 1] !== "-x") && !/(?:^| )-x test\b/.test(args.join(" "));
  const skips = args.some((arg) => /^-D(?:skipTests|maven\.test\.skip)(?:=true)?$/.test(arg));
  return has("test", "verify", "package", "install", "integration-test", "surefire:test") && !skips;
}
