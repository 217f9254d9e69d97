import { existsSync } from "node:fs";
import { join } from "node:path";
import { askGit } from "../../core/files/git.ts";
import { projectPath } from "../../core/files/paths.ts";
import { peekFolder } from "../../core/files/walk.ts";
import { eventsDir, WORKSPACE, WORKTREES } from "../../core/layout.ts";
import type { HookReply } from "../../core/model/hook.ts";
import { activeWork, type HookContext } from "../context.ts";
import { refuse } from "../notices.ts";
import type { Effects } from "../shell-effects.ts";

/** To `git clean`, an uncommitted log is just another untracked file, and with `-ff` so is a unit's worktree. */
export async function guardCleanings(context: HookContext, cleanings: Effects["cleanings"]): Promise<HookReply> {
  const { root } = context;
  const ref = (await activeWork(context))?.intent.ref;
  // Every worktree counts, whichever intent owns it, since the engine removes those that hold no unmerged work.
  const worktrees = peekFolder(root, WORKTREES)
    .map(({ name }) => `${WORKTREES}/${name}`)
    .filter((folder) => existsSync(join(root, folder, ".git")));
  if (!ref && worktrees.length === 0) return {};

  for (const { cwd, args } of cleanings) {
    const listing = askGit(cwd, ["-c", "core.quotePath=false", ...args], { env: { LC_ALL: "C" } }) ?? "";
    const removed = [...listing.matchAll(/^Would remove (.+)/gm)].flatMap(
      ([, path = ""]) => projectPath(root, path, cwd) ?? [],
    );
    const takesAllOf = (folder: string) => removed.some((path) => `${folder}/`.startsWith(`${path}/`));
    const worktree = worktrees.find(takesAllOf);
    const takesLog =
      ref && (takesAllOf(eventsDir(ref)) || removed.some((path) => path.startsWith(`${eventsDir(ref)}/`)));
    if (!worktree && !takesLog) continue;
    // With `-X`, `-e` adds to what is removed, so a folder is spared by a negated pattern.
    const spared = args.includes("-X") ? `'!**/${WORKSPACE}/**'` : WORKSPACE;
    return refuse({
      message: `this would delete ${worktree ? `a unit's unmerged work in ${worktree}` : `the uncommitted record of ${ref?.id}`}.`,
      fix: `Add \`-e ${spared}\` to the \`git clean\`, or name the paths to clean.`,
    });
  }
  return {};
}
