// What each host's usage.ts is made of. Lines are checked by hand, since a long session has a hundred thousand.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Activity } from "../../core/cost.ts";
import { orNothing } from "../../core/errors.ts";

/** Reads tokens and times from a host's transcripts. */
export interface UsageReader {
  /** The transcripts of the session's sub-agents, at any depth. Those last written before `since` may be left out. */
  subagentsOf(transcript: string, session: string, since: number): string[];
  /** A line is looked at only if it holds one of these. Inside a message's text their quotes would be escaped. */
  needles: string[];
  activitiesIn(line: string, path: string): Activity[];
}

export const countOf = (value: unknown): number => (Number.isSafeInteger(value) ? Math.max(0, Number(value)) : 0);

/** Nothing if the line has no time. */
export function activityAt(timestamp: unknown, activity: Omit<Activity, "at">): Activity[] {
  const at = typeof timestamp === "string" ? Date.parse(timestamp) : Number(timestamp);
  return at > 0 ? [{ at, ...activity }] : [];
}

export const transcriptsBelow = (folder: string): string[] =>
  (orNothing(() => readdirSync(folder, { recursive: true, encoding: "utf8" })) ?? []).flatMap((name) =>
    name.endsWith(".jsonl") ? join(folder, name) : [],
  );
