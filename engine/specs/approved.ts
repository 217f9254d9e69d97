// The specification as `verify` sees it: which changed lines follow from approved deltas, and what is amiss.
import type { FilePatch, PatchLine } from "../../core/changes/patch.ts";
import { hunksBetween } from "../../core/changes/text-hunks.ts";
import { attempt } from "../../core/errors.ts";
import { askGit, filesChangedSince, listedByGit } from "../../core/files/git.ts";
import { peekText } from "../../core/files/read.ts";
import { error, type Finding, fromProblem, warning } from "../../core/findings.ts";
import { groupBy, takerOf } from "../../core/groups.ts";
import { eventsDir, SPACES } from "../../core/layout.ts";
import { LIMITS } from "../../core/limits.ts";
import { memoize } from "../../core/memoize.ts";
import {
  type Change,
  findRequirement,
  nameOf,
  newSpec,
  parseSpec,
  quoted,
  type Requirement,
} from "../../core/specs/format.ts";
import { changesBetween, isSame, merge, withEdits } from "../../core/specs/merge.ts";
import { splitLines } from "../../core/text/encoding.ts";
import { foldName, oneLine } from "../../core/text/phrases.ts";
import { type Intent, progressOf, stagesOf } from "../../core/workflow/intent.ts";
import type { IntentRecord } from "../records/record.ts";
import { listSpaces } from "../records/spaces.ts";
import { keyAt, labelOf } from "./catalogue.ts";
import { awaitsMerge, readChange } from "./draft.ts";
import { listCapabilities } from "./files.ts";
import { describeAltered } from "./gate.ts";
import { addressesIn } from "./history.ts";
import { folderForNew, specFolders } from "./place.ts";
import { alteredBetween, Citations, citableIn, citationsAround, mayHoldTests } from "./tests.ts";
import { requirementsIn, textsAt } from "./versions.ts";

interface Branch {
  root: string;
  fork: string | null;
  patches: FilePatch[];
  /** Set where only some commits are judged, and the working tree may be of another branch. */
  tip?: string;
}

const SPEC_FILE = /^(?:openspec|aidlc\/spaces\/([^/]+))\/specs\/(.+?)(?:\/spec)?\.md$/i;

/** The changes that an intent merged, less any from a document that no person approved. */
function approvedChangesOf(intent: Intent) {
  const approved = stagesOf(intent).flatMap(({ slug }) => progressOf(intent, slug).approval?.documents ?? []);
  const changes = intent.spec?.merged?.changes.filter(({ document }) => approved.some(({ path }) => path === document));
  return changes?.map((change) => ({ ...readChange(change), intent })) ?? [];
}

