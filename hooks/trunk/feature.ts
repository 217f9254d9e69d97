import type { HookEvent, HookReply } from "../../core/model/hook.ts";
import { mayName } from "../../core/shell/keywords.ts";
import type { HookContext } from "../context.ts";

const MAY_MOVE_COMMITS = /\b(?:push|merge|accept|pull|rebase)\b/;
const MAY_SKIP_HOOKS = /--no-veri|hookspath|\s-[a-z]*n/i;

/** Only a line that may push, merge or skip git's hooks loads anything. */
export async function trunk(context: HookContext, event: HookEvent): Promise<HookReply> {
  if (event.type !== "before-tool" || event.tool.kind !== "shell") return {};
  const line = event.tool.command;
  const mayMatter = MAY_MOVE_COMMITS.test(line) || (line.includes("commit") && MAY_SKIP_HOOKS.test(line));
  if (!mayMatter || !mayName(line, ["git", "gh", "glab"])) return {};
  return { breaches: await (await import("./guard.ts")).guardTrunk(context, line, event.cwd) };
}
