import { digestOfText } from "../../core/digest.ts";
import { askGit, namesIn } from "../../core/files/git.ts";
import { listFolder, readBytes } from "../../core/files/read.ts";
import { makeFolder } from "../../core/files/write.ts";
import { codebaseDir, intentDir, journalDir } from "../../core/layout.ts";
import { KIB } from "../../core/limits.ts";
import type { Message } from "../../core/model/directives.ts";
import { listSome, oneLine } from "../../core/text/phrases.ts";
import { itemsWithin } from "../../core/text/wire.ts";
import { deferredStages, type Intent } from "../../core/workflow/intent.ts";
import { codeChanges } from "../records/code-changes.ts";
import { unignoreRecord } from "../records/ignored.ts";
import type { IntentRecord } from "../records/record.ts";

export async function doneMessage(record: IntentRecord): Promise<Message> {
  const { root, ref, intent } = record;
  const folder = intentDir(ref);
  const status = askGit(root, ["status", "--porcelain", "--ignored", "--", `:(literal)${folder}`]);
  if (status === "") {
    return { kind: "done", message: `Done, and its record in ${folder} is committed.`, intent: ref.id, commit: [] };
  }
  const { patches } = await codeChanges(record);
  const code = uncommitted(root, [...new Set(patches?.flatMap(({ path, oldPath }) => [oldPath, path]))]);
  const notes =
    intent.plan.graph.stages.some(({ codebase }) => codebase) && listFolder(root, codebaseDir(ref.space)).length > 0;
  // The journal's entry for the last stage is written only after this message.
  const shared = [journalDir(ref.space), ...(notes ? [codebaseDir(ref.space)] : [])];
  const { added = [], advice = [] } = /^!! /m.test(status ?? "") ? unignoreRecord(record) : {};
  const records = [folder, ...shared, ...added, ...rulesChanged(record)];
  makeFolder(root, journalDir(ref.space));
  const named = code.map((path) => oneLine(path, 300));
  const what = `${code.length > 0 ? `${listSome(named, 10)} together with ` : ""}the record: ${records.join(", ")}`;
  return {
    kind: "done",
    message: [
      `Done. ${patches ? "Ready to commit:" : "Keep the changed code with"} ${what}.`,
      ...advice,
      ...afterwords(intent),
    ].join(" "),
    intent: ref.id,
    commit: itemsWithin([...records, ...code], 16 * KIB),
  };
}

function uncommitted(root: string, paths: string[]): string[] {
  const edited = askGit(root, ["diff", "--name-only", "--no-renames", "--relative", "-z", "HEAD", "--"]);
  const added = askGit(root, ["ls-files", "--others", "--exclude-standard", "-z"]);
  if (edited === undefined || added === undefined) return paths;
  const differing = new Set([edited, added].flatMap(namesIn));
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
