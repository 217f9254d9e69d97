import { WorkflowError } from "../../core/errors.ts";
import { type Comparison, comparisonOf } from "../../core/files/changes.ts";
import type { IntentRecord } from "./record.ts";

/** A failure of git must not keep a person from deciding, so it is returned as `unknown` and not thrown. */
export async function codeChanges(record: IntentRecord): Promise<Partial<Comparison> & { unknown?: string }> {
  try {
    return (await comparisonOf(record.root, record.intent)) ?? { unknown: "this is not a git repository" };
  } catch (error) {
    if (error instanceof WorkflowError && error.problem.code === "GIT_FAILED") return { unknown: error.message };
    throw error;
  }
}
