// Work that an edit to an approved document puts in doubt, until a person has it redone or accepts it as it is.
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

/** The stages that wait for that choice. */
export const undecidedStages = (intent: Intent): Stage[] =>
  stagesOf(intent).filter(({ slug }) => progressOf(intent, slug).beforeEdit);

/** The stages after a gate that saw the old text of what `owners` wrote. */
export const staleAfterGate = (intent: Intent, gate: string, owners: readonly string[]): string[] =>
  builtOnText(intent, owners, [gate]).filter((slug) => placeOfStage(intent, slug) > placeOfStage(intent, gate));

/** Those under the same gate that read it and were not edited along with it, and whatever rests on them. */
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
