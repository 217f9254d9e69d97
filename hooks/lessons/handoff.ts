import { statSync } from "node:fs";
import { MIB } from "../../core/limits.ts";
import type { HookEvent, HookEventBase, HookReply } from "../../core/model/hook.ts";
import { branchOf, handoffOf, latestHandoff, saveHandoff } from "../../memory/lessons/handoff.ts";
import { DAY_MS } from "../../memory/lessons/statistics.ts";
import { savedPrompt } from "../../memory/sessions/store.ts";
import type { HookContext } from "../context.ts";
import { tell } from "../notices.ts";

export async function saveBeforeCompaction(context: HookContext, event: HookEventBase): Promise<HookReply> {
  if (event.inSubagent) return {};
  const { root, sessionId, session } = context;
  const { scrubLine } = await import("../../memory/lessons/scrub.ts");
  await saveHandoff(root, sessionId, {
    intent: session.intent,
    last_request: scrubLine(root, savedPrompt(root, sessionId), 600) || undefined,
    last_reply: scrubLine(root, await lastReply(context, event.transcript), 1200) || undefined,
  });
  return {};
}

async function lastReply({ host }: HookContext, path: string | undefined): Promise<string> {
  if (!path) return "";
  const from = Math.max(0, (statSync(path, { throwIfNoEntry: false })?.size ?? 0) - MIB / 2);
  const { records } = (await host.transcripts()).read(path, { kind: "assistant", from });
  return records.findLast(({ text }) => text.trim())?.text ?? "";
}

/** Most new sessions are about something else, so this only points to the notes, and only to recent ones. */
export async function offerHandoff(
  { root, sessionId }: HookContext,
  event: HookEvent<"session-start">,
): Promise<HookReply> {
  const handoff = event.how === "resumed" ? handoffOf(root, sessionId) : await latestHandoff(root);
  if (!handoff?.noted_at || Date.now() - Date.parse(handoff.noted_at) > 3 * DAY_MS) return {};
  if (handoff.branch !== (await branchOf(root))) return {};
  return tell("notes on unfinished work were saved here. If you are to carry it on, `aidlc load` shows them.");
}
