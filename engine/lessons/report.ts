// What a retrospective reports, and its end.

import { axesOf } from "../../memory/lessons/axes.ts";
import { isRun } from "../../memory/lessons/entry.ts";
import { countFailures, finishReview } from "../../memory/lessons/review.ts";
import { draftProposals } from "./draft.ts";
import { Retrospective } from "./retrospective.ts";

export type RetroReport = Awaited<ReturnType<typeof reportOn>>;

/** Without `since`, it covers the entries that no finished retrospective has. */
export async function reportOn(root: string, since: string | undefined) {
  const review = new Retrospective(root, since);
  const { entries, groups, patterns, history } = review;
  const known = [...new Set(review.spaces.flatMap((space) => review.guidanceOf(space).names))];
  const { proposals, waiting, problems } = await draftProposals(review);
  return {
    since: review.since ?? null,
    entries: entries.length,
    runs: entries.filter(isRun).length,
    failures: countFailures(entries),
    patterns,
    axes: axesOf({ entries, groups, patterns, history, known, now: Date.now() }),
    proposals,
    more_proposals: waiting,
    learned: review.learned,
    damaged: [...review.damaged, ...problems],
  };
}

/** `unsettled` are the proposed rules that no person has decided on. */
export function finishRetrospective(root: string) {
  const review = new Retrospective(root);
  const { entries } = review;
  const unsettled = review.candidates().flatMap(({ kind, pattern }) => (kind === "rule" ? pattern.id : []));
  finishReview(root, entries);
  return { entries: entries.length, failures: countFailures(entries), unsettled };
}
