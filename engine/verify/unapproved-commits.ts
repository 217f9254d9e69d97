// Whether some commits hold code of an intent that no person has approved. Unlike `verify`, which wants all of a branch
// approved, this passes whatever has nothing to do with an intent.

import { join, relative } from "node:path";
import { keysOf, unpackKeys } from "../../core/changes/approval.ts";
import type { FilePatch } from "../../core/changes/patch.ts";
import { ownPartOfBranch } from "../../core/files/changes.ts";
import { copyCommit, removeCopy } from "../../core/files/commit-copy.ts";
import { diffCommits, diffWorkingTree } from "../../core/files/diff.ts";
import { askGit, git, namesIn } from "../../core/files/git.ts";
import type { Repository } from "../../core/files/root.ts";
import { groupBy } from "../../core/groups.ts";
import { eventsDir, type IntentRef, intentDir, SPACES } from "../../core/layout.ts";
import { byCodeUnit } from "../../core/text/phrases.ts";
import { type Intent, progressOf, stagesOf } from "../../core/workflow/intent.ts";
import { checkoutsOf } from "../../memory/sessions/checkouts.ts";
import { allSessions } from "../../memory/sessions/store.ts";
import { hasWorkLeft, splitClosed } from "../records/closed.ts";
import { listIntents } from "../records/find.ts";
import { IntentRecord } from "../records/record.ts";
import { codeSetAside } from "../records/set-aside.ts";
import { splitSetUp } from "../records/set-up-files.ts";
import { unapprovedCode } from "./approved-code.ts";
import { intentsChangedSince } from "./records.ts";

export interface Commits {
  /** The newest that exists. */
  tip: string;
  /** The full name of the ref by which they were named. */
  ref?: string;
  /** The files of the working tree that are about to be committed on top. */
  pending?: string[];
}

export interface Checkout {
  root: string;
  /** The project's root. It differs from `root` in a unit's worktree. */
  home: string;
  repository: Repository;
  /** The intent of the session that asks. */
  conducted?: IntentRef;
}

export interface UnapprovedWork {
  intent: Intent;
  isInProgress: boolean;
  patches: FilePatch[];
}

/** `known` are the tips that already have what they have: only commits beyond them are looked at. */
export async function unapprovedWorkIn(
  checkout: Checkout,
  commits: Commits,
  known: string[],
): Promise<UnapprovedWork[]> {
  const { root } = checkout;
  const fork = known.length > 0 ? askGit(root, ["merge-base", commits.tip, ...known]) : undefined;
  if (fork === commits.tip && !commits.pending?.length) return [];
  const carried = intentsCarriedBy(checkout, commits, fork);
  // The commits may be of a branch that is not checked out, and then only they have the record.
  const isElsewhere = carried.length > 0 && commits.tip !== askGit(root, ["rev-parse", "HEAD"]);
  const folders = carried.map((ref) => `:(literal)${intentDir(ref)}`);
  const copy = isElsewhere ? copyCommit(root, commits.tip, folders) : undefined;
  try {
    const records = recordsFor(checkout, commits, carried, copy?.root);
    const intents = records.flatMap(({ intent }) => (intent.standing === "abandoned" ? [] : intent));
    const found: UnapprovedWork[] = [];
    for (const record of records) {
      const base = baseFor(root, record.intent, commits.tip, fork);
      if (!base) continue;
      const own = ownPartOfBranch(record.root, record.intent, base, await patchesOf(checkout, commits, base));
      const unapproved = await unapprovedCode(
        { ...checkout, fork: base, tip: commits.tip, ...(await splitSetUp(root, base, own)) },
        intents,
      );
      const isCarried = carried.some(({ id }) => id === record.ref.id);
      const patches = unapproved
        .map(({ patch }) => patch)
        .filter(({ hunks, marks }) => hunks.length + marks.length > 0)
        .filter(ownershipOf(checkout, record, { ...commits, base, isCarried }));
      if (patches.length > 0) found.push({ intent: record.intent, isInProgress: hasWorkLeft(record), patches });
    }
    return found;
  } finally {
    if (copy) removeCopy(copy);
  }
}

/** The intents whose logs these commits add to, or would if all that is in the working tree were committed. */
function intentsCarriedBy({ root }: Checkout, { tip, pending = [] }: Commits, fork: string | undefined): IntentRef[] {
  const logs = `:(glob)${SPACES}/*/intents/*/events/*`;
  const paths = fork ? namesIn(git(root, ["diff", "--name-only", "--relative", "-z", fork, tip, "--", logs])) : [];
  const refs = [...paths, ...pending].flatMap((path) => {
    const [, , space = "", , id = ""] = path.split("/");
    return path.startsWith(`${eventsDir({ space, id })}/`) ? { space, id } : [];
  });
  return [...groupBy(refs, eventsDir).values()].map(([ref]) => ref);
}

