// Walks folders. As in `listFolder`, entries are sorted and hidden ones are left out.
import type { Dirent } from "node:fs";
import { posix } from "node:path";
import { attempt } from "../errors.ts";
import { WORKSPACE } from "../layout.ts";
import { listFolder } from "./read.ts";

/** For a folder that the caller can do without. One that cannot be read counts as empty. */
export const peekFolder = (root: string, path: string): Dirent[] => attempt(() => listFolder(root, path)).value ?? [];

export const foldersAmong = (entries: Dirent[]): string[] =>
  entries.flatMap((entry) => (entry.isDirectory() ? entry.name : []));

/** A link counts as a file, so the walk cannot loop. */
export const filesBelow = (root: string, folder: string, isLeftOut?: (path: string) => boolean): string[] =>
  listFolder(root, folder).flatMap((entry) => {
    const path = posix.join(folder, entry.name);
    if (isLeftOut?.(path)) return [];
    return entry.isDirectory() ? filesBelow(root, path, isLeftOut) : path;
  });

/** The project's own files, where there is no git to list them. */
export const filesWithoutGit = (root: string): string[] =>
  filesBelow(root, ".", (path) => path === WORKSPACE || posix.basename(path) === "node_modules");
