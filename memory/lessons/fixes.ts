// What fixed each kind of failure. A hook asks for this, so the answers are kept in an index, to which only new and
// grown journal files are added.
import { statSync } from "node:fs";
import { shortNameOf } from "../../core/digest.ts";
import { attempt } from "../../core/errors.ts";
import { Cache } from "../../core/files/cache.ts";
import type { Log } from "../../core/files/log.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { type Failure, isFailure } from "./entry.ts";
import { allJournals } from "./journal.ts";
import type { JournalEntry } from "./schema.ts";
import { keyOf } from "./shape.ts";
import { FixIndex } from "./validators.ts";

/** What to tell an agent that has just met this failure, if it was ever fixed. */
export function knownFixFor(root: string, { error }: Failure): string | undefined {
  const known = indexFixes(root);
  if (known.length === 0) return undefined;
  const start = `${nameOf(error)}\t`;
  const rows = known.flatMap((fixes) => fixes.split("\n").find((row) => row.startsWith(start)) ?? []);
  const [, timestamp = "", action] = rows.sort().at(-1)?.split("\t") ?? [];
  // Quoted, because it is a record of what somebody did and may come from a teammate's journal.
  return action && `this failure is known. What fixed it on ${timestamp.slice(0, 10)}: ${JSON.stringify(action)}.`;
}

/** Unlike the pattern's id, this name can be worked out without loading `node:crypto`. */
const nameOf = (error: Failure["error"]) => shortNameOf(keyOf(error));

/** Brings the index up to date, and returns the rows of each journal that has any. */
export const indexFixes = (root: string): string[] =>
  allJournals(root).flatMap((journal, place) => fixesIn(root, journal, place) || []);

function fixesIn(root: string, journal: Log<JournalEntry>, place: number): string {
  const rows = fileRowsOf(root, journal.files());
  if (rows.length === 0) return "";
  const files = rows.join("\n");
  const [cache, key] = [new Cache(root, "fixes", FixIndex), `journal${place}`];
  const cached = cache.get(key) ?? { files: "", fixes: "" };
  if (cached.files === files) return cached.fixes;

  const sizes = new Map(rows.map(cellsOf));
  const known = cached.files.split("\n").filter(Boolean);
  // If a file has shrunk or gone, as on another branch, the index is built anew.
  const hasOnlyGrown = known.map(cellsOf).every(([file, size]) => (sizes.get(file) ?? -1) >= size);
  const indexed = new Set(hasOnlyGrown ? known : []);
  const added = rows.filter((row) => !indexed.has(row)).flatMap((row) => fixRowsOf(journal, cellsOf(row)[0]));
  const kept = hasOnlyGrown ? cached.fixes.split("\n").filter(Boolean) : [];
  // The rows sort by name and then by time, so the map keeps the latest of each name.
  const latest = new Map([...kept, ...added].sort().map((row) => [row.slice(0, row.indexOf("\t")), row]));
  return cache.put(key, { files, fixes: [...latest.values()].join("\n") }).fixes;
}

/** Files are named by the day they began, and a checkout writes only to its newest. The size of the others is final. */
function fileRowsOf(root: string, files: string[]): string[] {
  const dayOf = (file: string) => /\/(\d{4}-\d\d-\d\d)-\w+\.jsonl$/.exec(file)?.[1];
  const lastDay = dayOf(files.findLast(dayOf) ?? "");
  return files.map((file) => {
    const mayGrow = (dayOf(file) ?? lastDay) === lastDay;
    const size = mayGrow ? statSync(`${root}/${file}`, { throwIfNoEntry: false })?.size : Number.POSITIVE_INFINITY;
    return `${file}\t${size ?? 0}`;
  });
}

function cellsOf(row: string): [file: string, size: number] {
  const tab = row.lastIndexOf("\t");
  return [row.slice(0, tab), Number(row.slice(tab + 1))];
}

function fixRowsOf(journal: Log<JournalEntry>, file: string): string[] {
  const read = attempt(() => journal.readFile(file));
  return (read.problem ? [] : read.value.entries).flatMap(({ event }) => {
    const action = event.recovery?.successful && event.recovery.action;
    return action && isFailure(event) ? `${nameOf(event.error)}\t${oneLine(event.timestamp)}\t${oneLine(action)}` : [];
  });
}
