import { existsSync } from "node:fs";
import { join } from "node:path";
import { listFolder } from "../../core/files/read.ts";
import { intentsDir, SPACES } from "../../core/layout.ts";
import type { HookEvent, HookReply } from "../../core/model/hook.ts";
import { mayName } from "../../core/shell/keywords.ts";
import type { HookContext } from "../context.ts";

const MAY_MERGE = /\b(?:merge|accept|pull|rebase)\b/;
const MAY_SKIP_HOOKS = /--no-veri|hookspath|\s-[a-z]*n/i;
/** Such a line may push a branch that is not checked out, and only that branch may have the intent's record. */
const MAY_PUSH_ANOTHER = /[:*]|--(?:all|branches|mirror|no-veri)|\b(?:main|master|checkout|switch)\b|\s-C/;

const hasIntents = (root: string) =>
  listFolder(root, SPACES).some(({ name }) => existsSync(join(root, intentsDir(name))));

/** Only a line that may push, merge or skip git's hooks loads anything. */
export async function trunk(context: HookContext, event: HookEvent): Promise<HookReply> {
  if (event.type !== "before-tool" || event.tool.kind !== "shell") return {};
  const line = event.tool.command;
  const mayLand = /\bpush\b/.test(line) || (line.includes("commit") && MAY_SKIP_HOOKS.test(line));
  const mayMatter = MAY_MERGE.test(line) || (mayLand && (MAY_PUSH_ANOTHER.test(line) || hasIntents(context.root)));
  if (!mayMatter || !mayName(line, ["git", "gh", "glab"])) return {};
  return { breaches: await (await import("./guard.ts")).guardTrunk(context, line, event.cwd) };
}
