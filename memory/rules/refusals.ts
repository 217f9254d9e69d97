// Counts how often each rule has refused an action in this checkout.
import { addToTally } from "../../core/files/tally.ts";
import { LOCAL } from "../../core/layout.ts";
import type { Refused } from "../../core/model/session.ts";
import type { CountedRefusal } from "../validators.ts";

const FILE = `${LOCAL}/refusals.jsonl`;

export function countRefusal(root: string, { key, rules }: Refused): void {
  const at = new Date().toISOString();
  addToTally(
    root,
    FILE,
    rules.map((rule): CountedRefusal => ({ at, action: key, ...rule })),
  );
}
