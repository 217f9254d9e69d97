// The specification's part in a stage: what the stage is told, and how its report is checked. Without a specification
// or a delta, none of engine/specs is loaded but the file that says so.
import { problemOf } from "../../core/errors.ts";
import { loadConfig } from "../../core/files/config.ts";
import type { EventOf } from "../../core/model/events.ts";
import type { Stage } from "../../core/model/graph.ts";
import { wireBytes } from "../../core/text/wire.ts";
import { graphStageOf, type Intent, placeOfStage, progressOf, stagesOf } from "../../core/workflow/intent.ts";
import { queueWarning } from "../../memory/sessions/session.ts";
import type { IntentRecord } from "../records/record.ts";
import { DELTA_FORM, definingStage, hasDelta, specFolders } from "../specs/place.ts";
import type { Call } from "./call.ts";

export interface StageSpec {
  note?: string;
  requirements?: string[];
  paths: string[];
  warnings: string[];
  /** What the requirements take of the knowledge budget. */
  bytes: number;
}

const NOTHING: StageSpec = { paths: [], warnings: [], bytes: 0 };

export async function specForStage({ root, intent }: IntentRecord, stage: Stage): Promise<StageSpec> {
  const defining = definingStage(intent);
  const defines = graphStageOf(intent, stage).slug === defining?.slug;
  const isRevised = progressOf(intent, stage.slug).revision !== undefined;
  const isAfterDelta = Boolean(intent.spec?.drafted?.changes.length) && isRevised;
  const builds =
    stage.edits_code && (!defining || placeOfStage(intent, stage.slug) === firstToBuild(intent) || isRevised);
  if (!defines && !builds && !isAfterDelta) return NOTHING;
  const hasSpec = specFolders(root, intent.ref.space).length > 0;
  const toDefine = `Write each requirement of behaviour that is to last, and is new or changes, not as an item but in this form, from which the project's specification is kept: ${DELTA_FORM}`;
  if (!hasSpec && defines) return { ...NOTHING, note: toDefine };
  if (!hasSpec && !isAfterDelta) {
    const isAfterDefining = isRevised && defining && progressOf(intent, defining.slug).status === "done";
    const note = `If this revision alters what a requirement says, even a value, correct it in ${defining?.outputs[0]} too.`;
    return isAfterDefining ? { ...NOTHING, note } : NOTHING;
  }

  try {
    const { offerRequirements } = await import("../specs/offer.ts");
    const budget = (await loadConfig(root)).knowledge.budget / 2;
    const { lines, brief, warnings } = await offerRequirements(root, intent, stage, budget);
    const note = defines
      ? `${toDefine} What is specified already is in ${brief}: modify or remove whatever this work reverses.`
      : isAfterDelta
        ? `If this revision alters what a requirement says, even a value, give that requirement whole in this stage's document, under MODIFIED as ${brief} shows; it overrules the earlier documents. Keep any such sections that are there.`
        : `Only if this work changes behaviour that is specified, read ${brief} and write the delta that it describes.`;
    const requirements = lines.length > 0 ? lines : undefined;
    return { note, requirements, paths: [brief], warnings, bytes: requirements ? wireBytes(requirements) : 0 };
  } catch (error) {
    const { message, fix } = problemOf(error);
    return {
      ...NOTHING,
      note: defines ? toDefine : undefined,
      warnings: [`No requirement is offered: ${message} ${fix}`],
    };
  }
}

const firstToBuild = (intent: Intent) => stagesOf(intent).findIndex(({ edits_code }) => edits_code);

/** Refuses a delta that is faulty or clashes. Returns what to log, and tell, once the report counts. */
export async function checkDelta(
  call: Call,
  record: IntentRecord,
  stage: Stage,
): Promise<(() => Promise<void>) | undefined> {
  if (!hasDelta(record.root, record.intent, [stage])) return undefined;
  const { checkDraft, rivalsFor } = await import("../specs/draft.ts");
  const drafted = checkDraft(record, stage);
  return async () => {
    const isNew = await noteSpec(record, drafted);
    // A gate says so itself.
    for (const { intent, capability, name } of isNew && !stage.gate ? rivalsFor(record, drafted).slice(0, 2) : [])
      queueWarning(
        call.session,
        `Tell the person that ${intent}, which is not finished, is changing ${capability}/${name} too.`,
      );
  };
}

/** Logs the note unless the log says the same already, which takes no lock. Returns whether it did. */
export async function noteSpec(record: IntentRecord, event: EventOf<"SpecDrafted">): Promise<boolean> {
  const isNew = record.dryRun({ type: "NoteSpec", event }).length > 0;
  if (isNew) await record.commit({ type: "NoteSpec", event });
  return isNew;
}
