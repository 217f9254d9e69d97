import type { HookEventBase } from "../../core/model/hook.ts";
import type { JournalEntry } from "../../memory/lessons/entry.ts";
import { addToJournal, journalOutsideWorkflows, localJournal } from "../../memory/lessons/journal.ts";
import { changeTrail, type Trail, TurnCounter } from "../../memory/lessons/trail.ts";
import type { HookContext } from "../context.ts";

const MOST_IN_OUTBOX = 200;

/** Changes the session's trail, and journals the entries that come of it. */
export async function updateTrail(
  { root, sessionId, host, session }: HookContext,
  { transcript = session.transcript }: HookEventBase,
  change: (trail: Trail, turns: TurnCounter) => JournalEntry[],
): Promise<void> {
  const turns = new TurnCounter(await host.transcripts(), transcript);
  const inWorkflow = ({ context }: JournalEntry) => context?.intent !== undefined;
  const entries = changeTrail(root, sessionId, (trail) => {
    const made = change(trail, turns);
    const waiting = trail.outbox.filter(({ id }) => !made.some((entry) => entry.id === id));
    trail.outbox = [...waiting, ...made.filter(inWorkflow)].slice(-MOST_IN_OUTBOX);
    return made;
  });
  if (entries.length === 0) return;
  await addToJournal(
    root,
    entries.some(inWorkflow) ? localJournal(root) : await journalOutsideWorkflows(root),
    entries,
  );
}
