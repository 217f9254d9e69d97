// Runs first in the process that node:test gives each test file, and notes how that process ends.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, parse } from "node:path";
import { Writable } from "node:stream";
import { isMainThread } from "node:worker_threads";

export const ENDINGS_FILE = "endings.jsonl";
export type Ending = "killed" | "exit" | "whole";

/** `probe` is the file that Node was told to load, in the report's folder. */
export function watchFile(probe: string, only?: readonly string[]): void {
  const file = process.argv[1];
  if (!isMainThread || !file || process.execArgv.includes("--test")) return;
  for (const stream of [process.stdout, process.stderr]) keepOutput(stream);
  // Remove our options, because a process that a test forks would inherit them.
  process.execArgv = process.execArgv.filter((option) => !/^--test-reporter/.test(option) && !option.includes(probe));
  if (process.execArgv.at(-1) === "--require") process.execArgv.pop();
  if (only && process.env.NODE_TEST_CONTEXT && !mayHold(file, only)) process.exit(0);

  const note = (ending: Ending) =>
    appendFileSync(join(dirname(probe), ENDINGS_FILE), `${JSON.stringify([file, ending])}\n`);
  note("killed");
  process.on("exit", () => note(isExitOfTheProject() ? "exit" : "whole"));
}

/**
 * A test file reports to the runner on its standard output, which is a socket. Where a sandbox keeps Node from asking
 * what kind of socket it is, as Codex's does, Node gives the process a plain stream that discards everything.
 */
function keepOutput(stream: Writable & { fd: number }): void {
  if (Object.getPrototypeOf(stream) !== Writable.prototype) return;
  stream._write = (chunk, _encoding, done) => {
    writeFileSync(stream.fd, chunk);
    done();
  };
}

/** Whether this file may run a wanted test. The test may be declared in a file that it imports or was compiled from. */
function mayHold(file: string, only: readonly string[]): boolean {
  const source = readFileSync(file, "utf8");
  return only.some((wanted) => parse(wanted).name === parse(file).name || source.includes(`/${parse(wanted).name}`));
}

/** Whether the project's code called `process.exit`. Node calls it too, under `--test-force-exit`. */
function isExitOfTheProject(): boolean {
  const frames = (new Error().stack ?? "").split("\n");
  const exit = frames.findIndex((frame) => frame.includes("process.exit "));
  return exit >= 0 && !frames[exit + 1]?.includes("node:internal/test_runner");
}
