// What the words of a command say of the program that they start. The probes use this too, so it imports no library.
import type { RunnerName } from "../../../core/model/results.ts";

/** Test runners whose results are not read. They are still safe to run, and what their tests start is not counted. */
export const OTHER_RUNNERS = ["mocha", "_mocha", "ava", "tap", "tape", "jasmine", "uvu", "karma", "rspec", "phpunit"];

/** Of a script or a target whose work is to find faults, so that nothing depends on what it makes. */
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
