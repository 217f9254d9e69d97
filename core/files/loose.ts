// The files that differ from `HEAD`, by one run of git, which is enough to tell that a diff would come out as before.
import { existsSync, lstatSync, readFileSync, readlinkSync } from "node:fs";
import { digestOf, sha256 } from "../digest.ts";
import { orNothing } from "../errors.ts";
import { MIB } from "../limits.ts";
import { askGit, namesIn } from "./git.ts";
import { PROJECT_CODE } from "./index-copy.ts";
import { commitOf } from "./refs.ts";
import type { Repository } from "./root.ts";

export interface LooseFile {
  /** As `git status --porcelain` has it. */
  state: string;
  /** From the top of the repository. */
  path: string;
}

const STATUS = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none"];

/** One look at the working tree, which the diff and the tree's digest can share. */
export interface Look {
  head: string | undefined;
  /** Absent if git cannot tell. */
  loose: LooseFile[] | undefined;
}

export const lookAt = async (root: string, repository: Repository): Promise<Look> => ({
  head: await commitOf(repository, "HEAD"),
  loose: looseFiles(root),
});

/** Nothing if git cannot tell. */
function looseFiles(root: string): LooseFile[] | undefined {
  const rows = askGit(root, [...STATUS, ...PROJECT_CODE]);
  return rows === undefined ? undefined : namesIn(rows).map((row) => ({ state: row.slice(0, 2), path: row.slice(3) }));
}

/** The digest of what is uncommitted in a submodule, and in the submodules within it. Empty if nothing is. */
export function editsIn(folder: string): string {
  const markAt = (path: string) => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) return [askGit(path, ["rev-parse", "HEAD"]), editsIn(path)];
    return orNothing(() => markOf("D", path)) ?? `${stats?.size} ${stats?.mtimeMs}`;
  };
  const files = existsSync(`${folder}/.git`) ? (looseFiles(folder) ?? []) : [];
  return files.length > 0
    ? digestOf(
        files.map(({ path }) => [path, markAt(`${folder}/${path}`)]),
        12,
      )
    : "";
}

/** Beyond these, reading the files would cost more than git's second look. */
const MOST = { files: 200, bytes: MIB };

/** Changes whenever one of the files does. Nothing if that cannot be told cheaply, as of a submodule. */
export function digestOfLoose({ top }: Repository, files: readonly LooseFile[]): string | undefined {
  if (files.length > MOST.files) return undefined;
  const marks = files.map(({ state, path }) => orNothing(() => markOf(state, `${top}/${path}`)));
  return marks.includes(undefined) ? undefined : digestOf([files, marks]);
}

function markOf(state: string, file: string): string | undefined {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  // A name that is not UTF-8 seems to be missing too.
  if (!stats) return state.includes("D") ? "" : undefined;
  if (stats.isSymbolicLink()) return readlinkSync(file);
  return stats.isFile() && stats.size <= MOST.bytes ? `${stats.mode} ${sha256(readFileSync(file))}` : undefined;
}
