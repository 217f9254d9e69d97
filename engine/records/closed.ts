// Caches which intents are over, so that looking for open work does not read a project's whole history.

import { readdirSync, statSync } from "node:fs";
import { orNothing } from "../../core/errors.ts";
import { Cache } from "../../core/files/cache.ts";
import { stampOf } from "../../core/files/stamp.ts";
import { eventsDir, type IntentRef } from "../../core/layout.ts";
import type { Valid } from "../../core/validator.ts";
import { deferredStages, isActive } from "../../core/workflow/intent.ts";
import { IntentRecord } from "./record.ts";
import { Closed } from "./validators.ts";

/** With fewer closed intents than this, reading them all is as quick as the cache. */
const WORTH_KEEPING = 8;

/** `stamp` changes whenever the log does. Undefined if the folder has no log, or has just been removed. */
export function statLog(root: string, ref: IntentRef): { stamp: string; touched: number } | undefined {
  const folder = `${root}/${eventsDir(ref)}`;
  const files = orNothing(() => readdirSync(folder).map((name) => statSync(`${folder}/${name}`)));
  return files && { stamp: files.map(stampOf).join(), touched: Math.max(...files.map(({ mtimeMs }) => mtimeMs)) };
}

export const hasWorkLeft = ({ salvaged }: IntentRecord): boolean =>
  salvaged !== undefined &&
  (isActive(salvaged) || (salvaged.standing === "active" && deferredStages(salvaged).length > 0));

export const isSetAside = ({ salvaged }: IntentRecord): boolean => !salvaged || salvaged.standing === "parked";

/** Returns the records of the open intents, and for each closed one the time of its last event. */
export function splitClosed(root: string, refs: readonly IntentRef[]) {
  const cache = new Cache(root, "closed", Closed);
  const known = cache.get("intents") ?? {};
  const stored: Valid<typeof Closed> = {};
  const open: IntentRecord[] = [];
  const closed: { ref: IntentRef; at: string }[] = [];
  let hasChanged = false;
  for (const ref of refs) {
    // Take the stamp before reading the log, so that a change in between outdates the entry.
    const [key, stamp] = [`${ref.space}/${ref.id}`, statLog(root, ref)?.stamp];
    let at = known[key]?.stamp === stamp ? known[key]?.at : undefined;
    if (at === undefined) {
      const record = new IntentRecord(root, ref);
      if (!record.exists) continue;
      if (hasWorkLeft(record) || isSetAside(record) || record.damage || !stamp) {
        open.push(record);
        continue;
      }
      [at, hasChanged] = [record.lastEventAt, true];
    }
    closed.push({ ref, at });
    stored[key] = { stamp: stamp ?? "", at };
  }
  if (hasChanged && closed.length >= WORTH_KEEPING) cache.put("intents", stored);
  return { open, closed };
}
