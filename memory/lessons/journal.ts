// Where entries are kept: with a space, to be committed, or in this checkout alone.
import { attempt, type Problem } from "../../core/errors.ts";
import { loadConfig } from "../../core/files/config.ts";
import { Log } from "../../core/files/log.ts";
import { listFolder } from "../../core/files/read.ts";
import { DEFAULT_SPACE, journalDir, LOCAL, SPACES } from "../../core/layout.ts";
import { byCodeUnit } from "../../core/text/phrases.ts";
import { JournalEntry } from "./entry.ts";
import { type Scrub, scrubberFor, scrubLine } from "./scrub.ts";

export const localJournal = (root: string): Log<JournalEntry> => new Log(root, `${LOCAL}/journal`, JournalEntry);
export const sharedJournal = (root: string, space = DEFAULT_SPACE): Log<JournalEntry> =>
  new Log(root, journalDir(space), JournalEntry);

/** For entries from outside a workflow. */
export const journalOutsideWorkflows = async (root: string): Promise<Log<JournalEntry>> =>
  (await loadConfig(root)).journal.share ? sharedJournal(root) : localJournal(root);

export const allJournals = (root: string): Log<JournalEntry>[] => [
  localJournal(root),
  ...listFolder(root, SPACES).map(({ name }) => sharedJournal(root, name)),
];

/** The only way in: no text is written before it is scrubbed and cut. */
export function addToJournal(
  root: string,
  journal: Log<JournalEntry>,
  entries: readonly JournalEntry[],
): Promise<void> {
  const scrub = scrubberFor(root);
  return journal.add(entries.map((entry) => scrubEntry(entry, scrub)));
}

const LONGEST_COMMAND = 80;

export function scrubEntry({ context, error, recovery, ...entry }: JournalEntry, scrub: Scrub): JournalEntry {
  const cut = (text: string | undefined, budget = 40) => text && scrubLine(scrub, text, budget);
  return {
    ...entry,
    skill: scrubLine(scrub, entry.skill.replace(/^\/(?=[^/]+$)/, ""), 64),
    note: cut(entry.note, 200),
    context: context && {
      ...context,
      project: cut(context.project),
      mode: cut(context.mode),
      issue: typeof context.issue === "string" ? cut(context.issue) : context.issue,
    },
    error: error && {
      ...error,
      phase: cut(error.phase),
      message: scrubLine(scrub, error.message, 160),
      // It may be proposed as a check, so it is kept whole or not at all.
      command: cut(error.command, LONGEST_COMMAND) === error.command ? error.command : undefined,
    },
    recovery: recovery && { ...recovery, action: cut(recovery.action, 120) },
  };
}

export interface Journal {
  /** Oldest first. */
  entries: JournalEntry[];
  /** What was skipped. */
  damaged: Problem[];
}

export function readJournal(root: string): Journal {
  const { entries: written, damaged } = readIntact(allJournals(root));
  const latest = new Map<string, (typeof written)[number]>();
  for (const line of written) {
    if (line.at >= (latest.get(line.event.id)?.at ?? "")) latest.set(line.event.id, line);
  }
  const entries = Array.from(latest.values(), ({ event }) => event);
  return { entries: entries.sort((a, b) => byCodeUnit(a.timestamp, b.timestamp)), damaged };
}

/** Every line that can be read, and what is wrong with each of the others. */
export function readIntact<Event extends object>(logs: readonly Log<Event>[]) {
  const entries: { at: string; event: Event }[] = [];
  const damaged: Problem[] = [];
  for (const log of logs) {
    for (const file of log.files()) {
      const read = attempt(() => log.readFile(file));
      if (read.problem) damaged.push(read.problem);
      else {
        let latest = "";
        for (const { at, event } of read.value.entries) {
          // A later line is the later one, even if the clock was set back in between.
          if (at > latest) latest = at;
          entries.push({ at: latest, event });
        }
        for (const problem of read.value.problems) damaged.push(withOwnFix(problem));
      }
    }
  }
  return { entries, damaged };
}

const withOwnFix = (problem: Problem): Problem =>
  problem.code === "LOG_DAMAGED"
    ? { ...problem, fix: "Run `aidlc doctor --fix`. If that cannot repair it, delete the line." }
    : problem;
