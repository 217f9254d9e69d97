// Every tool hook and step asks whether the journal has anything to do. This file answers without loading the rest.
import * as z from "zod/mini";
import { readJson } from "../../core/files/read.ts";
import { LOCAL } from "../../core/layout.ts";

export const trailFile = (session: string): string =>
  `${LOCAL}/sessions/trail-${encodeURIComponent(session).slice(-180)}.json`;

const TrailSummary = z.object({
  open: z.array(z.unknown()),
  outbox: z.array(z.unknown()),
  stage: z.optional(z.object({ skill: z.string(), context: z.object({ intent: z.string() }) })),
  skill: z.optional(z.unknown()),
  testFirst: z.boolean(),
});

export const readTrailSummary = (root: string, session: string): z.infer<typeof TrailSummary> =>
  readJson(root, trailFile(session), TrailSummary) ?? { open: [], outbox: [], testFirst: false };

/** Entries that wait here, already scrubbed, until a hook has the time to write them to the journal. */
export const JOURNAL_QUEUE = `${LOCAL}/journal-queue.jsonl`;
