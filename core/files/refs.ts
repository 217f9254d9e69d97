// Refs are read from git's files: starting git would cost a step a quarter of its time budget.
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Repository } from "./root.ts";

function readOrEmpty(path: string): string {
  try {
    // Most refs that are asked for do not exist, and an exception costs more than the look-up.
    return existsSync(path) ? readFileSync(path, "utf8").trim() : "";
  } catch {
    return "";
  }
}

/** The git folder that all worktrees of a clone share. */
export function commonDirOf({ gitDir }: Repository): string {
  const elsewhere = readOrEmpty(`${gitDir}/commondir`);
  return elsewhere ? resolve(gitDir, elsewhere) : gitDir;
}

/** The reftable format is binary, so there git has to be asked after all. */
async function askIfReftable(repository: Repository, args: string[]): Promise<string | undefined> {
  if (!existsSync(`${commonDirOf(repository)}/reftable`)) return undefined;
  const { askGit } = await import("./git.ts");
  return askGit(repository.top, args) ?? "";
}

const storedValueOf = (repository: Repository, ref: string) =>
  readOrEmpty(`${ref === "HEAD" ? repository.gitDir : commonDirOf(repository)}/${ref}`);

/** The ref that a symbolic one such as `HEAD` points to. */
export async function targetOf(repository: Repository, ref: string): Promise<string | undefined> {
  const asked = await askIfReftable(repository, ["symbolic-ref", "--quiet", ref]);
  return (asked ?? /^ref: (.+)/.exec(storedValueOf(repository, ref))?.[1]) || undefined;
}

/** The commit of `HEAD` or of a ref's full name. */
export async function commitOf(repository: Repository, ref: string): Promise<string | undefined> {
  const asked = await askIfReftable(repository, ["rev-parse", "--verify", "--quiet", ref]);
  if (asked !== undefined) return asked || undefined;
  const name = (await targetOf(repository, ref)) ?? ref;
  const packed = () =>
    readOrEmpty(join(commonDirOf(repository), "packed-refs"))
      .split("\n")
      .find((line) => line.endsWith(` ${name}`));
  return /^[0-9a-f]{40,64}/.exec(storedValueOf(repository, name) || packed() || "")?.[0];
}

export const isMidMerge = ({ gitDir }: Repository): boolean =>
  ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"].some((marker) =>
    existsSync(join(gitDir, marker)),
  );
