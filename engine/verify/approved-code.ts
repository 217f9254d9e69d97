// Finds the changed lines of a branch that no person approved. It uses no timestamps, since a clock can be set back.
import {
  type Key,
  keysOf,
  keysOfText,
  type Unapproved,
  unapprovedIn,
  unpackKeys,
} from "../../core/changes/approval.ts";
import { summarizeCode } from "../../core/changes/ownership.ts";
import type { FilePatch } from "../../core/changes/patch.ts";
import { ownPartOfBranch } from "../../core/files/changes.ts";
import { diffCommits, diffWorkingTree } from "../../core/files/diff.ts";
import { askGit } from "../../core/files/git.ts";
import { commitsIn, idsOf } from "../../core/files/history.ts";
import { peekSource } from "../../core/files/read.ts";
import type { Repository } from "../../core/files/root.ts";
import { groupBy } from "../../core/groups.ts";
import { eventsDir } from "../../core/layout.ts";
import { LIMITS } from "../../core/limits.ts";
import { splitLines } from "../../core/text/encoding.ts";
import { byCodeUnit } from "../../core/text/phrases.ts";
import { type Intent, isActive } from "../../core/workflow/intent.ts";
import { loggedLast } from "../records/order.ts";
import { mayTouchSpecs } from "../specs/place.ts";
import { hasMovedPart } from "./moved-parts.ts";

export interface Branch {
  root: string;
  repository: Repository;
  fork: string | null;
  /** The working tree against `fork`, without the files in `setUp`. */
  patches: FilePatch[];
  /** By path, the changes that `aidlc init` made. */
  setUp: ReadonlyMap<string, FilePatch>;
  /** Set where `patches` are those of some commits, and the commit that they end in. */
  tip?: string;
}

/** One file in one approval. Without `keys`, only the digest of its whole patch is known. */
interface ApprovedFile {
  intent: Intent;
  path: string;
  digest: string;
  place?: string;
  mode?: string;
  keys?: Key[];
  /** How many removed lines the gate showed. It exceeds those in `keys` if earlier, uncommitted lines were removed. */
  removed: number;
  isLate: boolean;
}

export type UnapprovedFile = Unapproved & {
  digest: string;
  place?: string;
  /** A change that was approved only by its digest is missing altogether. */
  isGone: boolean;
  /** It is a new file, and was approved with another mode. */
  hasOtherMode: boolean;
  approvedDigests: string[];
};

/** How many of an intent's commits are searched. Each one costs a diff. */
const MOST_COMMITS = 10;

const digestOfPatch = (patch: FilePatch) => summarizeCode([patch]).files[0]?.digest ?? "";

/** The intent's own part of the branch. Its baseline may hold what `init` wrote, which must not seem to be gone. */
export const partOf = ({ root, fork, patches, setUp }: Branch, intent: Intent): FilePatch[] =>
  ownPartOfBranch(root, intent, fork, [...patches, ...setUp.values()]).filter(({ path }) => !setUp.has(path));

/** The intent that was worked on last. Where git cannot tell, it is the one that accounts for most of the code. */
export function latestOf(branch: Branch, intents: readonly Intent[]): Intent | undefined {
  const candidates = loggedLast(branch.root, intents);
  if (candidates.length < 2) return candidates[0];
  const ranked = candidates.map((intent) => {
    const own = summarizeCode(partOf(branch, intent)).files;
    const unapproved = own.filter(({ digest }) => !intent.approvedCode?.files.some((each) => each.digest === digest));
    return { intent, unapproved: unapproved.length, showedNoCode: Number(!intent.approvedCode && !isActive(intent)) };
  });
  ranked.sort(
    (a, b) =>
      a.showedNoCode - b.showedNoCode || a.unapproved - b.unapproved || byCodeUnit(a.intent.ref.id, b.intent.ref.id),
  );
  return ranked[0]?.intent;
}

