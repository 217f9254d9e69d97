// A merge, a checkout or another repair may bring back a line from before a person took a text out of it.
import { type LogEntry, parseLines } from "../../core/chain.ts";
import { Log, type LogFile } from "../../core/files/log.ts";
import { eventsDir, type IntentRef } from "../../core/layout.ts";
import { IntentEvent } from "../../core/model/events.ts";
import { splitLines } from "../../core/text/encoding.ts";
import { filesOfCopy, textAt } from "../records/copy.ts";
import { roundsOnRecord, undoneIn } from "../records/redactions.ts";
import type { Repair } from "./model.ts";
import { committedTexts } from "./versions.ts";

type Version = LogEntry<IntentEvent> & { content: string };

function versionsIn({ file, text }: LogFile): Version[] {
  const lines = splitLines(text);
  const { entries } = parseLines(file, text, IntentEvent);
  return entries.map((entry) => ({ ...entry, content: lines[entry.line - 1]?.trimEnd() ?? "" }));
}

/** The redacted line comes from the log itself, from this checkout's copy or from a commit. */
export function redactionRepairs(root: string, ref: IntentRef): Repair[] {
  const log = new Log(root, eventsDir(ref), IntentEvent);
  const { entries, damage } = log.read();
  const undone = damage ? [] : undoneIn(log.texts, entries);
  if (undone.length === 0) return [];

  const files = [...new Set(undone.map(({ file }) => file))];
  const known = [
    ...log.texts,
    ...filesOfCopy(root, ref).map(({ file, path }) => ({ file, text: textAt(path) })),
    ...files.flatMap((file) => Array.from(committedTexts(root, file), (text) => ({ file, text }))),
  ].flatMap(versionsIn);
  const rounds = roundsOnRecord(entries);
  const redactedAs = ({ hash }: LogEntry<IntentEvent>) =>
    known.find((each) => each.hash === hash && each.redacted === rounds.get(hash))?.content;

  return files.flatMap((file) => {
    const before = log.textOf(file);
    const lines = splitLines(before);
    for (const entry of undone.filter((each) => each.file === file))
      lines[entry.line - 1] = redactedAs(entry) ?? lines[entry.line - 1] ?? "";
    // A merge may have left both versions of a line.
    const content = [...new Set(lines)].join("\n");
    return content === before ? [] : { file, action: "took out again what a person had taken out", content };
  });
}
