// The specification's part in a stage: what the stage is told, and how its report is checked. Without a specification
// or a delta, none of engine/specs is loaded but the file that says so.
import { problemOf } from "../../core/errors.ts";
import { loadConfig } from "../../core/files/config.ts";
import type { EventOf } from "../../core/model/events.ts";
import type { Stage } from "../../core/model/graph.ts";
import type { DeclaredTest } from "../../core/model/test-changes.ts";
import { wireBytes } from "../../core/text/wire.ts";
import { graphStageOf, type Intent, placeOfStage, progressOf, stagesOf } from "../../core/workflow/intent.ts";
import { queueWarning } from "../../memory/sessions/session.ts";
import type { IntentRecord } from "../records/record.ts";
import { concernsSpec, DELTA_FORM, definingStage, hasDelta, keptOffer, specFolders } from "../specs/place.ts";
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

const TO_DEFINE = `Write each requirement of behaviour that is to last, and is new or changes, not as an item but in this form, from which the project's specification is kept: ${DELTA_FORM}`;
const IF_ALTERED = "If this revision alters what a requirement says, even a value,";

/** What a stage is told, with a specification or a delta to offer and without. `brief` is the file of the offer. */
const NOTES = {
  defines: {
    with: (brief: string) =>
      `${TO_DEFINE} What is specified already is in ${brief}: modify or remove whatever this work reverses.`,
    without: TO_DEFINE,
  },
  revises: {
    with: (brief: string) =>
      `${IF_ALTERED} give that requirement whole in this stage's document, under MODIFIED as ${brief} shows; it overrules the earlier documents. Keep any such sections that are there.`,
    without: `${IF_ALTERED} correct it in the intent's requirements too.`,
  },
  builds: {
    with: (brief: string) =>
      `Only if this work changes behaviour that is specified, read ${brief} and write the delta that it describes.`,
    without: undefined,
  },
};

function roleOf(intent: Intent, stage: Stage): keyof typeof NOTES | undefined {
  const defining = definingStage(intent);
  if (graphStageOf(intent, stage).slug === defining?.slug) return "defines";
  const isDefined =
    intent.spec?.drafted?.changes.length || (defining && progressOf(intent, defining.slug).status === "done");
  const { revision } = progressOf(intent, stage.slug);
  if (isDefined && revision && intent.corrections.length > 0) return "revises";
  return stage.edits_code && (!defining || placeOfStage(intent, stage.slug) === firstToBuild(intent))
    ? "builds"
    : undefined;
}

export async function specForStage({ root, intent }: IntentRecord, stage: Stage, attempt: number): Promise<StageSpec> {
  const role = roleOf(intent, stage);
  if (!role) return NOTHING;
  const plain = { ...NOTHING, note: NOTES[role].without };
  const hasDraft = role === "revises" && intent.spec?.drafted?.changes.length;
  if (!hasDraft && specFolders(root, intent.ref.space).length === 0) return plain;
  try {
    const kept = keptOffer(root, intent, stage, attempt);
    const offer = async () => {
      const budget = (await loadConfig(root)).knowledge.budget / 2;
      return (await import("../specs/offer.ts")).offerRequirements(root, intent, stage, budget);
    };
    const { lines, brief, warnings } = kept.get() ?? kept.put(await offer());
    const requirements = lines.length > 0 ? lines : undefined;
    return {
      note: NOTES[role].with(brief),
      requirements,
      paths: [brief],
      warnings,
      bytes: requirements ? wireBytes(requirements) : 0,
    };
  } catch (error) {
    const { message, fix } = problemOf(error);
    return { ...plain, warnings: [`No requirement is offered: ${message} ${fix}`] };
  }
}

const firstToBuild = (intent: Intent) => stagesOf(intent).findIndex(({ edits_code }) => edits_code);

interface CheckedDelta {
  retired?: DeclaredTest[];
  /** Logs the delta and tells of other intents, once the report counts. */
  note(): Promise<void>;
}

/** Refuses a delta that is faulty or clashes, and a requirement's test that has changed with no word on the requirement. */
export async function checkDelta(call: Call, record: IntentRecord, stage: Stage): Promise<CheckedDelta | undefined> {
  const { root, intent } = record;
  const isDrafted = hasDelta(root, intent, [stage]);
  // A unit's changes may lie among those of other units, so its tests wait for the gate.
  const mayAlterTests = stage.edits_code && !stage.unit && concernsSpec(root, intent, stage);
  if (!isDrafted && !mayAlterTests) return undefined;
  const { checkDraft, noteOf, rivalsFor } = await import("../specs/draft.ts");
  const changes = isDrafted ? checkDraft(record, stage) : [];
  const retired = mayAlterTests
    ? await (await import("../specs/retested.ts")).checkTests(record, stage, changes)
    : undefined;
  const note = async () => {
    const drafted = noteOf(intent, changes);
    const isNew = isDrafted && (await noteSpec(record, drafted));
    // A gate says so itself.
    for (const { intent, capability, name } of isNew && !stage.gate ? rivalsFor(record, drafted).slice(0, 2) : [])
      queueWarning(
        call.session,
        `Tell the person that ${intent}, which is not finished, is changing ${capability}/${name} too.`,
      );
  };
  return { retired, note };
}

/** Logs the note unless the log says the same already, which takes no lock. Returns whether it did. */
export async function noteSpec(record: IntentRecord, event: EventOf<"SpecDrafted">): Promise<boolean> {
  const isNew = record.dryRun({ type: "NoteSpec", event }).length > 0;
  if (isNew) await record.commit({ type: "NoteSpec", event });
  return isNew;
}
