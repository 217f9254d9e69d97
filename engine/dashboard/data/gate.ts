// A gate as it would be shown now, worked out without opening it.

import { join } from "node:path";
import { summarizeCode } from "../../../core/changes/ownership.ts";
import type { FilePatch } from "../../../core/changes/patch.ts";
import { type Claim, stagesShownAt } from "../../../core/checks/claims.ts";
import { detailsOf, summaryOf } from "../../../core/checks/describe.ts";
import { digestOf } from "../../../core/digest.ts";
import { attempt } from "../../../core/errors.ts";
import { projectPath } from "../../../core/files/paths.ts";
import { peekText, readText } from "../../../core/files/read.ts";
import { intentLanguage, type Language, wording } from "../../../core/language.ts";
import { reviewFile } from "../../../core/layout.ts";
import { MIB } from "../../../core/limits.ts";
import type { GateSubject } from "../../../core/model/events.ts";
import type { Stage } from "../../../core/model/graph.ts";
import { globMatcher } from "../../../core/text/globs.ts";
import { approversOf } from "../../../core/workflow/answer.ts";
import { decide } from "../../../core/workflow/decide.ts";
import { evolve } from "../../../core/workflow/evolve.ts";
import { alsoUnderGate, progressOf, stagesUnderGate } from "../../../core/workflow/intent.ts";
import { type GatePosition, isEditedSincePassing } from "../../../core/workflow/position.ts";
import { TOPICS } from "../../../core/workflow/topics.ts";
import { adviceOnRequest, describeAdvice } from "../../../memory/decisions/advice.ts";
import { type Catalogue, loadCatalogue } from "../../../memory/decisions/catalogue.ts";
import { claimsNow } from "../../checks/current-state.ts";
import { weakenedRules } from "../../checks/weakened.ts";
import { describeNotOwn, othersAtGate } from "../../conductor/gate.ts";
import { changedPaths } from "../../conductor/gate-diff.ts";
import { describeScope } from "../../conductor/gate-scope.ts";
import { contradictionsAtGate } from "../../conductor/stage-decisions.ts";
import { threadsAtGate } from "../../conductor/threads.ts";
import { codeChanges } from "../../records/code-changes.ts";
import type { IntentRecord } from "../../records/record.ts";
import { specAtGate } from "../../specs/gate.ts";
import { concernsSpec } from "../../specs/place.ts";
import { traceAtGate } from "../../trace/boundary.ts";
import { describeEdits } from "../../trace/stale.ts";
import { textAsOf } from "../../trace/versions.ts";
import type { FileDiff } from "../model/content.ts";
import type { Review, ShownClaim } from "../model/views.ts";
import { diffOf, diffOfTexts, diffsOf } from "./diffs.ts";
import { workspaceDocs } from "./documents.ts";

