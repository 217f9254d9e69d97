import { attempt } from "../core/errors.ts";
import type { HookEventBase, HookReply, Notice } from "../core/model/hook.ts";
import { markNoticed } from "../memory/sessions/session.ts";
import { changeSession, type HookContext } from "./context.ts";

export const tell = (text: string, toPerson?: string): HookReply => ({
  notices: [{ text: `aidlc: ${text}` }],
  toPerson,
});

export const refuse = ({ message, fix }: { message: string; fix: string }): HookReply => ({
  deny: `aidlc: ${message} ${fix}`,
});

/**
 * Drops the notices that this context has seen, and fits the rest, most important first, into what the host passes
 * on whole. One that does not fit is not marked as seen, so it comes at a later event.
 */
export function fitNotices(context: HookContext, notices: Notice[], subagent?: string): string {
  let room = context.dialect.contextLimit;
  const given: Notice[] = [];
  for (const notice of notices) {
    const key = notice.key && keyIn({ subagent }, notice.key);
    const text = [notice.text, notice.shorter].find((each) => each !== undefined && each.length <= room);
    if (!text || (key && (context.session.noticed.includes(key) || given.some((each) => each.key === key)))) continue;
    given.push({ text, key, gives: text === notice.text ? notice.gives : [] });
    room -= text.length + 1;
  }
  const keys = given.flatMap(({ key, gives = [] }) =>
    [key ?? [], gives.map((each) => keyIn({ subagent }, each))].flat(),
  );
  // On a full disk a notice may come twice, but the reply, which may be a refusal, must get out.
  if (keys.length > 0) attempt(() => changeSession(context, (session) => markNoticed(session, ...keys)));
  return given.map(({ text }) => text).join("\n");
}

/** A sub-agent shares its parent's session but not its context, so its keys are stored under its own name. */
export const keyIn = ({ subagent }: Pick<HookEventBase, "subagent">, key: string): string =>
  subagent ? `${subagent}/${key}` : key;

export function noticedIn({ session }: HookContext, event: HookEventBase): string[] {
  const prefix = keyIn(event, "");
  return session.noticed.filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length));
}
