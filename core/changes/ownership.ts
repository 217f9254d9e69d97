// Tells an intent's lines from other people's. Lines are matched by file and text, never by position, so the answer
// survives a rebase. Only their hashes are stored, which give away nothing of uncommitted work.
import { digestOf, sha256 } from "../digest.ts";
import type { CodeSummary } from "../model/events.ts";
import type { Tally } from "../validators.ts";
import { type FilePatch, LINE_ENDS, type PatchLine, RENAMED } from "./patch.ts";

type Counts = Tally[string];

/** The changes that are not the intent's. Uncommitted ones may be stashed at any time, so both tallies are kept. */
interface Others {
  all: Tally;
  committed: Tally;
}

const fileKey = (path: string) => `f${sha256(path).slice(0, 12)}`;
export const lineKey = (text: string): string => `l${sha256(text).slice(0, 8)}`;
const markKey = (text: string): string => `m${sha256(text).slice(0, 8)}`;
const stepOf = (sign: string): number => (sign === "+" ? 1 : -1);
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

/** The sum of the tallies, less the last argument's counts. */
export function sumOf(tallies: readonly Tally[], less: Tally = {}): Tally {
  const sum: Tally = {};
  for (const [tally, sign] of [...tallies.map((each) => [each, 1] as const), [less, -1] as const])
    for (const [file, counts] of Object.entries(tally)) {
      const total = sum[file] ?? {};
      for (const [key, count] of Object.entries(counts)) total[key] = (total[key] ?? 0) + sign * count;
      sum[file] = total;
    }
  return sum;
}

/** The changes that both tallies have. */
export function commonTo(one: Tally, other: Tally): Tally {
  const inFile = (file: string, counts: Counts) =>
    Object.fromEntries(Object.entries(counts).map(([key, count]) => [key, between(other[file]?.[key] ?? 0, 0, count)]));
  return Object.fromEntries(Object.entries(one).map(([file, counts]) => [file, inFile(file, counts)]));
}

const countsFor = (tally: Tally, { path, oldPath }: FilePatch): Counts => ({
  ...(tally[fileKey(path)] ?? tally[fileKey(oldPath)]),
});

/** The patches without the changes in `others`. A line that someone else added stays as context. */
export function ownChanges(patches: readonly FilePatch[], others: Others): FilePatch[] {
  return patches
    .map((patch) => {
      const states = [countsFor(others.all, patch), countsFor(others.committed, patch)];
      if (states.every((counts) => Object.keys(counts).length === 0)) return patch;
      const belongsToOthers = (key: string, sign: string) => {
        const owning = states.filter((counts) => (counts[key] ?? 0) * stepOf(sign) > 0);
        for (const counts of owning) counts[key] = (counts[key] ?? 0) - stepOf(sign);
        return owning.length > 0;
      };
      const ownLine = (line: PatchLine): PatchLine[] => {
        if (!isChange(line) || !belongsToOthers(lineKey(line.text), line.sign)) return [line];
        return line.sign === "+" ? [{ ...line, sign: " " }] : [];
      };
      return {
        ...patch,
        hunks: patch.hunks.map((hunk) => hunk.flatMap(ownLine)).filter((hunk) => hunk.some(isChange)),
        marks: patch.marks.filter(({ sign, text }) => !belongsToOthers(markKey(text), sign)),
      };
    })
    .filter(({ hunks, marks }) => hunks.length + marks.length > 0);
}

/** Digests the lines next to each change. A clean rebase keeps them, since git treats an edit there as a conflict. */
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
 * The digests ignore line numbers and context, so a clean rebase keeps them. Lost changes are counted but left out of
 * the digests, since a clone cannot know of them. A file with nothing else has an empty digest.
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
  const identity = files.flatMap(({ path, digest }) => (digest ? [path, digest] : []));
  return { patch_id: digestOf(identity, 40), files };
}

// Undoing someone else's change leaves no trace in a diff against the base, so it is found by what is missing.

/** Other people's changes that a file no longer has, with the signs that they were made with. */
interface Gap {
  file: FilePatch;
  committed: Counts;
  uncommitted: Counts;
}

/** These marks have no opposite, so they cannot be summed over a series of patches. */
const UNCOUNTABLE = [RENAMED, LINE_ENDS].map(markKey);

