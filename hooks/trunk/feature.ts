import type { HookEvent, HookReply } from "../../core/model/hook.ts";
import { mayName } from "../../core/shell/keywords.ts";
import type { HookContext } from "../context.ts";

const MAY_MOVE_COMMITS = /\b(?:push|merge|accept|pull|rebase)\b/;
const MAY_SKIP_HOOKS = /--no-veri|hookspath|\bcommit\b.*\s-[a-z]*n/is;

/** Only a line that may push, merge or skip git's hooks loads anything, and few of those start git. */
export async function trunk(context: HookContext, event: HookEvent): Promise<HookReply> {
  if (event.type !== "before-tool" || event.tool.kind !== "shell") return {};
  const line = event.tool.command;
  const maySkipHooks = MAY_SKIP_HOOKS.test(line);
  if (!(maySkipHooks || MAY_MOVE_COMMITS.test(line)) || !mayName(line, ["git", "gh", "glab"])) return {};
  const { mayConcernIntent } = await import("./concern.ts");
  if (!(await mayConcernIntent(context.root, { line, cwd: event.cwd, maySkipHooks }))) return {};
  return { breaches: await (await import("./guard.ts")).guardTrunk(context, line, event.cwd) };
}
