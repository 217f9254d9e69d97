// What each intent was offered and what of that it opened. Local, and appended to, since hooks run in parallel.
import { attempt } from "../core/errors.ts";
import { listFolder, readBytes } from "../core/files/read.ts";
import { addLinesToTally } from "../core/files/tally.ts";
import { type IntentRef, LOCAL } from "../core/layout.ts";

export type Use = "offered" | "opened";

const folderOf = (space: string) => `${LOCAL}/knowledge/${space}`;

export function usageOf(root: string, { space, id }: IntentRef): Record<Use, Set<string>> {
  const lines = (readBytes(root, `${folderOf(space)}/${id}`)?.toString() ?? "").split("\n");
  const pathsOf = (use: Use) =>
    new Set(lines.flatMap((line) => (line.startsWith(`${use} `) ? line.slice(use.length + 1) : [])));
  return { offered: pathsOf("offered"), opened: pathsOf("opened") };
}

/** A count that cannot be kept is no reason to stop the work. */
export function recordUse(root: string, intent: IntentRef, use: Use, paths: readonly string[]): void {
  attempt(() => {
    const known = usageOf(root, intent)[use];
    const lines = paths.filter((path) => !known.has(path)).map((path) => `${use} ${path}`);
    addLinesToTally(root, `${folderOf(intent.space)}/${intent.id}`, lines);
  });
}

export const usageIn = (root: string, space: string) =>
  listFolder(root, folderOf(space)).map(({ name }) => usageOf(root, { space, id: name }));
