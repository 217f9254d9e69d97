import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { askGit } from "./git.ts";
import { commitOf, targetOf } from "./refs.ts";
import type { Repository } from "./root.ts";

interface Trunk {
  branch: string;
  /** Its local and its remote tip, either of which may be the newer. */
  tips: string[];
}

export async function trunkNamed(repository: Repository, name: string): Promise<Trunk | undefined> {
  const remoteTip = await commitOf(repository, `refs/remotes/${name}`);
  const branch = remoteTip ? name.slice(name.indexOf("/") + 1) : name;
  const tips = [
    remoteTip,
    await commitOf(repository, `refs/heads/${branch}`),
    await commitOf(repository, `refs/remotes/origin/${branch}`),
  ].filter((tip) => tip !== undefined);
  return tips.length > 0 ? { branch: `refs/heads/${branch}`, tips } : undefined;
}

export async function findTrunk(repository: Repository, configured: string | undefined): Promise<Trunk | undefined> {
  const remoteDefault = (await targetOf(repository, "refs/remotes/origin/HEAD"))?.replace("refs/remotes/origin/", "");
  for (const name of [configured, remoteDefault, "main", "master"]) {
    const trunk = name && (await trunkNamed(repository, name));
    if (trunk) return trunk;
  }
  return undefined;
}

/** The trunk's short name, or the name that it would have. */
export const trunkName = async (repository: Repository, configured: string | undefined): Promise<string> =>
  (await findTrunk(repository, configured))?.branch.replace("refs/heads/", "") ?? "main";

/** A detached `HEAD` counts as the branch that it left. */
const currentBranch = async (repository: Repository) =>
  (await targetOf(repository, "HEAD")) ?? askGit(repository.top, ["rev-parse", "--symbolic-full-name", "@{-1}"]);

export async function isOnTrunk(repository: Repository, configured?: string): Promise<boolean> {
  const trunk = await findTrunk(repository, configured);
  return trunk !== undefined && trunk.branch === (await currentBranch(repository));
}

/**
 * Where the current branch left the trunk: undefined on the trunk itself, or if there is none. The commit `known`
 * counts as part of the trunk even if the trunk has lost it, and `child` is a commit known to descend from it.
 */
export async function forkPoint(repository: Repository, configured?: string, known?: string | null, child?: string) {
  const trunk = await findTrunk(repository, configured);
  if (!trunk) return undefined;
  if ((await currentBranch(repository)) === trunk.branch) return undefined;
  // While neither side has moved, git need not be asked.
  const start = known ?? trunk.tips[0];
  if (trunk.tips.every((tip) => tip === start) && incomingCommits(repository).length === 0) {
    const head = await commitOf(repository, "HEAD");
    if (head && (head === start || (known && head === child))) return start;
  }
  const mergeBase = (...commits: string[]) => askGit(repository.top, ["merge-base", ...commits]);
  const forkOf = (tip: string) =>
    (known ? mergeBase(tip, ...trunk.tips, known) : undefined) ?? mergeBase(tip, ...trunk.tips);
  // The working tree already holds what an unfinished merge brings in.
  return incomingCommits(repository).reduce((fork, incoming) => {
    const theirs = forkOf(incoming);
    return fork && theirs && mergeBase(fork, theirs) === fork ? theirs : fork;
  }, forkOf("HEAD"));
}

/** The other parents of a merge that is not committed yet. */
export function incomingCommits({ gitDir }: Repository): string[] {
  const file = join(gitDir, "MERGE_HEAD");
  return existsSync(file) ? (readFileSync(file, "utf8").match(/^[0-9a-f]{40,64}/gm) ?? []) : [];
}
