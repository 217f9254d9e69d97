// What one session has been told about the others, and where its tool hooks go on looking for a declaration.
import { withLock } from "../../../core/files/lock.ts";
import { readJson } from "../../../core/files/read.ts";
import { writeFile } from "../../../core/files/write.ts";
import { LOCAL } from "../../../core/layout.ts";
import { KIB } from "../../../core/limits.ts";
import { Watch } from "../validators.ts";

/** The file lies beside the session's other files, so that it is pruned with them. */
const fileOf = (id: string) => `${LOCAL}/sessions/watch-${Buffer.from(id).toString("hex").slice(-180)}.json`;

export const readWatch = (root: string, id: string): Watch | undefined => readJson(root, fileOf(id), Watch);

/** Whether to save the new offset. Rereading a short stretch of transcript is cheaper than a write. */
export const isWorthSaving = (watch: Watch, offset: number): boolean => Math.abs(offset - watch.offset) > 256 * KIB;

/**
 * Hooks of parallel tool calls run at once, and only one of them may give a warning. Most calls change nothing, so
 * `change` is tried without the lock first.
 */
export function updateWatch<T>(root: string, id: string, change: (watch: Watch) => T): T {
  const apply = () => {
    const stored = readWatch(root, id);
    const [watch, before] = [stored ?? Watch.parse({}), JSON.stringify(stored)];
    const result = change(watch);
    const after = JSON.stringify(watch);
    return { result, changed: after === before ? undefined : after };
  };
  const trial = apply();
  if (!trial.changed) return trial.result;
  return withLock(root, "watch", () => {
    const { result, changed } = apply();
    if (changed) writeFile(root, fileOf(id), changed);
    return result;
  });
}
