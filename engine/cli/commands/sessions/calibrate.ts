import { CONFIG_FILE } from "../../../../core/layout.ts";
import { oneLine, paragraphs, plural } from "../../../../core/text/phrases.ts";
import { predecessorsOf } from "../../../../memory/sessions/peers/check.ts";
import type { Peer, Survey } from "../../../../memory/sessions/peers/survey.ts";
import { noiseFloorOf, pairsOf, similarity } from "../../../../memory/sessions/purpose/similarity.ts";
import { surveyFor } from "../../../records/peers.ts";
import { table } from "../../../terminal/table.ts";
import type { Invocation, Report } from "../../command.ts";

const MOST_SESSIONS = 500;
/** With fewer, the noise floor is simply the closest pair. */
const ENOUGH_PAIRS = 100;
/** Nobody labels past sessions. Pairs this alike were surely one job, and a few of them would drown the floor. */
const ONE_JOB = 0.5;
const BOUNDS = [0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.75];
const BAR = 30;

export async function calibrate({ cwd }: Invocation): Promise<Report> {
  const survey = await surveyFor(cwd);
  const { threshold } = survey.config;
  const sessions = separateJobs(survey);
  survey.save();
  const pairs = pairsOf(sessions).map(([a, b]) => ({ a, b, similarity: similarity(a.tokens, b.tokens) }));
  const counts = { sessions: sessions.length, pairs: pairs.length, threshold };
  if (pairs.length === 0) {
    const text = `Calibrating takes at least two sessions with a purpose, and this repository has ${sessions.length}. The threshold stays at ${threshold.toFixed(2)}.`;
    return { json: { ...counts, distribution: [], noise_floor: null, clears: null }, text };
  }

  const values = pairs.map((pair) => pair.similarity);
  const distribution = BOUNDS.map((from, index) => {
    const to = BOUNDS[index + 1];
    return { from, to: to ?? 1, pairs: values.filter((value) => value >= from && value < (to ?? 2)).length };
  });
  const floor = noiseFloorOf(values.filter((value) => value < ONE_JOB));
  const warned = pairs.filter((pair) => pair.similarity >= threshold).sort((x, y) => x.similarity - y.similarity);
  const bars = distribution.map(({ from, to, pairs: count }) => [
    `${from.toFixed(2)}-${to.toFixed(2)}`,
    String(count),
    "#".repeat(Math.ceil((BAR * count) / pairs.length)),
  ]);
  const examples = warned
    .slice(0, 5)
    .map(({ a, b, similarity }) => [
      similarity.toFixed(2),
      [a, b].map(({ purpose = "" }) => oneLine(purpose, 90)).join("  |  "),
    ]);
  const parts = [
    `Similarity of ${plural(pairs.length, "pair")} among ${plural(sessions.length, "session")}:\n${table(bars, "  ")}`,
    `Noise floor: ${floor.toFixed(2)} (the 99th percentile of pairs under ${ONE_JOB.toFixed(2)}). ${verdictOf(threshold, floor)}`,
    pairs.length < ENOUGH_PAIRS &&
      `Under ${ENOUGH_PAIRS} pairs the floor is just the closest pair, which may have been one job.`,
    warned.length > 0 &&
      `${plural(warned.length, "pair")} would be warned about. The least alike:\n${table(examples, "  ")}`,
  ];
  return {
    json: {
      ...counts,
      distribution,
      noise_floor: Number(floor.toFixed(2)),
      clears: threshold > floor,
      warned: warned.length,
    },
    text: paragraphs(...parts),
  };
}

const verdictOf = (threshold: number, floor: number) =>
  threshold > floor
    ? `The threshold of ${threshold.toFixed(2)} clears it.`
    : `The threshold of ${threshold.toFixed(2)} does not clear it. If the pairs below were different jobs, list the words that they share as sessions.ignore_words in ${CONFIG_FILE}, or raise sessions.threshold.`;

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
