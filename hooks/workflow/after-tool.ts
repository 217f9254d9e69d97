import { absolutePath } from "../../core/files/paths.ts";
import { isGate } from "../../core/model/ask.ts";
import type { HookEvent, HookReply } from "../../core/model/hook.ts";
import type { HookContext } from "../context.ts";

export async function afterTool(
  context: HookContext,
  { tool, cwd, inSubagent }: HookEvent<"after-tool">,
): Promise<HookReply> {
  if (tool.kind === "picker" && !inSubagent) return (await import("./picker.ts")).afterPicker(context, tool.questions);
  if (!isGate(context.session.asked?.ask) || (tool.kind !== "edit" && tool.kind !== "shell")) return {};
  const { afterCommand, watchCall } = await import("./gate-watch.ts");
  return tool.kind === "edit"
    ? watchCall(context, [absolutePath(tool.path, cwd)], inSubagent)
    : afterCommand(context, inSubagent);
}
