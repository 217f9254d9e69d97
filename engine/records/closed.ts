// Which intents are over, so that looking for open work does not read a project's whole history.
import { readdirSync, statSync } from "node:fs";
import * as z from "zod/mini";
import { Cache } from "../../core/files/cache.ts";
import { stampOf } from "../../core/files/stamp.ts";
import { eventsDir, type IntentRef } from "../../core/layout.ts";
import { deferredStages, isActive } from "../../core/workflow/intent.ts";
import { IntentRecord } from "./record.ts";

/** With fewer, reading them all is as quick. */
const WORTH_KEEPING = 8;

const Closed = z.record(z.string(), z.object({ stamp: z.string(), at: z.string() }));

/** `stamp` changes whenever the log does. Nothing for a folder with no log, or one that has just been taken away. */
export function statLog(root: string, ref: IntentRef): { stamp: string; touched: number } | undefined {
  const folder = `${root}/${eventsDir(ref)}`;
  try {
    const files = readdirSync(folder).map((name) => statSync(`${folder}/${name}`));
    const stamp = files.map(stampOf).join();
    return { stamp, touched: Math.max(...files.map(({ mtimeMs }) => mtimeMs)) };
  } catch {
    return undefined;
  }
}

export const hasWorkLeft = ({ salvaged }: IntentRecord): boolean =>
  salvaged !== undefined &&
  (isActive(salvaged) || (salvaged.standing === "active" && deferredStages(salvaged).length > 0));

export const isSetAside = ({ salvaged }: IntentRecord): boolean => !salvaged || salvaged.standing === "parked";

/** The records of those that are not over, and when each of the others was last touched. */
export function splitClosed(root: string, refs: readonly IntentRef[]) {
  const cache = new Cache(root, "closed", Closed);
  const known = cache.get("intents") ?? {};
  const stored: z.infer<typeof Closed> = {};
  const open: IntentRecord[] = [];
  const closed: { ref: IntentRef; at: string }[] = [];
  let hasNews = false;
  for (const ref of refs) {
    // Taken before the log is read, so that a change in between makes it look outdated.
    const [key, stamp] = [`${ref.space}/${ref.id}`, statLog(root, ref)?.stamp];
    let at = known[key]?.stamp === stamp ? known[key]?.at : undefined;
    if (at === undefined) {
      const record = new IntentRecord(root, ref);
      if (!record.exists) continue;
      if (hasWorkLeft(record) || isSetAside(record) || record.damage || !stamp) {
        open.push(record);
        continue;
      }
      [at, hasNews] = [record.lastEventAt, true];
    }
    closed.push({ ref, at });
    stored[key] = { stamp: stamp ?? "", at };
  }
  if (hasNews && closed.length >= WORTH_KEEPING) cache.put("intents", stored);
  return { open, closed };
}
