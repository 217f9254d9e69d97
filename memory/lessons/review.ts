// Which entries a finished retrospective has covered. It is kept by id and in this checkout, so that what is
// imported or pulled later still awaits one, however old it is.
import { readJson } from "../../core/files/read.ts";
import { writeFile } from "../../core/files/write.ts";
import { LOCAL } from "../../core/layout.ts";
import { isFailure } from "./entry.ts";
import type { JournalEntry } from "./schema.ts";
import { Review } from "./validators.ts";

const FILE = `${LOCAL}/retro.json`;

export function sinceLastReview(
  root: string,
  entries: readonly JournalEntry[],
): { at?: string; entries: JournalEntry[] } {
  const review = readJson(root, FILE, Review);
  const covered = new Set(review?.ids);
  return { at: review?.at, entries: entries.filter(({ id }) => !covered.has(id)) };
}

export function finishReview(root: string, entries: readonly JournalEntry[]): void {
  const ids = new Set([...(readJson(root, FILE, Review)?.ids ?? []), ...entries.map(({ id }) => id)]);
  writeFile(root, FILE, JSON.stringify({ at: new Date().toISOString(), ids: [...ids] }));
}

/** A run that failed through its commands or checks is not counted a second time. */
export function countFailures(entries: readonly JournalEntry[]): number {
  const explained = new Set(entries.map(({ run }) => run));
  return entries.filter((entry) => isFailure(entry) || (entry.outcome === "failure" && !explained.has(entry.id)))
    .length;
}
