// Whether the branch's code is what a person last approved. No clock has a say: it may have been set back.
import { summarizeCode } from "../../core/changes/ownership.ts";
import type { FilePatch } from "../../core/changes/patch.ts";
import { ownPartOfBranch } from "../../core/files/changes.ts";
import { diffWorkingTree } from "../../core/files/diff.ts";
import { askGit, namesIn } from "../../core/files/git.ts";
import { commitsIn, idsOf } from "../../core/files/history.ts";
import type { Repository } from "../../core/files/root.ts";
import { eventsDir } from "../../core/layout.ts";
import { byCodeUnit, listSome } from "../../core/text/phrases.ts";
import { type Intent, isActive, progressOf, stagesOf } from "../../core/workflow/intent.ts";
import { type VerifyFinding, warning } from "./findings.ts";

export interface Branch {
  root: string;
  repository: Repository;
  fork: string | null;
  /** The working tree against `fork`. */
  patches: FilePatch[];
}

/** How many of an intent's merged slices are looked back over. Each costs a diff. */
const MOST_SLICES = 10;

/**
 * Only the latest intent is held to its approval: an earlier one would take all later work for its own. Where git
 * cannot tell which that is, it is the one that accounts for most of the code.
 */
export async function auditCode(
  branch: Branch,
  intents: Intent[],
): Promise<{ latest?: Intent; findings: VerifyFinding[] }> {
  const candidates = loggedLast(branch, intents).map(async (intent) => {
    const approval = lastApprovalOf(intent);
    const paths = approval ? await unlikeApproved(branch, intent, approval.files) : [];
    return { intent, stage: approval?.stage, paths, isSilent: !approval && !isActive(intent) };
  });
  const [latest] = (await Promise.all(candidates)).sort(
    (a, b) =>
      Number(a.isSilent) - Number(b.isSilent) ||
      a.paths.length - b.paths.length ||
      byCodeUnit(a.intent.ref.id, b.intent.ref.id),
  );
  if (!latest?.paths[0]) return { latest: latest?.intent, findings: [] };
  const { intent, stage, paths } = latest;
  const message = `Changed since "${stage}" of ${intent.ref.id} was approved: ${listSome(paths, 20)}`;
  return { latest: intent, findings: [warning("CODE_CHANGED", latest.paths[0], message)] };
}

/** Those with events that are not committed yet or, failing that, in the last commit that has any. */
function loggedLast({ root }: Branch, intents: Intent[]): Intent[] {
  if (intents.length < 2) return intents;
  const folders = intents.map(({ ref }) => `:(literal)${eventsDir(ref)}`);
  const listedBy = (...args: string[]) => {
    const paths = namesIn(askGit(root, [...args, "-z", "--", ...folders]));
    return intents.filter(({ ref }) => paths.some((path) => path.startsWith(`${eventsDir(ref)}/`)));
  };
  const names = ["--name-only", "--no-renames", "--relative"];
  const uncommitted = new Set([...listedBy("diff", ...names, "HEAD"), ...listedBy("ls-files", "--others")]);
  if (uncommitted.size > 0) return [...uncommitted];
  const last = listedBy("log", "--no-show-signature", "-1", "--no-merges", "--topo-order", "--format=", ...names);
  return last.length > 0 ? last : intents;
}

type Digests = Map<string, string>;

const digestsOf = (files: readonly { path: string; digest: string }[]): Digests =>
  new Map(files.flatMap(({ path, digest }) => (digest ? [[path, digest]] : [])));

function lastApprovalOf(intent: Intent): { stage: string; files: Digests } | undefined {
  const stage = stagesOf(intent).findLast(({ gate, edits_code }) => gate || edits_code)?.slug ?? "";
  const { approval, shown } = progressOf(intent, stage);
  const code = approval && shown?.id === approval.id ? shown.subject.code : undefined;
  return code ? { stage, files: digestsOf(code.files) } : undefined;
}

async function unlikeApproved(
  { root, repository, fork, patches }: Branch,
  intent: Intent,
  approved: Digests,
): Promise<string[]> {
  const ownSince = (base: string | null, all: FilePatch[]) =>
    digestsOf(summarizeCode(ownPartOfBranch(root, intent, base, all)).files);
  const now = ownSince(fork, patches);
  let paths = [...new Set([...now.keys(), ...approved.keys()])].filter((path) => now.get(path) !== approved.get(path));
  const isExplicable = () => paths.some((path) => approved.has(path));

  for (const base of isExplicable() ? earlierBases(root, intent, fork) : []) {
    const whole = ownSince(base, await diffWorkingTree(root, repository, base));
    paths = paths.filter((path) => !approved.has(path) || whole.get(path) !== approved.get(path));
    if (!isExplicable()) break;
  }
  return paths;
}

/** Once the base holds a slice of the intent, the gate may have measured from its start, or from an earlier slice. */
function earlierBases(root: string, { ref, origin }: Intent, fork: string | null): string[] {
  const start = origin?.base;
  if (!start || !fork || start === fork) return [];
  const slices = commitsIn(root, [fork, `^${start}`], `:(literal)${eventsDir(ref)}`);
  return slices ? [start, ...idsOf(slices).slice(-MOST_SLICES)] : [];
}
