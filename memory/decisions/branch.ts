// The records that matter to the work on the current branch: by its name, its commits and the files that it changes.
import { shortNameOf } from "../../core/digest.ts";
import { Cache } from "../../core/files/cache.ts";
import { loadConfig } from "../../core/files/config.ts";
import { commitOf, targetOf } from "../../core/files/refs.ts";
import { findRoot, type Repository, repositoryOf } from "../../core/files/root.ts";
import type { Valid } from "../../core/validator.ts";
import { Commits } from "../validators.ts";
import type { Catalogue, DecisionRecord } from "./catalogue.ts";
import { governing } from "./watchlist.ts";

const MOST_PATHS = 60;
const MOST_RECORDS = 12;

export async function recordsForBranch(root: string, catalogue: Catalogue, request = ""): Promise<DecisionRecord[]> {
  const repository = repositoryOf(root);
  const branch = (repository && (await targetOf(repository, "HEAD")))?.replace("refs/heads/", "");
  const trunk = (await loadConfig(root).catch(() => undefined))?.trunk;
  // The trunk's name and history say nothing about the current work, so git is not started there.
  const isWork = repository && branch && ![trunk, "main", "master"].includes(branch);
  const { subjects, paths } = isWork ? await workOn(root, repository, trunk) : { subjects: [], paths: [] };

  if (!isWork && !request) return [];
  const { requestQuery, search } = await import("./relevance.ts");
  const query = requestQuery(
    `${request}\n${isWork ? branch.replace(/^(?:feat(?:ure)?|(?:bug|hot)?fix|chore)\//, "") : ""}`,
  );
  requestQuery(subjects.join("\n"), 0.7, query);
  requestQuery(paths.map((path) => path.replace(/^src\/|\.\w+$/g, "")).join("\n"), 0.5, query);
  const touched = new Set(paths);
  for (const path of paths) for (const record of await governing(catalogue.watchlist, path)) touched.add(record);
  const byFile = catalogue.live.filter(({ path }) => touched.has(path)).slice(-MOST_RECORDS);
  return [...new Set([...byFile, ...search(catalogue, query, MOST_RECORDS).map(({ record }) => record)])];
}

async function workOn(root: string, repository: Repository, trunk?: string): Promise<Valid<typeof Commits>> {
  const { askGit, namesIn } = await import("../../core/files/git.ts");
  const listed = (...args: string[]) => namesIn(askGit(root, args)).slice(0, MOST_PATHS);
  const cache = findRoot(root) === root ? new Cache(root, "branch-commits", Commits) : undefined;
  const key = shortNameOf([await commitOf(repository, "HEAD"), trunk]);
  let commits = cache?.get(key);
  if (!commits) {
    const fork = await (await import("../../core/files/trunk.ts")).forkPoint(repository, trunk);
    commits = {
      subjects: fork ? listed("log", "-z", "-n", "30", "--format=%s", `${fork}..HEAD`) : [],
      paths: fork ? listed("diff", "-z", "--name-only", "--relative", fork, "HEAD", "--", ":!aidlc") : [],
    };
    cache?.put(key, commits);
  }
  const uncommitted = listed("ls-files", "-z", "--modified", "--others", "--exclude-standard", "--", ":!aidlc");
  return { ...commits, paths: [...uncommitted, ...commits.paths] };
}
