import type { HookReply } from "../../core/model/hook.ts";
import { listSome } from "../../core/text/phrases.ts";
import { currentSpace } from "../../engine/records/spaces.ts";
import { ownScopesKey, ownScopesOf } from "../../protocols/own-scopes.ts";
import type { HookContext } from "../context.ts";

const MOST_NAMED = 20;

/** The skill knows only the shipped scopes, so a team's own are named when the person asks for work. */
export async function nameOwnScopes({ root }: HookContext, prompt: string): Promise<HookReply> {
  const space = /\s--space[= ]([^\s/\\.]+)/.exec(prompt)?.[1] ?? currentSpace(root);
  const lines = ownScopesOf(root, space).map(({ name, purpose }) => `- ${name}: ${purpose}`);
  if (lines.length === 0) return {};
  // If a command's word only opens a request, the engine names the scopes before the agent's choice counts.
  const [, firstWord = ""] = prompt.trim().split(/\s+/, 2);
  if ((await import("../../core/commands.ts")).FIRST_WORDS.includes(firstWord)) return {};
  const text = `aidlc: the team's own scopes, to propose where one fits:\n${listSome(lines, MOST_NAMED, "\n")}`;
  return { notices: [{ key: ownScopesKey(space), text }] };
}
