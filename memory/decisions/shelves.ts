// Parsed and indexed files, cached on two shelves: the many that have not changed, and the few that have.
import { statSync } from "node:fs";
import * as z from "zod/mini";
import type { Problem } from "../../core/errors.ts";
import { Cache } from "../../core/files/cache.ts";
import { buildId } from "../../core/files/shipped.ts";
import { stampOf } from "../../core/files/stamp.ts";
import type { Index } from "../../core/text/rank.ts";
import type { Depth, ParsedRecord } from "./record.ts";

/** A file that is no record has neither of the two. */
export interface IndexedRecord {
  path: string;
  stamp: string;
  record?: ParsedRecord;
  problem?: Problem;
}

/** `entries[n]` is document `n` of `index`. */
export interface Shelf {
  entries: IndexedRecord[];
  index: Index;
}

export interface Shelves {
  indexes: Index[];
  /** By document, through all the indexes. A file that has since changed or gone leaves a gap. */
  entries: (IndexedRecord | undefined)[];
}

const REBUILD_SHARE = 0.1;

function stampAt(root: string, path: string, expected: boolean): string {
  try {
    return `${stampOf(statSync(`${root}/${path}`))} ${Number(expected)}`;
  } catch {
    return "absent";
  }
}

export async function loadShelves(
  root: string,
  files: Map<string, boolean>,
  depth: Depth,
  cached: boolean,
): Promise<Shelves> {
  if (files.size === 0) return { indexes: [], entries: [] };
  const version = buildId();
  // Only the outline is checked: a schema would take longer over 1,500 records than all the rest.
  const Stored = z.custom<Shelf & { version: string }>((value) => {
    const shelf = Object(value);
    return shelf.version === version && Array.isArray(shelf.entries) && typeof shelf.index?.postings === "string";
  });
  const cache = cached ? new Cache(root, `decisions/${depth}`, Stored) : undefined;
  const stamps = new Map([...files].map(([path, expected]) => [path, stampAt(root, path, expected)]));
  const isFresh = ({ path, stamp }: IndexedRecord) => stamps.get(path) === stamp;
  const fill = async (name: string, paths: string[], averages?: Index["averages"]) => {
    const { fillShelf } = await import("./fill-shelf.ts");
    const wanted = paths.map((path) => ({ path, stamp: stamps.get(path) ?? "", expected: files.get(path) ?? false }));
    const shelf = fillShelf(root, wanted, depth, averages);
    return cache?.put(name, { ...shelf, version }) ?? shelf;
  };

  const settled = cache?.get("settled");
  const held = new Set(settled?.entries.filter(isFresh).map(({ path }) => path));
  const changed = [...files.keys()].filter((path) => !held.has(path));
  const shelves: Shelf[] = [];
  if (!settled || changed.length > files.size * REBUILD_SHARE) shelves.push(await fill("settled", [...files.keys()]));
  else if (changed.length === 0) shelves.push(settled);
  else {
    const recent = cache?.get("recent");
    const serves =
      recent?.entries.length === changed.length &&
      recent.entries.every((entry) => isFresh(entry) && !held.has(entry.path));
    shelves.push(settled, serves ? recent : await fill("recent", changed, settled.index.averages));
  }
  return {
    indexes: shelves.map(({ index }) => index),
    entries: shelves.flatMap(({ entries }) => entries.map((entry) => (isFresh(entry) ? entry : undefined))),
  };
}
