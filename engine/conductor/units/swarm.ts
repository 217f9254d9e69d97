// `invoke-swarm`. What a sub-agent needs is in a brief on disk, so the conductor's context pays for a path per unit.
import { join } from "node:path";
import { readBytes } from "../../../core/files/read.ts";
import { remove, writeFile, writeIfChanged } from "../../../core/files/write.ts";
import { intentDir, outputsOf } from "../../../core/layout.ts";
import type { InvokeSwarm, RunStage } from "../../../core/model/directives.ts";
import { progressOf } from "../../../core/workflow/intent.ts";
import { stageOfStep } from "../../../core/workflow/steps.ts";
import { stampFor } from "../../../memory/rules/dispatches.ts";
import { asSent } from "../../../memory/rules/sources/sending.ts";
import { startHookRan, takeWarnings } from "../../../memory/sessions/session.ts";
import type { IntentRecord } from "../../records/record.ts";
import type { Call } from "../call.ts";
import { runStage } from "../run-stage.ts";
import { StageWork } from "../stage-work.ts";
import type { UnitStep } from "./wave.ts";

const START_UNITS =
  'Start one sub-agent `agent` for each unit, all at once, with no isolation option, each with the prompt "Read and follow <brief>". As each ends, run `aidlc report <its report_token>`, also if it failed: the engine checks and merges its work. Edit no code yourself meanwhile.';
const AWAIT_UNITS =
  'These units are not merged yet. For each whose sub-agent has ended, run `aidlc report <its report_token>`; wait for one that is at work. For any other, start the sub-agent `agent` with the prompt "Read and follow <brief>".';

/** Writes each unit's brief and logs that its work has begun. The conductor has just been given the stage's rules. */
export async function invokeSwarm(call: Call, record: IntentRecord, wave: UnitStep[]): Promise<InvokeSwarm> {
  const warnings = new Set(takeWarnings(call.session));
  const roundOf = ({ position }: UnitStep) =>
    `${position.stage.slug} ${position.attempt}.${progressOf(record.intent, position.stage.slug).retries ?? 0}`;
  const areNew = wave.every((unitStep) => unitStep.worktree.notes.sent !== roundOf(unitStep));
  for (const unitStep of wave) {
    const work = new StageWork(call, record, unitStep.position);
    // A sub-agent's context is new: it has been told of no decision, and its shell is not the conductor's.
    const subagentCall = { ...call, cwd: call.root, session: { ...call.session, noticed: [], warnings: [] } };
    const stage = await runStage(subagentCall, record, work.stage, { paths: [], token: "" });
    // Where no hook adds the rules to the sub-agent's prompt, they go into the brief.
    const rules = startHookRan(call.session)
      ? []
      : [stampFor(stage.stage, { ...work.bundle, files: work.bundle.files.flatMap(asSent) })];
    writeIfChanged(call.root, unitStep.worktree.briefFile, [briefFor(call.root, stage, unitStep), ...rules].join("\n"));
    if (!unitStep.position.started) copyInputs(record, stage, unitStep);
    for (const warning of [...stage.context_warnings, unitStep.worktree.notes.setUp?.problem])
      if (warning) warnings.add(warning);
    await work.logDelivery({ apart: true });
    unitStep.worktree.note({ sent: roundOf(unitStep), isUnused: undefined });
  }
  return { ...(await swarmOf(call, record, wave, areNew)), context_warnings: [...warnings].slice(0, 6) };
}

export async function swarmOf(
  call: Call,
  record: IntentRecord,
  wave: UnitStep[],
  areNew: boolean,
): Promise<InvokeSwarm> {
  const { slug = "", agent = "" } = wave[0]?.position.stage ?? {};
  const units = wave.map(async ({ position, worktree }) => ({
    unit: worktree.unit,
    worktree: worktree.path,
    brief: worktree.briefFile,
    outputs: outputsOf(record.ref, position.stage),
    report_token: await new StageWork(call, record, position).reportToken(),
  }));
  return {
    kind: "invoke-swarm",
    intent: record.ref.id,
    stage: stageOfStep(slug),
    agent,
    instructions: areNew ? START_UNITS : AWAIT_UNITS,
    units: await Promise.all(units),
  };
}

/** The worktree gets the documents as they are, committed or not, and no output of an earlier attempt. */
function copyInputs({ root, ref }: IntentRecord, stage: RunStage, { worktree }: UnitStep): void {
  for (const path of stage.inline_context_paths.filter((each) => each.startsWith(`${intentDir(ref)}/`)))
    writeFile(worktree.root, path, readBytes(root, path) ?? "");
  for (const path of stage.outputs) remove(worktree.root, path);
}

const WORKSPACE_PATH = /(?<![\w/.-])aidlc\/(?:\.local|spaces)\//g;

function briefFor(root: string, stage: RunStage, { worktree }: UnitStep): string {
  const list = (paths: string[]) => paths.map((path) => `- ${join(root, path)}`).join("\n");
  // The sub-agent's shell is in the worktree, where a path into the workspace leads to nothing or to an old copy.
  const rooted = (text: string) => text.replace(WORKSPACE_PATH, (start) => `${root}/${start}`);
  const [persona = "", ...context] = stage.inline_context_paths;
  const paragraphs = [
    `# ${stage.stage}: ${stage.unit}`,
    `${stage.unit_note} Other units are being built at the same time, so change no file that is not this unit's to change.`,
    `Your copy of the code is the git worktree ${worktree.root}. Edit code only below it, by absolute path, and run commands there: \`cd\` to it in each. Do not commit, and do not run the workflow: the engine checks and merges your work.`,
    worktree.notes.setUp?.problem,
    `The request, at ${stage.depth} depth:\n\n${rooted(stage.request).replace(/^/gm, "> ")}`,
    stage.ticket && rooted(stage.ticket),
    stage.revision && rooted(stage.revision),
    `Read what to do, and your persona:\n\n${list([stage.stage_file, persona])}`,
    context.length > 0 && `Open these where they bear on the task:\n\n${list(context)}`,
    stage.decisions && `Decisions that bear on it:\n\n${stage.decisions.map((line) => `- ${line}`).join("\n")}`,
    stage.outputs.length > 0 &&
      `Then write${stage.language ? `, in ${stage.language}` : ""}:\n\n${list(stage.outputs)}`,
    "You cannot ask the person. Say in your answer what you assumed, and what you could not do.",
  ];
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}
