// A question, as a directive gives it and a session remembers it.
import * as z from "zod/mini";
import type { Topic } from "../workflow/topics.ts";

export const Ask = z.object({
  kind: z.literal("ask"),
  id: z.string(),
  /** The published schema lists the topics. Here they go unchecked, so that a hook need not load their table. */
  topic: z.string() as z.ZodMiniType<string> as z.ZodMiniType<Topic>,
  question: z.string(),
  options: z.array(z.string()),
  /** What each option means, where its name does not say. */
  details: z.optional(z.record(z.string(), z.string())),
  reserved: z.boolean(),
  /** With `scope`: the tickets that the request names, quoted. */
  ticket: z.optional(z.string()),
  stage: z.optional(z.string()),
  unit: z.optional(z.string()),
  artifacts: z.optional(z.array(z.string())),
  /** The intent's code changes and, after a revision, what differs from the last showing. */
  diff_file: z.optional(z.string()),
  context_warnings: z.optional(z.array(z.string())),
});
export type Ask = z.infer<typeof Ask>;
