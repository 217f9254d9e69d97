// The format of a log: lines of JSON that name their predecessors by hash, across any number of files.

import * as z from "zod/mini";
import { sha256 } from "./digest.ts";
import { type Problem, placeOf } from "./errors.ts";
import { isConflictMarker } from "./text/conflict-marker.ts";
import { splitLines } from "./text/encoding.ts";
import { byCodeUnit } from "./text/phrases.ts";
import { toJsonLine } from "./text/wire.ts";

const FORMAT = 1;

const Link = z.object({ v: z.literal(FORMAT), seq: z.number(), at: z.string(), prev: z.array(z.string()) });

export type Entry<Event> = z.infer<typeof Link> & { hash: string; event: Event; file: string; line: number };

export interface Chain<Event> {
  /** The entries whose whole past is intact, in one order for every reader. */
  entries: Entry<Event>[];
  /** The first thing that is wrong, if anything is. */
  damage?: Problem;
}

// The hash covers the bytes before it, so checking a line needs no canonical form of JSON.
const HASH_FIELD = /,"hash":"([0-9a-f]{32})"}$/;
const hashOf = (unsealed: string) => sha256(unsealed).slice(0, 32);

/** The lines that add `events` to a chain. The first names every entry that has no successor yet. */
export function extendChain(entries: readonly Entry<unknown>[], events: readonly object[], at: string): string {
  const succeeded = new Set(entries.flatMap(({ prev }) => prev));
  let prev = entries.map(({ hash }) => hash).filter((hash) => !succeeded.has(hash));
  let seq = entries.at(-1)?.seq ?? 0;
  let lines = "";
  for (const event of events) {
    const unsealed = toJsonLine({ v: FORMAT, seq: ++seq, at, ...event, prev }).slice(0, -1);
    prev = [hashOf(unsealed)];
    lines += `${unsealed},"hash":"${prev[0]}"}\n`;
  }
  return lines;
}

/** The lines of one file that are intact in themselves, whatever became of those before them. */
export function parseLines<Event>(file: string, text: string, schema: z.ZodMiniType<Event>) {
  const entries: Entry<Event>[] = [];
  const problems: Problem[] = [];
  const lines = splitLines(text).map((line) => line.trimEnd());
  lines.forEach((content, index) => {
    const isTorn = index === lines.length - 1 && !HASH_FIELD.test(content);
    if (isTorn || !content.trim()) return;
    const parsed = parseLine(content, schema, file, index + 1);
    if ("hash" in parsed) entries.push(parsed);
    else problems.push(parsed);
  });
  return { entries, problems };
}

/** With `known`, the texts hold only what came after that entry, and the chain starts at it. */
export function parseChain<Event>(
  files: readonly { file: string; text: string }[],
  schema: z.ZodMiniType<Event>,
  known?: Entry<Event>,
): Chain<Event> {
  const parsed = files.map(({ file, text }) => parseLines(file, text, schema));
  const problems = parsed.flatMap((each) => each.problems);
  const found = new Map(parsed.flatMap(({ entries }) => entries).map((entry) => [entry.hash, entry]));

  // `seq` counts past every entry that its writer saw, so this order never depends on a clock.
  const intact = new Map(known && [[known.hash, known]]);
  for (const entry of [...found.values()].sort((a, b) => a.seq - b.seq || byCodeUnit(a.hash, b.hash))) {
    if (entry.prev.every((hash) => intact.has(hash))) intact.set(entry.hash, entry);
    else problems.push(damaged(entry.file, entry.line, "an event before this one is missing"));
  }
  return { entries: [...intact.values()], damage: problems.find(({ code }) => code === "NEWER_FORMAT") ?? problems[0] };
}

function parseLine<Event>(content: string, schema: z.ZodMiniType<Event>, file: string, line: number) {
  let data: unknown;
  try {
    data = JSON.parse(content);
  } catch {
    return damaged(file, line, isConflictMarker(content) ? "a merge left conflict markers" : "this line is not JSON");
  }
  if (Number((data as { v?: unknown } | null)?.v) > FORMAT) return newerFormat(file, line);

  const seal = HASH_FIELD.exec(content);
  if (!seal?.[1] || seal[1] !== hashOf(content.slice(0, seal.index))) {
    return damaged(file, line, "this event was changed after it was written");
  }
  const [link, event] = [Link.safeParse(data), schema.safeParse(data)];
  // It is sealed, so a release that knows more kinds of event wrote it.
  if (!link.success || !event.success) return newerFormat(file, line);
  const { v, seq, at, prev } = link.data;
  return { v, seq, at, prev, hash: seal[1], event: event.data, file, line };
}

const damaged = (file: string, line: number, cause: string): Problem => ({
  code: "LOG_DAMAGED",
  file,
  line,
  message: `${placeOf(file, line)}: ${cause}.`,
  fix: "Run `aidlc doctor --fix`. If that cannot repair it, run `aidlc abandon` and start again; the documents and the code stay.",
});

const newerFormat = (file: string, line: number): Problem => ({
  code: "NEWER_FORMAT",
  file,
  line,
  message: `${placeOf(file, line)}: written by a newer aidlc, and left untouched.`,
  fix: "Upgrade aidlc.",
});
