// Holds the similarity threshold against a repository's past sessions.

import { predecessorsOf } from "../peers/check.ts";
import type { Peer, Survey } from "../peers/survey.ts";
import { likeness, noiseFloorOf, pairsOf } from "./similarity.ts";

const MOST_SESSIONS = 500;
/** Pairs this alike were surely one job. They are left out of the noise floor, which a few of them would raise. */
export const ONE_JOB = 0.5;
const BOUNDS = [0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.75];

/** Compares every pair of past sessions. `warned` are those that reach the threshold, the least alike first. */
export function calibrationOf(survey: Survey) {
  const sessions = separateJobs(survey);
  const pairs = pairsOf(sessions).map(([a, b]) => ({ a, b, similarity: likeness(a, b) }));
  const values = pairs.map((pair) => pair.similarity);
  const distribution = BOUNDS.map((from, index) => {
    const to = BOUNDS[index + 1];
    return { from, to: to ?? 1, pairs: values.filter((value) => value >= from && value < (to ?? 2)).length };
  });
  const floor = noiseFloorOf(values.filter((value) => value < ONE_JOB));
  const warned = pairs.filter((pair) => pair.similarity >= survey.config.threshold);
  warned.sort((x, y) => x.similarity - y.similarity);
  return { sessions: sessions.length, pairs: pairs.length, distribution, floor, warned };
}

/** Sessions known to be one job (a fork, a clear, one intent) are no noise, so only the latest of them counts. */
function separateJobs(survey: Survey): Peer[] {
  const seen = new Set<string>();
  const isNew = ({ id, origin, intent }: Peer) => {
    const marks = [id, origin, intent, ...predecessorsOf(survey, id)].flatMap((mark) => mark ?? []);
    const isKnown = marks.some((mark) => seen.has(mark));
    for (const mark of marks) seen.add(mark);
    return !isKnown;
  };
  return survey
    .all(0)
    .filter((peer) => peer.tokens.length > 0 && isNew(peer))
    .slice(0, MOST_SESSIONS);
}
