// Builds the `run-stage` directive: all that the agent needs to do one stage.
import { problemOf } from "../../core/errors.ts";
import { projectPath } from "../../core/files/paths.ts";
import { prepare } from "../../core/files/write.ts";
import { graphFile, outputsOf, questionsFile } from "../../core/layout.ts";
import { KIB } from "../../core/limits.ts";
import type { RunStage, SurveyItem } from "../../core/model/directives.ts";
import type { Stage } from "../../core/model/graph.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { clip, itemsWithin } from "../../core/text/wire.ts";
import { answersThreads, graphStageOf, type Intent, progressOf } from "../../core/workflow/intent.ts";
import { languageOf } from "../../core/workflow/language.ts";
import { declaredInputs, namesOf } from "../../core/workflow/steps.ts";
import { firstSlice } from "../../core/workflow/units.ts";
import { markNoticed, type Session, startHookRan, takeWarnings } from "../../memory/sessions/session.ts";
import { readablePath, stageFileOf } from "../method/texts.ts";
import type { IntentRecord } from "../records/record.ts";
import type { Call } from "./call.ts";
import { missingHooksWarning } from "./for-host.ts";
import { inlineOrByPath, inputsOf, missingInputs, requestOf } from "./stage-context.ts";
import { decisionsForStage } from "./stage-decisions.ts";
import { knowledgeForStage } from "./stage-knowledge.ts";
import { specForStage } from "./stage-spec.ts";

interface Delivered {
  /** The rule files in force. */
  paths: string[];
  /** Whether some were left out, as this context was sent them before. */
  isShortened?: boolean;
  token: string;
}

const MOST_WARNINGS = 5;

export async function runStage(
  call: Call,
  record: IntentRecord,
  stage: Stage,
  { paths, isShortened, token }: Delivered,
): Promise<RunStage> {
  const { root } = call;
  const { intent } = record;
  const stageFile = await stageFileOf(root, stage);
  const persona = await personaOf(root, stage);
  const unit = stage.unit ? await (await import("../units/context.ts")).shareOf(record, stage) : undefined;
  const spec = await specForStage(record, stage, progressOf(intent, stage.slug).attempt);
  const knowledge = await knowledgeForStage(root, intent, stage, { task: unit?.task, spent: spec.bytes });
  const decisions = await decisionsForStage(call, record, stage);
  const codebase = await codebaseFor(record, stage);
  const missing = missingInputs(intent, stage);
  const outputs = outputsOf(intent.ref, stage);
  // With the folders made, writing an output takes no `mkdir`, which a host would ask about.
  for (const path of outputs) prepare(root, path);
  const revision = await revisionOf(record, stage);

  const warnings = [
    ...(startHookRan(call.session) ? [] : [missingHooksWarning(call)]),
    ...takeWarnings(call.session),
    ...whereRootIs(call),
    ...(call.session.unattended ? ["No person is present: ask nothing, and take your own recommendations."] : []),
    ...(missing.length > 0
      ? [`No stage here wrote ${missing.join(", ")}: work from the request and the repository instead.`]
      : []),
    ...(record.graphFileAgrees
      ? []
      : [`${graphFile(intent.ref)} was changed, to no effect; \`aidlc next --replan\` rewrites it.`]),
    ...(persona.path ? [] : [`No persona: ${persona.problem}`]),
    ...spec.warnings,
    ...knowledge.warnings,
  ];
  const omitted = warnings.length - MOST_WARNINGS;

  return {
    kind: "run-stage",
    intent: intent.ref.id,
    ...namesOf(stage),
    unit_note: unit?.note,
    phase: stage.phase,
    agent: stage.agent,
    support_agents: stage.support,
    mode: stage.mode === "subagent" ? "subagent" : "inline",
    depth: intent.plan.graph.depth,
    ...(await requestOf(record)),
    language: languageOf(intent),
    ...skipsFor(call.session, intent, stage),
    survey: codebase.survey && itemsWithin(codebase.survey, 3 * KIB),
    questions_file: questionsFile(intent.ref),
    revision,
    diff_file: stage.whole_branch ? await (await import("./review.ts")).writeCodeDiff(record) : undefined,
    stage_file: stageFile,
    edits_code: stage.edits_code,
    rules_in_context: paths,
    rules_note: isShortened
      ? "Rule files that you already received were not sent again, and still bind. If you no longer see them, run `aidlc next --resend`."
      : undefined,
    inline_context_paths: [
      ...(persona.path ? [persona.path] : []),
      ...knowledge.paths,
      ...spec.paths,
      ...codebase.notes,
      ...(await inputsOf(record, stage)),
    ],
    context_hints: knowledge.hints,
    more_knowledge: knowledge.more,
    decisions: decisions.length > 0 ? decisions : undefined,
    requirements: spec.requirements,
    spec_note: spec.note,
    context_warnings: [
      ...warnings.slice(0, MOST_WARNINGS).map((warning) => oneLine(warning, 600)),
      ...(omitted > 0 ? [`${omitted} more warnings are not shown.`] : []),
    ],
    outputs,
    report_token: token,
  };
}

