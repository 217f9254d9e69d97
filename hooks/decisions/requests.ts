// Names the decision records that bear on a new session, on a person's prompt and on a sub-agent's brief.
import type { HookEvent, HookReply } from "../../core/model/hook.ts";
import { assentIn } from "../../core/workflow/reply.ts";
import { loadCatalogue } from "../../memory/decisions/catalogue.ts";
import { searchReminder, sessionIndex } from "../../memory/decisions/session-index.ts";
import { activeWork, type HookContext } from "../context.ts";

export async function adviseOnPrompt(context: HookContext, event: HookEvent<"prompt">): Promise<HookReply> {
  if (assentIn(event.text) !== "none") return {};
  const catalogue = await loadCatalogue(context.root);
  if (catalogue.live.length === 0 || /^\s*\/aidlc adr\b/.test(event.text)) return {};
  const { adviceOnRequest } = await import("../../memory/decisions/advice.ts");
  const { noticesOf } = await import("./advise.ts");
  const advice = adviceOnRequest(catalogue, event.text.replace(/^\s*\/[\w:-]+(?=\s|$)/, ""));
  return { notices: await noticesOf(context, event, catalogue, advice) };
}

/** A sub-agent starts with an empty context, so it gets them whatever its parent has seen. */
export async function adviseSubagent(context: HookContext, brief: string): Promise<HookReply> {
  const catalogue = await loadCatalogue(context.root);
  const work = catalogue.live.length > 0 && (await activeWork(context));
  if (!work) return {};
  const { adviceOnRequest, noticeOf } = await import("../../memory/decisions/advice.ts");
  const { HEADING } = await import("./advise.ts");
  // A brief that is sent again includes what hooks added to it. Only the text before that is the task.
  const [task = ""] = brief.split(/\n\n(?:<!-- AIDLC_|aidlc: )/);
  const lines = adviceOnRequest(catalogue, task, [work.intent.request]).map(
    (each) => `- ${noticeOf(catalogue, each, true)}`,
  );
  return lines.length > 0 ? { briefNotes: [[HEADING, ...lines].join("\n")] } : {};
}

export async function indexAtStart(context: HookContext, event: HookEvent<"session-start">): Promise<HookReply> {
  const catalogue = await loadCatalogue(context.root, { depth: "summary" });
  const relevant = async () => {
    const { recordsForBranch } = await import("../../memory/decisions/branch.ts");
    return recordsForBranch(context.root, catalogue, (await activeWork(context))?.intent.request);
  };
  const text = event.how === "resumed" ? searchReminder(catalogue) : (await sessionIndex(catalogue, relevant)).text;
  return text ? { notices: [{ text }] } : {};
}
