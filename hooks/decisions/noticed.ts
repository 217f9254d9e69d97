// A sub-agent shares its parent's session but not its context, so its keys are stored under its own name.
import type { HookEventBase } from "../../core/model/hook.ts";
import type { HookContext } from "../context.ts";

export const keyIn = ({ subagent }: HookEventBase, key: string): string => (subagent ? `${subagent}/${key}` : key);

export function noticedIn({ session }: HookContext, event: HookEventBase): string[] {
  const prefix = keyIn(event, "");
  return session.noticed.filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length));
}
