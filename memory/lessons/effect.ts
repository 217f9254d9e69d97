// Did a rule work? How often its failure came before it was approved, and since.
import type { Failure, JournalEntry } from "./entry.ts";
import { DAY_MS, rounded } from "./figures.ts";

/** Once may be a session that began before the rule did. */
const KEEPS_FAILING_FROM = 2;

export interface Period {
  failures: number;
  runs: number;
  /** The share of the runs that met the failure. Null without a run, or if it only happens outside runs. */
  rate: number | null;
  /** From the first failure to the approval, or from then to now; at least 1. */
  days: number;
}

export interface Effect {
  before: Period;
  after: Period;
  effect: "working" | "keeps failing" | "too early";
}

export function effectOf(
  since: string,
  failures: readonly Failure[],
  runs: readonly JournalEntry[],
  now: number,
): Effect {
  const ids = new Set(failures.map(({ run, id }) => run ?? id));
  const hit = runs.filter(({ id }) => ids.has(id));
  const periodOf = (isIn: (entry: JournalEntry) => boolean, ms: number): Period => {
    const count = runs.filter(isIn).length;
    const rate = count > 0 && hit.length > 0 ? rounded(hit.filter(isIn).length / count, 3) : null;
    return { failures: failures.filter(isIn).length, runs: count, rate, days: Math.max(1, Math.round(ms / DAY_MS)) };
  };
  const approved = Date.parse(since);
  const before = periodOf(
    ({ timestamp }) => timestamp <= since,
    approved - Date.parse(failures[0]?.timestamp ?? since),
  );
  const after = periodOf(({ timestamp }) => timestamp > since, now - approved);
  if (after.failures >= KEEPS_FAILING_FROM) return { before, after, effect: "keeps failing" };
  const isRarer =
    before.rate !== null
      ? after.rate !== null && after.rate < before.rate
      : after.days > before.days && after.failures < before.failures;
  return { before, after, effect: isRarer ? "working" : "too early" };
}
