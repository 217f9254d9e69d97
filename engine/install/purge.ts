// What `uninstall` takes beyond the hosts' files: the state that a clone's worktrees share and, if asked, the workspace.
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { WorkflowError } from "../../core/errors.ts";
import { askGit, git } from "../../core/files/git.ts";
import { locate } from "../../core/files/paths.ts";
import { repositoryOf } from "../../core/files/root.ts";
import { CONFIG_FILE, LOCAL, SPACES, WORKSPACE } from "../../core/layout.ts";
import { shellWord } from "../../core/text/phrases.ts";
import { checkoutHolding, checkoutsOf } from "../../memory/sessions/checkouts.ts";
import { cloneHomeOf } from "../../memory/sessions/peers/roster.ts";
import { isCovered, WORKSPACE_COVER } from "./hide.ts";
import type { Step } from "./plan.ts";
import { isSetUp } from "./set-up.ts";

const removal = (root: string, path: string): Step[] =>
  existsSync(join(root, path)) ? [{ root, path, change: "removed" }] : [];

/** The worktrees that the engine made for units of work. */
const unitWorktrees = (root: string): string[] =>
  checkoutsOf(root).filter((top) => checkoutHolding([locate(root, WORKSPACE)], top));

/** Trusted commands and the list of sessions. They stay while another worktree of the clone is set up. */
export function sharedState(root: string): Step[] {
  const [top = root, ...others] = checkoutsOf(root);
  const units = unitWorktrees(root);
  const needsIt = (other: string) => !units.includes(other) && isSetUp(join(other, relative(top, root)));
  if (!repositoryOf(root) || others.some(needsIt)) return [];
  return removal(cloneHomeOf(root), WORKSPACE);
}

/** Whatever git cannot vouch for counts as work. */
function holdsWork(root: string, worktree: string): boolean {
  const head = askGit(worktree, ["rev-parse", "HEAD"]);
  const isClean = askGit(worktree, ["status", "--porcelain", "--untracked-files=normal"]) === "";
  return !head || !isClean || askGit(root, ["merge-base", "--is-ancestor", head, "HEAD"]) === undefined;
}

/** Only what aidlc keeps there: the folder may hold the team's other files. */
export function workspace(root: string): Step[] {
  const busy = unitWorktrees(root).find((worktree) => holdsWork(root, worktree));
  if (busy) {
    const file = relative(root, busy);
    throw new WorkflowError({
      code: "LOCAL_EDITS",
      file,
      message: `${file} holds a unit's work that is not merged. Nothing was removed.`,
      fix: `Finish the unit, or give its work up with \`git worktree remove --force ${shellWord(file)}\`. Without --purge it stays.`,
    });
  }
  return [SPACES, CONFIG_FILE, LOCAL, ...(isCovered(root) ? [WORKSPACE_COVER] : [])].flatMap((path) =>
    removal(root, path),
  );
}

/** Through git, so that it forgets them too. Their branches stay. */
export function removeUnitWorktrees(root: string): void {
  for (const worktree of unitWorktrees(root)) git(root, ["worktree", "remove", worktree]);
}
