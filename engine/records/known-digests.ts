// Every step asks whether an approved document has changed, and a long workflow has dozens. As git does, this reads
// only those whose size or times have moved.
import { statSync } from "node:fs";
import * as z from "zod/mini";
import { digestOf } from "../../core/digest.ts";
import { attempt } from "../../core/errors.ts";
import { Cache } from "../../core/files/cache.ts";
import { hasSettled, stampOf } from "../../core/files/stamp.ts";
import type { IntentRef } from "../../core/layout.ts";

type Known = Record<string, [stamp: string, digest: string]>;

/** Only its outline is checked, since an entry counts only if its stamp is right. */
const Known = z.custom<Known>((value) => typeof value === "object" && value !== null);

/** Reading this many takes about as long as saving what was learnt. */
const WORTH_SAVING = 6;

export class KnownDigests {
  private readonly cache: Cache<Known>;
  private known: Known | undefined;
  private learnt = 0;

  constructor(
    private readonly root: string,
    private readonly ref: IntentRef,
  ) {
    this.cache = new Cache(root, "digests", Known);
  }

  digestOf(path: string, read: () => string | undefined): string | undefined {
    this.known ??= this.cache.get(digestOf(this.ref)) ?? {};
    const stats = attempt(() => statSync(`${this.root}/${path}`, { throwIfNoEntry: false })).value;
    const [stamp, known] = [stats && `${stats.ino} ${stampOf(stats)}`, this.known[path]];
    if (stamp && known?.[0] === stamp) return known[1];
    // Asked before reading, or a write in between could settle under this stamp.
    const isSettled = stats && hasSettled(stats);
    const digest = read();
    if (stamp && digest && isSettled) {
      this.known[path] = [stamp, digest];
      this.learnt++;
    }
    return digest;
  }

  save(): void {
    if (!this.known || this.learnt < WORTH_SAVING) return;
    this.cache.put(digestOf(this.ref), this.known);
    this.learnt = 0;
  }
}
