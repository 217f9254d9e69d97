// Tells an intent's lines from other people's. Lines are matched by file and text, never by position, so the
// answer outlives rebases; and only as hashes, so what is stored gives away nothing of uncommitted work.
import * as z from "zod/mini";
import { digestOf, sha256 } from "../digest.ts";
import type { CodeSummary } from "../model/events.ts";
import type { FilePatch, PatchLine } from "./patch.ts";

/** Per file and line, how many more times the line is there than in the base. */
export const Tally = z.record(z.string(), z.record(z.string(), z.number()));
export type Tally = z.infer<typeof Tally>;
export type Counts = Tally[string];

/** The changes that are not the intent's. The uncommitted ones may be stashed at any time, so both states count. */
export interface Others {
  all: Tally;
  committed: Tally;
}

const fileKey = (path: string) => `f${sha256(path).slice(0, 12)}`;
export const lineKey = (text: string): string => `l${sha256(text).slice(0, 8)}`;
export const markKey = (text: string): string => `m${sha256(text).slice(0, 8)}`;
export const stepOf = (sign: string): number => (sign === "+" ? 1 : -1);
const isChange = ({ sign }: PatchLine) => sign !== " ";

export const stepsOf = ({ hunks, marks }: FilePatch): { key: string; step: number }[] => [
  ...hunks.flat().flatMap((line) => (isChange(line) ? { key: lineKey(line.text), step: stepOf(line.sign) } : [])),
  ...marks.map(({ sign, text }) => ({ key: markKey(text), step: stepOf(sign) })),
];

/** Adds patches, oldest first, to a tally. */
export function tallyOf(patches: readonly FilePatch[], start: Tally = {}): Tally {
  const tally = { ...start };
  for (const patch of patches) {
    const counts = countsFor(tally, patch);
    for (const { key, step } of stepsOf(patch)) counts[key] = (counts[key] ?? 0) + step;
    delete tally[fileKey(patch.oldPath)];
    tally[fileKey(patch.path)] = counts;
  }
  return tally;
}

export const countsFor = (tally: Tally, { path, oldPath }: FilePatch): Counts => ({
  ...(tally[fileKey(path)] ?? tally[fileKey(oldPath)]),
});

/** The patches less the changes in `others`. A line that someone else added stays, as context. */
export function ownChanges(patches: readonly FilePatch[], others: Others): FilePatch[] {
  return patches
    .map((patch) => {
      const states = [countsFor(others.all, patch), countsFor(others.committed, patch)];
      if (states.every((counts) => Object.keys(counts).length === 0)) return patch;
      const claimedByOthers = (key: string, sign: string) => {
        const claiming = states.filter((counts) => (counts[key] ?? 0) * stepOf(sign) > 0);
        for (const counts of claiming) counts[key] = (counts[key] ?? 0) - stepOf(sign);
        return claiming.length > 0;
      };
      const ownLine = (line: PatchLine): PatchLine[] => {
        if (!isChange(line) || !claimedByOthers(lineKey(line.text), line.sign)) return [line];
        return line.sign === "+" ? [{ ...line, sign: " " }] : [];
      };
      return {
        ...patch,
        hunks: patch.hunks.map((hunk) => hunk.flatMap(ownLine)).filter((hunk) => hunk.some(isChange)),
        marks: patch.marks.filter(({ sign, text }) => !claimedByOthers(markKey(text), sign)),
      };
    })
    .filter(({ hunks, marks }) => hunks.length + marks.length > 0);
}

/** A clean rebase keeps the lines that touch a change, since git calls an edit to one of them a conflict. */
function placeOfChanges({ path, oldPath, hunks }: FilePatch): { place?: string } {
  const touching = hunks.flatMap((hunk) =>
    hunk.flatMap((line, at) => {
      const sides = [hunk[at - 1], hunk[at + 1]].map((next) => next !== undefined && isChange(next));
      return !isChange(line) && sides.includes(true) ? [[sides, line.text]] : [];
    }),
  );
  const isRenamed = oldPath !== path;
  return touching.length > 0 || isRenamed ? { place: digestOf([isRenamed && oldPath, touching], 8) } : {};
}

/**
 * The digests ignore line numbers and context, so a clean rebase keeps it. Lost changes are counted
 * but are in no digest, since a clone cannot know of them: a file with nothing else has an empty one.
 */
export function summarizeCode(patches: readonly FilePatch[]): CodeSummary {
  const files = patches.map((patch) => {
    const { path, hunks, marks, mode, lost = 0 } = patch;
    const lines = hunks.flat().filter(isChange);
    const added = lines.filter(({ sign }) => sign === "+").length;
    const digest =
      lines.length + marks.length > 0 ? digestOf([marks, lines.map(({ sign, text }) => sign + text)], 16) : "";
    return {
      path,
      digest,
      added,
      removed: lines.length - added + lost,
      ...placeOfChanges(patch),
      ...(mode && { mode }),
    };
  });
  return {
    patch_id: digestOf(
      files.flatMap(({ path, digest }) => (digest ? [path, digest] : [])),
      40,
    ),
    files,
  };
}
