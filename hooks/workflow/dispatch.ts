import { problemOf } from "../../core/errors.ts";
import type { HookReply, ToolCall } from "../../core/model/hook.ts";
import { languageOf } from "../../core/workflow/language.ts";
import { stagePositionOf } from "../../core/workflow/position.ts";
import { stageOfStep } from "../../core/workflow/steps.ts";
import { rulesOfStage } from "../../memory/rules/bundle.ts";
import { noteDispatch, stampFor } from "../../memory/rules/dispatches.ts";
import { instructionsOfAgent, rulesToSend } from "../../memory/rules/sources/sending.ts";
import { activeWork, type HookContext } from "../context.ts";
import { refuse } from "../notices.ts";

/** This agent chooses the stages, so it gets no stage's rules. */
const COMPOSER = "aidlc-composer-agent";

/** The one hook that fails closed: a sub-agent that would work without the rules does not start. */
export async function stampDispatch(
  context: HookContext,
  tool: Extract<ToolCall, { kind: "dispatch" }>,
): Promise<HookReply> {
  if (tool.agent === COMPOSER) return {};
  try {
    const work = await activeWork(context);
    const stage = work && stagePositionOf(work.intent, work.record.documents)?.stage;
    if (!work || !stage) return {};
    const bundle = rulesOfStage(context.root, stage);
    const language = languageOf(work.intent);
    const files = rulesToSend(context.root, bundle.files, instructionsOfAgent(context.host.instructions, tool.agent));
    const stamp = files.length > 0 ? [stampFor(stageOfStep(stage.slug), { ...bundle, files })] : [];
    if (stamp.length > 0 && !tool.isNotice)
      noteDispatch(context.root, work.intent.ref, { stage: stage.slug, agent: tool.agent, bundle: bundle.digest });
    return { briefNotes: [...stamp, ...(language ? [`Write documents and your answer in ${language}.`] : [])] };
  } catch (error) {
    const { message, fix } = problemOf(error);
    return refuse({ message: `the sub-agent cannot be given the stage's rules. ${message}`, fix });
  }
}
