// Keeps a second copy of each intent's log in this checkout. A stash, a reset or a clean can take a log's uncommitted
// events and leave it valid, so only a copy can show that they are gone.
import { appendFileSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { digestOf } from "../../core/digest.ts";
import { orNothing } from "../../core/errors.ts";
import type { LogFile } from "../../core/files/log.ts";
import { repositoryOf } from "../../core/files/root.ts";
import { prepare } from "../../core/files/write.ts";
import { eventsDir, type IntentRef, LOCAL, WORKSPACE } from "../../core/layout.ts";

export interface CopyLocation {
  base: string;
  folder: string;
}

/** Where the copy goes without git, or if `.git` is read-only. Only `git clean -x` and `git stash --all` remove it. */
export const localLocation = (root: string): CopyLocation => ({ base: root, folder: `${LOCAL}/events` });

/** The usual place: the git folder of this working tree alone, since another worktree has logs of its own. */
export function gitLocation(root: string): CopyLocation | undefined {
  const repository = repositoryOf(root);
  const project = repository && relative(repository.top, root);
  return (
    repository && { base: repository.gitDir, folder: `${WORKSPACE}/events${project && `-${digestOf(project, 8)}`}` }
  );
}

export const locationsOf = (root: string): CopyLocation[] => [gitLocation(root) ?? [], localLocation(root)].flat();

export const folderIn = ({ folder }: CopyLocation, { space, id }: IntentRef): string => `${folder}/${space}/${id}`;

const namesIn = (folder: string) => (existsSync(folder) && orNothing(() => readdirSync(folder))) || [];
const sizeOf = (path: string) => orNothing(() => statSync(path, { throwIfNoEntry: false })?.size);
const nameOf = (file: string) => file.slice(file.lastIndexOf("/") + 1);

export const hashFieldsIn = (text: string): string[] => text.match(/"hash":"[0-9a-f]{32}"/g) ?? [];

/** The intents that have a copy here. */
export const intentsIn = ({ base, folder }: CopyLocation): IntentRef[] =>
  namesIn(join(base, folder)).flatMap((space) => namesIn(join(base, folder, space)).map((id) => ({ space, id })));

/** Each file of the copy, with the file of the log that it stands for. */
export function filesOfCopy(root: string, ref: IntentRef, homes = locationsOf(root)): { file: string; path: string }[] {
  return homes.flatMap((home) => {
    const folder = join(home.base, folderIn(home, ref));
    return namesIn(folder).map((name) => ({ file: `${eventsDir(ref)}/${name}`, path: join(folder, name) }));
  });
}

export const textAt = (path: string): string => orNothing(() => readFileSync(path, "utf8")) ?? "";

/** Appends what the copy lacks. It is not flushed and its failure is ignored, because the log is what counts. */
export function keepCopy(root: string, ref: IntentRef, log: readonly LogFile[]): void {
  const keepIn = (home: CopyLocation) => {
    for (const { file, text } of log) {
      const path = `${folderIn(home, ref)}/${nameOf(file)}`;
      const size = sizeOf(join(home.base, path)) ?? 0;
      if (size === Buffer.byteLength(text)) continue;
      const rest = restOf(text, size > 0 ? textAt(join(home.base, path)) : "");
      if (rest) appendFileSync(prepare(home.base, path), rest);
    }
    return true;
  };
  locationsOf(root).some((home) => orNothing(() => keepIn(home)));
}

function restOf(text: string, kept: string): string {
  if (text.startsWith(kept)) return text.slice(kept.length);
  const known = new Set(hashFieldsIn(kept));
  const lines = text.split("\n").filter((line) => hashFieldsIn(line).some((hash) => !known.has(hash)));
  // Start on a new line, in case the copy's last line is torn.
  return lines.length > 0 ? `\n${lines.join("\n")}\n` : "";
}

/** Whether the copy holds an event that the log lacks. While the two agree, this reads no file. */
export function isCopyAhead(root: string, ref: IntentRef, log: readonly LogFile[]): boolean {
  const sizes = new Map(log.map(({ file, text }) => [file, Buffer.byteLength(text)]));
  const differing = filesOfCopy(root, ref).filter(({ file, path }) => sizeOf(path) !== sizes.get(file));
  if (differing.length === 0) return false;
  const present = new Set(log.flatMap(({ text }) => hashFieldsIn(text)));
  return differing.some(({ path }) => hashFieldsIn(textAt(path)).some((hash) => !present.has(hash)));
}
