// Caches the state that a log folds to, so that a late step parses no more events than an early one.

import { statSync } from "node:fs";
import { digestOf } from "../../core/digest.ts";
import { attempt } from "../../core/errors.ts";
import { Cache, guard } from "../../core/files/cache.ts";
import type { Mark } from "../../core/files/log.ts";
import { checkoutId } from "../../core/files/secrets.ts";
import { buildId } from "../../core/files/shipped.ts";
import { hasSettled, stampOf } from "../../core/files/stamp.ts";
import type { IntentRef } from "../../core/layout.ts";
import type { IntentEvent } from "../../core/model/events.ts";
import { type Intent, stagesOf } from "../../core/workflow/intent.ts";

export interface Checkpoint {
  mark: Mark<IntentEvent>;
  intent: Intent;
}

/** Parsing this many events takes about as long as writing a checkpoint. */
const LONG_LOG = 16;

/** Folding an event costs a pass over the steps, so with units the product of the two counts decides. */
export const isWorthACheckpoint = (events: number, intent: Intent): boolean =>
  events > LONG_LOG || (events > 1 && events * stagesOf(intent).length > 1500 && (intent.units?.units.length ?? 0) > 0);

/** A checkpoint counts only in the checkout that wrote it, so a committed one is ignored and none needs validating. */
const ownerOf = (root: string) => `${checkoutId(root)} ${buildId()}`;

const Stored = guard<Checkpoint & { owner: string }>((value) => typeof value === "object");
const cacheIn = (root: string) => new Cache(root, "checkpoints", Stored);

export function readCheckpoint(root: string, { space, id }: IntentRef): Checkpoint | undefined {
  const stored = cacheIn(root).get(digestOf([space, id]));
  return stored && stored.owner === ownerOf(root) ? stored : undefined;
}

export function writeCheckpoint(root: string, { space, id }: IntentRef, checkpoint: Checkpoint): void {
  attempt(() => cacheIn(root).put(digestOf([space, id]), { owner: ownerOf(root), ...checkpoint }));
}

// Every step asks whether an approved document has changed, and a long workflow has dozens of them. Like git, this
// rereads only those whose size or times have changed.

type Known = Record<string, [stamp: string, digest: string]>;

/** Only the top-level shape is checked, since an entry counts only if its stamp matches. */
const Known = guard<Known>((value) => typeof value === "object" && value !== null);

/** Reading this many documents takes about as long as saving their digests. */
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
    // Ask before reading, or a write in between could be cached under this stamp.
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
