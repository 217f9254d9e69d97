import { lstatSync } from "node:fs";
import { join } from "node:path";
import { digestOf, sha256 } from "../digest.ts";
import { KeptTree } from "../validators.ts";
import { Cache } from "./cache.ts";
import { askGit, git, namesIn } from "./git.ts";
import { PROJECT_CODE, withIndexCopy } from "./index-copy.ts";
import { repositoryOf } from "./root.ts";
import { digestOfUncommitted, editsIn, readTreeStatus, type TreeStatus } from "./uncommitted.ts";
import { filesWithoutGit } from "./walk.ts";

/** The project's code at one moment. */
export interface Snapshot {
  /** It depends on content alone, so staging or committing does not change it. */
  digest: string;
  /** The size and time of each file that differs from the index. Two snapshots then show what a command changed. */
  loose: Record<string, string>;
}

export function snapshotOf(root: string): Snapshot {
  const repository = repositoryOf(root);
  if (!repository) {
    const loose = Object.fromEntries(filesWithoutGit(root).map((path) => [`./${path}`, sizeAndTimeOf(root, path)]));
    return { digest: digestOf(loose), loose };
  }
  return withIndexCopy(root, repository, (env) => {
    const list = (...which: string[]) => git(root, ["ls-files", "-z", ...which, ...PROJECT_CODE], { env });
    const paths = new Set(
      namesIn(list("--modified", "--others", "--exclude-standard")).filter((path) => /[^/]$/.test(path)),
    );
    // `--info-only` hashes the files without storing them in the repository.
    const update = ["update-index", "--info-only", "--add", "--remove", "--replace", "-z", "--stdin"];
    const updated = paths.size === 0 || askGit(root, update, { env, input: [...paths].join("\0") }) !== undefined;
    const entries = list("--stage");
    const loose = Object.fromEntries([...paths].map((path) => [path, sizeAndTimeOf(root, path)]));
    const unlisted = (updated ? "" : JSON.stringify(loose)) + editsInSubmodules(root, entries);
    return { digest: sha256(entries + unlisted), loose };
  });
}

/** The snapshot's digest. While nothing changes it costs one `git status`, or none if `treeStatus` is given. */
export async function digestOfTree(root: string, treeStatus?: TreeStatus): Promise<string> {
  const repository = repositoryOf(root);
  if (!repository) return snapshotOf(root).digest;
  const { head, uncommitted } = treeStatus ?? (await readTreeStatus(root, repository));
  const stateNow = () => uncommitted && digestOfUncommitted(repository, uncommitted);
  const [cache, state] = [new Cache(root, "tree", KeptTree), stateNow()];
  const key = state && digestOf([head, state]);
  const kept = cache.get("latest");
  if (kept && kept.key === key) return kept.digest;
  const { digest } = snapshotOf(root);
  // A file may have been saved while git was reading.
  if (key && stateNow() === state) cache.put("latest", { key, digest });
  return digest;
}

/** The index holds only the commit of a submodule, and not what is edited in it. */
function editsInSubmodules(root: string, entries: string): string {
  const folders = [...entries.matchAll(/(?:^|\0)160000 [^\t]+\t([^\0]+)/g)].map(([, path = ""]) => join(root, path));
  return folders.map(editsIn).join("");
}

function sizeAndTimeOf(root: string, path: string): string {
  const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
  return `${stats?.size} ${stats?.mtimeMs}`;
}
