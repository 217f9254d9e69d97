import { problemOf } from "../../core/errors.ts";
import { projectPath } from "../../core/files/paths.ts";
import { prepare } from "../../core/files/write.ts";
import { graphFile, outputsOf, questionsFile } from "../../core/layout.ts";
import { KIB } from "../../core/limits.ts";
import type { RunStage, SurveyItem } from "../../core/model/directives.ts";
import type { Stage } from "../../core/model/graph.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { itemsWithin } from "../../core/text/wire.ts";
import { languageOf } from "../../core/workflow/language.ts";
import { declaredInputs, namesOf } from "../../core/workflow/steps.ts";
import { startHookRan, takeWarnings } from "../../memory/sessions/session.ts";
import { openable, stageFileOf } from "../method/texts.ts";
import type { IntentRecord } from "../records/record.ts";
import type { Call } from "./call.ts";
import { whatIsOff } from "./for-host.ts";
import { skipsFor } from "./skips.ts";
import { inlineOrByPath, inputsOf, missingInputs } from "./stage-context.ts";
import { decisionsForStage } from "./stage-decisions.ts";
import { knowledgeForStage } from "./stage-knowledge.ts";
import { revisionOf } from "./stale-revision.ts";

interface Delivered {
  /** The rule files in force, and those of them that were sent this time. */
  paths: string[];
  sent: string[];
  token: string;
}

const MOST_WARNINGS = 5;

export async function runStage(
  call: Call,
  record: IntentRecord,
  stage: Stage,
  { paths, sent, token }: Delivered,
): Promise<RunStage> {
  const { root } = call;
  const { intent } = record;
  const stageFile = await stageFileOf(root, stage);
  const persona = await personaOf(root, stage);
  const unit = stage.unit ? await (await import("../units/context.ts")).shareOf(record, stage) : undefined;
  const knowledge = await knowledgeForStage(root, intent, stage, { task: unit?.task });
  const decisions = await decisionsForStage(call, record, stage);
  const codebase = await codebaseFor(record, stage);
  const missing = missingInputs(intent, stage);
  const outputs = outputsOf(intent.ref, stage);
  // With the folders made, writing an output takes no `mkdir`, which a host would ask about.
  for (const path of outputs) prepare(root, path);
  const revision = await revisionOf(record, stage);

  const warnings = [
    ...(startHookRan(call.session) ? [] : [whatIsOff(call)]),
    ...takeWarnings(call.session),
    ...whereRootIs(call),
    ...(call.session.unattended ? ["No person is present: ask nothing, and take your own recommendations."] : []),
    ...(missing.length > 0
      ? [`No stage here wrote ${missing.join(", ")}: work from the request and the repository instead.`]
      : []),
    ...(record.graphFileAgrees
      ? []
      : [`${graphFile(intent.ref)} was changed, to no effect; \`aidlc next --replan\` rewrites it.`]),
    ...(persona.path ? [] : [`No persona: ${persona.trouble}`]),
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
    request: inlineOrByPath(record, intent.request),
    language: languageOf(intent),
    ...skipsFor(call.session, intent, stage),
    survey: codebase.survey && itemsWithin(codebase.survey, 3 * KIB),
    questions_file: questionsFile(intent.ref),
    revision,
    stage_file: stageFile,
    edits_code: stage.edits_code,
    rules_in_context: paths,
    rules_note:
      sent.length < paths.length
        ? "Rule files that you already received were not sent again, and still bind. If you no longer see them, run `aidlc next --resend`."
        : undefined,
    inline_context_paths: [
      ...(persona.path ? [persona.path] : []),
      ...knowledge.paths,
      ...codebase.notes,
      ...(await inputsOf(record, stage)),
    ],
    context_hints: knowledge.hints,
    more_knowledge: knowledge.more,
    decisions: decisions.length > 0 ? decisions : undefined,
    context_warnings: [
      ...warnings.slice(0, MOST_WARNINGS).map((warning) => oneLine(warning, 600)),
      ...(omitted > 0 ? [`${omitted} more warnings are not shown.`] : []),
    ],
    outputs,
    report_token: token,
  };
}

const personaOf = (root: string, { agent_file }: Stage): Promise<{ path?: string; trouble: string }> =>
  openable(root, agent_file).then(
    (path) => ({ path, trouble: `${agent_file} is missing.` }),
    (error: unknown) => ({ trouble: problemOf(error).message }),
  );

function whereRootIs({ root, cwd }: Call): string[] {
  const below = projectPath(root, cwd);
  return below ? [`Paths start at the project root, which from your shell is ${below.replace(/[^/]+/g, "..")}`] : [];
}

/** The packages to read, for the stage that keeps the notes on the code; the notes, for one that builds on them. */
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
