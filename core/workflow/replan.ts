import type { Settings } from "../model/config.ts";
import type { Plan } from "../model/events.ts";
import type { Graph, Stage } from "../model/graph.ts";
import type { Route } from "../model/route.ts";
import { GUARD_MODES } from "../model/terms.ts";

type Change =
  | { kind: "removed"; stages: string[]; reason?: string }
  | { kind: "added"; stage: string }
  /** A unit is skipped for `reason`. With no reason, a skipped unit is brought back. */
  | { kind: "unit"; unit: string; reason?: string }
  | { kind: "order"; stages: string[] }
  | { kind: "gains" | "loses"; stage: string; path: string }
  | { kind: "scope" | "depth"; from: unknown; to: unknown }
  | { kind: "setting"; key: keyof Settings; from: unknown; to: unknown }
  | { kind: "stage"; stage: string; key: keyof Stage; from: unknown; to: unknown };

/** `loosens`: it takes away a gate or a guard, so only a person may accept it. */
export type Difference = Change & { loosens: boolean };

const difference = (change: Change, loosens = false): Difference => ({ ...change, loosens });
const differ = (one: unknown, other: unknown) => JSON.stringify(one) !== JSON.stringify(other);

export function differencesBetween(before: Plan, after: Plan): Difference[] {
  const [old, next] = [before.graph.stages, after.graph.stages];
  const find = (stages: Stage[], { slug }: Stage) => stages.find((stage) => stage.slug === slug);
  const orderOf = (stages: Stage[], others: Stage[]) => stages.flatMap((stage) => find(others, stage)?.slug ?? []);
  const reshaped = old.length !== next.length || old.some((stage) => !find(next, stage));
  // A new order can put code edits before a gate, or after the last one.
  const shiftsGates = old.some(({ gate }) => gate);

  return [
    ...removals(
      old.filter((stage) => !find(next, stage)),
      after,
    ),
    ...old.flatMap((stage) => {
      const successor = find(next, stage);
      return successor ? stageDifferences(stage, successor, reshaped) : [];
    }),
    ...next
      .filter((stage) => !find(old, stage))
      .map((stage) => difference({ kind: "added", stage: stage.slug }, stage.edits_code)),
    ...(differ(orderOf(old, next), orderOf(next, old))
      ? [difference({ kind: "order", stages: orderOf(next, old) }, shiftsGates)]
      : []),
    ...(before.graph.scope === after.graph.scope
      ? []
      : [difference({ kind: "scope", from: before.graph.scope, to: after.graph.scope }, true)]),
    ...(before.graph.depth === after.graph.depth
      ? []
      : [difference({ kind: "depth", from: before.graph.depth, to: after.graph.depth })]),
    ...unitDifferences(before.route.skip, after.route.skip),
    ...settingDifferences(before.settings, after.settings),
  ];
}

/** Removing a stage always counts as loosening, so only a person may accept it. */
function removals(gone: Stage[], { graph }: Plan): Difference[] {
  const reasonOf = ({ slug }: Stage) => graph.skipped?.find((skipped) => skipped.slug === slug)?.reason;
  return [...new Set(gone.map(reasonOf))].map((reason) => {
    const stages = gone.flatMap((stage) => (reasonOf(stage) === reason ? stage.slug : []));
    return difference({ kind: "removed", stages, reason }, true);
  });
}

/** A route skips a unit as `@name`. */
function unitDifferences(old: Route["skip"] = {}, next: Route["skip"] = {}): Difference[] {
  return Object.keys({ ...old, ...next })
    .filter((key) => key.startsWith("@") && key in old !== key in next)
    .map((key) => difference({ kind: "unit", unit: key.slice(1), reason: next[key] }, true));
}

/** `reshaped`: stages came or went, which explains any change in what this one requires. */
function stageDifferences(old: Stage, next: Stage, reshaped: boolean): Difference[] {
  const rulesOf = (stage: Stage) => stage.rules_in_context.map(({ path }) => path);
  const loosening: Partial<Record<keyof Stage, boolean>> = {
    gate: !next.gate,
    go_ahead: next.go_ahead === undefined,
    reviewer: next.reviewer === undefined,
    schemas: old.schemas !== undefined,
    edits_code: next.edits_code,
    checks: old.checks.some((check) => !next.checks.includes(check)),
    outputs: old.outputs.some((output) => !next.outputs.includes(output)),
  };
  const onlyIn = (one: Stage, other: Stage) => rulesOf(one).filter((path) => !rulesOf(other).includes(path));

  return [
    ...(Object.keys({ ...old, ...next }) as (keyof Stage)[])
      .filter((key) => key !== "rules_in_context" && !(key === "requires" && reshaped) && differ(old[key], next[key]))
      .map((key) => difference({ kind: "stage", stage: old.slug, key, from: old[key], to: next[key] }, loosening[key])),
    ...onlyIn(next, old).map((path) => difference({ kind: "gains", stage: old.slug, path })),
    ...onlyIn(old, next).map((path) => difference({ kind: "loses", stage: old.slug, path })),
  ];
}

function settingDifferences(old: Settings, next: Settings): Difference[] {
  const loosening: Record<keyof Settings, boolean> = {
    guard: GUARD_MODES.indexOf(next.guard) > GUARD_MODES.indexOf(old.guard),
    relayed_approvals: next.relayed_approvals,
    approvers: old.approvers !== undefined,
    language: false,
    // The trunk decides which changes a gate shows.
    trunk: true,
  };
  return (Object.keys(loosening) as (keyof Settings)[])
    .filter((key) => differ(old[key], next[key]))
    .map((key) => difference({ kind: "setting", key, from: old[key], to: next[key] }, loosening[key]));
}

/** The graph less one stage. Its gate passes to the stage before, which would otherwise go unseen. */
export function withoutStage(graph: Graph, slug: string, reason: string): Graph {
  const index = graph.stages.findIndex((stage) => stage.slug === slug);
  const skipped = graph.stages[index];
  if (!skipped) return graph;
  const stages = graph.stages.toSpliced(index, 1).map((stage, at) => ({
    ...stage,
    gate: stage.gate || (at === index - 1 && skipped.gate && stage.mode !== "engine"),
    requires: [...new Set(stage.requires.flatMap((required) => (required === slug ? skipped.requires : required)))],
  }));
  const after = graph.stages[index - 1]?.slug ?? null;
  const earlier = (graph.skipped ?? []).map((each) => (each.after === slug ? { ...each, after } : each));
  return { ...graph, stages, skipped: [...earlier, { slug, phase: skipped.phase, reason, after }] };
}

/** Skips a stage without compiling the graph again. The route records the skip, so that a later replan keeps it. */
export const planWithout = (plan: Plan, slug: string, reason: string): Plan => ({
  ...plan,
  graph: withoutStage(plan.graph, slug, reason),
  route: { ...plan.route, skip: { ...plan.route.skip, [slug]: reason } },
});
