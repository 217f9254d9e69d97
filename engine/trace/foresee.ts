// What an edit will make stale, from the moment that it is saved.
import { builtOn, isFinished } from "../../core/workflow/intent.ts";
import { stepsOutdatedBy } from "../../core/workflow/units.ts";
import type { IntentRecord } from "../records/record.ts";

/** The log learns which units an edit strikes only once the documents before them are settled again. */
export async function unitStepsInDoubt(record: IntentRecord): Promise<string[]> {
  const { salvaged: intent, documents } = record;
  if (!intent?.units?.units.length || isFinished(intent)) return [];
  const { sources } = intent.units;
  try {
    if (sources.every(({ path, digest }) => (documents(path) ?? "") === digest)) return [];
    const { units } = await (await import("../units/plan.ts")).slicesOf(record);
    const struck = [...stepsOutdatedBy(intent, { sources, units }).keys()];
    return [...struck, ...builtOn(intent, struck)];
  } catch {
    // A document in mid-edit may not read as units. The next step says so, with its line.
    return [];
  }
}
