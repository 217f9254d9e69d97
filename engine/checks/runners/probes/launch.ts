// How `around.ts` starts a runner.
import { spawnSync } from "node:child_process";
import { closeSync, fstatSync, readSync } from "node:fs";
import { openScratch } from "../../../../core/files/scratch.ts";
import type { Request } from "./exchange.ts";

/** Extra files beside the report: cargo's workspace manifest, Go's import paths with their folders, Go's coverage. */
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
  display?(line: string): string;
  afterwards?(): void;
}

/** What a program prints, or nothing if it fails. */
export function outputOf(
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
