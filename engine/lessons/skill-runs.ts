import { isActive } from "../../core/workflow/intent.ts";
import type { JournalEntry } from "../../memory/lessons/entry.ts";
import { addToJournal, journalOutsideWorkflows, scrubEntry, sharedJournal } from "../../memory/lessons/journal.ts";
import { scrubberFor } from "../../memory/lessons/scrub.ts";
import { changeTrail } from "../../memory/lessons/trail.ts";
import { readTrailSummary } from "../../memory/lessons/trail-summary.ts";
import { readSession } from "../../memory/sessions/store.ts";
import { callingSession } from "../../protocols/hosts/index.ts";
import { sessionIntent } from "../records/find.ts";

/** Records a run that a skill reports itself. During an intent it goes into the journal that the team shares. */
export async function logRun(root: string, draft: JournalEntry): Promise<JournalEntry> {
  const intent = sessionIntent(root, readSession(root, callingSession()))?.salvaged;
  const ref = intent && isActive(intent) ? intent.ref : undefined;
  const context = { ...draft.context, space: ref?.space, intent: ref?.id };
  const entry = scrubEntry({ ...draft, id: takeOverRun(root, draft.skill) ?? draft.id, context }, scrubberFor(root));
  await addToJournal(root, ref ? sharedJournal(root, ref.space) : await journalOutsideWorkflows(root), [entry]);
  return entry;
}

/** A skill that logs its own run must not be counted again when the turn ends. */
function takeOverRun(root: string, skill: string): string | undefined {
  if (!readTrailSummary(root, callingSession()).skill) return undefined;
  return changeTrail(root, callingSession(), (trail) => {
    const id = trail.skill?.skill === skill ? trail.skill.id : undefined;
    if (id) trail.skill = undefined;
    return id;
  });
}
