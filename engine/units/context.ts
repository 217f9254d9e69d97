// The context of a unit's step: its slices of the earlier documents, its own documents, and its dependencies'.
import { readBytes } from "../../core/files/read.ts";
import { writeIfChanged } from "../../core/files/write.ts";
import { intentDir, LOCAL, outputsOf } from "../../core/layout.ts";
import { KIB } from "../../core/limits.ts";
import type { Stage } from "../../core/model/graph.ts";
import { listSome } from "../../core/text/phrases.ts";
import { firstSlice, sourceStages, unitOf } from "../../core/workflow/units.ts";
import type { IntentRecord } from "../records/record.ts";
import { cutsOf } from "./plan.ts";

/** A shorter document is offered as it is. */
const WORTH_CUTTING = 2 * KIB;

/** Puts the unit's slice in the place of each long document that is about all units. */
export async function sliced(record: IntentRecord, unit: string, paths: string[]): Promise<string[]> {
  const { root, ref, intent } = record;
  const sources = sourceStages(intent).flatMap((stage) => outputsOf(ref, stage));
  const long = paths.filter((path) => sources.includes(path) && (readBytes(root, path)?.length ?? 0) > WORTH_CUTTING);
  if (long.length === 0) return paths;
  const cuts = await cutsOf(record);
  return paths.map((path) => {
    const text = long.includes(path) ? cuts.textFor(unit, path) : undefined;
    if (text === undefined) return path;
    const slice = `${LOCAL}/slices/${ref.id}/${unit}/${path.slice(intentDir(ref).length).split("/").slice(2).join("/")}`;
    writeIfChanged(root, slice, `<!-- What ${path} says for the unit "${unit}". Edits belong there. -->\n${text}`);
    return slice;
  });
}

/** What a stage means for one unit: a note on the unit's bounds, and the text by which knowledge is matched to it. */
export async function shareOf(record: IntentRecord, stage: Stage): Promise<{ note: string; task: string }> {
  const { intent } = record;
  const { name = "", requirements = [], depends_on = [] } = unitOf(intent, stage) ?? {};
  const note = [
    `Only the unit "${name}"${requirements.length > 0 ? `, which delivers ${listSome(requirements, 30)}` : ""}.`,
    depends_on.length > 0 && `It builds on ${listSome(depends_on, 12)}.`,
    name === firstSlice(intent) && intent.units?.units[1] && "It is the first slice: the other units come later.",
  ];
  return { note: note.filter(Boolean).join(" "), task: (await cutsOf(record)).passagesOf(name) };
}
