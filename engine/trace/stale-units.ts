// Predicts which units' steps an edit will make stale, as soon as the edit is saved.
import { builtOn, isFinished } from "../../core/workflow/intent.ts";
import { stepsOutdatedBy } from "../../core/workflow/units.ts";
import type { IntentRecord } from "../records/record.ts";

/** The log records this only after the edited documents are approved again, so it is worked out from the files. */
export async function unitStepsInDoubt(record: IntentRecord): Promise<string[]> {
  const { salvaged: intent, documents } = record;
  if (!intent?.units?.units.length || isFinished(intent)) return [];
  const { sources } = intent.units;
  try {
    if (sources.every(({ path, digest }) => (documents(path) ?? "") === digest)) return [];
    const { units } = await (await import("../units/plan.ts")).slicesOf(record);
    const stale = [...stepsOutdatedBy(intent, { sources, units }).keys()];
    return [...stale, ...builtOn(intent, stale)];
  } catch {
    // A document that is being edited may not parse into units. The next step reports that, with the line.
    return [];
  }
}
