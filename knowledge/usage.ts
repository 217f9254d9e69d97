// Logs which files each intent was offered and which it opened. The log is append-only, as hooks run in parallel.

import { attempt } from "../core/errors.ts";
import { listFolder, readBytes } from "../core/files/read.ts";
import { addLinesToTally } from "../core/files/tally.ts";
import { type IntentRef, LOCAL } from "../core/layout.ts";
import { byCodeUnit } from "../core/text/phrases.ts";
import type { Catalogue } from "./catalogue.ts";

export type Use = "offered" | "opened";

const folderOf = (space: string) => `${LOCAL}/knowledge/${space}`;

export function usageOf(root: string, { space, id }: IntentRef): Record<Use, Set<string>> {
  const lines = (readBytes(root, `${folderOf(space)}/${id}`)?.toString() ?? "").split("\n");
  const pathsOf = (use: Use) =>
    new Set(lines.flatMap((line) => (line.startsWith(`${use} `) ? line.slice(use.length + 1) : [])));
  return { offered: pathsOf("offered"), opened: pathsOf("opened") };
}

/** A failure is ignored, because a missed count is no reason to stop the work. */
export function recordUse(root: string, intent: IntentRef, use: Use, paths: readonly string[]): void {
  attempt(() => {
    const known = usageOf(root, intent)[use];
    const lines = paths.filter((path) => !known.has(path)).map((path) => `${use} ${path}`);
    addLinesToTally(root, `${folderOf(intent.space)}/${intent.id}`, lines);
  });
}

/** A file counts once for each intent, since a model that has read it need not open it again at the next stage. */
export function usageStats({ root, space, entries }: Catalogue) {
  const intents = listFolder(root, folderOf(space)).map(({ name }) => usageOf(root, { space, id: name }));
  const counts = new Map<string, { path: string; offered: number; opened: number }>();
  for (const { offered, opened } of intents) {
    for (const path of offered) {
      const count = counts.get(path) ?? { path, offered: 0, opened: 0 };
      counts.set(path, { path, offered: count.offered + 1, opened: count.opened + Number(opened.has(path)) });
    }
  }
  const files = [...counts.values()].sort(
    (a, b) => b.offered - a.offered || b.opened - a.opened || byCodeUnit(a.path, b.path),
  );
  const sum = (use: Use) => files.reduce((total, file) => total + file[use], 0);
  const never_offered = entries.filter(({ origin, path }) => origin !== "shipped" && !counts.has(path)).length;
  return { space, intents: intents.length, offered: sum("offered"), opened: sum("opened"), never_offered, files };
}
