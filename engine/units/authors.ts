// Tracks which unit changed which file, so that a unit's review and gate can begin with its own files. It only orders
// what is shown, so it is kept locally; if it is lost, every file counts as the unit's.
import { summarizeCode } from "../../core/changes/ownership.ts";
import type { FilePatch } from "../../core/changes/patch.ts";
import { readJson } from "../../core/files/read.ts";
import { writeFile } from "../../core/files/write.ts";
import { LOCAL } from "../../core/layout.ts";
import type { Stage } from "../../core/model/graph.ts";
import { codeChanges } from "../records/code-changes.ts";
import type { IntentRecord } from "../records/record.ts";
import { Authors } from "./validators.ts";

const fileOf = ({ ref }: IntentRecord) => `${LOCAL}/units/${ref.id}/authors.json`;
const authorsOf = (record: IntentRecord) =>
  new Map(readJson(record.root, fileOf(record), Authors)?.map((file) => [file.path, file]));

/** Units are reported one at a time, so what has changed since the last report is this one's. */
export async function noteAuthor(record: IntentRecord, { unit, edits_code }: Stage): Promise<void> {
  if (!unit || !edits_code) return;
  const known = authorsOf(record);
  const files = summarizeCode((await codeChanges(record)).patches ?? []).files.map(({ path, digest }) => {
    const before = known.get(path);
    return before?.digest === digest ? before : { path, digest, units: [...new Set([...(before?.units ?? []), unit])] };
  });
  writeFile(record.root, fileOf(record), JSON.stringify(files));
}

/** The files that other units changed, that this unit never touched, and that have not changed since. */
export function filesOfOthers(record: IntentRecord, unit: string, patches: readonly FilePatch[]): Set<string> {
  const known = authorsOf(record);
  const isOthers = ({ path, digest }: { path: string; digest: string }) =>
    known.get(path)?.digest === digest && !known.get(path)?.units.includes(unit);
  const { files } = summarizeCode(patches);
  return new Set(files.filter(isOthers).map(({ path }) => path));
}
