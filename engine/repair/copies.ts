// What this checkout's copy of the logs can put back, and whether that copy is safe.
import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { parseChain, parseLines } from "../../core/chain.ts";
import { orNothing } from "../../core/errors.ts";
import { Log } from "../../core/files/log.ts";
import { randomHex } from "../../core/files/secrets.ts";
import { groupBy } from "../../core/groups.ts";
import { eventsDir, type IntentRef } from "../../core/layout.ts";
import { IntentEvent } from "../../core/model/events.ts";
import { plural } from "../../core/text/phrases.ts";
import { filesOfCopy, gitLocation, hashesIn, intentsIn, localLocation, textAt } from "../records/copy.ts";
import { eventsOfCopy, type KeptEvent, type Loss, sealOf } from "../records/lost.ts";
import type { Repair } from "./model.ts";

export const linesOf = (events: KeptEvent[]): string => events.map(({ text }) => `${text}\n`).join("");

export function lossRepairs(root: string, { ref, events, stash }: Loss): Repair[] {
  const log = new Log(root, eventsDir(ref), IntentEvent);
  return [...groupBy(events, ({ file }) => file)].map(([file, lost]) => {
    const action = `put back ${plural(lost.length, "event")} from this checkout's copy`;
    // git pops no stash onto a file of the same name, and an event that two files hold counts once.
    if (stash) return { file: file.replace(/\w+(?=\.jsonl$)/, randomHex(8)), action, content: linesOf(lost) };
    const whole = log
      .textOf(file)
      .split("\n")
      .filter((line) => hashesIn(line).length > 0);
    return { file, action, content: whole.map((line) => `${line}\n`).join("") + linesOf(lost) };
  });
}

/** For damage to events that were never committed. Nothing unless the log is whole afterwards, and keeps every seal. */
export function repairsFromCopy(root: string, ref: IntentRef): Repair[] {
  const log = new Log(root, eventsDir(ref), IntentEvent);
  if (log.read().damage?.code !== "LOG_DAMAGED") return [];
  const kept = eventsOfCopy(root, ref);
  const present = new Map(log.texts.map(({ file, text }) => [file, text]));
  const intact = log.texts.flatMap(({ file, text }) => parseLines(file, text, IntentEvent).entries);
  const [held, needed] = [new Set(intact.map(({ hash }) => hash)), new Set(intact.flatMap(({ prev }) => prev))];
  for (const { hash, prev } of kept.toReversed()) if (needed.has(hash)) for (const each of prev) needed.add(each);

  const repairs = [...groupBy(kept, ({ file }) => file)].flatMap(([file, events]) => {
    const text = present.get(file) ?? "";
    const isSpoilt = parseLines(file, text, IntentEvent).problems.length > 0;
    if (!isSpoilt && !events.some(({ hash }) => needed.has(hash) && !held.has(hash))) return [];
    const seals = events.map(sealOf);
    if (!hashesIn(text).every((seal) => seals.includes(seal))) return [];
    return { file, action: "put back from this checkout's copy", content: linesOf(events) };
  });
  for (const { file, content } of repairs) present.set(file, content);
  const files = Array.from(present, ([file, text]) => ({ file, text }));
  return parseChain(files, IntentEvent).damage ? [] : repairs;
}

/** The folder in git's own where the copy belongs, if that cannot be written. */
export function unwritableHome(root: string): string | undefined {
  const home = gitLocation(root);
  if (!home) return undefined;
  const top = join(home.base, home.folder);
  const isWritable = (folder: string): boolean =>
    existsSync(folder)
      ? statSync(folder).isDirectory() && orNothing(() => accessSync(folder, constants.W_OK) ?? true) === true
      : isWritable(dirname(folder));
  const folders = [top, ...intentsIn(home).map(({ space, id }) => join(top, space, id))];
  return folders.every(isWritable) ? undefined : relative(root, top);
}

/** Whether some event has its copy only in the local folder, as after a command in a sandbox. */
export function hasLocalOnlyEvents(root: string): boolean {
  const [safe, local] = [gitLocation(root), localLocation(root)];
  if (!safe) return false;
  return intentsIn(local).some((ref) => {
    const [inGit, inLocal = []] = [safe, local].map((home) =>
      filesOfCopy(root, ref, [home]).flatMap(({ path }) => hashesIn(textAt(path))),
    );
    const known = new Set(inGit);
    return inLocal.some((seal) => !known.has(seal));
  });
}
