import { renderPatch } from "../../core/changes/render.ts";
import { digestOf } from "../../core/digest.ts";
import { WorkflowError } from "../../core/errors.ts";
import { maskCredentials } from "../../core/files/mask.ts";
import { readText } from "../../core/files/read.ts";
import { signingKey } from "../../core/files/secrets.ts";
import { writeIfChanged } from "../../core/files/write.ts";
import { LOCAL, outputsOf, reviewFile } from "../../core/layout.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Review } from "../../core/model/directives.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { scanLines } from "../../core/text/scan.ts";
import { type Claims, isTokenFor, signToken } from "../../core/token.ts";
import { progressOf } from "../../core/workflow/intent.ts";
import { languageOf } from "../../core/workflow/language.ts";
import type { ReviewPosition } from "../../core/workflow/position.ts";
import { BAD_TOKEN } from "../../core/workflow/refusals.ts";
import { namesOf } from "../../core/workflow/steps.ts";
import { startHookRan } from "../../memory/sessions/session.ts";
import { readablePath, stageFileOf } from "../method/texts.ts";
import type { IntentRecord } from "../records/record.ts";
import type { Call } from "./call.ts";
import { inputsOf, requestOf } from "./stage-context.ts";

const claimsFor = ({ ref, intent }: IntentRecord, { stage, attempt, round }: ReviewPosition): Claims => ({
  intent: ref.id,
  stage: stage.slug,
  state: "reviewing",
  attempt,
  bundle: "",
  route: digestOf([intent.plan, round]),
});

/** The reviewer gets its rules from the dispatch hook. Where no hook runs, they are added to the paths to read. */
export async function requestReview(
  { root, session }: Call,
  record: IntentRecord,
  position: ReviewPosition,
): Promise<Review> {
  const { ref, intent } = record;
  const { stage, attempt, round } = position;
  const { agent = "", agent_file = "" } = stage.reviewer ?? {};
  const [persona, stageFile] = [await readablePath(root, agent_file), await stageFileOf(root, stage)];
  const earlier = round > 1 ? [reviewFile(ref, stage, attempt, round - 1)] : [];
  const rules = startHookRan(session) ? [] : stage.rules_in_context.map(({ path }) => path);
  return {
    kind: "review",
    ...namesOf(stage),
    unit_note: stage.unit && (await (await import("../units/context.ts")).shareOf(record, stage)).note,
    agent,
    round,
    ...(await requestOf(record)),
    language: languageOf(intent),
    artifacts: outputsOf(ref, stage),
    diff_file: stage.edits_code ? await writeCodeDiff(record, stage.unit) : undefined,
    inline_context_paths: [persona ?? agent_file, ...rules, stageFile, ...(await inputsOf(record, stage)), ...earlier],
    outputs: [reviewFile(ref, stage, attempt, round)],
    report_token: await signToken(signingKey(root), claimsFor(record, position)),
  };
}

async function writeCodeDiff(record: IntentRecord, unit?: string): Promise<string | undefined> {
  const { patches = [] } = await (await import("../records/code-changes.ts")).codeChanges(record);
  const others = unit ? (await import("../units/authors.ts")).filesOfOthers(record, unit, patches) : undefined;
  const own = patches.filter(({ path }) => !others?.has(path));
  if (own.length === 0) return undefined;
  const file = `${LOCAL}/review-${digestOf(record.ref, 8)}.diff`;
  writeIfChanged(record.root, file, `${own.map(renderPatch).join("\n\n")}\n`);
  return file;
}

const UNCHECKED = /^[\s>]*(?:[-*+]|\d+[.)])\s*\[[ \u3000]?\]\s*(.*)/;
const NOTED = /^[\s>]*(?:[-*+]|\d+[.)])\s*\[[~～〜]\]\s*(.*)/;
const MOST_FINDINGS = 50;

export async function reportReview(record: IntentRecord, position: ReviewPosition, token: string): Promise<void> {
  const { root, ref } = record;
  if (!(await isTokenFor(signingKey(root), claimsFor(record, position), token))) throw new WorkflowError(BAD_TOKEN);
  const { stage, attempt, round } = position;
  const file = reviewFile(ref, stage, attempt, round);
  const written = readText(root, file, LIMITS.document) ?? "";
  // A reviewer may quote a credential that it found, and its file is committed too.
  const masked = maskCredentials(written);
  if (masked !== written) writeIfChanged(root, file, masked);
  const lines = scanLines(masked);
  const marked = (mark: RegExp) =>
    lines.flatMap(({ kind, text }, index) => {
      const finding = kind === "text" ? mark.exec(text) : null;
      return finding ? oneLine(finding[1] || (lines[index + 1]?.text ?? ""), 400) : [];
    });
  // A second round need not repeat what the first left to the person.
  const noted = [...new Set([...(progressOf(record.intent, stage.slug).review?.noted ?? []), ...marked(NOTED)])];
  await record.commit({
    type: "Review",
    stage: stage.slug,
    attempt,
    round,
    open: marked(UNCHECKED).slice(0, MOST_FINDINGS),
    noted: noted.length > 0 ? noted.slice(0, MOST_FINDINGS) : undefined,
  });
}
