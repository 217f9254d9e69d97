// What a checkout keeps in order to work out what its intents cost.
import * as z from "zod/mini";
import { objectValidator, type Valid } from "../../core/validator.ts";

/** A `Mark` of core/cost.ts, with the session's transcript and the size that it had at the time. */
export const StoredMark = objectValidator({
  session: z.string(),
  host: z.string(),
  at: z.number(),
  stage: z.optional(z.string()),
  leaves: z.optional(z.boolean()),
  since: z.optional(z.number()),
  transcript: z.optional(z.string()),
  bytes: z.optional(z.number()),
});
export type StoredMark = Valid<typeof StoredMark>;
