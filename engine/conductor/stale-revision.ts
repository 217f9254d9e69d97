import type { Stage } from "../../core/model/graph.ts";
import { progressOf } from "../../core/workflow/intent.ts";
import type { IntentRecord } from "../records/record.ts";
import { inlineOrByPath } from "./stage-context.ts";

/** Why a stage runs again and, if its documents changed under it, where the diff is. */
export async function revisionOf(record: IntentRecord, stage: Stage): Promise<string | undefined> {
  const { revision } = progressOf(record.intent, stage.slug);
  if (!revision) return undefined;
  const note = await (await import("../trace/stale.ts")).redoNote(record, stage);
  return [inlineOrByPath(record, revision), note].filter(Boolean).join(" ");
}
