// Whether a change has moved in a file that was approved in several parts. Each approval records only where its own
// part was in the file at that time, so the parts are undone one by one, newest first, and each is compared in turn.
import { type Key, keyOfLine, keysOf } from "../../core/changes/approval.ts";
import { summarizeCode } from "../../core/changes/ownership.ts";
import type { FilePatch, PatchLine } from "../../core/changes/patch.ts";
import { countEach } from "../../core/groups.ts";

export interface Part {
  digest: string;
  place?: string;
  keys?: Key[];
  isLate: boolean;
  /** The patch that the person would have been shown, if `whole` had been the file's whole patch. */
  shownOf(whole: FilePatch): FilePatch | undefined;
}

const areSame = (one: readonly Key[], other: readonly Key[]) => one.toSorted().join() === other.toSorted().join();

/** `unapproved` are the keys of the patch that no part has. */
export function hasMovedPart(patch: FilePatch, parts: readonly Part[], unapproved: readonly Key[]): boolean {
  let [whole, left] = [without(patch, unapproved), parts];
  while (whole && left.length > 0) {
    const state = whole;
    const fitting = left.flatMap((part) => {
      const shown = part.shownOf(state);
      const { digest, place } = (shown && summarizeCode([shown]).files[0]) ?? {};
      if (digest === part.digest) return { part, isMoved: part.place !== undefined && part.place !== place };
      // git may have paired the lines of an earlier state in another way, so only the current state can show a reordering.
      const isReordered = state === patch && !part.isLate && shown && part.keys && areSame(keysOf(shown), part.keys);
      return isReordered ? { part, isMoved: part.place !== undefined } : [];
    });
    // A move that was approved late matches both that approval and the earlier gate, so prefer the one that has not moved.
    const newest = fitting.findLast(({ isMoved }) => !isMoved)?.part;
    if (!newest) return fitting.length > 0;
    left = left.filter((part) => part !== newest);
    // A late approval covers the whole patch, so the earlier parts need no comparing.
    whole = newest.keys && !newest.isLate ? without(state, newest.keys) : undefined;
  }
  return false;
}

/** The patch with these changes undone. Returns nothing if that is ambiguous, as when several changes add a brace. */
function without(patch: FilePatch, keys: readonly Key[]): FilePatch | undefined {
  if (keys.length === 0) return patch;
  const [later, all] = [keys, keysOf(patch)].map((each) => countEach(each));
  const isLater = (line: PatchLine) => {
    const key = keyOfLine(line);
    const count = later?.get(key) ?? 0;
    return count > 0 && count < (all?.get(key) ?? 0) ? undefined : count > 0;
  };
  const takenBack = new Set<PatchLine>();
  for (const run of patch.hunks.flatMap(runsOf)) {
    const sides = new Set(run.flatMap((line) => isLater(line) ?? []));
    for (const line of run) {
      const side = isLater(line) ?? (sides.size === 1 ? sides.has(true) : undefined);
      if (side === undefined) return undefined;
      if (side) takenBack.add(line);
    }
    // git lists a run's removed lines first, so where one of them stood among the added ones is not known.
    const has = (sign: string, isTaken: boolean) =>
      run.some((line) => line.sign === sign && takenBack.has(line) === isTaken);
    if (has("-", true) && has("+", false)) return undefined;
  }
  const before = (line: PatchLine): PatchLine[] =>
    takenBack.has(line) ? (line.sign === "-" ? [{ ...line, sign: " " }] : []) : [line];
  return { ...patch, hunks: patch.hunks.map((hunk) => hunk.flatMap(before)) };
}

/** Splits a hunk into runs of consecutive changed lines. */
function runsOf(hunk: readonly PatchLine[]): PatchLine[][] {
  const runs: PatchLine[][] = [[]];
  for (const line of hunk) {
    if (line.sign === " ") runs.push([]);
    else runs.at(-1)?.push(line);
  }
  return runs;
}
