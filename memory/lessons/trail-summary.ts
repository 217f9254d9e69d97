// Every tool hook and step asks whether the journal has anything to do. This file answers without loading the rest.
import { readJson } from "../../core/files/read.ts";
import { LOCAL } from "../../core/layout.ts";
import type { Valid } from "../../core/validator.ts";
import { TrailSummary } from "../sessions/validators.ts";

export const trailFile = (session: string): string =>
  `${LOCAL}/sessions/trail-${encodeURIComponent(session).slice(-180)}.json`;

export const readTrailSummary = (root: string, session: string): Valid<typeof TrailSummary> =>
  readJson(root, trailFile(session), TrailSummary) ?? { open: [], outbox: [], testFirst: false };

/** Entries that wait here, already scrubbed, until a hook has the time to write them to the journal. */
export const JOURNAL_QUEUE = `${LOCAL}/journal-queue.jsonl`;
