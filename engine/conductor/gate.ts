import { summarizeCode } from "../../core/changes/ownership.ts";
import type { FilePatch } from "../../core/changes/patch.ts";
import { claimsOf, stagesShownAt } from "../../core/checks/claims.ts";
import { describeClaims } from "../../core/checks/describe.ts";
import { intentLanguage, type Language, wording } from "../../core/language/language.ts";
import { listIn } from "../../core/language/phrases.ts";
import { intentDir } from "../../core/layout.ts";
import { KIB } from "../../core/limits.ts";
import type { Ask } from "../../core/model/directives.ts";
import type { CodeSummary } from "../../core/model/events.ts";
import type { Stage } from "../../core/model/graph.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { clip, itemsWithin } from "../../core/text/wire.ts";
import { type Intent, progressOf, stagesUnderGate } from "../../core/workflow/intent.ts";
import { changedSinceApproval, type GatePosition, isEditedSincePassing } from "../../core/workflow/position.ts";
import { namesOf } from "../../core/workflow/steps.ts";
import { TOPICS } from "../../core/workflow/topics.ts";
import { currentStateOf } from "../checks/current-state.ts";
import type { StageOptions } from "../checks/stage-checks.ts";
import { weakenedRules } from "../checks/weakened.ts";
import { codeChanges } from "../records/code-changes.ts";
import type { IntentRecord } from "../records/record.ts";
import { changedPaths, writeGateDiff } from "./gate-diff.ts";
import { describeReviews } from "./gate-reviews.ts";
import { needsRerun, rerunChecks } from "./rerun.ts";
import { decisionFindings } from "./stage-decisions.ts";

const WORDS = wording(
  {
    approve: (stage: string, covered: string, again: boolean) =>
      `Approve "${stage}"${covered && `, with ${covered}`}${again ? " again, since an approved document changed" : ""}?`,
    read: (files: string, folder: string) => `Read: ${files}${folder && ` (in ${folder})`}`,
    code: "Code",
    ofOthers: "From other units",
    notOwn: "Changed apart from this work, and not approved with it",
    notShown: (cause = "") => `not shown (${cause})`,
    noChanges: "no changes",
    sinceShown: (files: string) => `Changed since last shown: ${files || "nothing"}`,
    note: "Note",
    diff: "Diff",
    browser: "In a browser: aidlc view",
  },
  {
    approve: (stage, covered, again) =>
      `${again ? "承認済みの文書が変更されました。改めて" : ""}「${stage}」${covered && `（${covered} を含む）`}を承認しますか？`,
    read: (files, folder) => `文書: ${files}${folder && `（${folder} 内）`}`,
    code: "コード",
    ofOthers: "ほかのユニットの変更",
    notOwn: "この作業以外の変更（今回の承認の対象外）",
    notShown: (cause = "") => `表示できません（${cause}）`,
    noChanges: "変更なし",
    sinceShown: (files) => `前回の表示からの変更: ${files || "なし"}`,
    note: "注意",
    diff: "差分",
    browser: "ブラウザで見る: aidlc view",
  },
);

const MOST_FILES = 8;

/**
 * Opens the gate on the work as it stands. The engine's own question names what is being approved, so the person
 * sees that whatever the model says around it. Nothing opens if the code has changed since it was checked. With
 * `rerun`, checks that are outdated for another reason run first, which may lead to a question of trust instead.
 */
