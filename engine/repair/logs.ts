// Every line of a log is sealed and names those before it, so a repair can be proved to be the log as it was written.
import type * as z from "zod/mini";
import { parseChain, parseLines } from "../../core/chain.ts";
import { Log } from "../../core/files/log.ts";
import { isConflictMarker } from "../../core/text/conflict-marker.ts";
import { hashesIn } from "../records/copy.ts";
import type { Repair } from "./model.ts";
import { committedFiles, committedTexts, firstOf } from "./versions.ts";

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
      isIntact(candidate) && hashesIn(text).every((seal) => candidate.includes(seal));
    const isBetter = (candidate: string) =>
      holdsAll(candidate) && (!isIntact(unmarked) || hashesIn(candidate).length > hashesIn(unmarked).length);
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

/** A line that both sides have is kept once. */
function withoutMarkers(text: string): string {
  const lines = text.split("\n");
  return lines.some(isConflictMarker) ? [...new Set(lines.filter((line) => !isConflictMarker(line)))].join("\n") : text;
}
