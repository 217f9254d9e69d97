// Node loads this first in every process of a test command, until one of them turns out to be a test runner.
import { ChildProcess } from "node:child_process";
import { readFileSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";
import { isMainThread } from "node:worker_threads";
import { isCheckName, OTHER_RUNNERS } from "../names.ts";
import { hasOption, withOptions } from "./arguments.ts";
import { AROUND_FILE, addProbes, removeProbes } from "./environment.ts";
import { awaitJest } from "./jest.ts";
import { isNodeTest, runNodeTest } from "./node-test.ts";
import { isVitestRun, prepareVitest } from "./vitest.ts";

export function attach(scratch: string): void {
  if (!isMainThread) return;
  const program = basename(process.argv[1] ?? "").replace(/\.[cm]?js$/, "");
  const args = process.argv.slice(2);
  if (isNodeTest()) runNodeTest(scratch);
  else if (program === "vitest" && isVitestRun(args)) prepareVitest(scratch, args);
  // The wrapper probe must not inherit the shims, or it would start its own shim instead of the runner.
  else if (process.argv[1] === join(scratch, AROUND_FILE) || OTHER_RUNNERS.includes(program)) removeProbes(process.env);
  else {
    process.argv.splice(2, args.length, ...withoutBailing(program, args));
    const stopPassingOn = passProbesOn(scratch);
    awaitJest(scratch, stopPassingOn);
  }
}

/** Restores the probes in each child process, as `cross-env` and `yarn` overwrite them. Returns how to stop. */
function passProbesOn(scratch: string): () => void {
  const prototype = ChildProcess.prototype as unknown as { spawn(options: { envPairs?: string[] }): unknown };
  const { spawn } = prototype;
  let isOn = true;
  prototype.spawn = function (options) {
    if (!isOn || !options.envPairs) return spawn.call(this, options);
    const cut = (pair: string, at = pair.indexOf("=", 1)) => [pair.slice(0, at), pair.slice(at + 1)];
    const env = Object.fromEntries(options.envPairs.map((pair) => cut(pair)));
    addProbes(env, scratch);
    options.envPairs = Object.entries(env).map(([key, value]) => `${key}=${value}`);
    return spawn.call(this, options);
  };
  return () => {
    isOn = false;
  };
}

/** Tells pnpm and turbo to carry on after a package fails. They would otherwise kill the other packages' runners. */
function withoutBailing(program: string, args: string[]): string[] {
  if (!args.some(isCheckName)) return args;
  if (program === "pnpm" && hasOption(args, "-r", "--recursive", "--filter", "-F")) return ["--no-bail", ...args];
  if (program === "turbo" && !hasOption(args, "--continue") && turboCanSkipDependents()) {
    return withOptions(args, "--continue=dependencies-successful");
  }
  return args;
}

/** Before 2.5, turbo can only go on with every task, even one whose build failed. */
function turboCanSkipDependents(): boolean {
  try {
    const manifest = readFileSync(join(realpathSync(process.argv[1] ?? ""), "../../package.json"), "utf8");
    const [major = 0, minor = 0] = String(JSON.parse(manifest).version).split(".").map(Number);
    return major > 2 || (major === 2 && minor >= 5);
  } catch {
    return false;
  }
}
