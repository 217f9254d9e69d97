// Compares the redactions that a log records with what its lines really hold.
import { type LogEntry, parseLines } from "../../core/chain.ts";
import type { LogFile } from "../../core/files/log.ts";
import type { IntentEvent } from "../../core/model/events.ts";
import { StoredEvent } from "./validators.ts";

/** For each event's hash, how many redactions the log records for that event. */
export function roundsOnRecord(entries: readonly LogEntry<IntentEvent>[]): Map<string, number> {
  const said = entries.flatMap(({ event }) => (event.type === "TextRemoved" ? event.events : []));
  return new Map(said.sort((a, b) => a.round - b.round).map(({ event, round }) => [event, round]));
}

/** The lines in which a redacted text has come back. The chain hides them, as it keeps one version of each event. */
export function undoneIn(
  files: readonly LogFile[],
  entries: readonly LogEntry<IntentEvent>[],
): LogEntry<IntentEvent>[] {
  const rounds = roundsOnRecord(entries);
  if (rounds.size === 0) return [];
  return files
    .flatMap(({ file, text }) => parseLines(file, text, StoredEvent).entries)
    .filter(({ hash, redacted = 0 }) => redacted < (rounds.get(hash) ?? 0));
}
