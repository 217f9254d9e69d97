// The commands that a person has agreed to run in this clone, to the letter.
import { realpathSync } from "node:fs";
import * as z from "zod/mini";
import { withLock } from "../../core/files/lock.ts";
import { readJson } from "../../core/files/read.ts";
import { commonDirOf } from "../../core/files/refs.ts";
import { repositoryOf } from "../../core/files/root.ts";
import { writeFile } from "../../core/files/write.ts";
import { LOCAL } from "../../core/layout.ts";

/** In git's own folder: every worktree shares it, and no commit can put a file there. */
function trustFile(root: string): [folder: string, path: string] {
  const repository = repositoryOf(root);
  return repository
    ? [realpathSync.native(commonDirOf(repository)), "aidlc/trust.json"]
    : [root, `${LOCAL}/trust.json`];
}

export const trustedCommands = (root: string): string[] => readJson(...trustFile(root), z.array(z.string())) ?? [];

export function trustCommands(root: string, commands: readonly string[]): void {
  withLock(root, "trust", () => {
    writeFile(...trustFile(root), JSON.stringify([...new Set([...trustedCommands(root), ...commands])], null, 2));
  });
}
