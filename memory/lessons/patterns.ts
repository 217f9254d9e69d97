// Failures grouped by what they say, and ranked by what preventing them is worth.
import { type Group, groupBy, lastOf } from "../../core/groups.ts";
import { byCodeUnit } from "../../core/text/phrases.ts";
import type { Coverage } from "./coverage.ts";
import { type Category, type Failure, IMPACT, isFailure } from "./entry.ts";
import type { JournalEntry } from "./schema.ts";
import { patternOf } from "./shape.ts";

const PROPOSE_FROM = 9;
export const INCLUDE_FROM = 4;

export interface Pattern extends Coverage {
  id: string;
  category: Category;
  /** The message of the latest failure. */
  message: string;
  frequency: number;
  impact: number;
  score: number;
  action: "propose" | "include" | "leave";
  /** The stages and skills that met it. */
  skills: string[];
  /** What fixed it last. */
  fix?: string;
}

export type FailureGroups = ReadonlyMap<string, Group<Failure>>;

export function groupFailures(entries: readonly JournalEntry[]): FailureGroups {
  const known = new Map<string, string>();
  return groupBy(entries.filter(isFailure), ({ error }) => {
    const text = `${error.category} ${error.message}`;
    const pattern = known.get(text) ?? patternOf(error);
    known.set(text, pattern);
    return pattern;
  });
}

export function describePattern(id: string, failures: Group<Failure>, coverage: Coverage): Pattern {
  const { category, message } = lastOf(failures).error;
  const [frequency, impact] = [failures.length, IMPACT[category]];
  const score = frequency * impact * coverage.preventability;
  return {
    id,
    category,
    message,
    frequency,
    impact,
    ...coverage,
    score,
    action: score >= PROPOSE_FROM ? "propose" : score >= INCLUDE_FROM ? "include" : "leave",
    skills: [...new Set(failures.map(({ skill }) => skill))],
    fix: failures.findLast(({ recovery }) => recovery?.successful && recovery.action)?.recovery?.action,
  };
}

export const byScore = (a: Pattern, b: Pattern): number =>
  b.score - a.score || b.frequency - a.frequency || byCodeUnit(a.id, b.id);