export async function unapprovedCode(branch: Branch, intents: readonly Intent[]): Promise<UnapprovedFile[]> {
  // A review shows the whole branch, so the lines that were approved before it would otherwise count twice.
  const replaced = new Set(intents.flatMap(({ approvedCode, origin }) => (approvedCode && origin?.replaces) || []));
  const approved = intents.flatMap((intent) => filesApprovedIn(intent, replaced));
  const approvals = groupBy(approved, ({ path }) => path);
  const { patches: toJudge, settled } = mayTouchSpecs(branch.root, intents)
    ? (await import("../specs/approved.ts")).withoutApprovedDeltas(branch, intents)
    : { ...branch, settled: [] };
  for (const path of settled) approvals.delete(path);
  const patches = new Map(toJudge.map((patch) => [patch.path, patch]));
  const earlierPatches = new EarlierPatches(branch);
  const found: UnapprovedFile[] = [];
  for (const path of new Set([...patches.keys(), ...approvals.keys()])) {
    if (branch.setUp.has(path)) continue;
    const patch = patches.get(path) ?? { path, oldPath: path, hunks: [], marks: [] };
    const [{ digest = "", place } = {}, own] = [summarizeCode([patch]).files[0], approvals.get(path) ?? []];
    const same = own.filter((each) => each.digest === digest && (each.isLate || own.length === 1));
    const modes = own.flatMap(({ mode }) => mode ?? []);
    const hasOtherMode = patch.mode !== undefined && modes.length > 0 && !modes.includes(patch.mode);
    const unmatched = same.length > 0 ? undefined : unapprovedPartOf(branch, patch, own);
    const rest = unmatched && !(await earlierPatches.matchOneOf(own)) ? unmatched : undefined;
    const isMoved =
      same.length > 0
        ? !same.some((each) => each.place === undefined || each.place === place)
        : rest === unmatched && isMovedInParts(branch, patch, own, rest ? keysOf(rest.patch) : []);
    if (!rest && !isMoved && !hasOtherMode) continue;
    found.push({
      ...(rest ?? { patch: { ...patch, hunks: [], marks: [] }, undone: [], isGone: false }),
      isReordered: isMoved || rest?.isReordered === true,
      hasOtherMode,
      digest,
      place,
      approvedDigests: own.map((each) => each.digest),
    });
  }
  return found;
}

function isMovedInParts(branch: Branch, patch: FilePatch, approvals: readonly ApprovedFile[], unapproved: Key[]) {
  // A new file has no lines around its changes, and their order is compared anyway.
  if (patch.mode || !approvals.some(({ place }) => place)) return false;
  const { root, fork, patches } = branch;
  const parts = approvals.map((approval) => ({
    ...approval,
    shownOf(whole: FilePatch) {
      if (approval.isLate) return whole;
      const all = patches.map((each) => (each === patch ? whole : each));
      return ownPartOfBranch(root, approval.intent, fork, all).find(({ path }) => path === patch.path);
    },
  }));
  return hasMovedPart(patch, parts, unapproved);
}

/** A name for each approval of code that the intent has: that of its latest gate, then the late ones. */
export const approvalsIn = ({ ref, approvedCode, lateApprovals = [] }: Intent): string[] =>
  [approvedCode?.patch_id.slice(0, 12), ...lateApprovals.keys()].map((name) => `${ref.id} ${name ?? "none"}`);

function filesApprovedIn(intent: Intent, replaced: ReadonlySet<string>): ApprovedFile[] {
  const unpack = (lines: string | undefined) => (lines === undefined ? undefined : unpackKeys(lines));
  const atGate = (intent.approvedCode?.files ?? []).map((file) => {
    return { intent, ...file, keys: unpack(file.digest && intent.linesShown?.[file.digest]), isLate: false };
  });
  const late = (intent.lateApprovals ?? []).map(({ files }) =>
    files.map(({ lines, ...file }) => ({ intent, ...file, removed: 0, keys: unpack(lines), isLate: true })),
  );
  const names = approvalsIn(intent);
  return [atGate, ...late].filter((_, index) => !replaced.has(names[index] ?? "")).flat();
}

