// Work whose documents changed under it: the question whether to redo it, and what a redo starts from.

import { intentLanguage, wording } from "../../core/language/language.ts";
import { listIn } from "../../core/language/phrases.ts";
import type { FileDigest } from "../../core/model/events.ts";
import type { Stage } from "../../core/model/graph.ts";
import { listSome, oneLine } from "../../core/text/phrases.ts";
import { ownersOf, passedWith, progressOf, stagesOf } from "../../core/workflow/intent.ts";
import { staleAfterGate, staleUnderGate } from "../../core/workflow/stale.ts";
import type { IntentRecord } from "../records/record.ts";
import { changedUnder } from "./basis.ts";
import { diffOf, type Edit, editsSince, nameEdit, writeDiff } from "./edits.ts";
import { unitStepsInDoubt } from "./foresee.ts";

const MOST_LINES = 8;
const MOST_DOCUMENTS = 8;

/** Its opening goes into the question, and so into the log, where every clone has it. */
function excerptOf(edits: readonly Edit[]): string[] {
  const changed = edits.flatMap((edit) => diffOf(edit).split("\n").slice(2)).filter((line) => /^[-+].*\S/.test(line));
  return [
    ...changed.slice(0, MOST_LINES).map((line) => oneLine(line.replace(/^(.)\s*(?:[-*+] )?/, "$1 "), 240)),
    ...(changed.length > MOST_LINES ? ["…"] : []),
  ];
}

export async function proposeRedo(record: IntentRecord, stages: readonly Stage[]): Promise<void> {
  const edited = stages.flatMap(({ slug }) => progressOf(record.intent, slug).beforeEdit?.documents ?? []);
  // Of a document that was edited twice, the earlier text.
  const documents = [...new Map(edited.toReversed().map((each) => [each.path, each])).values()]
    .reverse()
    .slice(0, MOST_DOCUMENTS);
  const edits = editsSince(record.root, documents);
  await record.commit({
    type: "Propose",
    proposal: {
      topic: "stale",
      stages: stages.map(({ slug }) => slug),
      documents,
      causes: edits.map(nameEdit),
      excerpt: excerptOf(edits),
    },
  });
}

const WORDS = wording(
  (edits: string, work: string) => `Edited since approval: ${edits}${work && `. Built on it: ${work}`}`,
  (edits, work) => `承認後の変更: ${edits}${work && `。これに基づく作業: ${work}`}`,
);

/** For a gate that opens again: what was edited, and what approving that will make stale. */
export async function describeEdits(record: IntentRecord, gate: Stage): Promise<string> {
  const { root, intent, documents } = record;
  const approved = passedWith(progressOf(intent, gate.slug));
  const edited = approved.filter(({ path, digest }) => documents(path) !== digest);
  const owners = ownersOf(
    intent,
    edited.map(({ path }) => path),
  );
  const struck = new Set([
    ...staleUnderGate(intent, gate.slug, owners),
    ...staleAfterGate(intent, gate.slug, owners),
    ...(await unitStepsInDoubt(record)),
  ]);
  const begun = stagesOf(intent).flatMap(({ slug }) =>
    struck.has(slug) && progressOf(intent, slug).status !== "pending" ? slug : [],
  );
  const language = intentLanguage(intent);
  const names = editsSince(root, edited.slice(0, MOST_DOCUMENTS)).map(nameEdit);
  return WORDS[language](listIn(language, names, MOST_DOCUMENTS), listIn(language, begun, 20));
}

export const diffSince = (root: string, documents: readonly FileDigest[]): string | undefined =>
  documents.length > 0 ? writeDiff(root, editsSince(root, documents)) : undefined;

/** For a unit, only what concerns it. */
async function narrowedTo(unit: string, record: IntentRecord, edits: Edit[]): Promise<Edit[]> {
  const { slicesOf, readSlices } = await import("../units/plan.ts");
  const earlier = new Map(edits.flatMap(({ path, before }) => (before === undefined ? [] : [[path, before] as const])));
  const [old, current] = [await readSlices(record, earlier).catch(() => undefined), await slicesOf(record)];
  return edits
    .map((edit) => {
      const [before, now] = [old?.cuts.textFor(unit, edit.path), current.cuts.textFor(unit, edit.path)];
      return earlier.has(edit.path) && before !== undefined && now !== undefined ? { ...edit, before, now } : edit;
    })
    .filter(({ before, now }) => before !== now);
}

/** What to add to a stage's `revision`, if documents that it was built on have changed. */
export async function redoNote(record: IntentRecord, stage: Stage): Promise<string | undefined> {
  const whole = editsSince(record.root, changedUnder(record, stage));
  const edits = stage.unit && whole.length > 0 ? await narrowedTo(stage.unit, record, whole) : whole;
  if (!edits.some(({ before }) => before !== undefined)) return undefined;
  const what = listSome(edits.map(nameEdit), MOST_DOCUMENTS);
  return `Start from the existing work and ${writeDiff(record.root, edits)}, the diff of ${what}.`;
}