/** The newest record of each intent that may be concerned. A branch's record may be uncommitted in its own worktree. */
function recordsFor({ root, home, repository }: Checkout, { ref }: Commits, carried: IntentRef[], copy?: string) {
  const others = checkoutsOf(root)
    .slice(1)
    .map((top) => join(top, relative(repository.top, root)))
    .filter((other) => ref && askGit(other, ["symbolic-ref", "--quiet", "HEAD"]) === ref);
  const records = [
    ...[home, ...others].flatMap((each) => [
      ...splitClosed(each, listIntents(each)).open,
      ...intentsChangedSince(each, "HEAD"),
    ]),
    ...[home, ...(copy ? [copy] : [])].flatMap((each) => carried.map((intent) => new IntentRecord(each, intent))),
  ].filter(({ salvaged, damage }) => salvaged && !damage);
  records.sort((a, b) => byCodeUnit(b.lastEventAt, a.lastEventAt));
  return [...groupBy(records, (record) => eventsDir(record.ref)).values()].map(([newest]) => newest);
}

/** What was committed before an intent started is not its code, even if it has not been pushed. */
function baseFor(root: string, { origin }: Intent, tip: string, fork: string | undefined): string | undefined {
  const start = origin?.base && askGit(root, ["merge-base", origin.base, tip]);
  return start && (!fork || askGit(root, ["merge-base", fork, start]) === fork) ? start : fork;
}

async function patchesOf({ root, repository }: Checkout, { tip, pending = [] }: Commits, base: string) {
  const isPending = ({ path }: FilePatch) => pending.includes(path);
  const committed = tip === base ? [] : diffCommits(root, [`${tip} ${base}`]);
  const inTree = pending.length > 0 ? await diffWorkingTree(root, repository, base) : [];
  return [...committed.filter((patch) => !isPending(patch)), ...inTree.filter(isPending)];
}

type Span = Commits & { base: string; isCarried: boolean };

/** Says whether the unapproved change to a file is the intent's. */
function ownershipOf(
  { root, home, conducted }: Checkout,
  record: IntentRecord,
  span: Span,
): (patch: FilePatch) => boolean {
  const { intent } = record;
  const shown = Object.values(intent.progress).flatMap((each) => each.shown?.subject.code?.files ?? []);
  const known = [
    ...shown.map(({ path, digest }) => ({ path, lines: intent.linesShown?.[digest] })),
    ...(intent.standing === "active"
      ? []
      : [home, record.root].flatMap((each) => codeSetAside({ root: each, ref: intent.ref }))),
  ];
  const ofFile = (patch: FilePatch) => known.filter(({ path }) => path === patch.path);
  // Wherever they have been moved to, the files that the intent added and the lines that it wrote are its own.
  const hasKnownPart = (patch: FilePatch) => {
    const worded = patch.hunks.map((hunk) => hunk.filter(({ text }) => /[\p{L}\p{N}]/u.test(text)));
    const keys = new Set(keysOf({ ...patch, hunks: worded }));
    return ofFile(patch).some(({ lines }) => lines === undefined || unpackKeys(lines).some((key) => keys.has(key)));
  };
  if (intent.standing !== "active") return hasKnownPart;

  const sessions = allSessions(record.root).filter((session) => session.intent?.id === intent.ref.id);
  const isOnItsBranch = span.isCarried || sessions.some(({ branch }) => branch === span.ref);
  if (!hasWorkLeft(record)) return (patch) => isOnItsBranch && ofFile(patch).length > 0;

  const isConducted = conducted?.id === intent.ref.id;
  const hasBegunCode = stagesOf(intent).some(({ slug, edits_code }) => edits_code && progressOf(intent, slug).attempt);
  if ((isOnItsBranch && (isConducted || hasBegunCode)) || (isConducted && root !== home)) return () => true;

  // Until a gate has shown the code, what its session commits on a new branch cannot be told from it.
  const isUnshown = isConducted && hasBegunCode && shown.length === 0 && !span.ref?.startsWith("refs/remotes/");
  const since = `--since=${record.entries[0]?.at}`;
  const isNew = () => span.pending?.length || askGit(root, ["rev-list", since, `${span.base}..${span.tip}`]);
  return isUnshown && isNew() ? () => true : hasKnownPart;
}
