import type { Stats } from "node:fs";

/** Stands for a file's content without reading it. The change time also moves with permissions, and no tool can set it back. */
export const stampOf = ({ size, mtimeMs, ctimeMs }: Stats): string => `${size} ${mtimeMs} ${ctimeMs}`;

/** The coarsest clock that a file system has. */
const TICK_MS = 2000;

/** Whether another write would give the file another stamp. One within the same tick might not. */
export const hasSettled = (stats: Stats): boolean => isOlderThan(stats, Date.now());

/** Whether the file was surely last changed before `time`. */
export const isOlderThan = ({ mtimeMs, ctimeMs }: Stats, time: number): boolean =>
  time - Math.max(mtimeMs, ctimeMs) > TICK_MS;
