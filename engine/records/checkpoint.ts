// The state that a log folds to, so that a step late in the work parses no more events than an early one.
import * as z from "zod/mini";
import { digestOf } from "../../core/digest.ts";
import { attempt } from "../../core/errors.ts";
import { Cache } from "../../core/files/cache.ts";
import type { Mark } from "../../core/files/log.ts";
import { checkoutId } from "../../core/files/secrets.ts";
import { buildId } from "../../core/files/shipped.ts";
import type { IntentRef } from "../../core/layout.ts";
import type { IntentEvent } from "../../core/model/events.ts";
import { type Intent, stagesOf } from "../../core/workflow/intent.ts";

export interface Checkpoint {
  mark: Mark<IntentEvent>;
  intent: Intent;
}

/** Parsing this many events takes about as long as writing a checkpoint. */
const LONG_LOG = 16;

/** Folding an event costs a pass over the steps, so it is their product that makes a checkpoint worth its writing. */
export const isWorthACheckpoint = (events: number, intent: Intent): boolean =>
  events > LONG_LOG || (events > 1 && events * stagesOf(intent).length > 1500 && (intent.units?.units.length ?? 0) > 0);

/** The checkout's random id keeps one that someone committed from counting. Only the engine writes it, so it is not parsed. */
const ownerOf = (root: string) => `${checkoutId(root)} ${buildId()}`;

const cacheIn = (root: string) =>
  new Cache(
    root,
    "checkpoints",
    z.custom<Checkpoint & { owner: string }>((value) => typeof value === "object"),
  );

export function readCheckpoint(root: string, { space, id }: IntentRef): Checkpoint | undefined {
  const stored = cacheIn(root).get(digestOf([space, id]));
  return stored && stored.owner === ownerOf(root) ? stored : undefined;
}

export function writeCheckpoint(root: string, { space, id }: IntentRef, checkpoint: Checkpoint): void {
  attempt(() => cacheIn(root).put(digestOf([space, id]), { owner: ownerOf(root), ...checkpoint }));
}
