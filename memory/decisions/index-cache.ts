// Caches the parsed and indexed records in two segments: a large one that is seldom rebuilt, and a small one for recent
// changes.
import { statSync } from "node:fs";
import { orNothing, type Problem } from "../../core/errors.ts";
import { Cache, guard } from "../../core/files/cache.ts";
import { buildId } from "../../core/files/shipped.ts";
import { stampOf } from "../../core/files/stamp.ts";
import type { Index } from "../../core/model/knowledge.ts";
import type { Depth, ParsedRecord } from "./record.ts";

/** A file that turned out not to be a record has neither `record` nor `problem`. */
export interface IndexedRecord {
  path: string;
  stamp: string;
  record?: ParsedRecord;
  problem?: Problem;
}

/** `entries[n]` is document `n` of `index`. */
export interface Segment {
  entries: IndexedRecord[];
  index: Index;
}

export interface RecordIndex {
  indexes: Index[];
  /** The entry for each document number, across all the indexes. A file that has changed or gone leaves a gap. */
  entries: (IndexedRecord | undefined)[];
}

const REBUILD_SHARE = 0.1;

const stampAt = (root: string, path: string, expected: boolean): string =>
  orNothing(() => `${stampOf(statSync(`${root}/${path}`))} ${Number(expected)}`) ?? "absent";

export async function loadRecordIndex(
  root: string,
  files: Map<string, boolean>,
  depth: Depth,
  cached: boolean,
): Promise<RecordIndex> {
  if (files.size === 0) return { indexes: [], entries: [] };
  const version = buildId();
  // Check only the top-level shape. With 1,500 records, a full schema would take longer than all the rest.
  const Stored = guard<Segment & { version: string }>((value) => {
    const segment = Object(value);
    return segment.version === version && Array.isArray(segment.entries) && typeof segment.index?.postings === "string";
  });
  const cache = cached ? new Cache(root, `decisions/${depth}`, Stored) : undefined;
  const stamps = new Map([...files].map(([path, expected]) => [path, stampAt(root, path, expected)]));
  const isFresh = ({ path, stamp }: IndexedRecord) => stamps.get(path) === stamp;
  const build = async (name: string, paths: string[], averages?: Index["averages"]) => {
    const { buildSegment } = await import("./build-segment.ts");
    const wanted = paths.map((path) => ({ path, stamp: stamps.get(path) ?? "", expected: files.get(path) ?? false }));
    const segment = buildSegment(root, wanted, depth, averages);
    return cache?.put(name, { ...segment, version }) ?? segment;
  };

  const settled = cache?.get("settled");
  const unchanged = new Set(settled?.entries.filter(isFresh).map(({ path }) => path));
  const changed = [...files.keys()].filter((path) => !unchanged.has(path));
  const segments: Segment[] = [];
  if (!settled || changed.length > files.size * REBUILD_SHARE) segments.push(await build("settled", [...files.keys()]));
  else if (changed.length === 0) segments.push(settled);
  else {
    const recent = cache?.get("recent");
    const isUsable =
      recent?.entries.length === changed.length &&
      recent.entries.every((entry) => isFresh(entry) && !unchanged.has(entry.path));
    segments.push(settled, isUsable ? recent : await build("recent", changed, settled.index.averages));
  }
  return {
    indexes: segments.map(({ index }) => index),
    entries: segments.flatMap(({ entries }) => entries.map((entry) => (isFresh(entry) ? entry : undefined))),
  };
}
