// The eight ways in which a retrospective looks at the journal.
import { type Group, groupBy, lastOf } from "../../core/groups.ts";
import { foldName } from "../../core/text/phrases.ts";
import { type Category, type Failure, isFailure, isRun } from "./entry.ts";
import type { FailureGroups, Pattern } from "./patterns.ts";
import type { JournalEntry } from "./schema.ts";
import { DAY_MS, daysBefore, meanOf, medianOf, rounded, turnsOf } from "./statistics.ts";

export const SLOW_RECOVERY = 2;
export const SEVERE_RECOVERY = 5;
const RISING = 0.3;

/** These failures have causes that exist before the work starts, so a check beforehand would find them. */
const PRECONDITIONS: readonly Category[] = ["env", "config", "merge"];

export interface AxesInput {
  /** The entries under review, and their failures. */
  entries: readonly JournalEntry[];
  groups: FailureGroups;
  patterns: readonly Pattern[];
  /** The whole journal, for what is measured against the past. */
  history: readonly JournalEntry[];
  /** The project's skills and stages. */
  known: readonly string[];
  now: number;
}

export type Axes = ReturnType<typeof axesOf>;

export function axesOf({ entries, groups, patterns, history, known, now }: AxesInput) {
  const idsOf = (wanted: (pattern: Pattern) => boolean) => patterns.filter(wanted).map(({ id }) => id);
  const allRuns = history.filter(isRun);
  const recorded = new Set(Array.from(new Set(history.map(({ skill }) => skill)), foldName));
  return {
    recurring: idsOf(({ frequency }) => frequency >= 2),
    instruction_gaps: { patterns: idsOf(({ preventability }) => preventability === 3), revised: oftenRevised(entries) },
    missing_guards: idsOf(({ category, preventability }) => PRECONDITIONS.includes(category) && preventability > 1),
    slow_recovery: slowRecoveries(groups),
    env_clusters: envClusters(entries),
    slow_stages: slowStages(entries.filter(isRun), allRuns),
    trend: trendOf(allRuns, now),
    no_records: known.filter((name) => !recorded.has(foldName(name))),
  };
}

/** If people keep correcting a stage, its instructions probably lack something. */
function oftenRevised(entries: readonly JournalEntry[]) {
  const revisions = entries.filter(({ kind }) => kind === "revision");
  return [...groupBy(revisions, ({ skill }) => skill)]
    .filter(([, group]) => group.length >= 2)
    .map(([skill, group]) => ({
      skill,
      count: group.length,
      notes: group.slice(-3).flatMap(({ note }) => note ?? []),
    }));
}

function slowRecoveries(groups: FailureGroups) {
  return [...groups]
    .flatMap(([pattern, failures]) => {
      const slow = failures.map(({ recovery }) => recovery?.turns_spent ?? 0).filter((turns) => turns > SLOW_RECOVERY);
      const turns = slow.reduce((most, each) => Math.max(most, each), 0);
      return slow.length > 0 ? { pattern, count: slow.length, turns, severe: turns > SEVERE_RECOVERY } : [];
    })
    .sort((a, b) => b.turns - a.turns);
}

/** A cluster is two or more `env` failures, each within a day of the one before. */
function envClusters(entries: readonly JournalEntry[]) {
  const clusters: Group<Failure>[] = [];
  for (const entry of entries) {
    if (!isFailure(entry) || entry.error.category !== "env") continue;
    const cluster = clusters.at(-1);
    if (cluster && Date.parse(entry.timestamp) - Date.parse(lastOf(cluster).timestamp) <= DAY_MS) cluster.push(entry);
    else clusters.push([entry]);
  }
  return clusters
    .filter((cluster) => cluster.length >= 2)
    .map((cluster) => ({ from: cluster[0].timestamp, to: lastOf(cluster).timestamp, count: cluster.length }))
    .sort((a, b) => b.count - a.count);
}

/** A stage that is usually slow is compared with all runs. Any other is compared with its own earlier runs. */
function slowStages(runs: readonly JournalEntry[], allRuns: readonly JournalEntry[]) {
  const overall = medianOf(turnsOf(allRuns));
  const past = groupBy(allRuns, ({ skill }) => skill);
  return [...groupBy(runs, ({ skill }) => skill)].flatMap(([skill, own]) => {
    const usual = medianOf(turnsOf(past.get(skill) ?? []));
    const [against, median] = usual > 2 * overall ? (["all", overall] as const) : (["own", usual] as const);
    const slow = turnsOf(own).filter((turns) => turns > 2 * median);
    return slow.length > 0 ? { skill, runs: slow.length, turns: rounded(meanOf(slow)), median, against } : [];
  });
}

/** Compares the mean turns of the last seven days with the seven before: for all runs (`skill: null`), and by skill. */
function trendOf(allRuns: readonly JournalEntry[], now: number) {
  const [weekAgo, twoWeeksAgo] = [daysBefore(now, 7), daysBefore(now, 14)];
  const recent = allRuns.filter(({ timestamp }) => timestamp >= twoWeeksAgo);
  return [[null, recent] as const, ...groupBy(recent, ({ skill }) => skill)].flatMap(([skill, runs]) => {
    const current = meanOf(turnsOf(runs.filter(({ timestamp }) => timestamp >= weekAgo)));
    const previous = meanOf(turnsOf(runs.filter(({ timestamp }) => timestamp < weekAgo)));
    if (current === 0 || previous === 0) return [];
    const change = rounded(current / previous - 1, 4);
    return { skill, this_week: rounded(current), last_week: rounded(previous), change, flagged: change >= RISING };
  });
}
