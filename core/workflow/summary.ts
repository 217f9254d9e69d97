import { worktreeDir } from "../layout.ts";
import type { Unit } from "../model/events.ts";
import type { Stage } from "../model/graph.ts";
import { type Documents, type Intent, type Progress, progressOf, stagesOf } from "./intent.ts";
import { type Position, positionOf, staleStages } from "./position.ts";
import { skippedUnits, stageOfStep } from "./steps.ts";
import { isInWorktree } from "./units.ts";

export type IntentState = "running" | "waiting" | "parked" | "done" | "abandoned";

export type StageState = Exclude<Progress["status"], "reviewing"> | "skipped";

export interface Summary {
  intent: string;
  space: string;
  request: string;
  scope: string | null;
  state: IntentState;
  stages: {
    slug: string;
    phase: string;
    gate: boolean;
    state: StageState;
    deferred?: boolean;
    approval?: "imported";
    reason?: string;
  }[];
  /** In build order. Absent while the work is one piece. */
  units?: UnitSummary[];
}

export interface UnitSummary extends Pick<Unit, "name" | "depends_on" | "requirements"> {
  state: StageState | "failed";
  /** Why it failed or is skipped. */
  reason?: string;
  /** Set while the unit is being built in its own worktree. */
  worktree?: string;
  stages: { slug: string; state: StageState }[];
}

const STATE_AT: Record<Position["at"], IntentState> = {
  work: "running",
  review: "running",
  gate: "waiting",
  proposal: "waiting",
  parked: "parked",
  abandoned: "abandoned",
  done: "done",
};

/** The state of several steps together: the one that most needs attention. */
function overall(states: StageState[]): StageState {
  const pressing = (["stale", "waiting", "running"] as const).find((state) => states.includes(state));
  return pressing ?? (new Set(states).size > 1 ? "running" : (states[0] ?? "skipped"));
}

/** `inDoubt` names further stale steps, which the caller found by reading the documents and the log does not show. */
export function summarize(intent: Intent, documents: Documents, inDoubt: readonly string[] = []): Summary {
  const begun = inDoubt.filter((slug) => progressOf(intent, slug).status !== "pending");
  const stale = new Set([...staleStages(intent, documents), ...begun]);
  const skippedAfter = (previous: string | null) =>
    (intent.plan.graph.skipped ?? [])
      .filter(({ after }) => after === previous)
      .map(({ slug, phase, reason }) => ({ slug, phase, gate: false, state: "skipped" as const, reason }));
  const position = positionOf(intent, documents);
  const stateOf = ({ slug, gatesAll }: Stage): StageState => {
    const { status } = progressOf(intent, slug);
    // The last unit only holds the gate for all, which opens once the others are built.
    if (gatesAll && status === "waiting" && position.at !== "gate") return "done";
    return stale.has(slug) ? "stale" : status === "reviewing" ? "running" : status;
  };
  const rowsOf = ({ slug, phase, gate }: Stage): Summary["stages"] => {
    const steps = stagesOf(intent).filter((step) => stageOfStep(step.slug) === slug);
    const deferred = steps.some((step) => progressOf(intent, step.slug).deferred) || undefined;
    const isImported = steps.some((step) => progressOf(intent, step.slug).approval?.verdict.via === "imported");
    const approval = isImported ? "imported" : undefined;
    return [{ slug, phase, gate, state: overall(steps.map(stateOf)), deferred, approval }, ...skippedAfter(slug)];
  };
  const units = intent.units?.units ?? [];
  const skipped = skippedUnits(intent.plan, units);
  const unitRow = ({ name, depends_on, requirements }: Unit): UnitSummary => {
    const steps = stagesOf(intent).filter(({ unit }) => unit === name);
    const out = steps.map(({ slug }) => progressOf(intent, slug)).find(isInWorktree);
    return {
      name,
      depends_on,
      requirements,
      state: out?.failure ? "failed" : overall(steps.map(stateOf)),
      reason: out?.failure ?? skipped.get(name),
      worktree: out && worktreeDir(intent.ref, name),
      stages: steps.map((step) => ({ slug: stageOfStep(step.slug), state: stateOf(step) })),
    };
  };
  return {
    intent: intent.ref.id,
    space: intent.ref.space,
    request: intent.request,
    scope: intent.plan.graph.scope,
    state: STATE_AT[position.at],
    stages: [...skippedAfter(null), ...intent.plan.graph.stages.flatMap(rowsOf)],
    units: units.length > 0 ? units.map(unitRow) : undefined,
  };
}
