// Every line of a log is sealed and names those before it, so a repair can be proved to be the log as it was written.
import type * as z from "zod/mini";
import { parseChain, parseLines } from "../../core/chain.ts";
import { askGit, blobOf, namesIn } from "../../core/files/git.ts";
import { Log } from "../../core/files/log.ts";
import { peekText } from "../../core/files/read.ts";
import { eventsDir, type IntentRef, SPACES } from "../../core/layout.ts";
import { isConflictMarker } from "../../core/text/conflict-marker.ts";
import type { Repair } from "./model.ts";
import { committedFiles, committedTexts, firstOf } from "./versions.ts";

const sealsIn = (text: string) => text.match(/"hash":"[0-9a-f]{32}"/g) ?? [];

/** Nothing unless the log is whole afterwards: half a repair would only hide what happened. */
export function logRepairs<Event extends object>(root: string, folder: string, schema: z.ZodMiniType<Event>): Repair[] {
  const log = new Log(root, folder, schema);
  if (log.read().damage?.code !== "LOG_DAMAGED") return [];
  const present = new Map(log.files().map((file) => [file, log.textOf(file)]));
  const committed = committedFiles(root, folder).filter((file) => file.endsWith(".jsonl"));

  const repairOf = (file: string, mayAskGit: boolean): Repair[] => {
    const text = present.get(file) ?? "";
    const isIntact = (candidate: string) => parseLines(file, candidate, schema).problems.length === 0;
    const unmarked = withoutMarkers(text);
    const holdsAll = (candidate: string) =>
      isIntact(candidate) && sealsIn(text).every((seal) => candidate.includes(seal));
    const isBetter = (candidate: string) =>
      holdsAll(candidate) && (!isIntact(unmarked) || sealsIn(candidate).length > sealsIn(unmarked).length);
    const content = mayAskGit ? firstOf(committedTexts(root, file), isBetter) : undefined;
    if (content) return [{ file, action: "put back as it was committed", content }];
    return unmarked === text
      ? []
      : [{ file, action: "took out the conflict markers, and kept both sides", content: unmarked }];
  };

  const files = [...new Set([...present.keys(), ...committed])];
  const makeWhole = (repairs: Repair[]) => {
    const texts = new Map([...present, ...repairs.map(({ file, content = "" }) => [file, content] as const)]);
    return !parseChain(
      Array.from(texts, ([file, text]) => ({ file, text })),
      schema,
    ).damage;
  };
  // The smallest that does it, since a journal's old files may have been removed on purpose.
  const reaches = [() => false, (file: string) => present.has(file), () => true];
  for (const reach of reaches) {
    const repairs = files.flatMap((file) => repairOf(file, reach(file) && committed.includes(file)));
    if (makeWhole(repairs)) return repairs;
  }
  return [];
}

/**
 * A log that has lost its newest events still holds together, so only git can tell. It is asked for the index's
 * version, since a removal that someone has staged is meant.
 */
export function lostEventRepairs(root: string, intents: readonly IntentRef[]): Repair[] {
  const changed = namesIn(askGit(root, ["ls-files", "-z", "--modified", "--", `${SPACES}/*/events/*.jsonl`]));
  return changed
    .filter((file) => intents.some((ref) => file.startsWith(`${eventsDir(ref)}/`)))
    .flatMap((file) => {
      const content = blobOf(root, `:./${file}`)?.toString() ?? "";
      const [left, stored] = [sealsIn(peekText(root, file) ?? ""), new Set(sealsIn(content))];
      const isCutShort = left.length < stored.size && left.every((seal) => stored.has(seal));
      return isCutShort ? { file, action: "put back as it was committed", content } : [];
    });
}

/** A line that both sides have is kept once. */
function withoutMarkers(text: string): string {
  const lines = text.split("\n");
  return lines.some(isConflictMarker) ? [...new Set(lines.filter((line) => !isConflictMarker(line)))].join("\n") : text;
}
