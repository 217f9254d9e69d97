import type { HookEvent, HookReply } from "../../core/model/hook.ts";
import { loadCatalogue } from "../../memory/decisions/catalogue.ts";
import { searchReminder, sessionIndex } from "../../memory/decisions/session-index.ts";
import { activeWork, type HookContext } from "../context.ts";

export async function indexAtStart(context: HookContext, event: HookEvent<"session-start">): Promise<HookReply> {
  const catalogue = await loadCatalogue(context.root, { depth: "summary" });
  const mattering = async () => {
    const { recordsForBranch } = await import("../../memory/decisions/branch.ts");
    return recordsForBranch(context.root, catalogue, (await activeWork(context))?.intent.request);
  };
  const text = event.how === "resumed" ? searchReminder(catalogue) : (await sessionIndex(catalogue, mattering)).text;
  return text ? { notices: [{ text }] } : {};
}
