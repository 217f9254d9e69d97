import type { HookEvent, HookReply } from "../../core/model/hook.ts";
import type { Scene } from "../scene.ts";
import { guardWrites } from "./write-guard.ts";

export async function beforeTool(scene: Scene, event: HookEvent<"before-tool">): Promise<HookReply> {
  const { tool } = event;
  switch (tool.kind) {
    case "edit":
      return guardWrites(scene, event, [tool.path]);
    case "shell":
      // A session with no intent can still clean away another's units.
      if (
        !scene.session.intent &&
        !/aidlc|\bgit\b.*\bclean\b/i.test(`${tool.command} ${event.cwd.replace(scene.root, "")}`)
      )
        return {};
      return (await import("./shell-guard.ts")).guardShell(scene, event, tool);
    case "dispatch":
      return scene.session.intent ? (await import("./dispatch.ts")).stampDispatch(scene, tool) : {};
    case "picker":
      return (await import("./picker.ts")).beforePicker(scene, tool.questions);
    case "schedule":
      return (await import("./schedule-guard.ts")).guardSchedule(scene, tool.prompt);
    case "read":
    case "skill":
      return {};
    default:
      return tool satisfies never;
  }
}
