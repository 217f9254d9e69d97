import { summarizeCode } from "../../core/changes/ownership.ts";
import type { FilePatch } from "../../core/changes/patch.ts";
import { describeResults } from "../../core/checks/describe.ts";
import { APPROVE, intentLanguage, type Language, wording } from "../../core/language/language.ts";
import { listIn } from "../../core/language/phrases.ts";
import { intentDir } from "../../core/layout.ts";
import { KIB } from "../../core/limits.ts";
import type { CheckResult } from "../../core/model/checks.ts";
import type { Ask } from "../../core/model/directives.ts";
import type { CodeSummary } from "../../core/model/events.ts";
import type { Stage } from "../../core/model/graph.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { clip, itemsWithin } from "../../core/text/wire.ts";
import { type Intent, progressOf, stagesUnderGate } from "../../core/workflow/intent.ts";
import { changedSinceApproval, type GatePosition, isEditedSincePassing } from "../../core/workflow/position.ts";
import { namesOf } from "../../core/workflow/steps.ts";
import { weakenedRules } from "../checks/weakened.ts";
import type { IntentRecord } from "../store/record.ts";
import { codeChanges } from "./code-changes.ts";
import { changedPaths, writeGateDiff } from "./gate-diff.ts";
import { describeReviews } from "./gate-reviews.ts";
import { decisionFindings } from "./stage-decisions.ts";

const WORDS = wording(
  {
    approve: (stage: string, covered: string, again: boolean) =>
      `Approve "${stage}"${covered && `, with ${covered}`}${again ? " again, since an approved document changed" : ""}?`,
    read: (files: string, folder: string) => `Read: ${files}${folder && ` (in ${folder})`}`,
    code: "Code",
    ofOthers: "From other units",
    notShown: (cause = "") => `not shown (${cause})`,
    noChanges: "no changes",
    sinceShown: (files: string) => `Changed since last shown: ${files || "nothing"}`,
    note: "Note",
    diff: "Diff",
    browser: "In a browser: aidlc view",
    requestChanges: "Request changes",
  },
  {
    approve: (stage, covered, again) =>
      `${again ? "承認済みの文書が変更されました。改めて" : ""}「${stage}」${covered && `（${covered} を含む）`}を承認しますか？`,
    read: (files, folder) => `文書: ${files}${folder && `（${folder} 内）`}`,
    code: "コード",
    ofOthers: "ほかのユニットの変更",
    notShown: (cause = "") => `表示できません（${cause}）`,
    noChanges: "変更なし",
    sinceShown: (files) => `前回の表示からの変更: ${files || "なし"}`,
    note: "注意",
    diff: "差分",
    browser: "ブラウザで見る: aidlc view",
    requestChanges: "修正を依頼",
  },
);

const MOST_FILES = 8;

/**
 * Opens the gate on the work as it stands. The engine's own question names what is being approved, so the person
 * sees that whatever the model says around it. Nothing opens if the code has changed since it was checked.
 */
export async function openGate(record: IntentRecord, { stage }: GatePosition): Promise<Ask | undefined> {
  const { patches, unknown } = await codeChanges(record);
  const trace = await (await import("../trace/boundary.ts")).traceAtGate(record, stage, patches);
  const showing = { type: "ShowGate", code: patches ? summarizeCode(patches) : null, trace: trace.note } as const;
  // Showing the same work again logs nothing, and so needs no lock.
  if (record.rehearse(showing).length > 0) await record.commit(showing);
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
    others.size > 0 && `${words.ofOthers}: ${someOf(language, [...others])}`,
    shownBefore && words.sinceShown(someOf(language, changedPaths(shownBefore, shown.subject))),
    ...describeReviews(intent, stage),
    isEditedSincePassing(intent, stage, documents) &&
      (await (await import("../trace/stale.ts")).describeEdits(record, stage)),
    ...trace.lines,
    ...describeResults(resultsUnder(intent, stage), language),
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
    options: [APPROVE[language], words.requestChanges],
    reserved: true,
    ...namesOf(stage),
    artifacts: itemsWithin(artifacts, 10 * KIB),
    diff_file: diffFile,
  };
}

/** The files that a unit's gate sets apart as other units' work. */
export const othersAtGate = async (
  record: IntentRecord,
  { unit, gatesAll }: Stage,
  patches: FilePatch[],
): Promise<Set<string>> =>
  unit && !gatesAll ? (await import("../units/authors.ts")).filesOfOthers(record, unit, patches) : new Set();

/** Of a check that several of the stages ran, the latest result. */
export function resultsUnder(intent: Intent, gated: Stage): CheckResult[] {
  const inOrder = [...stagesUnderGate(intent, gated).slice(1), gated];
  const keyOf = ({ rule, rule_file, folder }: CheckResult) => JSON.stringify([rule, rule_file, folder]);
  const byStage = inOrder.map(({ slug }) => progressOf(intent, slug).report?.checks ?? []);
  const latest = new Map(byStage.flatMap((results, index) => results.map((result) => [keyOf(result), index])));
  return byStage.flatMap((results, index) => results.filter((result) => latest.get(keyOf(result)) === index));
}

const someOf = (language: Language, items: string[], most = MOST_FILES) =>
  listIn(
    language,
    items.map((item) => oneLine(item, 400)),
    most,
  );

/** An import or an upgrade in the midst of the work changes dozens of these, which would push the code off the list. */
const isSetUp = ({ path }: { path: string }) => /^\.[\w-]+\/\w+\/aidlc\b/.test(path);

export const describeCode = ({ files }: CodeSummary, language: Language = "en") =>
  someOf(
    language,
    files
      .toSorted((a, b) => Number(isSetUp(a)) - Number(isSetUp(b)))
      .map(({ path, added, removed }) => `${path} +${added} -${removed}`),
  ) || WORDS[language].noChanges;
