// What an intent had written when it was parked or abandoned. The agent can do either, and that approves nothing.
import { keysOf, packKeys } from "../../core/changes/approval.ts";
import { digestOf } from "../../core/digest.ts";
import { Cache } from "../../core/files/cache.ts";
import { codeChanges } from "./code-changes.ts";
import type { IntentRecord } from "./record.ts";
import { CodeSetAside } from "./validators.ts";

const cacheIn = (root: string) => new Cache(root, "set-aside", CodeSetAside);

export async function noteCodeSetAside(record: IntentRecord): Promise<void> {
  const { patches = [] } = await codeChanges(record);
  const files = patches.map((patch) => ({ path: patch.path, lines: packKeys(keysOf(patch)) }));
  cacheIn(record.root).put(digestOf([record.ref.space, record.ref.id]), files);
}

export const codeSetAside = ({ root, ref }: Pick<IntentRecord, "root" | "ref">) =>
  cacheIn(root).get(digestOf([ref.space, ref.id])) ?? [];
