import type { HookEvent, HookReply } from "../../core/model/hook.ts";
import { mayWrite } from "../../core/shell/keywords.ts";
import { readWatchlist } from "../../memory/decisions/watchlist.ts";
import type { HookContext } from "../context.ts";
import { MAY_HOLD_CHECKS, MAY_NAME_GLOBS, someRuleFile } from "./skim.ts";

export async function rules(context: HookContext, event: HookEvent): Promise<HookReply> {
  if (event.type === "session-start" && !event.inSubagent) {
    return (await import("./session-start.ts")).rulesAtStart(context);
  }
  if (event.type !== "before-tool" && event.type !== "after-tool") return {};
  const { tool } = event;
  if (tool.kind !== "edit" && !(tool.kind === "shell" && mayWrite(tool.command))) return {};

  const isBefore = event.type === "before-tool";
  const sign = isBefore ? MAY_NAME_GLOBS : MAY_HOLD_CHECKS;
  const askRecords = !isBefore && (readWatchlist(context.root)?.checked.length ?? 0) > 0;
  if (!askRecords && !someRuleFile(context.root, sign)) return {};
  return (await import("./write.ts")).aroundWrite(context, event, tool, { sign, askRecords });
}
