import { projectPath } from "../../core/files/paths.ts";
import type { HookEvent } from "../../core/model/hook.ts";
import { takeTurn } from "../../engine/records/turns.ts";
import { activeWork, type HookContext } from "../context.ts";

/** Gives the turn to the session's intent before it may write. Another may take it while the host asks for permission. */
export async function noteWriter(context: HookContext, { type, tool, cwd }: HookEvent<"before-tool" | "after-tool">) {
  const wrote = tool.kind === "edit" ? projectPath(context.root, tool.path, cwd) : undefined;
  const mayWrite = wrote !== undefined || (tool.kind === "shell" && type === "before-tool");
  const work = mayWrite && (await activeWork(context));
  if (work) await takeTurn(work.record, wrote && type === "after-tool" ? { wrote } : "about-to-write");
}
