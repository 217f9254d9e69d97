import type { HookEvent, HookReply } from "../../core/model/hook.ts";
import type { Scene } from "../scene.ts";

/** Handlers load on demand: most events are tool calls in a session with no intent, and need almost nothing. */
export async function workflow(scene: Scene, event: HookEvent): Promise<HookReply> {
  if ((event.type === "after-tool" || event.type === "tool-failed") && mayChangeWorktree(event))
    await (await import("../workflow/unit-backup.ts")).backUpUnits(scene.root, event);
  switch (event.type) {
    case "session-start":
      return (await import("../workflow/session-start.ts")).onSessionStart(scene, event);
    case "prompt":
      return (await import("../workflow/prompt.ts")).onPrompt(scene, event);
    case "before-tool":
      return (await import("../workflow/before-tool.ts")).beforeTool(scene, event);
    case "after-tool":
      return (await import("../workflow/after-tool.ts")).afterTool(scene, event);
    case "stop":
      return (await import("../workflow/stop.ts")).onStop(scene, event);
    case "tool-failed":
      if (scene.session.asked?.ask.topic !== "gate") return {};
      return (await import("../workflow/gate-watch.ts")).afterCommand(scene, event.inSubagent);
    case "before-compact":
    case "session-end":
      return {};
    default:
      return event satisfies never;
  }
}

function mayChangeWorktree({ tool, cwd }: HookEvent<"after-tool" | "tool-failed">): boolean {
  const named = tool.kind === "edit" ? tool.path : tool.kind === "shell" ? tool.command : undefined;
  return named !== undefined && /\.local[\\/]+worktrees/i.test(`${cwd} ${named}`);
}
