import type { HookEvent, HookReply } from "../../core/model/hook.ts";
import type { HookContext } from "../context.ts";

export async function rules(context: HookContext, event: HookEvent, call: HookEvent[]): Promise<HookReply> {
  if (event.type === "session-start" && !event.inSubagent) {
    return (await import("./session-start.ts")).rulesAtStart(context);
  }
  if (event.type === "stop") return (await import("./calls.ts")).atEndOfTurn(context, event);
  if (event.type !== "before-tool" || event !== call[0]) return {};
  const { tool } = event;
  if (tool.kind === "dispatch") return (await import("./calls.ts")).beforeDispatch(context, tool.agent);
  if (tool.kind !== "edit" && tool.kind !== "shell") return {};
  return (await import("./calls.ts")).beforeCall(context, event, call);
}

/** It comes before `rules`, so that a change which the person made or a teammate pushed is in force at once. */
export async function ruleChanges(context: HookContext, event: HookEvent, call: HookEvent[]): Promise<HookReply> {
  if ("tool" in event && !["edit", "shell", "picker"].includes(event.tool.kind)) return {};
  return (await import("./rule-changes.ts")).watchRules(context, event, call);
}

/** Keeps track of what the session changes. It comes after `rules`, since a call that is refused changes nothing. */
export async function tracking(context: HookContext, event: HookEvent): Promise<HookReply> {
  const mayWrite = "tool" in event && (event.tool.kind === "edit" || event.tool.kind === "shell");
  if (mayWrite || event.type === "prompt") await (await import("./calls.ts")).track(context, event);
  return {};
}
