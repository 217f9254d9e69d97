import { lstatSync } from "node:fs";
import { join } from "node:path";
import { digestOf, sha256 } from "../digest.ts";
import { askGit, git, namesIn } from "./git.ts";
import { PROJECT_CODE, withIndexCopy } from "./index-copy.ts";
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
    return { digest: sha256(updated ? entries : entries + JSON.stringify(loose)), loose };
  });
}

function markOf(root: string, path: string): string {
  const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
  return `${stats?.size} ${stats?.mtimeMs}`;
}
