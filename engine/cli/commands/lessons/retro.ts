import { requireRoot } from "../../../../core/files/root.ts";
import { listSome, paragraphs, plural } from "../../../../core/text/phrases.ts";
import { axesOf } from "../../../../memory/lessons/axes.ts";
import { isRun } from "../../../../memory/lessons/entry.ts";
import { countFailures, finishReview } from "../../../../memory/lessons/review.ts";
import { draftProposals } from "../../../lessons/draft.ts";
import { Retrospective } from "../../../lessons/retrospective.ts";
import type { Invocation, Report } from "../../command.ts";
import { sinceFlag } from "../../flag-values.ts";
import { type Findings, renderRetro } from "./retro-text.ts";

export async function retro(invocation: Invocation): Promise<Report> {
  const since = sinceFlag(invocation);
  const review = new Retrospective(requireRoot(invocation.cwd), since);
  const { entries, groups, patterns, history } = review;
  const known = [...new Set(review.spaces.flatMap((space) => review.guidanceOf(space).names))];
  const { proposals, waiting, problems } = await draftProposals(review);
  const findings: Findings = {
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
  return { json: findings, text: renderRetro(findings) };
}

export function finish({ cwd }: Invocation): Report {
  const root = requireRoot(cwd);
  const review = new Retrospective(root);
  const { entries } = review;
  const unsettled = review.candidates().flatMap(({ kind, pattern }) => (kind === "rule" ? pattern.id : []));
  finishReview(root, entries);
  const failures = countFailures(entries);
  return {
    json: { finished: true, entries: entries.length, failures, unsettled },
    text: paragraphs(
      `The retrospective is finished, with ${plural(failures, "failure")} reviewed. \`aidlc retro --since 7d\` still looks back.`,
      unsettled.length > 0 &&
        `No person has decided on ${listSome(unsettled, 10)}. \`aidlc retro propose <id>\` still asks them.`,
    ),
  };
}
