// Which work an edit to an approved document makes stale, until a person has it redone or accepts it as it is.
import type { Stage } from "../model/graph.ts";
import {
  builtOn,
  builtOnText,
  type Intent,
  placeOfStage,
  progressOf,
  stageNamed,
  stagesOf,
  stagesUnderGate,
} from "./intent.ts";

/** The stale stages that a person has yet to redo or accept. */
export const undecidedStages = (intent: Intent): Stage[] =>
  stagesOf(intent).filter(({ slug }) => progressOf(intent, slug).beforeEdit);

/** The stages after a gate that saw the old text of what `owners` wrote. */
export const staleAfterGate = (intent: Intent, gate: string, owners: readonly string[]): string[] =>
  builtOnText(intent, owners, [gate]).filter((slug) => placeOfStage(intent, slug) > placeOfStage(intent, gate));

/** The stages under the same gate that read the edited text and were not edited too, and whatever is built on them. */
export function staleUnderGate(intent: Intent, gate: string, owners: readonly string[]): string[] {
  const gated = stageNamed(intent, gate);
  const readers = (gated ? stagesUnderGate(intent, gated) : [])
    .filter(
      ({ slug, requires, reads = [] }) =>
        !owners.includes(slug) && [...requires, ...reads].some((read) => owners.includes(read)),
    )
    .map(({ slug }) => slug);
  return readers.length > 0 ? [...readers, ...builtOn(intent, readers)] : [];
}
