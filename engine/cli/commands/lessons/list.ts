import { requireRoot } from "../../../../core/files/root.ts";
import { foldName, oneLine, paragraphs, plural } from "../../../../core/text/phrases.ts";
import { CATEGORIES, type JournalEntry, KINDS, OUTCOMES } from "../../../../memory/lessons/entry.ts";
import { readJournal } from "../../../../memory/lessons/journal.ts";
import { table } from "../../../terminal/table.ts";
import type { Invocation, Report } from "../../command.ts";
import { choiceFlag, countFlag, sinceFlag } from "../../flag-values.ts";
import { minuteOf, skippedText } from "./text.ts";

const SHOWN = 20;

export function list(invocation: Invocation): Report {
  const { cwd, text, has } = invocation;
  const filters: [string | undefined, (entry: JournalEntry) => unknown][] = [
    [text("skill"), ({ skill }) => skill],
    [text("intent"), ({ context }) => context?.intent],
    [text("issue")?.replace(/^#/, ""), ({ context }) => context?.issue],
    [choiceFlag(invocation, "outcome", OUTCOMES), ({ outcome }) => outcome],
    [choiceFlag(invocation, "category", CATEGORIES), ({ error }) => error?.category],
    [choiceFlag(invocation, "kind", KINDS), ({ kind }) => kind],
  ];
  const since = sinceFlag(invocation) ?? "";
  const limit = countFlag(invocation, "limit") ?? (has("json") ? Number.POSITIVE_INFINITY : SHOWN);
  const { entries: all, damaged } = readJournal(requireRoot(cwd));
  const matching = all.filter(
    (entry) =>
      entry.timestamp >= since &&
      filters.every(
        ([wanted, fieldOf]) => wanted === undefined || foldName(String(fieldOf(entry) ?? "")) === foldName(wanted),
      ),
  );
  const entries = matching.slice(Math.max(0, matching.length - limit));
  const nothing =
    all.length > 0 ? "No entry matches." : "The journal is empty. Runs and failures are recorded as they happen.";
  return {
    json: { entries, total: matching.length, damaged },
    text: paragraphs(
      matching.length === 0 ? nothing : !has("json") && table(entries.map(rowOf)),
      entries.length < matching.length && `The latest ${entries.length} of ${matching.length}; --limit shows more.`,
      skippedText(damaged),
    ),
  };
}

function rowOf({ timestamp, kind, skill, outcome, duration_turns, error, recovery, note }: JournalEntry): string[] {
  const turns = (count?: number) => (count === undefined ? "" : plural(count, "turn"));
  const fix = recovery && `→ ${attemptOf(recovery)} ${turns(recovery.turns_spent).replace(/.+/, "($&)")}`;
  const what = [error && `${error.category}: ${error.message}`, note, fix].filter(Boolean).join(" ");
  return [minuteOf(timestamp), kind, oneLine(skill), outcome, turns(duration_turns), oneLine(what, 400)];
}

const attemptOf = ({ action, successful }: NonNullable<JournalEntry["recovery"]>) =>
  successful ? (action ?? "passed") : `not fixed${action ? ` by: ${action}` : ""}`;
