// This checkout's second copy of each intent's log. Until a log is committed, a stash, a reset or a clean takes its
// newest events and leaves a log that still holds together, so only a copy can tell that they are gone.
import { appendFileSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { digestOf } from "../../core/digest.ts";
import { orNothing } from "../../core/errors.ts";
import type { LogFile } from "../../core/files/log.ts";
import { repositoryOf } from "../../core/files/root.ts";
import { prepare } from "../../core/files/write.ts";
import { eventsDir, type IntentRef, LOCAL, WORKSPACE } from "../../core/layout.ts";

export interface Home {
  base: string;
  folder: string;
}

/** For a project without git, or a sandbox that keeps `.git` read-only. Of git's commands only `clean -x` and `stash --all` reach it. */
export const localHome = (root: string): Home => ({ base: root, folder: `${LOCAL}/events` });

/** In the git folder of this working tree alone, since another worktree has logs of its own. */
export function gitHome(root: string): Home | undefined {
  const repository = repositoryOf(root);
  const project = repository && relative(repository.top, root);
  return (
    repository && { base: repository.gitDir, folder: `${WORKSPACE}/events${project && `-${digestOf(project, 8)}`}` }
  );
}

export const homesOf = (root: string): Home[] => [gitHome(root) ?? [], localHome(root)].flat();

export const folderIn = ({ folder }: Home, { space, id }: IntentRef): string => `${folder}/${space}/${id}`;

const namesIn = (folder: string) => (existsSync(folder) && orNothing(() => readdirSync(folder))) || [];
const sizeOf = (path: string) => orNothing(() => statSync(path, { throwIfNoEntry: false })?.size);
const nameOf = (file: string) => file.slice(file.lastIndexOf("/") + 1);

export const sealsIn = (text: string): string[] => text.match(/"hash":"[0-9a-f]{32}"/g) ?? [];

/** The intents that have a copy here. */
export const intentsIn = ({ base, folder }: Home): IntentRef[] =>
  namesIn(join(base, folder)).flatMap((space) => namesIn(join(base, folder, space)).map((id) => ({ space, id })));

/** Each file of the copy, with the file of the log that it stands for. */
export function filesOfCopy(root: string, ref: IntentRef, homes = homesOf(root)): { file: string; path: string }[] {
  return homes.flatMap((home) => {
    const folder = join(home.base, folderIn(home, ref));
    return namesIn(folder).map((name) => ({ file: `${eventsDir(ref)}/${name}`, path: join(folder, name) }));
  });
}

export const textAt = (path: string): string => orNothing(() => readFileSync(path, "utf8")) ?? "";

/** Adds what the copy lacks, and never takes from it. It is not flushed, and its failure stops nothing: the log is what counts. */
export function keepCopy(root: string, ref: IntentRef, log: readonly LogFile[]): void {
  const keepIn = (home: Home) => {
    for (const { file, text } of log) {
      const path = `${folderIn(home, ref)}/${nameOf(file)}`;
      const size = sizeOf(join(home.base, path)) ?? 0;
      if (size === Buffer.byteLength(text)) continue;
      const rest = restOf(text, size > 0 ? textAt(join(home.base, path)) : "");
      if (rest) appendFileSync(prepare(home.base, path), rest);
    }
    return true;
  };
  homesOf(root).some((home) => orNothing(() => keepIn(home)));
}

function restOf(text: string, kept: string): string {
  if (text.startsWith(kept)) return text.slice(kept.length);
  const known = new Set(sealsIn(kept));
  const lines = text.split("\n").filter((line) => sealsIn(line).some((seal) => !known.has(seal)));
  // On a line of their own, in case the copy's last one is torn.
  return lines.length > 0 ? `\n${lines.join("\n")}\n` : "";
}

/** Whether the copy holds an event that the log lacks. While the two agree, this reads no file. */
export function isCopyAhead(root: string, ref: IntentRef, log: readonly LogFile[]): boolean {
  const sizes = new Map(log.map(({ file, text }) => [file, Buffer.byteLength(text)]));
  const differing = filesOfCopy(root, ref).filter(({ file, path }) => sizeOf(path) !== sizes.get(file));
  if (differing.length === 0) return false;
  const present = new Set(log.flatMap(({ text }) => sealsIn(text)));
  return differing.some(({ path }) => sealsIn(textAt(path)).some((seal) => !present.has(seal)));
}
