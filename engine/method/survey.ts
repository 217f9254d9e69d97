// Notes on each package of the codebase, kept per space so that later work starts from them.

import { posix } from "node:path";
import { digestOfText } from "../../core/digest.ts";
import { askGit, filesChangedSince } from "../../core/files/git.ts";
import { PROJECT_CODE } from "../../core/files/index-copy.ts";
import { listFolder, readText } from "../../core/files/read.ts";
import { writeFile } from "../../core/files/write.ts";
import { codebaseDir } from "../../core/layout.ts";
import { memoize } from "../../core/memoize.ts";
import type { SurveyItem } from "../../core/model/directives.ts";
import { hasContent } from "../../core/text/scan.ts";
import { terms } from "../../core/text/terms.ts";
import { packageOf } from "./workspace.ts";

const STAMP = /\s*<!-- aidlc: surveyed at ([0-9a-f]{40,64}), text (\w+) -->\s*$/;
const MOST_PACKAGES = 12;
const MOST_CHANGED = 20;

const notesFile = (space: string, folder: string) =>
  `${codebaseDir(space)}/${folder === "." ? "_root" : folder.replaceAll("/", "--")}.md`;

/** The packages that a request names, or all of them if it names none. */
function concerned(folders: string[], request: string): string[] {
  const asked = new Set(terms(request));
  const named = folders.filter((folder) => terms(posix.basename(folder)).some((term) => asked.has(term)));
  return named.length > 0 ? named : folders;
}

/** The packages to read for a request: those without notes, and those that have changed since their notes. */
export function surveyFor(root: string, space: string, folders: string[], request: string): SurveyItem[] {
  const changedSince = memoize((commit: string) =>
    filesChangedSince(root, commit, PROJECT_CODE)?.filter((path) => /^[^.]/.test(path)),
  );

  const items = concerned(folders, request).flatMap((folder): SurveyItem[] => {
    const item = { package: folder, notes: notesFile(space, folder) };
    const commit = STAMP.exec(readText(root, item.notes) ?? "")?.[1];
    const changed = commit ? changedSince(commit)?.filter((path) => packageOf(path, folders) === folder) : undefined;
    if (changed?.length === 0) return [];
    return [changed && changed.length <= MOST_CHANGED ? { ...item, changed } : item];
  });
  return items.slice(0, MOST_PACKAGES);
}

export function notesFor(root: string, space: string, folders: string[], request: string): string[] {
  const kept = listFolder(root, codebaseDir(space)).map(({ name }) => `${codebaseDir(space)}/${name}`);
  const wanted = concerned(folders, request).map((folder) => notesFile(space, folder));
  return wanted.filter((path) => kept.includes(path)).slice(0, MOST_PACKAGES);
}

/** Stamps each note that has been edited since its last stamp with the current commit. */
export function stampNotes(root: string, space: string): void {
  const head = askGit(root, ["rev-parse", "--verify", "--quiet", "HEAD"]);
  for (const { name } of head ? listFolder(root, codebaseDir(space)) : []) {
    const path = `${codebaseDir(space)}/${name}`;
    const text = name.endsWith(".md") ? (readText(root, path) ?? "") : "";
    const body = text.replace(/\s*<!-- aidlc: surveyed at [^>]*-->/g, "").trimEnd();
    const digest = digestOfText(body).slice(0, 12);
    if (hasContent(body) && STAMP.exec(text)?.[2] !== digest)
      writeFile(root, path, `${body}\n\n<!-- aidlc: surveyed at ${head}, text ${digest} -->\n`);
  }
}
