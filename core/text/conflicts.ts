import { placeOf, WorkflowError } from "../errors.ts";
import { scanLines } from "./scan.ts";

const CONFLICT = /^<{7,} /m;

/** Both sides of a conflict read like ordinary text, and nobody wrote the whole. One in a code fence is an example. */
export function refuseConflict(file: string, text: string): void {
  if (!text.includes("<<<<<<< ")) return;
  const lines = scanLines(text);
  const opening = lines.find((line) => line.kind !== "code" && CONFLICT.test(line.text));
  if (!opening || !lines.slice(opening.number).some((line) => /^>{7,} /.test(line.text))) return;
  throw new WorkflowError({
    code: "CONFLICT_MARKERS",
    file,
    line: opening.number,
    message: `${placeOf(file, opening.number)}: a merge left conflict markers.`,
    fix: "Keep the text that should hold and delete the marker lines, then run the command again.",
  });
}