const isOpen = ({ committed, uncommitted }: Gap) => sizeOf(committed) + sizeOf(uncommitted) > 0;
const sizeOf = (counts: Counts) => Object.values(counts).reduce((sum, count) => sum + Math.abs(count), 0);
const between = (value: number, a: number, b: number) => Math.min(Math.max(value, Math.min(a, b)), Math.max(a, b));
const isSameFile = (a: FilePatch, b: FilePatch) => a.path === b.path || a.oldPath === b.path;

/** `paths` must name the files in `others`, because that holds only their hashes. */
export function gapsIn(patches: readonly FilePatch[], others: Others, paths: readonly string[]): Gap[] {
  const differing = new Set(patches.flatMap(({ path, oldPath }) => [path, oldPath]));
  const asInBase = [...new Set(paths)]
    .filter((path) => !differing.has(path))
    .map((path): FilePatch => ({ path, oldPath: path, hunks: [], marks: [] }));
  return [...patches, ...asInBase].map((file) => gapOf(file, others)).filter(isOpen);
}

function gapOf(file: FilePatch, others: Others): Gap {
  const gap: Gap = { file, committed: {}, uncommitted: {} };
  const [all, committed] = [countsFor(others.all, file), countsFor(others.committed, file)];
  const keys = Object.keys({ ...all, ...committed }).filter((key) => !UNCOUNTABLE.includes(key));
  const present: Counts = {};
  if (keys.length > 0) for (const { key, step } of stepsOf(file)) present[key] = (present[key] ?? 0) + step;
  for (const key of keys) {
    const [atStart = 0, inCommits = 0, now = 0] = [all[key], committed[key], present[key]];
    const inBoth = between(inCommits, 0, atStart);
    gap.committed[key] = inBoth - between(now, 0, inBoth);
    gap.uncommitted[key] = atStart - between(now, inCommits, atStart);
  }
  return gap;
}

function take(counts: Counts, key: string, step: number): boolean {
  if ((counts[key] ?? 0) * step <= 0) return false;
  counts[key] = (counts[key] ?? 0) - step;
  return true;
}

/** Removes from the gaps the changes that only moved, into the base or into a stash. */
export function withoutMoved(gaps: readonly Gap[], landed: readonly FilePatch[], stashed: readonly FilePatch[]): Gap[] {
  return gaps
    .map(({ file, ...counts }) => {
      const { committed, uncommitted } = structuredClone(counts);
      const stepsIn = (patches: readonly FilePatch[]) =>
        patches.filter((each) => isSameFile(file, each)).flatMap(stepsOf);
      for (const { key, step } of stepsIn(landed)) if (!take(committed, key, step)) take(uncommitted, key, step);
      for (const { key, step } of stepsIn(stashed)) take(uncommitted, key, step);
      return { file, committed, uncommitted };
    })
    .filter(isOpen);
}

export const lacksCommitted = ({ committed }: Gap): boolean => sizeOf(committed) > 0;

/** Adds the gaps to the intent's own patches, as the reverse of the patches in `sources` that made those changes. */
export function withGaps(own: readonly FilePatch[], gaps: readonly Gap[], sources: readonly FilePatch[]): FilePatch[] {
  const byPath = new Map(own.map((patch) => [patch.path, patch]));
  for (const { file, uncommitted, ...gap } of gaps) {
    const missing = { ...gap.committed };
    const reversed = <Change extends { sign: string; text: string }>(changes: Change[], keyOf: typeof lineKey) =>
      changes
        .filter(({ sign, text }) => sign !== " " && take(missing, keyOf(text), stepOf(sign)))
        .map((change) => ({ ...change, sign: change.sign === "+" ? ("-" as const) : ("+" as const) }));
    const made = sources.filter((source) => isSameFile(file, source));
    const { hunks = [], marks = [] } = byPath.get(file.path) ?? {};
    const undone = made.flatMap((source) => source.hunks.map((hunk) => reversed(hunk, lineKey)));
    const unmarked = made.flatMap((source) => reversed(source.marks, markKey));
    // A lost file's "exists" mark is a change too, but is not counted as a line.
    const { [markKey("exists")]: _, ...lostLines } = uncommitted;
    byPath.set(file.path, {
      ...file,
      hunks: [...undone.filter((hunk) => hunk.length > 0), ...hunks],
      marks: [...unmarked, ...marks],
      takesBack: true,
      lost: sizeOf(missing) + (sizeOf(lostLines) || sizeOf(uncommitted)),
    });
  }
  return [...byPath.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}
