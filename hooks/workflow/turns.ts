import { projectPath } from "../../core/files/paths.ts";
import type { HookEvent } from "../../core/model/hook.ts";
import { mayChangeFiles } from "../../core/shell/keywords.ts";
import { type Sign, takeTurn } from "../../engine/records/turns.ts";
import { activeWork, type HookContext } from "../context.ts";

type ToolEvent = HookEvent<"before-tool" | "after-tool">;

/** Gives the turn to the session's intent before it may write. Another may take it while the host asks for permission. */
export async function noteWriter(context: HookContext, event: ToolEvent): Promise<void> {
  const sign = signOf(context.root, event);
  const work = sign && (await activeWork(context));
  if (sign && work) await takeTurn(work.record, sign);
}

function signOf(root: string, { type, tool, cwd }: ToolEvent): Sign | undefined {
  if (tool.kind === "shell") return type === "before-tool" && mayChangeFiles(tool.command) ? "command" : undefined;
  const edits = tool.kind === "edit" ? projectPath(root, tool.path, cwd) : undefined;
  return edits === undefined ? undefined : { edits, isDone: type === "after-tool" };
}
