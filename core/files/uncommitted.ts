// The files that differ from `HEAD`. One `git status` lists them, and tells whether a cached diff is still right.
import { existsSync, lstatSync, readFileSync, readlinkSync } from "node:fs";
import { digestOf, sha256 } from "../digest.ts";
import { orNothing } from "../errors.ts";
import { MIB } from "../limits.ts";
import { askGit, namesIn } from "./git.ts";
import { PROJECT_CODE } from "./index-copy.ts";
import { commitOf } from "./refs.ts";
import type { Repository } from "./root.ts";

export interface UncommittedFile {
  /** The two letters that `git status --porcelain` prints. */
  state: string;
  /** From the top of the repository. */
  path: string;
}

const STATUS = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none"];

/** The result of one `git status`. Pass it on, so that the diff and the tree's digest need not each start git. */
export interface TreeStatus {
  head: string | undefined;
  /** Absent if git cannot tell. */
  uncommitted: UncommittedFile[] | undefined;
}

export const readTreeStatus = async (root: string, repository: Repository): Promise<TreeStatus> => ({
  head: await commitOf(repository, "HEAD"),
  uncommitted: uncommittedFiles(root),
});

function uncommittedFiles(root: string): UncommittedFile[] | undefined {
  const rows = askGit(root, [...STATUS, ...PROJECT_CODE]);
  return rows === undefined ? undefined : namesIn(rows).map((row) => ({ state: row.slice(0, 2), path: row.slice(3) }));
}

/** The digest of what is uncommitted in a submodule, and in the submodules within it. Empty if nothing is. */
export function editsIn(folder: string): string {
  const fingerprintAt = (path: string) => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) return [askGit(path, ["rev-parse", "HEAD"]), editsIn(path)];
    return orNothing(() => fingerprintOf("D", path)) ?? `${stats?.size} ${stats?.mtimeMs}`;
  };
  const files = existsSync(`${folder}/.git`) ? (uncommittedFiles(folder) ?? []) : [];
  return files.length > 0
    ? digestOf(
        files.map(({ path }) => [path, fingerprintAt(`${folder}/${path}`)]),
        12,
      )
    : "";
}

/** Beyond these limits, hashing the files would cost more than asking git again. */
const MOST = { files: 200, bytes: MIB };

/** It changes whenever one of the files does. Undefined where that is costly to tell, as for a submodule. */
export function digestOfUncommitted({ top }: Repository, files: readonly UncommittedFile[]): string | undefined {
  if (files.length > MOST.files) return undefined;
  const fingerprints = files.map(({ state, path }) => orNothing(() => fingerprintOf(state, `${top}/${path}`)));
  return fingerprints.includes(undefined) ? undefined : digestOf([files, fingerprints]);
}

function fingerprintOf(state: string, file: string): string | undefined {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  // A name that is not UTF-8 seems to be missing too.
  if (!stats) return state.includes("D") ? "" : undefined;
  if (stats.isSymbolicLink()) return readlinkSync(file);
  return stats.isFile() && stats.size <= MOST.bytes ? `${stats.mode} ${sha256(readFileSync(file))}` : undefined;
}
