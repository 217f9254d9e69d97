// What an intent changed in the project's code, however the change was made.

import {
  commonTo,
  gapsIn,
  lacksCommitted,
  ownChanges,
  stepsOf,
  sumOf,
  tallyOf,
  withGaps,
  withoutMoved,
} from "../changes/ownership.ts";
import type { FilePatch } from "../changes/patch.ts";
import { type Sharing, sharedPart } from "../changes/turns.ts";
import { digestOf } from "../digest.ts";
import { baselineFile, type IntentRef, LOCAL } from "../layout.ts";
import type { Origin } from "../model/events.ts";
import { Baseline, type Tally, TextList } from "../validators.ts";
import { type Intent, takesWholeBranch } from "../workflow/intent.ts";
import { diffCommits, diffWorkingTree } from "./diff.ts";
import { askGit } from "./git.ts";
import {
  commitsIn,
  idsOf,
  messagesSince,
  pulledOnBranch,
  type Span,
  spanBeforeBranch,
  spanOnTrunk,
} from "./history.ts";
import { readJson } from "./read.ts";
import { commitOf } from "./refs.ts";
import { type Repository, repositoryOf } from "./root.ts";
import { checkoutId } from "./secrets.ts";
import { forkPoint, incomingCommits } from "./trunk.ts";
import { readTreeStatus, type TreeStatus } from "./uncommitted.ts";
import { writeFile } from "./write.ts";

/** This file is local, because even the names of uncommitted files are private to the checkout. */
const startingPathsFile = ({ space, id }: IntentRef) => `${LOCAL}/baselines/${space}/${id}.json`;
const pathsOf = (patches: readonly FilePatch[]) => patches.map(({ path }) => path);

/** Notes what already differs, so that the intent is never blamed for it. Null outside git. */
export async function recordOrigin(root: string, ref: IntentRef, trunk: string | undefined): Promise<Origin | null> {
  const repository = repositoryOf(root);
  if (!repository) return null;
  const [fork, head] = [await forkPoint(repository, trunk), await commitOf(repository, "HEAD")];
  const base = fork ?? head ?? null;
  const differing = await diffWorkingTree(root, repository, base);
  if (differing.length === 0 && !fork) return { base, baseline: null, checkout: checkoutId(root) };

  const isAhead = head !== undefined && head !== base;
  const earlier = isAhead ? diffCommits(root, [`${head} ${base}`]) : [];
  const commits = (isAhead && commitsIn(root, [head, `^${base}`])?.map(({ identity }) => identity)) || [];
  const baseline: Baseline = {
    all: tallyOf(differing),
    committed: tallyOf(earlier),
    ...(fork && head && { branch: { head, commits, paths: pathsOf(earlier) } }),
  };
  writeFile(root, baselineFile(ref), `${JSON.stringify(baseline)}\n`);
  if (differing.length > 0) writeFile(root, startingPathsFile(ref), JSON.stringify(pathsOf(differing)));
  return { base, baseline: digestOf(baseline), checkout: checkoutId(root) };
}

/** The origin of an intent that takes all that differs from the trunk. On the trunk, that is what is not pushed. */
export async function originAtTrunk(root: string, trunk: string | undefined): Promise<Origin | null> {
  const repository = repositoryOf(root);
  if (!repository) return null;
  const base =
    (await forkPoint(repository, trunk)) ??
    askGit(root, ["merge-base", "HEAD", "@{upstream}"]) ??
    (await commitOf(repository, "HEAD"));
  return { base: base ?? null, baseline: null, checkout: checkoutId(root) };
}

/** A baseline that was lost or edited counts as empty, so nobody can hide a change by adding it to the baseline. */
function baselineOf(root: string, { ref, origin, plan }: Intent): Baseline {
  const baseline =
    origin?.baseline && !takesWholeBranch(plan) ? readJson(root, baselineFile(ref), Baseline) : undefined;
  return baseline && digestOf(baseline) === origin?.baseline ? baseline : { all: {}, committed: {} };
}

export interface Comparison {
  /** The intent's own changes, as they stand in the working tree. */
  patches: FilePatch[];
  /** Everyone's changes. */
  whole: FilePatch[];
  isTrunk: boolean;
  /** The commit that they are against. */
  base: string | null;
  /** The branch's last commit when the intent started, if it started on one. */
  branchedAt?: string;
  /** The messages of the intent's own commits. */
  messages(): { id: string; text: string }[];
  /** The files that differ from the trunk by more than those changes. */
  notOwn: string[];
  treeStatus: TreeStatus;
}

