import { projectPath } from "../../core/files/paths.ts";
import { repositoryOf } from "../../core/files/root.ts";
import { foldersAmong, peekFolder } from "../../core/files/walk.ts";
import { WORKTREES } from "../../core/layout.ts";
import type { HookEvent } from "../../core/model/hook.ts";
import { Backup } from "../../engine/units/backup.ts";

/** Copies what a tool call changed in a unit's worktree to where `git clean` does not reach. */
export async function backUpUnits(root: string, { tool, cwd }: HookEvent<"after-tool" | "tool-failed">): Promise<void> {
  const repository = repositoryOf(root);
  if (!repository) return;
  const place = projectPath(root, tool.kind === "edit" ? tool.path : ".", cwd);
  for (const name of foldersAmong(peekFolder(root, WORKTREES))) {
    const folder = `${WORKTREES}/${name}`;
    const backup = new Backup(root, folder, repository.gitDir);
    const isInside = `${place}/`.startsWith(`${folder}/`);
    if (tool.kind === "edit" && place && isInside) backup.keepFile(place.slice(folder.length + 1));
    if (tool.kind === "shell" && (isInside || tool.command.includes(name))) await backup.keepAll();
  }
}
