import { WorkflowError } from "../../core/errors.ts";
import { askGit } from "../../core/files/git.ts";
import { commitOf } from "../../core/files/refs.ts";
import type { Repository } from "../../core/files/root.ts";
import { forkPoint, isOnTrunk } from "../../core/files/trunk.ts";

/** Both are null in a repository with no commit. */
export interface Base {
  /** Where the branch left the base: what its changes are measured from. */
  fork: string | null;
  /** The base as it is now: where its rules and settings are read. */
  tip: string | null;
}

const TARGET_VARIABLES = ["GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME"];

export async function findBase(
  repository: Repository,
  given: string | undefined,
  trunk: string | undefined,
  /** Without a trunk, the last commit will do. */
  mayGuess: boolean,
): Promise<Base> {
  const ask = (...args: string[]) => askGit(repository.top, args);
  const refuse = (message: string) => {
    const isShallow = ask("rev-parse", "--is-shallow-repository") === "true";
    const fix = isShallow
      ? "This clone is shallow: run `git fetch --unshallow` (in GitHub Actions, check out with `fetch-depth: 0`), and pass --base."
      : "Fetch the branch that this one merges into and pass it, as in `git fetch origin main:refs/remotes/origin/main` and `--base origin/main`.";
    return new WorkflowError({ code: "NO_BASE", message, fix });
  };

  const commitNamed = (name: string) => ask("rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`);
  // `trunk` is the branch's own word, so what CI says that it merges into comes first.
  const target = TARGET_VARIABLES.map((name) => process.env[name]).find(Boolean);
  const named = given ?? (target && commitNamed(`origin/${target}`));
  const head = await commitOf(repository, "HEAD");
  if (named === undefined) {
    if (!head) return { fork: null, tip: null };
    const forked = await forkPoint(repository, trunk);
    if (!forked && ask("rev-parse", "--is-shallow-repository") === "true")
      throw refuse("Where this branch began cannot be told.");
    if (!forked && !mayGuess && !(await isOnTrunk(repository, trunk)))
      throw refuse("This clone has no trunk that this branch left, so nothing tells what the branch changed.");
    const fork = forked ?? ask("merge-base", "HEAD", "@{upstream}") ?? head;
    return { fork, tip: fork };
  }

  const tip = commitNamed(named) ?? commitNamed(`origin/${named}`);
  if (!tip) throw refuse(`There is no commit "${named}" in this clone.`);
  const fork = ask("merge-base", "HEAD", tip);
  if (!fork) throw refuse(`"${named}" has no history in common with HEAD in this clone.`);
  return { fork, tip };
}
