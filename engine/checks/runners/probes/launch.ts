// How `around.ts` starts a runner.
import { spawnSync } from "node:child_process";
import { closeSync, fstatSync, readSync } from "node:fs";
import { openScratch } from "../../../../core/files/scratch.ts";
import type { Request } from "./exchange.ts";

/** Beside the report: the path of cargo's top manifest, and a line with the import path and the folder of each Go package. */
export const CARGO_MANIFEST_FILE = "manifest-path";
export const GO_PACKAGES_FILE = "packages.tsv";
export const GO_PROFILE_FILE = "cover.out";

export interface Call {
  program: string;
  args: string[];
  /** The folder for the report. */
  folder: string;
  request: Request;
}

export interface Launch {
  args: string[];
  env?: Record<string, string>;
  /** What to print for a line of the runner's output. */
  forPeople?(line: string): string;
  afterwards?(): void;
}

/** What a program prints, or nothing if it fails. */
export function ask(
  program: string,
  args: readonly string[],
  cwd?: string,
  env?: NodeJS.ProcessEnv,
): string | undefined {
  const descriptor = openScratch("wx+");
  try {
    if (spawnSync(program, args, { cwd, env, stdio: ["ignore", descriptor, "ignore"], timeout: 30_000 }).status !== 0)
      return undefined;
    const bytes = Buffer.alloc(fstatSync(descriptor).size);
    return bytes.toString("utf8", 0, readSync(descriptor, bytes, 0, bytes.length, 0));
  } finally {
    closeSync(descriptor);
  }
}
