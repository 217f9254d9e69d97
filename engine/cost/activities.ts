// Reads a session's transcripts, its sub-agents' included. Each line is read once, since they grow to many megabytes.
import { statSync } from "node:fs";
import { type Activity, idOfMark } from "../../core/cost.ts";
import { digestOf } from "../../core/digest.ts";
import { orNothing } from "../../core/errors.ts";
import { Cache, guard } from "../../core/files/cache.ts";
import { searchLines } from "../../core/files/lines.ts";
import { buildId } from "../../core/files/shipped.ts";
import { MIB } from "../../core/limits.ts";
import { jsonIn } from "../../core/text/json.ts";
import { HOSTS } from "../../protocols/hosts/index.ts";
import type { StoredMark } from "./validators.ts";

/** By the path of each transcript, how far it has been read and what it held. */
type Readings = Record<string, { offset: number; activities: Activity[] }>;
const Readings = guard<Readings>(
  (value) => value instanceof Object && Object.values(value).every((each) => Array.isArray(each?.activities)),
);

/** The prompt that led to an intent is looked for this far before its first stage. */
const LEAD_IN = { bytes: MIB, ms: 30 * 60_000 };

/** From the session's `first` mark on an intent. The `last` one names its transcript, which a host may have moved. */
export async function activitiesOf(root: string, first: StoredMark, last: StoredMark): Promise<Activity[]> {
  const { transcript, session, host } = last;
  const reader = await HOSTS.find(({ name }) => name === host)?.usage?.();
  if (!reader || !transcript) return [];
  const cache = new Cache(root, "activities", Readings);
  const key = digestOf([idOfMark(first), transcript, buildId()]);
  const readings = cache.get(key) ?? {};
  readings[transcript] ??= { offset: Math.max(0, (first.bytes ?? 0) - LEAD_IN.bytes), activities: [] };

  let hasGrown = false;
  const since = first.at - LEAD_IN.ms;
  for (const path of [transcript, ...reader.subagentsOf(transcript, session, since)]) {
    const [stats, known] = [orNothing(() => statSync(path)), readings[path]];
    if (!stats || stats.mtimeMs < since || stats.size === known?.offset) continue;
    // A file that has shrunk was written afresh.
    const { offset: from, activities } = known && known.offset < stats.size ? known : { offset: 0, activities: [] };
    const search = { from, needles: reader.needles, isWhole: (line: string) => jsonIn(line) !== undefined };
    const offset = searchLines(path, search, (line) => {
      for (const activity of reader.activitiesIn(line, path)) {
        // A sub-agent's prompt comes from the agent, which was not waiting for anyone.
        const isBrief = activity.kind === "prompt" && path !== transcript;
        if (activity.at >= since) activities.push(isBrief ? { ...activity, kind: "result" } : activity);
      }
    });
    readings[path] = { offset, activities };
    hasGrown ||= offset !== from;
  }
  if (hasGrown) cache.put(key, readings);
  return Object.values(readings).flatMap(({ activities }) => activities);
}
