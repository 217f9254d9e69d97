// What a log says of the texts that people took out of it, against what its lines hold.
import { type LogEntry, parseLines } from "../../core/chain.ts";
import type { LogFile } from "../../core/files/log.ts";
import { IntentEvent } from "../../core/model/events.ts";

/** By an event's hash, how many times a text is said to have been taken out of it. */
export function roundsOnRecord(entries: readonly LogEntry<IntentEvent>[]): Map<string, number> {
  const said = entries.flatMap(({ event }) => (event.type === "TextRemoved" ? event.events : []));
  return new Map(said.sort((a, b) => a.round - b.round).map(({ event, round }) => [event, round]));
}

/** The lines that hold a text again. The chain cannot show them, since it takes one version of each event. */
export function undoneIn(
  files: readonly LogFile[],
  entries: readonly LogEntry<IntentEvent>[],
): LogEntry<IntentEvent>[] {
  const rounds = roundsOnRecord(entries);
  if (rounds.size === 0) return [];
  return files
    .flatMap(({ file, text }) => parseLines(file, text, IntentEvent).entries)
    .filter(({ hash, redacted = 0 }) => redacted < (rounds.get(hash) ?? 0));
}
