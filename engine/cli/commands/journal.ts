import { resolve } from "node:path";
import { usageError } from "../../../core/errors.ts";
import { requireRoot } from "../../../core/files/root.ts";
import { randomHex } from "../../../core/files/secrets.ts";
import { choice } from "../../../core/text/nearest.ts";
import { foldName, oneLine, paragraphs, plural } from "../../../core/text/phrases.ts";
import { minuteOf } from "../../../core/text/time.ts";
import { recognise } from "../../../memory/lessons/categories.ts";
import { CATEGORIES, type JournalEntry, KINDS, OUTCOMES } from "../../../memory/lessons/entry.ts";
import { readJournal } from "../../../memory/lessons/journal.ts";
import { skippedText } from "../../terminal/skipped.ts";
import { table } from "../../terminal/table.ts";
import type { Handlers, Invocation, Report } from "../command.ts";
import { choiceFlag, countFlag, sinceFlag } from "../flag-values.ts";

export const JOURNAL: Handlers<"journal"> = {
  "journal log": log,
  "journal list": list,
  "journal import": importFolder,
};

async function log(invocation: Invocation): Promise<Report> {
  const { logRun } = await import("../../lessons/skill-runs.ts");
  const entry = await logRun(requireRoot(invocation.cwd), entryIn(invocation));
  return {
    json: { entry },
    text: `Recorded ${entry.skill}: ${entry.outcome}${entry.error ? ` (${entry.error.category})` : ""}.`,
  };
}

function entryIn(invocation: Invocation): JournalEntry {
  const { words, text } = invocation;
  const [skill = "", typedOutcome = ""] = words;
  if (!skill.trim()) throw usageError("The skill's name is empty.", "For example: aidlc journal log ship success");
  const category = choiceFlag(invocation, "error-category", CATEGORIES);
  const [message = "", phase, action] = [text("error-msg"), text("error-phase"), text("recovery")];
  const turns_spent = countFlag(invocation, "recovery-turns");
  const issue = text("issue")?.replace(/^#/, "");
  const found = category && !message.includes("\n") ? undefined : recognise(message);
  return {
    kind: "skill",
    id: randomHex(12),
    timestamp: new Date().toISOString(),
    skill,
    outcome: choice("outcome", typedOutcome, OUTCOMES),
    duration_turns: countFlag(invocation, "duration-turns"),
    context: { issue: /^\d{1,9}$/.test(issue ?? "") ? Number(issue) : issue, mode: text("mode") },
    error:
      category || message || phase
        ? { phase, category: category ?? found?.category ?? "runtime", message: found?.message ?? message }
        : undefined,
    recovery: action || turns_spent !== undefined ? { action, successful: true, turns_spent } : undefined,
  };
}

const SHOWN = 20;

function list(invocation: Invocation): Report {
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

async function importFolder({ cwd, words: [folder] }: Invocation): Promise<Report> {
  const { importJournal } = await import("../../lessons/import.ts");
  const json = await importJournal(requireRoot(cwd), folder === undefined ? undefined : resolve(cwd, folder));
  const outcome = `Imported ${json.imported}; ${json.already_present} already in the journal.`;
  return { json, text: paragraphs(outcome, skippedText(json.damaged)) };
}
