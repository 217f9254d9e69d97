// The fixed lists of the model. They lie apart from the schemas, since using anything beside a schema loads zod.
import type { Ask } from "./ask.ts";

export const PROJECT_CHECKS = ["test", "lint", "types", "build"] as const;
export type ProjectCheckName = (typeof PROJECT_CHECKS)[number];

/** What a stage can demand. `failing-test` is the test command, which must fail: it proves that a test pins the bug. */
export const STAGE_CHECKS = [...PROJECT_CHECKS, "failing-test"] as const;

export const PHASES = ["initialization", "ideation", "inception", "construction", "operation"] as const;

/** The layers in the order in which they are sent. Where two disagree, the later one wins. */
export const LAYERS = ["org", "team", "project", "phase"] as const;

export const GATE_POLICIES = ["stage", "phase", "end"] as const;
export type GatePolicy = (typeof GATE_POLICIES)[number];

export const MODES = ["inline", "subagent", "engine"] as const;

export const DEPTHS = ["minimal", "standard", "comprehensive"] as const;
export type Depth = (typeof DEPTHS)[number];

/** From strictest to loosest. */
export const GUARD_MODES = ["deny", "warn", "off"] as const;

export const PROVIDERS = ["aws", "gcp", "azure"] as const;
export type Provider = (typeof PROVIDERS)[number];

export const isGate = (ask: Ask | undefined): boolean => ask?.topic === "gate";

/** The `v` of each line in a log. */
export const LOG_FORMAT = 1;
