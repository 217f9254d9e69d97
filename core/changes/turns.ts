// Tells apart the lines of intents that take turns in one checkout. Each holds the patches that it had when its last turn
// ended, and whatever has changed in a file since then belongs to one of them.
import { groupBy } from "../groups.ts";
import type { Tally } from "../validators.ts";
import { ownChanges, stepsOf, tallyOf } from "./ownership.ts";
import type { FilePatch, PatchLine } from "./patch.ts";

/** What one intent has to know of the others in its checkout. */
export interface Sharing {
  /** Its own patches when a turn last ended. */
  held: readonly FilePatch[];
  /** What the others have changed since it started. */
  others: Tally;
  /** Whether what has changed in this file since then is its own. */
  takesNew(path: string): boolean;
}

const keysOf = (patch: FilePatch | undefined) => (patch ? stepsOf(patch).map(({ key, step }) => `${step}${key}`) : []);

function isSubsequence(part: readonly string[], whole: readonly string[]): boolean {
  let found = 0;
  for (const key of whole) if (key === part[found]) found++;
  return found === part.length;
}

const without = (patches: readonly FilePatch[], less: readonly FilePatch[]) =>
  ownChanges(patches, { all: tallyOf(less), committed: {} });

/**
 * `whole` are the patches of the working tree, and `rest` what is left of them without the others' known lines. A held
 * patch is kept as it is for as long as the file has its lines. Working it out again could take another intent's brace or
 * blank line for its own, which would change its digest and void its gate.
 */
export function sharedPart({ held, takesNew }: Sharing, whole: readonly FilePatch[], rest: readonly FilePatch[]) {
  const [heldAt, wholeAt, restAt] = [held, whole, rest].map((all) => new Map(all.map((each) => [each.path, each])));
  return [...new Set([...rest, ...held].map(({ path }) => path))].sort().flatMap((path): FilePatch[] => {
    const [before, now] = [heldAt?.get(path), restAt?.get(path)];
    const keys = keysOf(before);
    const isStillThere = [wholeAt?.get(path), now].some((patch) => isSubsequence(keys, keysOf(patch)));
    const hasGrown = takesNew(path) && keysOf(now).sort().join() !== keys.toSorted().join();
    if (before && isStillThere && !hasGrown) return [before];
    if (!now) return [];
    return takesNew(path) ? [now] : without([now], without([now], before ? [before] : []));
  });
}

/**
 * The lines of `own` at the places where `whole` has them now, or undefined if it lacks one. Of a text that other intents
 * wrote too, such as a closing brace, it takes first those that follow a line which only `own` has.
 */
export function locatedIn(whole: FilePatch, own: FilePatch): FilePatch | undefined {
  const changesOf = ({ hunks }: FilePatch) => hunks.flat().filter(({ sign }) => sign !== " ");
  const keyOf = ({ sign, text }: PatchLine) => sign + text;
  const [all, wanted] = [groupBy(changesOf(whole), keyOf), groupBy(changesOf(own), keyOf)];
  const followsOwn = new Set<PatchLine>();
  let isInOwn = false;
  for (const line of changesOf(whole)) {
    const count = wanted.get(keyOf(line))?.length ?? 0;
    if (count === 0 || count === all.get(keyOf(line))?.length) isInOwn = count > 0;
    if (isInOwn) followsOwn.add(line);
  }
  const taken = new Set(
    [...wanted].flatMap(([key, { length }]) =>
      (all.get(key) ?? []).toSorted((a, b) => Number(followsOwn.has(b)) - Number(followsOwn.has(a))).slice(0, length),
    ),
  );
  const lines = changesOf(whole).filter((line) => taken.has(line));
  return lines.length === changesOf(own).length ? { ...own, hunks: [lines] } : undefined;
}