const personaOf = (root: string, { agent_file }: Stage): Promise<{ path?: string; problem: string }> =>
  readablePath(root, agent_file).then(
    (path) => ({ path, problem: `${agent_file} is missing.` }),
    (error: unknown) => ({ problem: problemOf(error).message }),
  );

function whereRootIs({ root, cwd }: Call): string[] {
  const below = projectPath(root, cwd);
  return below ? [`Paths start at the project root, which from your shell is ${below.replace(/[^/]+/g, "..")}`] : [];
}

/** The packages to survey, for the stage that writes the notes on the code, and the notes, for one that reads them. */
async function codebaseFor(
  { root, intent }: IntentRecord,
  stage: Stage,
): Promise<{ survey?: SurveyItem[]; notes: string[] }> {
  if (!stage.codebase && !declaredInputs(stage).includes("codebase.md")) return { notes: [] };
  const { notesFor, surveyFor } = await import("../method/survey.ts");
  const packages = intent.facts?.packages ?? [
    ...(await import("../method/workspace.ts")).detectWorkspace(root).packages.keys(),
  ];
  const subject = [root, intent.ref.space, packages, intent.request] as const;
  return { survey: stage.codebase ? surveyFor(...subject) : undefined, notes: notesFor(...subject) };
}

/** The stages that may be skipped and are undecided. Those after the survey of the code wait until it is done. */
function skippableFrom(intent: Intent, stage: Stage): Stage[] {
  const ahead = intent.plan.graph.stages.slice(intent.plan.graph.stages.indexOf(stage));
  const survey = ahead.findIndex(({ codebase }) => codebase);
  if (survey >= 0 && !stage.skip_when) return [];
  const inView = survey < 0 ? ahead : ahead.slice(0, survey + 1);
  return inView.filter(({ slug, skip_when }) => skip_when && !intent.kept?.includes(slug));
}

/** Offers all skips together, so one question settles them. A context is sent the other stages' conditions once. */
function skipsFor(session: Session, intent: Intent, step: Stage): Pick<RunStage, "skip_when" | "skip_also"> {
  // A stage is skipped for all units, so the question is settled at the first.
  if (step.unit && step.unit !== firstSlice(intent)) return {};
  const stage = graphStageOf(intent, step);
  const undecided = skippableFrom(intent, stage);
  const last = undecided.at(-1);
  if (!last) return {};

  // The key names the stage, so that repeating this stage's directive repeats the conditions too.
  const offer = `skips:${intent.ref.id}:${last.slug}:`;
  if (!session.noticed.some((key) => key.startsWith(offer))) markNoticed(session, offer + stage.slug);
  const isSpelledOut = ({ slug }: Stage) => slug === stage.slug || session.noticed.includes(offer + stage.slug);
  const conditions = undecided.filter(isSpelledOut).map(({ slug, skip_when = "" }) => [slug, clip(skip_when, 200)]);
  const others = undecided.flatMap((each) => (isSpelledOut(each) ? [] : each.slug));
  return {
    skip_when: conditions.length > 0 ? Object.fromEntries(itemsWithin(conditions, 3 * KIB)) : undefined,
    skip_also: others.length > 0 ? clip(others.join(), KIB) : undefined,
  };
}

/** Why a stage runs again and, if its documents changed under it, where the diff is. */
async function revisionOf(record: IntentRecord, stage: Stage): Promise<string | undefined> {
  const { revision } = progressOf(record.intent, stage.slug);
  if (!revision) return undefined;
  const note = await (await import("../trace/stale.ts")).redoNote(record, stage);
  const why = [inlineOrByPath(record, revision), note].filter(Boolean).join(" ");
  return answersThreads(record.intent, stage) ? `${why}\n${(await import("./threads.ts")).quoteThreads(record)}` : why;
}