export async function gateOf(record: IntentRecord, { stage }: GatePosition) {
  const { root, intent, documents, events } = record;
  const { patches, base, unknown, treeStatus, notOwn = [] } = await codeChanges(record);
  const trace = await traceAtGate(record, stage, patches);
  const code = patches ? summarizeCode(patches) : null;
  const showing = decide(intent, { type: "ShowGate", code, trace: trace.note }, documents);
  // The code has changed since its checks, so it is the agent's move again.
  if ("refused" in showing || showing.events.some(({ type }) => type === "ChecksOutdated")) return undefined;
  const { shown, shownBefore } = progressOf(showing.events.reduce(evolve, intent), stage.slug);
  if (!shown) return undefined;

  const paths = shown.subject.documents.map(({ path }) => path);
  const docs = await workspaceDocs(root, paths);
  const readable = docs.filter(({ problem }) => !problem).map(({ path }) => path);
  const catalogue = await loadCatalogue(root);
  const contradictions = await contradictionsAtGate(root, catalogue, readable, patches ?? []);
  const revision = events.findLast((event) => event.type === "RevisionRequested" && event.stage === stage.slug);
  const others = await othersAtGate(record, stage, patches ?? []);
  const checks = await claimsNow(record, stagesShownAt(intent, stage), treeStatus);
  const spec = concernsSpec(root, intent, stage) ? (await specAtGate(record, stage, { patches, base })).lines : [];
  const threads = threadsAtGate(record);
  const review = {
    // Digest the texts too, since they are read after the gate's digests were taken.
    seen: digestOf([shown.id, shown.subject, docs, checks]),
    topic: "gate",
    title: TOPICS.gate.title,
    stage: stage.slug,
    covers: alsoUnderGate(intent, stage),
    scope: describeScope(intent, stage, code, notOwn),
    request: intent.request,
    approvers: approversOf(intent.plan.settings, stage.slug),
    revisionNote: revision?.type === "RevisionRequested" ? revision.note : undefined,
    documents: docs,
    code: diffsOf((patches ?? []).filter(({ path }) => !others.has(path))),
    ofOtherUnits: diffsOf((patches ?? []).filter(({ path }) => others.has(path))),
    codeUnknown: unknown,
    sinceShown: shownBefore && changesSince(root, shownBefore, shown.subject, patches ?? []),
    checks: checks.map(shownClaim),
    reviews: await reviewsOf(record, stagesUnderGate(intent, stage)),
    warnings: [
      ...(threads.length > 0 ? [threads.join("\n")] : []),
      ...(isEditedSincePassing(intent, stage, documents) ? [await describeEdits(record, stage)] : []),
      ...(spec.length > 0 ? [spec.join("\n")] : []),
      ...(trace.note?.gaps.length ? [trace.lines.join("\n")] : []),
      ...(notOwn.length > 0 ? [describeNotOwn(notOwn, intentLanguage(intent))] : []),
      ...(await weakenedRules(root, intent, patches ?? [])),
      ...contradictions.map((each) => describeAdvice(each, intentLanguage(intent))),
    ],
    adrs: relatedDecisions(root, catalogue, intent.request, readable, patches ?? []),
  };
  return { id: shown.id, review };
}

function changesSince(root: string, before: GateSubject, now: GateSubject, patches: FilePatch[]) {
  const earlier = new Map(
    [...before.documents, ...(before.code?.files ?? [])].map(({ path, digest }) => [path, digest]),
  );
  return changedPaths(before, now).map((path) => {
    const [digest, patch] = [earlier.get(path), patches.find((each) => each.path === path)];
    if (digest === undefined && patch) return diffOf(patch);
    return diffSince(root, path, digest);
  });
}

/** The diff of a file against the text that had `digest` or, without one, against an empty file. */
export function diffSince(root: string, path: string, digest: string | undefined): FileDiff {
  // A link is not followed, since its target is no part of the work and may be anything.
  const isLink = projectPath(root, join(root, path)) !== path;
  const text = isLink ? undefined : attempt(() => readText(root, path, MIB) ?? "").value;
  return diffOfTexts(path, digest === undefined ? "" : textAsOf(root, { path, digest }), text);
}

async function reviewsOf({ root, ref, intent }: IntentRecord, stages: Stage[]): Promise<Review["reviews"]> {
  const reviews: Review["reviews"] = [];
  for (const stage of stages) {
    const { review } = progressOf(intent, stage.slug);
    if (!review) continue;
    const [report] = await workspaceDocs(root, [reviewFile(ref, stage, review.attempt, review.round)]);
    reviews.push({
      stage: stage.slug,
      agent: stage.reviewer?.agent ?? "",
      open: review.open,
      noted: review.noted ?? [],
      report,
    });
  }
  return reviews;
}

/** The records that the agent would be told of, and those that govern a changed file. */
function relatedDecisions(
  root: string,
  catalogue: Catalogue,
  request: string,
  documents: string[],
  patches: FilePatch[],
) {
  const touches = (isGoverned: (path: string) => boolean) => patches.some(({ path }) => isGoverned(path));
  const governing = catalogue.live.filter(({ governs }) => governs.length > 0 && touches(globMatcher(governs)));
  const texts = documents.map((path) => peekText(root, path, MIB) ?? "");
  const advised = adviceOnRequest(catalogue, request, texts).map(({ record }) => record);
  return [...new Set([...advised, ...governing])].map(({ id, title, path, decision }) => ({
    id,
    title,
    path,
    decision,
  }));
}

/** Words a claim for the page. An outdated claim is worded by what it found when it ran. */
export function shownClaim(claim: Claim): ShownClaim {
  const asRun = { ...claim, state: claim.was };
  const wordsIn = (language: Language) => ({ gist: summaryOf(asRun, language), details: detailsOf(asRun, language) });
  return { ...claim, words: wording(wordsIn("en"), wordsIn("ja")) };
}
