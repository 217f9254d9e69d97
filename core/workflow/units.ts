// What an intent's state says about its units.
import { outputsOf, UNITS_STAGE } from "../layout.ts";
import type { EventOf, Unit } from "../model/events.ts";
import type { Stage } from "../model/graph.ts";
import { graphStageOf, type Intent, type Progress, progressOf, stagesBefore, stagesOf } from "./intent.ts";
import { isFedBy } from "./steps.ts";

/** The stages before the first that runs per unit. Each unit gets its slice of their documents. */
export function sourceStages({ plan }: Intent): Stage[] {
  const { stages } = plan.graph;
  const first = stages.findIndex(({ per_unit }) => per_unit);
  const sources = first < 0 ? [] : stages.slice(0, first);
  return sources.some(({ slug }) => slug === UNITS_STAGE) ? sources : [];
}

/** Whether the work is past the stages whose documents define the units, so that those documents are settled. */
export function hasReachedUnits(intent: Intent, open: readonly { stage: Stage }[]): boolean {
  const sources = sourceStages(intent);
  return (
    sources.length > 0 && open.length > 0 && !sources.some(({ slug }) => open.some(({ stage }) => stage.slug === slug))
  );
}

/** The thin end-to-end slice, which is built before any other unit. */
export const firstSlice = (intent: Intent): string | undefined => stagesOf(intent).find(({ unit }) => unit)?.unit;

/** A slice is logged as a digest of its lines and one of its wording, and is unchanged while either is. */
export const isSameSlice = (before = "", now = ""): boolean =>
  before.split(" ").some((digest, at) => digest === now.split(" ")[at]);

/** The begun steps whose slice of a document differs in `planned`, each with the documents that differ. */
export function stepsOutdatedBy(
  intent: Intent,
  planned: Pick<EventOf<"UnitsPlanned">, "sources" | "units">,
): Map<string, string[]> {
  const slicesIn = ({ sources, units }: typeof planned) =>
    new Map(units.map(({ name, slices }) => [name, new Map(sources.map(({ path }, at) => [path, slices[at]]))]));
  const [before, now] = [intent.units && slicesIn(intent.units), slicesIn(planned)];
  const sources = sourceStages(intent);
  const outdated = new Map<string, string[]>();
  for (const step of stagesOf(intent)) {
    if (step.unit === undefined || progressOf(intent, step.slug).status === "pending") continue;
    const [old, fresh] = [before?.get(step.unit), now.get(step.unit)];
    const changed = sources
      .filter((source) => source.slug === UNITS_STAGE || isFedBy(graphStageOf(intent, step), source))
      .flatMap((source) => outputsOf(intent.ref, source))
      .filter((path) => old && fresh && !isSameSlice(old.get(path), fresh.get(path)));
    if (changed.length > 0) outdated.set(step.slug, changed);
  }
  return outdated;
}

export const unitOf = (intent: Intent, step: Stage): Unit | undefined =>
  intent.units?.units.find(({ name }) => name === step.unit);

/** The earlier stages that a step may read. Of other units' steps, it sees only those of its dependencies. */
export function stagesInView(intent: Intent, step: Stage): Stage[] {
  const near = [undefined, step.unit, ...(unitOf(intent, step)?.depends_on ?? [])];
  return stagesBefore(intent, step).filter(({ unit }) => !step.unit || near.includes(unit));
}

/** Whether a step is being worked on in its unit's worktree. */
export const isInWorktree = ({ apart, status }: Progress): boolean => apart === true && status === "running";

export const hasUnitsInWorktrees = (intent: Intent): boolean =>
  stagesOf(intent).some(({ slug }) => isInWorktree(progressOf(intent, slug)));
