// Takes a text out of the records that only the engine may write.

import { writeFileSync } from "node:fs";
import { parseLines, redactLine } from "../../core/chain.ts";
import { orNothing, WorkflowError } from "../../core/errors.ts";
import { askGit, namesIn } from "../../core/files/git.ts";
import { Log } from "../../core/files/log.ts";
import { listFolder, peekText, readJson } from "../../core/files/read.ts";
import { remove, writeFile } from "../../core/files/write.ts";
import { eventsDir, type IntentRef, intentDir, LOCAL, questionsFile, threadsFile, WAIVERS } from "../../core/layout.ts";
import type { Verdict } from "../../core/model/events.ts";
import { MASK, mapRequirements, mapTexts } from "../../core/secrets/texts.ts";
import { foldName } from "../../core/text/phrases.ts";
import { allJournals } from "../../memory/lessons/journal.ts";
import { lessonLog } from "../../memory/lessons/lesson.ts";
import { StoredWaiver } from "../checks/validators.ts";
import { filesOfCopy, keepCopy, textAt } from "../records/copy.ts";
import { allIntents, listIntents } from "../records/find.ts";
import { IntentRecord } from "../records/record.ts";
import { roundsOnRecord } from "../records/redactions.ts";
import { listSpaces } from "../records/spaces.ts";
import { redactUnmasked } from "../records/unmasked.ts";
import { StoredEvent } from "../records/validators.ts";

type Removal = (text: string) => string;

/** One record that holds the text. Nothing is written until a person has seen them all. */
export interface Redaction {
  place: string;
  carryOut(verdict: Verdict): Promise<void> | void;
}

/** `inRequirements` must not guess, since a requirement may well say `password: at least 8 letters`. */
export const redactionsOf = (root: string, removal: Removal, inRequirements: Removal): Redaction[] => [
  ...listIntents(root).flatMap((ref) => [
    ...ofIntent(root, ref, removal, inRequirements),
    ...ofAnswers(root, ref, removal),
  ]),
  ...allJournals(root).flatMap((log) => ofJournal(root, log, removal)),
  ...listSpaces(root).flatMap((space) => ofJournal(root, lessonLog(root, space), removal)),
  ...listFolder(root, WAIVERS).flatMap(({ name }) => ofWaiver(root, `${WAIVERS}/${name}`, removal)),
];

type LineEdit = (line: string) => string;

/** A checkout may have given the lines other endings, which they keep. */
const edited = (text: string, edit: LineEdit) => text.replace(/[^\r\n]+/g, edit);

const filesChangedBy = <Event extends object>(log: Log<Event>, edit: LineEdit) =>
  log.files().flatMap((file) => {
    const before = log.textOf(file);
    const text = edited(before, edit);
    return text === before ? [] : { file, text };
  });

function ofIntent(root: string, ref: IntentRef, removal: Removal, inRequirements: Removal): Redaction[] {
  const log = new Log(root, eventsDir(ref), StoredEvent);
  const { entries, damage } = log.read();
  const rounds = roundsOnRecord(entries);
  const edit: LineEdit = (line) =>
    redactLine(line, (event) => mapRequirements(mapTexts(event, removal), inRequirements), rounds);
  // A crash may have come between the change and the event that tells of it.
  const isUntold = ({ hash, redacted = 0 }: { hash: string; redacted?: number }) => redacted > (rounds.get(hash) ?? 0);
  if (filesChangedBy(log, edit).length === 0 && !entries.some(isUntold)) return [];
  if (damage) throw new WorkflowError(damage);

  const carryOut = async (verdict: Verdict) => {
    await new IntentRecord(root, ref).refuseLoss();
    // Under the log's lock, so that no step appends to a file while it is rewritten.
    await log.append(() => {
      for (const { file, text } of filesChangedBy(log, edit)) writeFile(root, file, text);
      const now = log.files().flatMap((file) => parseLines(file, log.textOf(file), StoredEvent).entries);
      const events = now.filter(isUntold).map(({ hash, redacted = 0 }) => ({ event: hash, round: redacted }));
      return [{ type: "TextRemoved", events, verdict }];
    });
    // Repairs draw on the copy, so it must not keep the text either.
    for (const { path } of filesOfCopy(root, ref)) orNothing(() => writeFileSync(path, edited(textAt(path), edit)));
    log.read();
    keepCopy(root, ref, log.texts);
    redactUnmasked(root, ref, removal);
    remove(root, `${LOCAL}/cache/checkpoints`);
    const record = new IntentRecord(root, ref);
    if (!record.graphFileAgrees) record.writeGraph();
  };
  return [{ place: eventsDir(ref), carryOut }];
}

function ofAnswers(root: string, ref: IntentRef, removal: Removal): Redaction[] {
  return [questionsFile(ref), threadsFile(ref)].flatMap((file) => {
    const text = peekText(root, file) ?? "";
    return removal(text) === text ? [] : [{ place: file, carryOut: () => writeFile(root, file, removal(text)) }];
  });
}

/** These lines stand alone, so the mark on each is what says that it was done. */
function ofJournal<Event extends object>(root: string, log: Log<Event>, removal: Removal): Redaction[] {
  const change = (event: Record<string, unknown>) => ({
    ...mapTexts(event, removal),
    ...(typeof event.rule === "string" && { rule: removal(event.rule) }),
  });
  const edit: LineEdit = (line) => redactLine(line, change);
  return filesChangedBy(log, edit).map(({ file }) => ({
    place: file,
    carryOut: () =>
      log.append(() => {
        writeFile(root, file, edited(log.textOf(file), edit));
        return [];
      }),
  }));
}

function ofWaiver(root: string, file: string, removal: Removal): Redaction[] {
  const waiver = readJson(root, file, StoredWaiver);
  const redacted = mapTexts(waiver, removal);
  if (JSON.stringify(redacted) === JSON.stringify(waiver)) return [];
  const carryOut = (verdict: Verdict) =>
    writeFile(root, file, `${JSON.stringify({ ...redacted, text_removed: verdict }, null, 2)}\n`);
  return [{ place: file, carryOut }];
}

/** Leaves existing masks whole, even if the text to remove is a word of the mask, such as "secret". */
export const removalOf =
  (text: string): Removal =>
  (whole) =>
    whole
      .split(MASK)
      .map((part) => part.replaceAll(text, MASK))
      .join(MASK);

/** The text goes to git on its input, where other users of the machine cannot see it. */
export const filesHolding = (root: string, text: string) =>
  namesIn(askGit(root, ["grep", "--no-color", "--no-full-name", "--untracked", "-lzF", "-f", "-"], { input: text }));

export function foldersNamedAfter(root: string, removal: Removal): string[] {
  return allIntents(root).flatMap(({ ref, salvaged }) => {
    const request = salvaged?.request ?? "";
    const [before, after] = [foldName(request), foldName(removal(request))];
    const label = ref.id.split("-").slice(1, -1);
    return label.some((word) => before.includes(word) && !after.includes(word)) ? intentDir(ref) : [];
  });
}
