// `doctor --fix`: the repairs that have one right outcome. None drops an event or decides anything for a person.
import { statSync } from "node:fs";
import { isLeftover } from "../../core/files/lock.ts";
import { locate } from "../../core/files/paths.ts";
import { listFolder, readBytes } from "../../core/files/read.ts";
import { isKeyExposed, KEY_FILE, randomHex } from "../../core/files/secrets.ts";
import { remove, writeFile } from "../../core/files/write.ts";
import { eventsDir, graphFile, journalDir, LOCAL } from "../../core/layout.ts";
import { IntentEvent } from "../../core/model/events.ts";
import { Entry } from "../../memory/lessons/entry.ts";
import { allIntents, listIntents } from "../store/find.ts";
import { listSpaces } from "../store/spaces.ts";
import { baselineRepairs, receiptRepairs } from "./conflicts.ts";
import { logRepairs, lostEventRepairs } from "./logs.ts";
import type { Repair } from "./model.ts";

export interface Repaired {
  file: string;
  action: string;
  /** Where the file is kept as it was. */
  copy?: string;
}

export function repair(root: string): Repaired[] {
  const copies = `${LOCAL}/repairs/${new Date().toISOString().slice(0, 10)}-${randomHex(4)}`;
  const carryOut = ({ file, action, content, isDisposable }: Repair): Repaired => {
    const before = isDisposable ? undefined : readBytes(root, file);
    const copy = before && `${copies}/${file}`;
    if (copy) writeFile(root, copy, before);
    if (content === undefined) remove(root, file);
    else writeFile(root, file, content);
    return { file, action, copy };
  };
  // In this order, since graphs and baselines are judged by the logs.
  return [leftovers, exposedKey, lostEvents, logs, graphs, baselineRepairs, receiptRepairs].flatMap((find) =>
    find(root).map(carryOut),
  );
}

function leftovers(root: string): Repair[] {
  const folder = `${LOCAL}/locks`;
  const isStray = (real: string) => statSync(real, { throwIfNoEntry: false })?.isDirectory() || isLeftover(real);
  return listFolder(root, folder)
    .map(({ name }) => `${folder}/${name}`)
    .filter((file) => isStray(locate(root, file)))
    .map((file) => ({ file, action: "removed a lock that no process holds", isDisposable: true }));
}

const exposedKey = (root: string): Repair[] =>
  isKeyExposed(root) ? [{ file: KEY_FILE, action: "removed, so that a private one is made", isDisposable: true }] : [];

const lostEvents = (root: string): Repair[] => lostEventRepairs(root, listIntents(root));

const logs = (root: string): Repair[] => [
  ...listIntents(root).flatMap((ref) => logRepairs(root, eventsDir(ref), IntentEvent)),
  ...listSpaces(root).flatMap((space) => logRepairs(root, journalDir(space), Entry)),
];

const graphs = (root: string): Repair[] =>
  allIntents(root)
    .filter((record) => !record.damage && !record.graphFileAgrees)
    .map((record) => ({
      file: graphFile(record.ref),
      action: "written again from the log",
      content: record.graphText,
    }));
