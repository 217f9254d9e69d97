// The search index, kept in segments so that an edit reindexes one file and not all. A segment lists the versions of
// its files, so one that is outdated, or was written by another process, never gives a wrong result.

import { attempt, orNothing } from "../core/errors.ts";
import { readBytes } from "../core/files/read.ts";
import { writeFile } from "../core/files/write.ts";
import { LOCAL } from "../core/layout.ts";
import { MIB } from "../core/limits.ts";
import { buildIndex, type Fields } from "../core/text/rank.ts";
import type { Section } from "../core/text/sections.ts";
import { terms } from "../core/text/terms.ts";
import type { Valid } from "../core/validator.ts";
import { type Catalogue, type CataloguedFile, cacheKey } from "./catalogue.ts";
import { readPage, sectionsOfPage } from "./page.ts";
import { SegmentHeader } from "./validators.ts";

export interface Segment extends Stored {
  /** For each key, the file if that version is still the current one. */
  entries: (CataloguedFile | undefined)[];
}

const FILE_WEIGHTS = { title: 4, headings: 2, body: 1 };
const PASSAGE_WEIGHTS = { heading: 3, body: 1 };

/** The most text in one segment, which bounds the memory that indexing takes. */
const SEGMENT_BYTES = 2 * MIB;
/** A longer section is searched in parts, so that a result points at something that one can read. */
const PASSAGE_CHARACTERS = 4000;

export function loadSegments({ root, space, entries }: Catalogue): Segment[] {
  const pending = new Map(entries.map((entry) => [entry.key, entry]));
  const take = (key: string) => {
    const entry = pending.get(key);
    pending.delete(key);
    return entry;
  };
  const slots: Segment[] = [];
  for (let stored = readSegment(root, space, 0); stored; stored = readSegment(root, space, slots.length)) {
    slots.push({ ...stored, entries: stored.keys.map(take) });
  }

  const { loose, freed } = freeSegments(slots, [...pending.values()]);
  const store = (slot: number, batch: CataloguedFile[], model?: Segment) => {
    const stored = buildSegment(batch, model);
    writeSegment(root, space, slot, stored);
    slots[slot] = { ...stored, entries: batch };
    return slots[slot];
  };
  let model = slots.find((segment, slot) => !freed.includes(slot) && bytesOf(segment.entries) >= SEGMENT_BYTES / 32);
  for (const batch of batchesOf(loose)) {
    const segment = store(freed.shift() ?? slots.length, batch, model);
    model ??= segment;
  }
  for (const slot of freed) if (slots[slot]?.keys.length) store(slot, []);
  return slots;
}

const bytesOf = (entries: readonly (CataloguedFile | undefined)[]) =>
  entries.reduce((sum, each) => sum + (each?.bytes ?? 0), 0);

/**
 * Frees the segments that are mostly outdated, or no larger than what has to be indexed anyway. Segments thus double in
 * size as they merge, so they stay few and no file is reindexed often.
 */
function freeSegments(slots: Segment[], loose: CataloguedFile[]) {
  const freed: number[] = [];
  const bySize = slots.map(({ entries }, slot) => ({ slot, entries, bytes: bytesOf(entries) }));
  for (const { slot, entries, bytes } of bySize.sort((a, b) => a.bytes - b.bytes)) {
    const current = entries.filter((entry) => entry !== undefined);
    if (current.length * 2 >= entries.length && bytes > Math.min(bytesOf(loose), SEGMENT_BYTES / 2)) continue;
    freed.push(slot);
    for (const entry of current) loose.push(entry);
  }
  return { loose, freed };
}

function* batchesOf(entries: CataloguedFile[]): Generator<CataloguedFile[]> {
  let [start, bytes] = [0, 0];
  for (const [at, entry] of entries.entries()) {
    bytes += entry.bytes;
    if (bytes < SEGMENT_BYTES && at < entries.length - 1) continue;
    yield entries.slice(start, at + 1);
    [start, bytes] = [at + 1, 0];
  }
}

