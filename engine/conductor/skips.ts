// Which stages may not apply. They are offered together, so that one question to the person can settle them all.
import { KIB } from "../../core/limits.ts";
import type { RunStage } from "../../core/model/directives.ts";
import type { Stage } from "../../core/model/graph.ts";
import { clip, itemsWithin } from "../../core/text/wire.ts";
import { graphStageOf, type Intent } from "../../core/workflow/intent.ts";
import { firstSlice } from "../../core/workflow/units.ts";
import { markNoticed, type Session } from "../../memory/sessions/session.ts";

/** What follows the reading of the code cannot be judged before it. A stage drops out once the person has decided on it. */
function undecidedFrom(intent: Intent, stage: Stage): Stage[] {
  const ahead = intent.plan.graph.stages.slice(intent.plan.graph.stages.indexOf(stage));
  const survey = ahead.findIndex(({ codebase }) => codebase);
  if (survey >= 0 && !stage.skip_when) return [];
  const inView = survey < 0 ? ahead : ahead.slice(0, survey + 1);
  return inView.filter(({ slug, skip_when }) => skip_when && !intent.kept?.includes(slug));
}

/** A context gets the conditions once. After that it gets the stage's own, and the names of the others. */
export function skipsFor(session: Session, intent: Intent, step: Stage): Pick<RunStage, "skip_when" | "skip_also"> {
  // A stage is skipped for all units, so the question is settled at the first.
  if (step.unit && step.unit !== firstSlice(intent)) return {};
  const stage = graphStageOf(intent, step);
  const undecided = undecidedFrom(intent, stage);
  const last = undecided.at(-1);
  if (!last) return {};

  // With the stage in the key, a directive that was lost is given again as it was.
  const offer = `skips:${intent.ref.id}:${last.slug}:`;
  if (!session.noticed.some((key) => key.startsWith(offer))) markNoticed(session, offer + stage.slug);
  const isSpelledOut = ({ slug }: Stage) => slug === stage.slug || session.noticed.includes(offer + stage.slug);
  const conditions = undecided.filter(isSpelledOut).map(({ slug, skip_when = "" }) => [slug, clip(skip_when, 200)]);
  const others = undecided.flatMap((each) => (isSpelledOut(each) ? [] : each.slug));
  return {
    skip_when: conditions.length > 0 ? Object.fromEntries(itemsWithin(conditions, 3 * KIB)) : undefined,
    skip_also: others.length > 0 ? clip(others.join(), KIB) : undefined,
  };
}
