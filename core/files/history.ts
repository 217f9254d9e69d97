// Which of the commits since an intent's start are its own.
import { digestOf } from "../digest.ts";
import { intentDir } from "../layout.ts";
import { type Intent, takesWholeBranch } from "../workflow/intent.ts";
import { askGit, git, gitIdentity, namesIn } from "./git.ts";
import { commitOf, isMidMerge, targetOf } from "./refs.ts";
import type { Repository } from "./root.ts";
import { checkoutId } from "./secrets.ts";
import { incomingCommits } from "./trunk.ts";

interface Commit {
  id: string;
  /** `<address>` */
  author: string;
  /** Names the commit in a way that survives a rebase. */
  identity: string;
}

const LOG = ["log", "--no-show-signature"];

/** Oldest first, without merges. Nothing if this clone lacks one of the revisions. */
export function commitsIn(root: string, revisions: readonly string[], ...paths: string[]): Commit[] | undefined {
  const format = "--format=%H%x00<%ae>%x00%at %s";
  const rows = askGit(root, [...LOG, "--no-merges", "--topo-order", "--reverse", format, ...revisions, "--", ...paths]);
  return rows?.split("\n").flatMap((row) => {
    const [id, author = "", rest] = row.split("\0");
    return id ? { id, author, identity: digestOf([author, rest], 8) } : [];
  });
}

/** The messages of the commits after `base`, oldest first. A merge's is left out, since git writes it. */
export function messagesSince(root: string, base: string | null): { id: string; text: string }[] {
  const log = askGit(root, [
    ...LOG,
    "--no-merges",
    "--reverse",
    "-z",
    "--encoding=UTF-8",
    "--format=%H %B",
    "HEAD",
    ...(base ? [`^${base}`] : []),
    "--",
  ]);
  return namesIn(log).map((row) => ({ id: row.slice(0, row.indexOf(" ")), text: row.slice(row.indexOf(" ") + 1) }));
}

export const idsOf = (commits: readonly Commit[] = []): string[] => commits.map(({ id }) => id);

/** The commit to compare the working tree with, and the commits after it that other people made. */
export interface Span {
  base: string | null;
  pulled: Commit[];
}

const recordingIn = (root: string, { ref }: Intent, revisions: string[]) =>
  idsOf(commitsIn(root, revisions, `:(literal)${intentDir(ref)}`));

const COMMITTED = /^(\w+) (?:commit|cherry-pick|revert|am)\b/gm;
const COMMITTED_OR_REBASED =
  /^(\w+) (?:(?:commit|cherry-pick|revert|am)\b|[^:\n]*\((?:pick|reword|edit|squash|fixup|continue)\))/gm;

function madeHere(root: string, how: RegExp): string[] {
  const reflog = git(root, [...LOG, "--walk-reflogs", "--format=%H %gs", "HEAD", "--"]);
  return [...reflog.matchAll(how)].map(([, commit = ""]) => commit);
}

/** Whether the file has changed since a commit, and only through commits that were not made in this checkout. */
export function isChangedOnlyByOthers(root: string, since: string, path: string): boolean {
  const file = `:(literal)${path}`;
  const commits = idsOf(commitsIn(root, ["HEAD", `^${since}`], file));
  if (commits.length === 0 || askGit(root, ["status", "--porcelain", "--", file]) !== "") return false;
  const own = madeHere(root, COMMITTED_OR_REBASED);
  return !commits.some((commit) => own.includes(commit));
}

/** On the trunk there is no fork to measure from: the base is where the intent started, less what was pulled since. */
export async function spanOnTrunk(root: string, repository: Repository, intent: Intent): Promise<Span> {
  const [start, head] = [intent.origin?.base ?? null, await commitOf(repository, "HEAD")];
  const incoming = incomingCommits(repository);
  if (!head || (head === start && incoming.length === 0)) return { base: head ?? null, pulled: [] };

  const pulled = pulledOnTrunk(root, intent, [head, ...incoming, ...(start ? [`^${start}`] : [])])?.pulled;
  if (pulled && takesWholeBranch(intent.plan)) {
    const unpushed = idsOf(commitsIn(root, [head, "^@{upstream}"]));
    return { base: start, pulled: pulled.filter(({ id }) => !unpushed.includes(id)) };
  }
  if (pulled) return { base: start, pulled };
  // This clone lacks the starting commit: the history was rewritten, or is shallow.
  const [first] = recordingIn(root, intent, [head]);
  return { base: (first && askGit(root, ["rev-parse", "--verify", "--quiet", `${first}^`])) || head, pulled: [] };
}

function pulledOnTrunk(root: string, intent: Intent, revisions: string[]) {
  const commits = commitsIn(root, revisions);
  if (!commits?.length) return commits && { own: [], pulled: [] };
  const known = new Set([...recordingIn(root, intent, revisions), ...madeHere(root, COMMITTED_OR_REBASED)]);
  // The reflog of a teammate's clone knows nothing of the commits that the intent's starter made.
  const starter = intent.origin?.checkout === checkoutId(root) ? undefined : intent.startedBy;
  const isOwn = ({ id, author }: Commit) => known.has(id) || starter?.endsWith(author);
  return { own: commits.filter(isOwn), pulled: commits.filter((commit) => !isOwn(commit)) };
}

/** A branch is presumed to be the intent's, so only what another author made elsewhere counts as pulled. */
export function pulledOnBranch(root: string, repository: Repository, intent: Intent, fork: string): Commit[] {
  if (takesWholeBranch(intent.plan)) return [];
  const revisions = ["HEAD", ...incomingCommits(repository), `^${fork}`];
  const { startedBy } = intent;
  const foreign = commitsIn(root, revisions)?.filter(({ author }) => startedBy && !startedBy.endsWith(author)) ?? [];
  if (foreign.length === 0) return [];
  const own = new Set([...recordingIn(root, intent, revisions), ...madeHere(root, COMMITTED)]);
  const here = intent.origin?.checkout === checkoutId(root) ? null : gitIdentity(root);
  return foreign.filter(({ id, author }) => !own.has(id) && !here?.endsWith(author));
}

/** For an intent that started on the trunk: what it committed there before it took a branch is still its own. */
export async function spanBeforeBranch(
  root: string,
  repository: Repository,
  intent: Intent,
  fork: string,
): Promise<Span> {
  const start = intent.origin?.base ?? null;
  const sinceStart = start ? [`^${start}`] : [];
  const branch = await targetOf(repository, "HEAD");
  const created = branch
    ? askGit(root, [...LOG, "--walk-reflogs", "--format=%H", branch, "--"])
        ?.split("\n")
        .at(-1)
    : !isMidMerge(repository) && fork;
  const own = (created && pulledOnTrunk(root, intent, [created, ...sinceStart])?.own) || [];
  const identities = new Set(own.map(({ identity }) => identity));
  const onTrunk = (own.length > 0 && commitsIn(root, [fork, ...sinceStart])) || [];
  const pulled = onTrunk.filter(({ identity }) => !identities.has(identity));
  return pulled.length < onTrunk.length ? { base: start, pulled } : { base: fork, pulled: [] };
}
