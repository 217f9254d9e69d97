import type { HookEvent, HookReply } from "../../core/model/hook.ts";
import type { HookContext } from "../context.ts";

// Loose on purpose: they only spare most tool calls the loading of the rest.
const MAY_WRITE = /(?<![2&])>(?!&| ?\/dev\/null)|\b(?:sed|perl|tee|mv|cp|add|install|i|get|require) /;
const MAY_BE_RECORD = /\.(?:md|markdown|mdx|adoc|asciidoc|asc|rst|txt)\b|\badr show\b/i;

export async function decisions(context: HookContext, event: HookEvent): Promise<HookReply> {
  if (event.type === "session-start" && !event.inSubagent) {
    return (await import("../decisions/session-start.ts")).indexAtStart(context, event);
  }
  if (event.type === "prompt" && !event.automated) {
    return (await import("../decisions/requests.ts")).adviseOnPrompt(context, event);
  }
  if (event.type === "before-tool") {
    const { tool } = event;
    if (tool.kind === "edit" || (tool.kind === "shell" && MAY_WRITE.test(tool.command))) {
      return (await import("../decisions/before-write.ts")).beforeWrite(context, event, tool);
    }
    if (tool.kind === "dispatch" && context.session.intent) {
      return (await import("../decisions/requests.ts")).adviseSubagent(context, tool.brief);
    }
  }
  if (event.type === "after-tool") {
    const { tool } = event;
    if (MAY_BE_RECORD.test("path" in tool ? tool.path : tool.kind === "shell" ? tool.command : "")) {
      await (await import("../decisions/after-tool.ts")).afterTool(context, event);
    }
  }
  return {};
}
