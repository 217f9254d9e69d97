import { lstatSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { digestOf, sha256 } from "../digest.ts";
import { Cache } from "./cache.ts";
import { askGit, git, namesIn } from "./git.ts";
import { PROJECT_CODE, withIndexCopy } from "./index-copy.ts";
import { digestOfLoose, editsIn, type Look, lookAt } from "./loose.ts";
import { repositoryOf } from "./root.ts";
import { filesWithoutGit } from "./walk.ts";

/** The project's code at one moment. */
export interface Snapshot {
  /** By content alone, so staging or committing leaves it as it is. */
  digest: string;
  /** A mark of the content of each file that differs from the index, by which to tell what a command changed. */
  loose: Record<string, string>;
}

export function snapshotOf(root: string): Snapshot {
  const repository = repositoryOf(root);
  if (!repository) {
    const loose = Object.fromEntries(filesWithoutGit(root).map((path) => [`./${path}`, markOf(root, path)]));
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
    const loose = Object.fromEntries([...paths].map((path) => [path, markOf(root, path)]));
    const unlisted = (updated ? "" : JSON.stringify(loose)) + editsInSubmodules(root, entries);
    return { digest: sha256(entries + unlisted), loose };
  });
}

/** The snapshot's digest, at the cost of one `git status` while nothing changes, or of none after `look`. */
export async function digestOfTree(root: string, look?: Look): Promise<string> {
  const repository = repositoryOf(root);
  if (!repository) return snapshotOf(root).digest;
  const { head, loose } = look ?? (await lookAt(root, repository));
  const stateNow = () => loose && digestOfLoose(repository, loose);
  const [cache, state] = [new Cache(root, "tree", Kept), stateNow()];
  const key = state && digestOf([head, state]);
  const kept = cache.get("latest");
  if (kept && kept.key === key) return kept.digest;
  const { digest } = snapshotOf(root);
  // A file may have been saved while git was reading.
  if (key && stateNow() === state) cache.put("latest", { key, digest });
  return digest;
}

const Kept = z.object({ key: z.string(), digest: z.string() });

/** The index holds only the commit of a submodule, and not what is edited in it. */
function editsInSubmodules(root: string, entries: string): string {
  const folders = [...entries.matchAll(/(?:^|\0)160000 [^\t]+\t([^\0]+)/g)].map(([, path = ""]) => join(root, path));
  return folders.map(editsIn).join("");
}

function markOf(root: string, path: string): string {
  const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
  return `${stats?.size} ${stats?.mtimeMs}`;
}
