// Reads an intent's audit trail, which has one shard for each clone that worked on it.
import { splitLines } from "../../core/text/encoding.ts";
import { byCodeUnit } from "../../core/text/phrases.ts";
import { fieldIn, nameIn } from "./markdown.ts";

export interface TrailEvent {
  /** In lower case, such as `gate_approved`. */
  type: string;
  /** ISO 8601, that of the event before it if it tells none, or else empty. */
  at: string;
  fields: ReadonlyMap<string, string>;
}

/** Oldest first. Times are whole seconds, so a shard's own order settles ties. */
export function parseTrail(shards: readonly string[]): TrailEvent[] {
  return shards
    .flatMap(eventsIn)
    .sort((a, b) => byCodeUnit(a.at, b.at))
    .filter(({ fields }) => !fields.get("workflow")?.startsWith("single-stage"));
}

function eventsIn(shard: string): TrailEvent[] {
  let at = "";
  return blocksIn(shard).flatMap((fields) => {
    const time = new Date(fields.get("timestamp")?.replaceAll("`", "").toUpperCase() ?? "");
    if (time.getTime()) at = time.toISOString();
    const type = nameIn(fields.get("event"));
    return type ? [{ type, at, fields }] : [];
  });
}

function blocksIn(shard: string): Map<string, string>[] {
  const blocks = [new Map<string, string>()];
  for (const line of splitLines(shard)) {
    const [key, value = ""] = fieldIn(line) ?? [];
    if (/^\s*(?:-{3,}\s*$|#{1,6}\s)/.test(line) || (key === "event" && blocks.at(-1)?.has(key))) blocks.push(new Map());
    const block = blocks.at(-1);
    if (key && !block?.has(key)) block?.set(key, value);
  }
  return blocks;
}
