import * as z from "zod/mini";
import { DEPTHS, LAYERS, MODES, PHASES, STAGE_CHECKS } from "./terms.ts";

export const Phase = z.enum(PHASES);
export type Phase = z.infer<typeof Phase>;

export const RuleLayer = z.object({ path: z.string(), scope: z.enum(LAYERS) });
export type RuleLayer = z.infer<typeof RuleLayer>;

const names = z.optional(z.array(z.string()));

export const Stage = z.object({
  slug: z.string(),
  phase: Phase,
  agent: z.string(),
  rules_in_context: z.array(RuleLayer),
  /** The nearest stages of this graph that it is built on. */
  requires: z.array(z.string()),
  outputs: z.array(z.string()),
  gate: z.boolean(),
  edits_code: z.boolean(),
  checks: z.array(z.enum(STAGE_CHECKS)),
  mode: z.enum(MODES),
  stage_file: z.string(),
  agent_file: z.string(),
  support: names,
  reviewer: z.optional(z.object({ agent: z.string(), agent_file: z.string() })),
  inputs: names,
  optional_inputs: names,
  /** The JSON Schema's path, by output. */
  schemas: z.optional(z.record(z.string(), z.string())),
  skip_when: z.optional(z.string()),
  go_ahead: z.optional(z.string()),
  codebase: z.optional(z.boolean()),
  proposes_rules: z.optional(z.boolean()),
  whole_branch: z.optional(z.boolean()),
  per_unit: z.optional(z.boolean()),
  /** Where imported outputs lie, below the intent's folder. */
  folder: z.optional(z.string()),
});
export type Stage = z.infer<typeof Stage> & {
  /** Set only on a unit's step (see core/workflow/steps.ts), whose slug is then `stage@unit`. */
  unit?: string;
  /** Set if this step's gate also covers the units before it. */
  gatesAll?: boolean;
  /** Other units' steps whose documents this one reads. It goes stale if their text changes, not if they are redone. */
  reads?: string[];
};

/** What `aidlc compile` prints and `graph.json` holds: the stages in run order. */
export const Graph = z.object({
  version: z.literal(1),
  scope: z.nullable(z.string()),
  depth: z.enum(DEPTHS),
  stages: z.array(Stage),
  /** Beyond this many changed lines, a gate offers the other scope. */
  outgrown: z.optional(z.object({ lines: z.number(), offer: z.string() })),
  /** The skipped stages, each with the stage that it would have come `after`. */
  skipped: z.optional(
    z.array(z.object({ slug: z.string(), phase: Phase, reason: z.string(), after: z.nullable(z.string()) })),
  ),
});
export type Graph = z.infer<typeof Graph>;