/** Each capability's file that the branch changes or should have changed, and what its approved deltas make of it. */
function specFilesOn({ root, fork, patches, tip }: Branch, intents: readonly Intent[]) {
  const approved = intents.flatMap(approvedChangesOf);
  const pathspec = ["--", "openspec/specs", `:(glob)${SPACES}/*/specs/**`];
  const changed = (fork ? filesChangedSince(root, fork, pathspec) : listedByGit(root, pathspec)) ?? [];
  const capabilitiesIn = memoize((space: string) => listCapabilities(root, space));
  const meant = approved.map(({ capability, intent: { ref } }) => {
    const known = capabilitiesIn(ref.space).find(({ name }) => foldName(name) === foldName(capability));
    return known?.path ?? `${folderForNew(root, ref.space)}/${capability}/spec.md`;
  });
  const candidates = tip ? patches.map(({ path }) => path) : [...changed, ...meant];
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
    const own = approved.filter(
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
const isAlike = (a: Requirement | undefined, b: Requirement | undefined) => {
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

/**
 * The branch's patches, with those of the spaces' own specifications, less the lines that follow from approved deltas.
 * `settled` are the files with no other change.
 */
export function withoutApprovedDeltas(
  branch: Branch,
  intents: readonly Intent[],
): { patches: FilePatch[]; settled: string[] } {
  const patches = new Map(branch.patches.map((patch) => [patch.path, patch]));
  const settled: string[] = [];
  for (const { path, capability, space, own, before, now, was, is, expected } of specFilesOn(branch, intents)) {
    const patch =
      patches.get(path) ??
      (space ? { path, oldPath: path, marks: [], hunks: hunksBetween(plain(before), plain(now)) } : undefined);
    if (!patch) continue;
    const following = changesBetween(was, is).filter(({ before, after }) =>
      after ? isAlike(after, findRequirement(expected, after.name)) : !findRequirement(expected, before?.name ?? ""),
    );
    const takeAdded = takerOf(
      linesOf([...following.map(({ after }) => after?.text), before === undefined ? newSpec(capability) : ""]),
    );
    const isRetired = now === undefined && expected.length === 0 && own.length > 0;
    const takeRemoved = takerOf(linesOf(isRetired ? [before] : following.map(({ before }) => before?.text)));
    const follows = ({ sign, text }: PatchLine) =>
      own.length > 0 &&
      (!/[\p{L}\p{N}]/u.test(text) ||
        text === "## Requirements" ||
        (sign === "+" ? takeAdded : takeRemoved)(text.trim()));
    const hunks = patch.hunks
      .map((hunk) =>
        hunk.flatMap((line): PatchLine[] =>
          line.sign === " " || !follows(line) ? [line] : line.sign === "+" ? [{ ...line, sign: " " }] : [],
        ),
      )
      .filter((hunk) => hunk.some(({ sign }) => sign !== " "));
    const isSettled = hunks.length === 0 && (own.length > 0 || space !== undefined);
    if (isSettled) settled.push(path);
    else patches.set(path, { ...patch, hunks });
  }
  // The gate of a reopened intent shows its earlier merge as code, which the next merge may take back altogether.
  const shown = intents.flatMap(({ spec, approvedCode }) => (spec?.merged && approvedCode?.files) || []);
  settled.push(...shown.flatMap(({ path }) => (SPEC_FILE.test(path) && !patches.has(path) ? path : [])));
  return { patches: [...patches.values()].filter(({ path }) => !settled.includes(path)), settled };
}

const plain = (text = "") => text.replaceAll("\r\n", "\n");
const linesOf = (texts: (string | undefined)[]) =>
  texts.flatMap((text) => splitLines(text ?? "").map((line) => line.trim()));

export async function auditSpecs(branch: Branch, records: readonly IntentRecord[]): Promise<Finding<"file">[]> {
  const { root, patches, fork } = branch;
  const intents = records.flatMap(({ intent }) => (intent.standing === "abandoned" ? [] : intent));
  const files = specFilesOn(branch, intents);
  const malformed = files.flatMap(({ path, now = "" }) => attempt(() => parseSpec(path, now)).problem ?? []);
  const toApply = ({ ref }: Intent) => `Run \`aidlc spec apply ${ref.id}\`, and commit what it writes.`;
  const unmerged = records
    .filter(awaitsMerge)
    .map(({ ref, intent }) =>
      error(
        "SPEC_NOT_MERGED",
        eventsDir(ref),
        `The approved change of ${ref.id} to the specification is not merged.`,
        toApply(intent),
      ),
    );
  // A merge conflict that is settled for one side leaves a requirement just as the base has it.
  const lost = files.flatMap(({ path, own, was, is, expected }) =>
    own.flatMap((change) => {
      const [onBase, now, meant] = [was, is, expected].map((list) => findRequirement(list, nameOf(change)));
      if (!isAlike(onBase, now) || isAlike(now, meant) || malformed.some(({ file }) => file === path)) return [];
      const message = `${change.intent.ref.id} changed ${quoted(nameOf(change))}, and the specification no longer says so.`;
      return error("SPEC_NOT_MERGED", path, message, toApply(change.intent));
    }),
  );

  const changed = new Set([
    ...files.flatMap(({ capability, was, is }) =>
      changesBetween(was, is).map((each) => keyAt({ capability, name: nameOf(each) })),
    ),
    ...intents.flatMap(({ spec }) => (spec?.merged ? [] : addressesIn(spec?.drafted).map(keyAt))),
  ]);
  const altered = intents.flatMap(({ spec }) => spec?.drafted?.altered ?? []);
  const hasTests = patches.some(({ path, oldPath }) => mayHoldTests(path) || mayHoldTests(oldPath));
  for (const space of hasTests ? listSpaces(root).filter((each) => specFolders(root, each).length > 0) : []) {
    const { before, after } = await citationsAround(root, new Citations(root, citableIn(root, space)), patches, fork);
    altered.push(...alteredBetween(before, after).filter((each) => !changed.has(keyAt(each))));
  }
  const fix = "If the behaviour has changed, change the requirement with it: ask for that with /aidlc.";
  const retested = [...groupBy(altered, (each) => `${labelOf(each)}\n${each.file}\n${each.title}`).values()].map(
    ([test]) => warning("SPEC_TEST_CHANGED", test, `${oneLine(describeAltered([test], "en", 1).join(), 600)}.`, fix),
  );
  return [...malformed.map(fromProblem), ...unmerged, ...lost, ...retested];
}
