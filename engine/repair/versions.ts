// Earlier states of the engine's own files, from the history of this branch.
import { askGit, namesIn } from "../../core/files/git.ts";

const MOST_COMMITS = 50;

/** The texts that a file has had in commits, newest first. Git is asked for each only when it is wanted. */
export function* committedTexts(root: string, file: string): Generator<string> {
  const commits = askGit(root, [
    "rev-list",
    "--full-history",
    `--max-count=${MOST_COMMITS}`,
    "HEAD",
    "--",
    `:(literal)${file}`,
  ]);
  for (const commit of commits ? commits.split("\n") : []) {
    const text = askGit(root, ["cat-file", "blob", `${commit}:./${file}`]);
    if (text) yield `${text}\n`;
  }
}

/** Every file that a commit has had in the folder. */
export function committedFiles(root: string, folder: string): string[] {
  const args = [
    "log",
    "--no-show-signature",
    "--full-history",
    "--no-renames",
    "--format=",
    "--name-only",
    "--relative",
    "-z",
  ];
  const names = askGit(root, [...args, "--", `:(literal)${folder}`]);
  return [...new Set(namesIn(names))];
}

export function firstOf<T>(items: Iterable<T>, fits: (item: T) => boolean): T | undefined {
  for (const item of items) if (fits(item)) return item;
  return undefined;
}