export async function openGate(
  record: IntentRecord,
  position: GatePosition,
  rerun?: StageOptions,
): Promise<Ask | undefined> {
  const { stage } = position;
  const { patches, unknown, look, notOwn = [] } = await codeChanges(record);
  const shownStages = stagesShownAt(record.intent, stage);
  const present = await currentStateOf(record.root, record.intent, shownStages, look);
  if (rerun && (patches || !record.intent.origin) && (await needsRerun(record, stage, patches, present))) {
    const question = await rerunChecks(record, position, rerun);
    return question ?? (record.passableGate && openGate(record, record.passableGate));
  }
  const trace = await (await import("../trace/boundary.ts")).traceAtGate(record, stage, patches);
  const showing = { type: "ShowGate", code: patches ? summarizeCode(patches) : null, trace: trace.note } as const;
  // Showing the same work again logs nothing, and so needs no lock.
  if (record.dryRun(showing).length > 0)
    await record.commit({ ...showing, lines: await linesToLog(record.intent, patches, showing.code) });
  const { intent, documents } = record;
  const { shown, shownBefore } = progressOf(intent, stage.slug);
  if (!shown || record.passableGate?.stage.slug !== stage.slug) return undefined;

  const artifacts = shown.subject.documents.map(({ path }) => path);
  const others = await othersAtGate(record, stage, patches ?? []);
  const diffFile = await writeGateDiff(record.root, shown, shownBefore, patches ?? [], others);
  const { code } = shown.subject;
  const own = code && { ...code, files: code.files.filter(({ path }) => !others.has(path)) };
  const reopened = changedSinceApproval(intent, stage, documents).length > 0;
  const findings = await decisionFindings(record, artifacts, patches ?? []);
  const folder = `${intentDir(intent.ref)}/`;
  const covered = stagesUnderGate(intent, stage)
    .slice(1)
    .map(({ slug }) => slug);
  const language = intentLanguage(intent);
  const words = WORDS[language];
  const read = artifacts.length > 1 ? artifacts.map((path) => path.slice(folder.length)) : artifacts;
  const question = [
    words.approve(stage.slug, someOf(language, covered), reopened),
    read.length > 0 && words.read(someOf(language, read, 40), read.length > 1 ? folder : ""),
    `${words.code}: ${own ? describeCode(own, language) : words.notShown(unknown)}`,
    notOwn.length > 0 && describeNotOwn(notOwn, language),
    others.size > 0 && `${words.ofOthers}: ${someOf(language, [...others])}`,
    shownBefore && words.sinceShown(someOf(language, changedPaths(shownBefore, shown.subject))),
    ...describeReviews(intent, stage),
    isEditedSincePassing(intent, stage, documents) &&
      (await (await import("../trace/stale.ts")).describeEdits(record, stage)),
    ...trace.lines,
    ...describeClaims(claimsOf(intent, shownStages, present), language),
    ...(await weakenedRules(record.root, intent, patches ?? [])).slice(0, MOST_FILES),
    ...findings.slice(0, MOST_FILES).map((finding) => `${words.note}: ${oneLine(finding, 600)}`),
    diffFile && `${words.diff}: ${diffFile}`,
    words.browser,
  ];
  return {
    kind: "ask",
    id: shown.id,
    topic: "gate",
    question: clip(question.filter(Boolean).join("\n"), 14 * KIB),
    options: [TOPICS.gate.agree.label[language], TOPICS.gate.decline.label[language]],
    reserved: true,
    ...namesOf(stage),
    artifacts: itemsWithin(artifacts, 10 * KIB),
    diff_file: diffFile,
  };
}

/** With these, `verify` can tell line by line what was approved. */
async function linesToLog({ linesShown = {} }: Intent, patches: FilePatch[] = [], code: CodeSummary | null) {
  const fresh = patches.flatMap((patch, index) => {
    const digest = code?.files[index]?.digest;
    return digest && !Object.hasOwn(linesShown, digest) ? { digest, patch } : [];
  });
  if (fresh.length === 0) return undefined;
  const { keysOf, packKeys } = await import("../../core/changes/approval.ts");
  const packed = fresh.map(({ digest, patch }) => [digest, packKeys(keysOf(patch))]);
  return Object.fromEntries(packed.filter(([, lines]) => lines !== undefined));
}

/** The files that a unit's gate sets apart as other units' work. */
export const othersAtGate = async (
  record: IntentRecord,
  { unit, gatesAll }: Stage,
  patches: FilePatch[],
): Promise<Set<string>> =>
  unit && !gatesAll ? (await import("../units/authors.ts")).filesOfOthers(record, unit, patches) : new Set();

const someOf = (language: Language, items: string[], most = MOST_FILES) =>
  listIn(
    language,
    items.map((item) => oneLine(item, 400)),
    most,
  );

export const describeNotOwn = (paths: string[], language: Language): string =>
  `${WORDS[language].notOwn}: ${someOf(language, paths)}`;

/** An import or an upgrade in the midst of the work changes dozens of these, which would push the code off the list. */
const isSetUp = ({ path }: { path: string }) => /^\.[\w-]+\/\w+\/aidlc\b/.test(path);

export const describeCode = ({ files }: CodeSummary, language: Language = "en") =>
  someOf(
    language,
    files
      .toSorted((a, b) => Number(isSetUp(a)) - Number(isSetUp(b)))
      .map(({ path, added, removed }) => `${path} +${added} -${removed}`),
  ) || WORDS[language].noChanges;
