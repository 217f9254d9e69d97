import { listFolder } from "../../core/files/read.ts";
import { repositoryOf } from "../../core/files/root.ts";
import { peekFolder } from "../../core/files/walk.ts";
import { UNIT_BACKUPS, WORKTREES, worktreeDir } from "../../core/layout.ts";
import { isFinished, progressOf, stageNamed } from "../../core/workflow/intent.ts";
import { isInWorktree } from "../../core/workflow/units.ts";
import type { IntentRecord } from "../records/record.ts";

/** Removes the worktrees that no unit needs. Returns those that stay because they hold unmerged work. */
export async function tidyWorktrees({ root, ref, salvaged: intent }: IntentRecord): Promise<string[]> {
  const prefix = worktreeDir(ref, "");
  const notes = listFolder(root, WORKTREES).map(({ name }) => `${WORKTREES}/${name}`);
  if (!intent) return [];
  const isOver = intent.standing === "abandoned" || isFinished(intent);
  // `git clean` takes the notes too, and then only a backup tells of work that the closing message has to name.
  const gitDir = isOver ? repositoryOf(root)?.gitDir : undefined;
  const backedUp = gitDir ? peekFolder(gitDir, UNIT_BACKUPS).map(({ name }) => `${WORKTREES}/${name}.json`) : [];
  const units = [...new Set([...notes, ...backedUp])].flatMap((path) =>
    path.startsWith(prefix) && path.endsWith(".json") ? path.slice(prefix.length, -5) : [],
  );
  if (units.length === 0) return [];

  const { Worktree } = await import("./worktree.ts");
  return units.flatMap((unit) => {
    const worktree = new Worktree(root, ref, unit);
    const { step, kept } = worktree.notes;
    const progress = progressOf(intent, step?.slug ?? "");
    const isWanted =
      step && stageNamed(intent, step.slug) && (progress.attempt < step.attempt || isInWorktree(progress));
    if (isWanted && !isOver) return [];
    if ((!kept || isOver) && worktree.removeIfMerged()) return [];
    if (!kept) worktree.note({ kept: true });
    return `${worktree.folder} (branch ${worktree.branch})`;
  });
}