function unapprovedPartOf(branch: Branch, patch: FilePatch, approvals: readonly ApprovedFile[]) {
  const known = approvals.map((each) => each.keys ?? keysFromHistory(branch, each, patch));
  const keys = known.filter((each) => each !== undefined);
  let rest = unapprovedIn(patch, keys);
  const isAbsent = patch.hunks.length + patch.marks.length === 0 && known.includes(undefined);
  const landed = rest.undone.length > 0 || isAbsent ? approvals.flatMap((each) => landedSince(branch, each)) : [];
  if (landed.length > 0) rest = unapprovedIn(patch, keys, landed);
  const lostIn = ({ removed }: ApprovedFile, index: number) =>
    Math.max(removed - (known[index]?.filter((key) => key.startsWith("-")).length ?? removed), 0);
  const lost = approvals.map(lostIn).reduce((sum, each) => sum + each, 0);
  // An approved removal still counts while the line is absent, even if the base never had that line.
  const text = rest.undone.length > 0 ? peekSource(branch.root, patch.path, LIMITS.document) : undefined;
  const present = new Set(text === undefined ? [] : keysOfText(splitLines(text)));
  const differing = rest.undone.filter((key) => key.startsWith("-") || present.has(key));
  const undone = differing.length > lost ? differing : [];
  const isGone = isAbsent && landed.length === 0;
  const isClean = rest.patch.hunks.length + rest.patch.marks.length + undone.length === 0;
  return isClean && !rest.isReordered && !isGone ? undefined : { ...rest, undone, isGone };
}

/** The base's changes to the file since the intent started. They may include a part of the intent that was merged. */
function landedSince({ root, fork }: Branch, { intent, path }: ApprovedFile): Key[] {
  const start = intent.origin?.base;
  if (!start || !fork || start === fork || askGit(root, ["cat-file", "-e", start]) === undefined) return [];
  return diffCommits(root, [`${fork} ${start}`], [path]).flatMap(keysOf);
}

/** A long patch, or one logged by 0.1.0, has only a digest. This looks for that patch in the tree and in the commits. */
function keysFromHistory({ root, fork }: Branch, { intent, path, digest, isLate }: ApprovedFile, now: FilePatch) {
  const keysIn = (patches: FilePatch[]) => {
    const own = isLate ? patches : ownPartOfBranch(root, intent, fork, patches);
    const same = own.find((each) => each.path === path && digestOfPatch(each) === digest);
    return same && keysOf(same);
  };
  const commits = () => idsOf(commitsIn(root, ["HEAD", `^${fork}`], `:(literal)${path}`)).slice(-MOST_COMMITS);
  let keys = keysIn([now]);
  for (const commit of keys || !fork ? [] : commits())
    keys ??= keysIn(diffCommits(root, [`${commit} ${fork}`], [path]));
  return keys;
}

/** Diffs against earlier bases. Once a part of an intent is merged, its gate may have shown a diff from one of those. */
class EarlierPatches {
  private readonly byBase = new Map<string, Promise<FilePatch[]>>();

  constructor(private readonly branch: Branch) {}

  async matchOneOf(approvals: readonly ApprovedFile[]): Promise<boolean> {
    const { root, repository } = this.branch;
    for (const { intent, path, digest } of approvals) {
      for (const base of this.earlierBases(intent, path)) {
        const patches = this.byBase.get(base) ?? diffWorkingTree(root, repository, base);
        this.byBase.set(base, patches);
        if ((await patches).some((each) => each.path === path && digestOfPatch(each) === digest)) return true;
      }
    }
    return false;
  }

  private earlierBases({ ref, origin }: Intent, path: string): string[] {
    const [{ root, fork }, start] = [this.branch, origin?.base];
    if (!start || !fork || start === fork) return [];
    const slices = idsOf(commitsIn(root, [fork, `^${start}`], `:(literal)${eventsDir(ref)}`));
    // Later changes to the file on the base are other people's. An earlier base would hide that this branch undoes them.
    const isUntouched = (slice: string) => commitsIn(root, [fork, `^${slice}`], `:(literal)${path}`)?.length === 0;
    return slices.slice(-1).some(isUntouched) ? [start, ...slices.slice(-MOST_COMMITS)] : [];
  }
}
