// Worktrees and folders that work has left behind.

import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { askGit, namesIn } from "../../core/files/git.ts";
import { projectPath } from "../../core/files/paths.ts";
import { repositoryOf } from "../../core/files/root.ts";
import { filesBelow, foldersAmong, peekFolder } from "../../core/files/walk.ts";
import { eventsDir, intentDir, intentsDir, LOCAL } from "../../core/layout.ts";
import type { Leftovers } from "../../memory/lessons/health.ts";
import { DAY_MS } from "../../memory/lessons/statistics.ts";
import { isOldIntent } from "../records/old-intents.ts";
import { listSpaces } from "../records/spaces.ts";

const IDLE_MS = 7 * DAY_MS;

/** Where hosts and people keep worktrees inside a project. */
const WORKTREE_FOLDERS = [".claude/worktrees", ".worktrees", `${LOCAL}/worktrees`];

export function leftoversIn(root: string, now: number): Leftovers {
  const listed = askGit(root, ["worktree", "list", "--porcelain"]) ?? "";
  const [, ...linked] = [...listed.matchAll(/^worktree (.+)$/gm)].map(([, path = ""]) => path);
  const own = repositoryOf(root)?.top;
  const stale = linked.filter((path) => path !== own && now - lastTouched(path) > IDLE_MS);
  const nameOf = (path: string) => projectPath(root, path) ?? path;
  const kept = linked.map(nameOf);
  const isKept = (path: string) => kept.some((worktree) => `${worktree}/`.startsWith(`${path}/`));
  const unlisted = WORKTREE_FOLDERS.flatMap((folder) => foldersIn(root, folder).map((name) => `${folder}/${name}`));
  const withoutLog = listSpaces(root)
    .flatMap((space) => foldersIn(root, intentsDir(space)).map((id) => ({ space, id })))
    .filter((ref) => !existsSync(join(root, eventsDir(ref))) && holdsAFile(root, intentDir(ref)))
    .filter((ref) => !isOldIntent(root, ref));
  return {
    staleWorktrees: stale.map(nameOf),
    orphans: [...unlisted.filter((path) => !isKept(path)), ...withoutLog.map(intentDir)],
  };
}

const foldersIn = (root: string, folder: string) => foldersAmong(peekFolder(root, folder));

/** A change of branch leaves an intent's empty folders behind, and they are nothing to clear away. */
const holdsAFile = (root: string, folder: string): boolean => filesBelow(root, folder).length > 0;

/** The last move of its `HEAD`, or the last uncommitted edit. One whose folder is gone has neither. */
function lastTouched(worktree: string): number {
  const moved = /\{(\d+)\}/.exec(askGit(worktree, ["reflog", "-1", "--date=unix", "--format=%gd"]) ?? "")?.[1];
  const seconds = Number(moved ?? askGit(worktree, ["log", "-1", "--format=%ct"]) ?? 0);
  const edited = askGit(worktree, ["ls-files", "-z", "--modified", "--others", "--exclude-standard"]);
  return namesIn(edited)
    .map((path) => lstatSync(join(worktree, path), { throwIfNoEntry: false })?.mtimeMs ?? 0)
    .reduce((latest, time) => Math.max(latest, time), seconds * 1000);
}
