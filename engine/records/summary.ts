import { attempt } from "../../core/errors.ts";
import { summarize } from "../../core/workflow/summary.ts";
import type { IntentRecord } from "./record.ts";

/** Works in any state: with a document that cannot be read, the log alone still says most of it. */
export function summaryOf(
  { salvaged, damage, documents: own }: IntentRecord,
  documents = own,
  inDoubt?: Parameters<typeof summarize>[2],
) {
  const read = attempt(() => salvaged && summarize(salvaged, documents, inDoubt));
  return {
    summary: read.problem ? salvaged && summarize(salvaged, () => "") : read.value,
    problem: damage ?? read.problem,
  };
}
