// Searches the knowledge of a space.

import { attempt } from "../core/errors.ts";
import { provideShipped } from "../core/files/shipped.ts";
import { splitLines } from "../core/text/encoding.ts";
import { byCodeUnit, oneLine } from "../core/text/phrases.ts";
import { type Query, queryOf, scoresOf } from "../core/text/rank.ts";
import type { Section } from "../core/text/sections.ts";
import { terms } from "../core/text/terms.ts";
import type { Catalogue, CataloguedFile } from "./catalogue.ts";
import { readPage, sectionsOfPage } from "./page.ts";
import { loadSegments, type Place, placeIn, type Segment } from "./segments.ts";

export interface Result {
  entry: CataloguedFile;
  score: number;
  /** Its best passage, and up to two that come close. */
  places(): Place[];
}

const CLOSE = 0.7;

/** The team's files and the shipped ones are ranked separately, so that neither affects which words count as rare. */
export function searchKnowledge(catalogue: Catalogue, entries: readonly CataloguedFile[], query: Query) {
  const segments = loadSegments(catalogue);
  const among = (isShipped: boolean) =>
    ranked(segments, new Set(entries.filter(({ origin }) => (origin === "shipped") === isShipped)), query);
  return { team: among(false), shipped: among(true) };
}

const byScore = (a: Result, b: Result) => b.score - a.score || byCodeUnit(a.entry.path, b.entry.path);

/**
 * Ranks files, best first. A file scores both as a whole, which finds a subject spread over several sections, and by
 * its best passage, which finds one page in a long manual.
 */
function ranked(all: Segment[], wanted: Set<CataloguedFile | undefined>, query: Query): Result[] {
  const segments = all.filter(({ entries }) => entries.some((entry) => wanted.has(entry)));
  const held = segments.flatMap((segment) => segment.entries);
  const counts = segments.flatMap((segment) => segment.counts);
  const outlines = segments.flatMap((segment) => segment.outlines);

  const wantedFiles = new Uint8Array(held.length);
  const wantedPassages = new Uint8Array(segments.reduce((sum, { passages }) => sum + passages.size, 0));
  const starts = [0];
  counts.forEach((count, file) => {
    starts.push((starts[file] ?? 0) + count);
    if (!wanted.has(held[file])) return;
    wantedFiles[file] = 1;
    wantedPassages.fill(1, starts[file], starts[file + 1]);
  });
  const indexesOf = (kind: "files" | "passages") => segments.map((segment) => segment[kind]);
  const fileScores = scoresOf(indexesOf("files"), query, wantedFiles);
  const passageScores = scoresOf(indexesOf("passages"), query, wantedPassages);

  const results: Result[] = [];
  held.forEach((entry, file) => {
    if (!entry || !fileScores[file]) return;
    const own = passageScores.subarray(starts[file], starts[file + 1]);
    const best = own.reduce((most, score) => Math.max(most, score), 0);
    const places = () =>
      Array.from(own, (score, passage) => ({ score, passage }))
        .filter(({ score }) => score >= best * CLOSE)
        .sort((a, b) => b.score - a.score)
        .slice(0, best > 0 ? 3 : 1)
        .map(({ passage }) => placeIn(outlines[file] ?? "", passage));
    results.push({ entry, score: fileScores[file] + best, places });
  });
  return results.sort(byScore);
}

// The best passage of each file that matches, for `knowledge search` and the dashboard.

export function findPassages(catalogue: Catalogue, entries: CataloguedFile[], words: string, limit: number) {
  const query = queryOf(words);
  const { team, shipped } = searchKnowledge(catalogue, entries, query);
  const found = [...team, ...shipped];

  const results = found.slice(0, limit).flatMap(({ entry, score, places }) => {
    const [best, ...also] = places();
    if (!best) return [];
    if (entry.origin === "shipped") attempt(() => provideShipped(catalogue.root, entry.path));
    const text = readPage(entry).text ?? "";
    const sections = sectionsOfPage(entry.path, text);
    const anchored = (place: Place) => ({ ...place, anchor: anchorFor(place, sections) });
    const lines = splitLines(text).slice(best.lines[0] - (best.heading ? 0 : 1), best.lines[1]);
    const excerpt = excerptOf(lines, query);
    return { path: entry.path, ...anchored(best), score: Number(score.toFixed(2)), excerpt, also: also.map(anchored) };
  });
  return { results, matching: found.length };
}

/** The anchor for `knowledge show`: the heading, or the lines if the heading is repeated or covers more. */
function anchorFor({ heading, lines }: Place, sections: Section[]): string {
  const first = sections.find((section) => section.heading === heading);
  return heading && first?.lines.join() === lines.join() ? heading : `L${lines.join("-")}`;
}

/** The sentence that holds most of the query. */
function excerptOf(lines: string[], query: Query): string {
  let best = { sentence: "", matched: -1 };
  for (const sentence of lines
    .join("\n")
    .slice(0, 20_000)
    .split(/(?<=[.!?])\s+|(?<=。)|\n(?=\s*[-*|\n])/)) {
    const own = terms(sentence);
    const matched = new Set(own.filter((term) => query.has(term))).size;
    if (own.length > 0 && matched > best.matched) best = { sentence, matched };
  }
  return oneLine(best.sentence, 200);
}
