// The exact commands that a person has agreed to run in this clone.
import { realpathSync } from "node:fs";
import { withLock } from "../../core/files/lock.ts";
import { readJson } from "../../core/files/read.ts";
import { commonDirOf } from "../../core/files/refs.ts";
import { repositoryOf } from "../../core/files/root.ts";
import { writeFile } from "../../core/files/write.ts";
import { LOCAL } from "../../core/layout.ts";
import { TextList } from "../../core/validators.ts";

/** The file lies in git's own folder, which every worktree shares and no commit can write to. */
function trustFile(root: string): [folder: string, path: string] {
  const repository = repositoryOf(root);
  return repository
    ? [realpathSync.native(commonDirOf(repository)), "aidlc/trust.json"]
    : [root, `${LOCAL}/trust.json`];
}

export const trustedCommands = (root: string): string[] => readJson(...trustFile(root), TextList) ?? [];

export function trustCommands(root: string, commands: readonly string[]): void {
  withLock(root, "trust", () => {
    writeFile(...trustFile(root), JSON.stringify([...new Set([...trustedCommands(root), ...commands])], null, 2));
  });
}
