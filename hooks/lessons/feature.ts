import type { HookEvent, HookReply } from "../../core/model/hook.ts";
import { readTrailSummary } from "../../memory/lessons/trail-summary.ts";
import type { HookContext } from "../context.ts";
import { isTestFile, mayHideFailure } from "./signs.ts";

export async function lessons(context: HookContext, event: HookEvent): Promise<HookReply> {
  const glance = () => readTrailSummary(context.root, context.sessionId);
  const skills = () => import("./skills.ts");
  const tools = () => import("./failures.ts");

  switch (event.type) {
    case "tool-failed":
      return event.interrupted ? {} : (await tools()).afterFailure(context, event);
    case "after-tool": {
      const { tool } = event;
      if (tool.kind === "skill") return (await skills()).startSkill(context, event, tool.name);
      if (tool.kind === "edit") {
        const { open, testFirst } = glance();
        const matters = open.length > 0 || testFirst !== isTestFile(context.root, tool.path);
        return matters ? (await tools()).afterEdit(context, event, tool.path) : {};
      }
      if (tool.kind !== "shell" || tool.inBackground) return {};
      const matters = mayHideFailure(tool.command, event) || glance().open.length > 0;
      return matters ? (await tools()).afterCommand(context, event, tool.command) : {};
    }
    case "prompt": {
      const name = /^\s*\/([\w-]+)(?:\s|$)/.exec(event.text)?.[1];
      return name && name !== "aidlc" ? (await skills()).startTypedSkill(context, event, name) : {};
    }
    case "stop":
    case "session-end": {
      const goesOn = event.inSubagent || (event.type === "stop" && event.awaitsTasks);
      return !goesOn && glance().skill ? (await skills()).endSkill(context, event) : {};
    }
    case "before-compact":
      return (await import("./handoff.ts")).saveBeforeCompaction(context, event);
    case "session-start":
      return event.inSubagent ? {} : (await import("./handoff.ts")).offerHandoff(context, event);
    case "before-tool":
      return {};
    default:
      return event satisfies never;
  }
}
