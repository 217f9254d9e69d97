import { isShipped, provideShipped } from "../../core/files/shipped.ts";
import type { HookReply, ToolCall } from "../../core/model/hook.ts";
import { foldName, oneLine } from "../../core/text/phrases.ts";
import { stagePositionOf } from "../../core/workflow/position.ts";
import { knowledgeForStage } from "../../engine/conductor/stage-knowledge.ts";
import { personasIn } from "../../knowledge/agents.ts";
import { activeWork, type HookContext } from "../context.ts";

/** Adds to a sub-agent's brief the paths of the knowledge that suits its agent and its task. */
export async function pointToKnowledge(
  context: HookContext,
  tool: Extract<ToolCall, { kind: "dispatch" }>,
): Promise<HookReply> {
  const { root } = context;
  const agent = foldName(tool.agent ?? "general-purpose");
  const work = agent === "aidlc-composer-agent" ? undefined : await activeWork(context);
  const stage = work && stagePositionOf(work.intent, work.record.documents)?.stage;
  if (!work || !stage) return {};
  const opening = `Knowledge for ${oneLine(agent, 80)} in the stage ${stage.slug}, from the project root. Open what bears on your task:`;
  // The files are chosen by the brief's words, so a brief that already lists them would get a second, different list.
  if (tool.brief.includes(opening)) return {};

  const { paths, hints, more } = await knowledgeForStage(root, work.intent, stage, { agent, task: tool.brief });
  const persona = personasIn(root, work.intent.ref.space).get(agent);
  if (persona && isShipped(persona)) provideShipped(root, persona);
  const lines = [
    ...(persona ? [`- ${persona}: your persona`] : []),
    ...paths.map((path) => `- ${path}${hints ? `: ${hints[path]}` : ""}`),
    ...(more ? [more] : []),
  ];
  return lines.length > 0 ? { briefNotes: [[opening, ...lines].join("\n")] } : {};
}
