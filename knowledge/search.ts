import { byCodeUnit } from "../core/text/phrases.ts";
import { type Query, scoresOf } from "../core/text/rank.ts";
import type { Catalogue, CataloguedFile } from "./catalogue.ts";
import { loadSegments, type Place, placeIn, type Segment } from "./segments.ts";

export interface Result {
  entry: CataloguedFile;
  score: number;
  /** Its best passage, and up to two that come close. */
  places(): Place[];
}

const CLOSE = 0.7;

/** The team's best matches have their places whatever else there is. */
export const SURE_MATCHES = 3;

/** Each kind is ranked by itself, so that the library's words have no say in which of the team's are rare. */
export function searchKnowledge(catalogue: Catalogue, entries: readonly CataloguedFile[], query: Query) {
  const segments = loadSegments(catalogue);
  const among = (isShipped: boolean) =>
    ranked(segments, new Set(entries.filter(({ origin }) => (origin === "shipped") === isShipped)), query);
  return { team: among(false), shipped: among(true) };
}

const byScore = (a: Result, b: Result) => b.score - a.score || byCodeUnit(a.entry.path, b.entry.path);

/** One list of both kinds, in which the team's files beat the shipped ones. */
export const merged = ({ team, shipped }: Record<"team" | "shipped", Result[]>): Result[] => [
  ...team.slice(0, SURE_MATCHES),
  ...[...team.slice(SURE_MATCHES), ...shipped].sort(byScore),
];

/**
 * Best first. A file scores as a whole and by its best passage: the first finds
 * a subject that is spread over several sections, the second one page in a long manual.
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
  const fileScores = scoresOf(
    segments.map(({ files }) => files),
    query,
    wantedFiles,
  );
  const passageScores = scoresOf(
    segments.map(({ passages }) => passages),
    query,
    wantedPassages,
  );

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
