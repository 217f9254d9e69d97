// The plan and the progress that an intent of AI-DLC v2 starts with here. Working them out writes nothing.
import { compileImported } from "../../core/compile-imported.ts";
import { WorkflowError } from "../../core/errors.ts";
import { type Config, settingsOf } from "../../core/model/config.ts";
import type { EventOf, Plan } from "../../core/model/events.ts";
import type { ImportedProgress } from "../../core/model/imported.ts";
import type { Method } from "../../core/model/method.ts";
import { DEPTHS, type Route } from "../../core/model/route.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { replay } from "../../core/workflow/evolve.ts";
import { sourceStages } from "../../core/workflow/units.ts";
import { layersIn } from "../../memory/rules/layers.ts";
import { documentsIn } from "../records/documents.ts";
import { unitsAsWritten } from "../units/plan.ts";
import { shelvesOf } from "./artifacts.ts";
import type { History, StageHistory } from "./history.ts";
import type { OldIntent } from "./old-intent.ts";
import { takeStage } from "./stage.ts";
import { unitProgressOf } from "./unit-progress.ts";

export interface Adoption {
  old: OldIntent;
  plan: Plan;
  progress: ImportedProgress[];
  units: string[];
  /** Why its units could not be read. */
  warning?: string;
}

export async function planAdoption(root: string, old: OldIntent, method: Method, config: Config): Promise<Adoption> {
  const [source, layers] = [{ root, old, documents: documentsIn(root) }, layersIn(root, old.ref.space)];
  const bare = routeOf(old.history);
  const today = compileImported(method, layers, bare, config).stages;
  const oursFor = ({ slug }: StageHistory) => today.find((stage) => stage.slug === slug);
  const row = old.history.stages
    .filter((stage) => oursFor(stage)?.per_unit)
    .map((stage) => ({ stage, shelves: shelvesOf(root, old.ref, stage, source.documents) }));
  const withUnits = (units: string[]): Adoption => {
    const progress = unitProgressOf(row, units, old.history.current);
    const taken = old.history.stages.map((stage) => takeStage(source, stage, oursFor(stage), progress));
    const route = { ...bare, imported: taken.map(({ listed }) => listed) };
    const plan = { graph: compileImported(method, layers, route, config), settings: settingsOf(config), route };
    return { old, plan, progress: taken.flatMap(({ progress }) => progress), units };
  };
  try {
    // Which documents name the units shows only from a plan that has some.
    const planned = await unitsPlanned(root, withUnits(["any"]));
    return withUnits(planned?.units.map(({ name }) => name) ?? []);
  } catch (error) {
    if (!(error instanceof WorkflowError)) throw error;
    return { ...withUnits([]), warning: `Its units were not taken. ${error.message}` };
  }
}

function routeOf({ stages, scope, depth }: History): Route {
  const reasonOf = ({ inScope, note }: StageHistory) =>
    oneLine(note || (inScope ? "skipped in AI-DLC v2" : "not in its scope"));
  return {
    scope,
    depth: DEPTHS.find((known) => known === depth),
    imported: stages.map(({ slug, phase }) => ({ slug, phase })),
    skip: Object.fromEntries(
      stages.flatMap((stage) => (stage.mark === "skipped" ? [[stage.slug, reasonOf(stage)]] : [])),
    ),
  };
}

/** Nothing until the work has got past the documents that units are cut from. */
export async function unitsPlanned(
  root: string,
  { old, plan }: Adoption,
): Promise<EventOf<"UnitsPlanned"> | undefined> {
  const intent = replay(old.ref, [{ type: "IntentStarted", request: "", plan, origin: null, rules: [], by: null }]);
  const done = old.history.stages.flatMap(({ slug, mark }) => (mark === "done" ? slug : []));
  if (!intent || !sourceStages(intent).every(({ slug }) => done.includes(slug))) return undefined;
  const units = await unitsAsWritten({ root, intent, documents: documentsIn(root) });
  return units && { type: "UnitsPlanned", ...units };
}
