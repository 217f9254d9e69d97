// Lists a clone's working trees by reading git's files, because a hook has no time to start git.
import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { orNothing } from "../../core/errors.ts";
import { commonDirOf } from "../../core/files/refs.ts";
import { repositoryOf } from "../../core/files/root.ts";
import { SPACES } from "../../core/layout.ts";
import type { TranscriptFile, Transcripts } from "../../core/model/transcript.ts";

/** The top of each working tree of the clone that holds `root`, as real paths, with that of `root` first. */
export function checkoutsOf(root: string): string[] {
  const repository = repositoryOf(root);
  if (!repository) return [root];
  const common = commonDirOf(repository);
  const linked = (orNothing(() => readdirSync(join(common, "worktrees"))) ?? []).flatMap((name) => {
    const folder = join(common, "worktrees", name);
    return orNothing(() => resolve(folder, readFileSync(join(folder, "gitdir"), "utf8").trim())) ?? [];
  });
  const dotGits = basename(common) === ".git" ? [common, ...linked] : linked;
  const tops = dotGits.flatMap((dotGit) => orNothing(() => realpathSync.native(dirname(dotGit))) ?? []);
  return [...new Set([repository.top, ...tops])];
}

/** The project's root in each working tree that has the project, with `root` itself first. */
export function projectRootsOf(root: string): string[] {
  const [top = root, ...others] = checkoutsOf(root);
  const linked = others.map((other) => join(other, relative(top, root)));
  return [root, ...linked.filter((each) => existsSync(join(each, SPACES)))];
}

/** The innermost working tree that holds the folder. A linked worktree may lie inside another. */
export const checkoutHolding = (checkouts: readonly string[], folder: string): string | undefined =>
  checkouts.filter((top) => `${folder}${sep}`.startsWith(`${top}${sep}`)).sort((a, b) => b.length - a.length)[0];

/** The transcripts of the sessions that were started in this repository or its worktrees, newest first. */
export function projectTranscripts(root: string, transcripts: Transcripts): TranscriptFile[] {
  const checkouts = checkoutsOf(root);
  return transcripts
    .near(checkouts)
    .filter(({ path }) => checkoutHolding(checkouts, transcripts.first(path)?.cwd ?? ""))
    .sort((a, b) => b.modified - a.modified);
}