/** Uses the average field lengths of `model`, so that scores are comparable across segments. */
function buildSegment(entries: CataloguedFile[], model?: Segment): Stored {
  const files: Fields<keyof typeof FILE_WEIGHTS>[] = [];
  const passages: Fields<keyof typeof PASSAGE_WEIGHTS>[] = [];
  const outlines = entries.map((entry) => {
    const { path, facts } = entry;
    const own = sectionsOfPage(path, readPage(entry).text ?? "").flatMap(passagesOf);
    const whole = { headings: [] as string[], body: [] as string[] };
    for (const passage of own) {
      const [heading, body] = [terms(passage.heading), terms(passage.body.join("\n"))];
      passages.push({ heading, body });
      for (const term of heading) whole.headings.push(term);
      for (const term of body) whole.body.push(term);
    }
    const name = path.replace(/^aidlc\/.*?\/knowledge\/(?:aidlc-[^/]*\/)?|\.\w+$/gi, "");
    files.push({
      title: [...new Set(terms(`${name} ${facts.title} ${facts.summary ?? ""} ${facts.tags ?? ""}`))],
      ...whole,
    });
    return own.map(({ lines, heading }) => `${lines.join(" ")} ${heading.slice(0, 200)}`);
  });
  return {
    keys: entries.map(({ key }) => key),
    counts: outlines.map((outline) => outline.length),
    outlines: outlines.map((outline) => outline.join("\n")),
    files: buildIndex(files, FILE_WEIGHTS, model?.files.averages),
    passages: buildIndex(passages, PASSAGE_WEIGHTS, model?.passages.averages),
  };
}

function passagesOf(section: Section): Section[] {
  const { body, lines } = section;
  const bodyStart = lines[1] - body.length + 1;
  const passages: Section[] = [];
  let [start, size] = [0, 0];
  const cut = (end: number) => {
    const first = start === 0 ? lines[0] : bodyStart + start;
    passages.push({ ...section, lines: [first, bodyStart + end - 1], body: body.slice(start, end) });
    [start, size] = [end, 0];
  };
  body.forEach((line, at) => {
    // Cut at the start of a paragraph, or anywhere once the passage is twice too long.
    if (line && size > (body[at - 1] ? 2 : 1) * PASSAGE_CHARACTERS) cut(at);
    size += line.length + 1;
  });
  cut(body.length);
  return passages;
}

export interface Place {
  heading: string;
  lines: [first: number, last: number];
}

export function placeIn(outline: string, passage: number): Place {
  const [first, last, ...heading] = (outline.split("\n", passage + 1)[passage] ?? "1 1").split(" ");
  return { heading: heading.join(" "), lines: [Number(first), Number(last)] };
}

// A segment's cache file is a line of JSON followed by its two lists of postings, raw. Parsing megabytes of postings as
// JSON would take a third of a search's time.

type Stored = Omit<Valid<typeof SegmentHeader>, "lengths">;

const fileOf = (space: string, slot: number) => `${LOCAL}/cache/knowledge/${cacheKey(space, slot)}.index`;

/** A damaged file is treated as absent. */
function readSegment(root: string, space: string, slot: number): Stored | undefined {
  return orNothing(() => {
    const bytes = readBytes(root, fileOf(space, slot));
    if (!bytes) return undefined;
    const start = bytes.indexOf("\n") + 1;
    const { lengths, ...stored } = SegmentHeader.parse(JSON.parse(bytes.toString("utf8", 0, start)));
    const middle = start + lengths[0];
    stored.files.postings = bytes.toString("latin1", start, middle);
    stored.passages.postings = bytes.toString("latin1", middle);
    return middle + lengths[1] === bytes.length ? stored : undefined;
  });
}

function writeSegment(root: string, space: string, slot: number, { files, passages, ...rest }: Stored): void {
  const header = {
    ...rest,
    files: { ...files, postings: "" },
    passages: { ...passages, postings: "" },
    lengths: [files.postings.length, passages.postings.length],
  };
  const parts = [Buffer.from(`${JSON.stringify(header)}\n`), Buffer.from(files.postings + passages.postings, "latin1")];
  attempt(() => writeFile(root, fileOf(space, slot), Buffer.concat(parts)));
}
