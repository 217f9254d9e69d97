import * as z from "zod/mini";
import { ImportedStage } from "./imported.ts";
import { DEPTHS } from "./terms.ts";

const names = z.optional(z.array(z.string()));

/** What a person chose of the method: a scope, a composed list of stages, or one stage alone. */
export const Route = z.object({
  scope: z.optional(z.string()),
  /** Why the agent proposed that scope, if it did. */
  reason: z.optional(z.string()),
  stages: names,
  only: z.optional(z.string()),
  depth: z.optional(z.enum(DEPTHS)),
  add: names,
  /** The skipped stages, each with the reason. */
  skip: z.optional(z.record(z.string(), z.string())),
  /** The stages of an imported intent. If they are set, `scope` is only a name. */
  imported: z.optional(z.array(ImportedStage)),
});
export type Route = z.infer<typeof Route>;
