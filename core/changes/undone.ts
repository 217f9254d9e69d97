// Taking back someone else's change leaves no trace in a diff against the base, so it is found by what is missing.
import { type Counts, countsFor, lineKey, markKey, type Others, stepOf, stepsOf } from "./ownership.ts";
import { type FilePatch, LINE_ENDS, RENAMED } from "./patch.ts";

/** The changes of others that a file no longer has, signed as they were made. */
export interface Gap {
  file: FilePatch;
  committed: Counts;
  uncommitted: Counts;
}

/** These have no opposite, so a series of patches does not add up to their sum. */
const UNCOUNTABLE = [RENAMED, LINE_ENDS].map(markKey);

const isOpen = ({ committed, uncommitted }: Gap) => sizeOf(committed) + sizeOf(uncommitted) > 0;
const sizeOf = (counts: Counts) => Object.values(counts).reduce((sum, count) => sum + Math.abs(count), 0);
const between = (value: number, a: number, b: number) => Math.min(Math.max(value, Math.min(a, b)), Math.max(a, b));
const isSameFile = (a: FilePatch, b: FilePatch) => a.path === b.path || a.oldPath === b.path;

/** `paths` names the files in `others`, which holds only hashes. */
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

/** The gaps less the changes that only went elsewhere: into the base, or into a stash. */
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
    // That a lost file existed is a change too, but no line.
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
