import type { HookEvent, HookReply } from "../../core/model/hook.ts";
import { KEYWORDS, mayName } from "../../core/shell/keywords.ts";
import type { HookContext } from "../context.ts";
import { guardWrites } from "./write-guard.ts";

export async function beforeTool(context: HookContext, event: HookEvent<"before-tool">): Promise<HookReply> {
  const { tool } = event;
  switch (tool.kind) {
    case "edit":
      return guardWrites(context, event, [tool.path]);
    case "shell":
      if (!context.session.intent && !mayReachWorkspace(tool.command, event.cwd.replace(context.root, ""))) return {};
      return (await import("./shell-guard.ts")).guardShell(context, event, tool);
    case "dispatch":
      return context.session.intent ? (await import("./dispatch.ts")).stampDispatch(context, tool) : {};
    case "picker":
      return (await import("./picker.ts")).beforePicker(context, tool.questions);
    case "schedule":
      return (await import("./schedule-guard.ts")).guardSchedule(context, tool.prompt);
    case "read":
    case "skill":
      return {};
    default:
      return tool satisfies never;
  }
}

/** A session with no intent can still call aidlc, change its records, or clean away the units of another session. */
const mayReachWorkspace = (line: string, folder: string) =>
  mayName(line, ["aidlc", ...KEYWORDS.cleans]) || folder.toLowerCase().includes("aidlc");