/** Undefined outside a git repository. Callers use engine/records/code-changes.ts, which knows of the other intents. */
export async function comparisonOf(root: string, intent: Intent, sharing?: Sharing): Promise<Comparison | undefined> {
  const repository = repositoryOf(root);
  if (!repository) return undefined;
  const baseline = baselineOf(root, intent);
  const fork = await forkPoint(repository, intent.plan.settings.trunk, intent.origin?.base, baseline.branch?.head);
  const span = await (fork
    ? spanOnBranch(root, repository, intent, baseline, fork)
    : spanOnTrunk(root, repository, intent));
  const treeStatus = await readTreeStatus(root, repository);
  const patches = await diffWorkingTree(root, repository, span.base, treeStatus);
  const rest = ownPart(root, intent, baseline, { ...span, isTrunk: !fork }, patches, sharing?.others);
  const own = sharing ? sharedPart(sharing, patches, rest) : rest;
  // On the trunk, others' commits are part of the trunk, so only an uncommitted file can differ from it.
  const differs = ({ path }: FilePatch) => fork || treeStatus.uncommitted?.some((each) => each.path.endsWith(path));
  const sizeOf = (patch?: FilePatch) => (patch ? stepsOf(patch).length : 0);
  const mine = new Map(own.map((patch) => [patch.path, patch]));
  const isShared = (patch: FilePatch) => mine.get(patch.path) !== patch && sizeOf(mine.get(patch.path)) < sizeOf(patch);
  const notOwn = pathsOf(patches.filter(isShared).filter(differs));
  return {
    base: span.base,
    messages: () => ownMessages(root, span, baseline),
    patches: own,
    whole: patches,
    isTrunk: !fork,
    notOwn,
    branchedAt: baseline.branch?.head,
    treeStatus,
  };
}

function ownMessages(root: string, { base, pulled }: Span, { branch }: Baseline) {
  const others = new Set([...pulled.map(({ identity }) => identity), ...(branch?.commits ?? [])]);
  const notOwn = idsOf(commitsIn(root, ["HEAD", `^${base}`])?.filter(({ identity }) => others.has(identity)));
  return messagesSince(root, base).filter(({ id }) => !notOwn.includes(id));
}

/** The intent's own part of a branch's patches against `fork`. */
export function ownPartOfBranch(root: string, intent: Intent, fork: string | null, patches: FilePatch[]): FilePatch[] {
  const repository = repositoryOf(root);
  const pulled = repository && fork ? pulledOnBranch(root, repository, intent, fork) : [];
  return ownPart(root, intent, baselineOf(root, intent), { base: fork, pulled, isTrunk: false }, patches);
}

async function spanOnBranch(root: string, repository: Repository, intent: Intent, { branch }: Baseline, fork: string) {
  const start = intent.origin?.base;
  const hasMoved =
    (await commitOf(repository, "HEAD")) !== (branch?.head ?? start) || incomingCommits(repository).length > 0;
  if (!hasMoved) return { base: fork, pulled: [] };
  const { base, pulled } =
    branch || fork === start ? { base: fork, pulled: [] } : await spanBeforeBranch(root, repository, intent, fork);
  return { base, pulled: [...pulled, ...pulledOnBranch(root, repository, intent, fork)] };
}

function ownPart(
  root: string,
  { ref, origin }: Intent,
  { all, committed, branch }: Baseline,
  { base, isTrunk, ...span }: Span & { isTrunk: boolean },
  patches: FilePatch[],
  /** What other intents have changed since this one started. */
  besideIt?: Tally,
): FilePatch[] {
  const pulled = diffCommits(root, idsOf(span.pulled.filter(({ identity }) => !branch?.commits.includes(identity))));
  const known = { all: tallyOf(pulled, all), committed: tallyOf(pulled, committed) };
  const now = besideIt ? sumOf([known.all, besideIt]) : known.all;
  const own = ownChanges(patches, { ...known, all: now });
  // Lines that another intent has taken back are not lost by this one.
  const others = besideIt ? { ...known, all: commonTo(known.all, now) } : known;

  // Another checkout never had the uncommitted work, so cannot have lost it.
  const startingPaths = origin?.baseline ? readJson(root, startingPathsFile(ref), TextList) : undefined;
  const missing = gapsIn(patches, others, [...(branch?.paths ?? []), ...pathsOf(pulled), ...(startingPaths ?? [])])
    .map((gap) => (startingPaths ? gap : { ...gap, uncommitted: {} }))
    .filter((gap) => startingPaths || lacksCommitted(gap));
  if (missing.length === 0) return own;

  const paths = missing.flatMap(({ file }) => [file.path, file.oldPath]);
  const start = origin?.base;
  const changedIn = (...revisions: string[]) => diffCommits(root, idsOf(commitsIn(root, revisions)), paths);
  const landed = isTrunk && branch ? pulled : start && base && base !== start ? changedIn(base, `^${start}`) : [];
  const gaps = withoutMoved(missing, landed, startingPaths ? diffCommits(root, stashes(root), paths) : []);
  if (!branch || !gaps.some(lacksCommitted)) return withGaps(own, gaps, pulled);

  // After a rebase, a clone has the branch's earlier commits only under their new names.
  const hasStart = askGit(root, ["merge-base", branch.head, `${start}`]) !== undefined;
  const earlier = hasStart ? diffCommits(root, [`${branch.head} ${start}`], paths) : changedIn("HEAD", `^${base}`);
  return withGaps(own, gaps, [...earlier, ...pulled]);
}

/** Each stash against the commit that it was made on, and its untracked files. */
function stashes(root: string): string[] {
  const rows = askGit(root, ["log", "--no-show-signature", "--walk-reflogs", "--format=%H %P", "refs/stash", "--"]);
  return (rows ? rows.split("\n") : []).flatMap((row) => {
    const [stash, parent, , untracked] = row.split(" ");
    return [`${stash} ${parent}`, ...(untracked ? [untracked] : [])];
  });
}
