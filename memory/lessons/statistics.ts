import type { JournalEntry } from "./schema.ts";

export const DAY_MS = 24 * 3_600_000;

export const daysBefore = (now: number, days: number): string => new Date(now - days * DAY_MS).toISOString();

/** A fraction, which is 0 if the whole is 0. */
export const shareOf = (part: number, whole: number): number => (whole === 0 ? 0 : part / whole);

export const meanOf = (values: readonly number[]): number =>
  shareOf(
    values.reduce((sum, value) => sum + value, 0),
    values.length,
  );

export function medianOf(values: readonly number[]): number {
  const sorted = Float64Array.from(values).sort();
  return meanOf([sorted[(sorted.length - 1) >> 1] ?? 0, sorted[sorted.length >> 1] ?? 0]);
}

export const rounded = (value: number, places = 1): number => Number(value.toFixed(places));

export const percent = (share: number): string => `${Math.round(share * 100)}%`;

export const turnsOf = (runs: readonly JournalEntry[]): number[] =>
  runs.map(({ duration_turns }) => duration_turns).filter((turns) => turns !== undefined);
