import { summarizeCode } from "../../core/changes/ownership.ts";
import type { FilePatch } from "../../core/changes/patch.ts";
import { digestOfText } from "../../core/digest.ts";
import { WorkflowError } from "../../core/errors.ts";
import { askGit, filesChangedSince } from "../../core/files/git.ts";
import { listFolder, readBytes } from "../../core/files/read.ts";
import { makeFolder } from "../../core/files/write.ts";
import { codebaseDir, intentDir, journalDir } from "../../core/layout.ts";
import { KIB } from "../../core/limits.ts";
import type { Message } from "../../core/model/directives.ts";
import type { CodeSummary } from "../../core/model/events.ts";
import { listSome, oneLine } from "../../core/text/phrases.ts";
import { itemsWithin } from "../../core/text/wire.ts";
import { deferredStages, type Intent, stagesOf } from "../../core/workflow/intent.ts";
import { WAYS_ON } from "../../core/workflow/threads.ts";
import { codeChanges } from "../records/code-changes.ts";
import { unignoreRecord } from "../records/ignored.ts";
import type { IntentRecord } from "../records/record.ts";
import { hasDelta, ownFolder } from "../specs/place.ts";

export async function doneMessage(record: IntentRecord): Promise<Message> {
  const merged = await mergeIfDue(record);
  const { root, ref, intent } = record;
  const folder = intentDir(ref);
  const status = askGit(root, ["status", "--porcelain", "--ignored", "--", `:(literal)${folder}`]);
  const { patches, notOwn = [], neighbours } = await codeChanges(record);
  const unapproved = await wordsOnUnapproved(record, patches);
  if (status === "") {
    const message = [`Done, and its record in ${folder} is committed.`, ...unapproved, WAYS_ON].join(" ");
    return { kind: "done", message, intent: ref.id, commit: [] };
  }
  const code = uncommitted(root, [...new Set(patches?.flatMap(({ path, oldPath }) => [oldPath, path]))]);
  const notes =
    intent.plan.graph.stages.some(({ codebase }) => codebase) && listFolder(root, codebaseDir(ref.space)).length > 0;
  // The journal's entry for the last stage is written only after this message.
  const shared = [journalDir(ref.space), ...(notes ? [codebaseDir(ref.space)] : [])];
  const { added = [], advice = [] } = /^!! /m.test(status ?? "") ? unignoreRecord(record) : {};
  const records = [folder, ...shared, ...added, ...rulesChanged(record), ...merged];
  makeFolder(root, journalDir(ref.space));
  const named = code.map((path) => oneLine(path, 300));
  const mixed = neighbours ? code.filter((path) => notOwn.includes(path)).map((path) => oneLine(path, 300)) : [];
  const what = `${code.length > 0 ? `${listSome(named, 10)} together with ` : ""}the record: ${records.join(", ")}`;
  return {
    kind: "done",
    message: [
      `Done. ${patches ? "Ready to commit:" : "Keep the changed code with"} ${what}.`,
      ...(mixed.length > 0
        ? [`Another intent has lines in ${listSome(mixed, 10)} too, which a commit would take along.`]
        : []),
      ...unapproved,
      ...advice,
      ...afterwords(intent),
      "/aidlc pr opens or updates a draft.",
    ].join(" "),
    intent: ref.id,
    commit: itemsWithin([...records, ...code], 16 * KIB),
  };
}

/** Merges the intent's delta, and returns the space's own folder of specifications if that has something to commit. */
async function mergeIfDue(record: IntentRecord): Promise<string[]> {
  if (!hasDelta(record.root, record.intent, stagesOf(record.intent))) return [];
  await (await import("../specs/draft.ts")).mergeDraft(record);
  const folder = ownFolder(record.ref.space);
  const isChanged = askGit(record.root, ["status", "--porcelain", "--", `:(literal)${folder}`]) !== "";
  return record.intent.spec?.merged && isChanged ? [folder] : [];
}

/** The hook that hears an approval may not have looked at git, and the code may have been edited since. */
async function wordsOnUnapproved({ root, intent }: IntentRecord, patches: FilePatch[] | undefined): Promise<string[]> {
  if (!patches || !intent.approvedCode || deferredStages(intent).length > 0) return [];
  const outline = ({ files }: CodeSummary) => files.map(({ path, digest, place, mode }) => [path, digest, place, mode]);
  const isAsShown = outline(summarizeCode(patches)).join() === outline(intent.approvedCode).join();
  // No gate shows an edit that is made straight to the space's own specification.
  if (isAsShown && listFolder(root, ownFolder(intent.ref.space)).length === 0) return [];
  try {
    // What `aidlc approve` would show, since a later approval or another intent may account for the difference.
    const late = await (await import("../verify/late-changes.ts")).lateChangesIn(root, undefined);
    if (!late) return [];
    const paths = late.files.map(({ path }) => oneLine(path, 300));
    return [
      `Tell the person that the code differs from what was approved, in ${listSome(paths, 10)}: \`aidlc verify\` fails until they run \`aidlc approve\`, which shows and settles that.`,
    ];
  } catch (error) {
    if (!(error instanceof WorkflowError)) throw error;
    return [`Tell the person that the code may differ from what was approved. ${error.message} ${error.problem.fix}`];
  }
}

function uncommitted(root: string, paths: string[]): string[] {
  const differing = new Set(filesChangedSince(root, "HEAD") ?? paths);
  return paths.filter((path) => differing.has(path));
}

/** The config gains the project's commands, and a layer its rules, when a person accepts them. */
function rulesChanged({ root, intent }: IntentRecord): string[] {
  const textOf = (path: string) => readBytes(root, path)?.toString() ?? "";
  return intent.rulesAtStart
    .filter(({ path, digest }) => digestOfText(textOf(path)) !== digest)
    .map(({ path }) => path);
}

function afterwords(intent: Intent): string[] {
  const deferred = deferredStages(intent).map(({ slug }) => slug);
  const skipped = (intent.plan.graph.skipped ?? []).map(({ slug }) => slug);
  const corrections = intent.corrections.slice(-3).map((note) => JSON.stringify(oneLine(note)));
  return [
    skipped.length > 0 &&
      `Skipped: ${listSome(skipped, 10)}; \`aidlc status --intent ${intent.ref.id}\` gives the reasons.`,
    deferred.length > 0 &&
      `Nothing is approved yet in ${listSome(deferred, 10)}: \`aidlc verify\` fails until a person runs \`aidlc approve\`.`,
    corrections.length > 0 &&
      `If a correction (${corrections.join(", ")}) should hold for other work too, keep it as a rule: /aidlc remember <rule>`,
  ].filter((sentence) => sentence !== false);
}
