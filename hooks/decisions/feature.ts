import type { HookEvent, HookReply, ToolCall } from "../../core/model/hook.ts";
import { KEYWORDS, mayName, mayWrite } from "../../core/shell/keywords.ts";
import type { HookContext } from "../context.ts";

const RECORD_ENDINGS = ["md", "markdown", "mdx", "adoc", "asciidoc", "asc", "rst", "txt"];

function mayTouchRecord(tool: ToolCall): boolean {
  if ("path" in tool) return RECORD_ENDINGS.some((ending) => tool.path.toLowerCase().endsWith(`.${ending}`));
  if (tool.kind !== "shell") return false;
  const names = (words: readonly string[]) => mayName(tool.command, words);
  return names(["adr"]) || (names(KEYWORDS.prints) && names(RECORD_ENDINGS));
}

export async function decisions(context: HookContext, event: HookEvent): Promise<HookReply> {
  if (event.type === "session-start" && !event.inSubagent) {
    return (await import("./requests.ts")).indexAtStart(context, event);
  }
  if (event.type === "prompt" && !event.automated) {
    return (await import("./requests.ts")).adviseOnPrompt(context, event);
  }
  if (event.type === "before-tool") {
    const { tool } = event;
    const mayChange = tool.kind === "shell" && (mayWrite(tool.command) || mayName(tool.command, KEYWORDS.installs));
    if (tool.kind === "edit" || mayChange) {
      return (await import("./before-write.ts")).beforeWrite(context, event, tool);
    }
    if (tool.kind === "dispatch" && context.session.intent) {
      return (await import("./requests.ts")).adviseSubagent(context, tool.brief);
    }
  }
  if (event.type === "after-tool" && mayTouchRecord(event.tool)) {
    await (await import("./after-tool.ts")).afterTool(context, event);
  }
  return {};
}
