import type { HookEvent, HookReply } from "../../core/model/hook.ts";
import type { HookContext } from "../context.ts";

export async function knowledge(context: HookContext, event: HookEvent): Promise<HookReply> {
  const { intent } = context.session;
  if (!intent) return {};
  if (event.type === "before-tool" && event.tool.kind === "dispatch") {
    return (await import("./brief.ts")).pointToKnowledge(context, event.tool);
  }
  if (event.type === "after-tool" && (event.tool.kind === "read" || event.tool.kind === "shell")) {
    (await import("./opened.ts")).noteOpened(context.root, intent, event.tool, event.cwd);
  }
  return {};
}
