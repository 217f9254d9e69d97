// What a branch does to the specification's files, beside what its approved deltas make of them.
import type { FilePatch } from "../../core/changes/patch.ts";
import { askGit, filesChangedSince, listedByGit } from "../../core/files/git.ts";
import { peekText } from "../../core/files/read.ts";
import { groupBy } from "../../core/groups.ts";
import { SPACES } from "../../core/layout.ts";
import { LIMITS } from "../../core/limits.ts";
import { memoize } from "../../core/memoize.ts";
import { type Change, findRequirement, type Requirement } from "../../core/specs/format.ts";
import { changesBetween, isSame, merge, withEdits } from "../../core/specs/merge.ts";
import { foldName } from "../../core/text/phrases.ts";
import { type Intent, progressOf, stagesOf } from "../../core/workflow/intent.ts";
import { IntentRecord } from "../records/record.ts";
import { readChange } from "./draft.ts";
import { listCapabilities } from "./files.ts";
import { footprintsIn } from "./history.ts";
import { folderForNew, OPENSPEC } from "./place.ts";
import { requirementsIn, textsAt } from "./versions.ts";

export interface Branch {
  root: string;
  fork: string | null;
  patches: FilePatch[];
  /** Set where only some commits are judged, and the working tree may be of another branch. */
  tip?: string;
}

export const SPEC_FILE = /^(?:openspec|aidlc\/spaces\/([^/]+))\/specs\/(.+?)(?:\/spec)?\.md$/i;

const SPEC_FOLDERS = ["--", OPENSPEC, `:(glob)${SPACES}/*/specs/**`];

const specPathsChanged = (root: string, fork: string | null): string[] =>
  (fork ? filesChangedSince(root, fork, SPEC_FOLDERS) : listedByGit(root, SPEC_FOLDERS)) ?? [];

const mergedChangesOf = (intent: Intent) =>
  intent.spec?.merged?.changes.map((change) => ({ ...readChange(change), document: change.document, intent })) ?? [];

type Merged = ReturnType<typeof mergedChangesOf>;

/** The changes that an intent merged, less any from a document that no person approved. */
export function approvedChangesOf(intent: Intent): Merged {
  const approved = stagesOf(intent).flatMap(({ slug }) => progressOf(intent, slug).approval?.documents ?? []);
  return mergedChangesOf(intent).filter(({ document }) => approved.some(({ path }) => path === document));
}

/** Each capability's file that the branch changes or should have changed, and what `merged` makes of it. */
export function specFilesOn({ root, fork, patches, tip }: Branch, merged: Merged) {
  const capabilitiesIn = memoize((space: string) => listCapabilities(root, space));
  const meant = merged.map(({ capability, intent: { ref } }) => {
    const known = capabilitiesIn(ref.space).find(({ name }) => foldName(name) === foldName(capability));
    return known?.path ?? `${folderForNew(root, ref.space)}/${capability}/spec.md`;
  });
  const candidates = tip ? patches.map(({ path }) => path) : [...specPathsChanged(root, fork), ...meant];
  const paths = [...new Set(candidates)].filter((path) => SPEC_FILE.test(path));
  const textsIn = (commit: string) =>
    textsAt(
      root,
      paths.map((path) => ({ commit, path })),
    );
  const isElsewhere = tip && paths.length > 0 && tip !== askGit(root, ["rev-parse", "HEAD"]);
  const [earlier, committed] = [textsIn(fork ?? ""), isElsewhere ? textsIn(tip) : undefined];
  return paths.map((path, index) => {
    const [, space, capability = ""] = SPEC_FILE.exec(path) ?? [];
    const own = merged.filter(
      (each) =>
        foldName(each.capability) === foldName(capability) &&
        (space ?? each.intent.ref.space) === each.intent.ref.space,
    );
    const [before, now] = [earlier[index], committed ? committed[index] : peekText(root, path, LIMITS.specFile)];
    const [was, is] = [requirementsIn(before), requirementsIn(now)];
    return {
      path,
      capability,
      space,
      own,
      before,
      now,
      was,
      is,
      expected: replayed(was, [...groupBy(own, ({ intent }) => intent).values()]),
    };
  });
}

/** Intents are listed by their last event, which need not be the order of their merges, so one that clashes waits. */
function replayed(requirements: Requirement[], deltas: readonly Change[][]): Requirement[] {
  const next = deltas.find((changes) => merge(requirements, changes).clashes.length === 0);
  if (!next) return requirements;
  return replayed(
    withEdits(requirements, merge(requirements, next).edits),
    deltas.filter((each) => each !== next),
  );
}

/** Scenarios that two intents add stand in the order of their merges, which is no difference. */
export const isAlike = (a: Requirement | undefined, b: Requirement | undefined) => {
  const sorted = (one?: Requirement) =>
    one && {
      ...one,
      text: [one.heading, one.statement]
        .map(({ text }) => text)
        .concat(one.scenarios.map(({ text }) => text).sort())
        .join("\n"),
    };
  return isSame(sorted(a), sorted(b));
};

export const isExpected = (expected: Requirement[], { before, after }: Change): boolean =>
  after ? isAlike(after, findRequirement(expected, after.name)) : !findRequirement(expected, before?.name ?? "");

/** Each requirement that the working tree has otherwise than `fork`. */
export function editsOnBranch(root: string, fork: string | null) {
  if (specPathsChanged(root, fork).length === 0) return [];
  const logs = fork && filesChangedSince(root, fork, ["--", `:(glob)${SPACES}/*/intents/*/events/*`]);
  const merged = footprintsIn(root)
    .filter(({ ref, merged }) => merged && (!logs || logs.some((path) => path.includes(`/${ref.id}/`))))
    .flatMap(({ ref }) => new IntentRecord(root, ref).salvaged ?? [])
    .flatMap(mergedChangesOf);
  return specFilesOn({ root, fork, patches: [] }, merged).flatMap(({ path, capability, was, is, expected }) =>
    changesBetween(was, is).map((change) => ({
      ...change,
      path,
      capability,
      followsDelta: isExpected(expected, change),
    })),
  );
}
