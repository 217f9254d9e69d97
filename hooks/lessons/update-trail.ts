import type { HookEventBase } from "../../core/model/hook.ts";
import { indexFixes } from "../../memory/lessons/fixes.ts";
import { flushJournal } from "../../memory/lessons/journal.ts";
import type { JournalEntry } from "../../memory/lessons/schema.ts";
import { addToOutbox, changeTrail, TurnCounter } from "../../memory/lessons/trail.ts";
import type { Trail } from "../../memory/lessons/validators.ts";
import type { HookContext } from "../context.ts";

/** Changes the session's trail, and writes the entries that `change` returns to the journal. */
export async function updateTrail(
  { root, sessionId, host, session }: HookContext,
  { transcript = session.transcript }: HookEventBase,
  change: (trail: Trail, turns: TurnCounter) => JournalEntry[],
): Promise<void> {
  const turns = new TurnCounter(await host.transcripts(), transcript);
  const entries = changeTrail(root, sessionId, (trail) => {
    const made = change(trail, turns);
    addToOutbox(trail, made);
    return made;
  });
  if (entries.length > 0) await writeJournal(root, entries);
}

/** It also indexes the fixes, which spares the hook after the next failed command that work. */
export async function writeJournal(root: string, entries?: readonly JournalEntry[]): Promise<void> {
  await flushJournal(root, entries);
  indexFixes(root);
}
