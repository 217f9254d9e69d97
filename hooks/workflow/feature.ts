import { isGate } from "../../core/model/ask.ts";
import type { HookEvent, HookReply } from "../../core/model/hook.ts";
import type { HookContext } from "../context.ts";

/** Handlers load on demand: most events are tool calls in a session with no intent, and need almost nothing. */
export async function workflow(context: HookContext, event: HookEvent): Promise<HookReply> {
  switch (event.type) {
    case "session-start":
      return (await import("./session-start.ts")).onSessionStart(context, event);
    case "prompt":
      return (await import("./prompt.ts")).onPrompt(context, event);
    case "before-tool":
      return (await import("./before-tool.ts")).beforeTool(context, event);
    case "after-tool":
      return (await import("./after-tool.ts")).afterTool(context, event);
    case "stop":
      return (await import("./stop.ts")).onStop(context, event);
    case "tool-failed":
      if (!isGate(context.session.asked?.ask)) return {};
      return (await import("./gate-watch.ts")).afterCommand(context, event.inSubagent);
    case "before-compact":
    case "session-end":
      return {};
    default:
      return event satisfies never;
  }
}
