import { expect, test } from "vitest";
import { flushJournal, queueForJournal, readJournal } from "../../memory/lessons/journal.ts";
import type { JournalEntry } from "../../memory/lessons/schema.ts";
import { JOURNAL_QUEUE } from "../../memory/lessons/trail-summary.ts";
import { Project } from "../support/project.ts";

const entry = (id): JournalEntry => ({
  kind: "command",
  id,
  timestamp: "2026-01-01T00:00:00Z",
  skill: "s",
  outcome: "failure",
});
const idsIn = ({ root }) =>
  readJournal(root)
    .entries.map(({ id }) => id)
    .sort();

test("a queued entry outlasts a journal that cannot be written", async () => {
  const project = new Project().write({ "aidlc/.local/journal": "A file here stops even root from writing." });
  queueForJournal(project.root, entry("a"));
  await expect(flushJournal(project.root)).rejects.toThrow(/cannot be/);
  project.remove("aidlc/.local/journal");
  await flushJournal(project.root);
  expect(project.has(JOURNAL_QUEUE)).toBe(false);
  expect(idsIn(project)).toEqual(["a"]);
});

test("an entry that is queued during a flush waits for the next one", async () => {
  const project = new Project();
  queueForJournal(project.root, entry("a"));
  const flushing = flushJournal(project.root);
  queueForJournal(project.root, entry("b"));
  await flushing;
  expect(JSON.parse(project.read(JOURNAL_QUEUE)).id).toBe("b");
  expect(idsIn(project)).toEqual(["a", "b"]);
});
