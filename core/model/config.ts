import * as z from "zod/mini";
import { ChecksConfig } from "./config/checks.ts";
import { DecisionsConfig } from "./config/decisions.ts";
import { JournalConfig } from "./config/journal.ts";
import { KnowledgeConfig } from "./config/knowledge.ts";
import { RulesConfig } from "./config/rules.ts";
import { SessionsConfig } from "./config/sessions.ts";
import { UnitsConfig } from "./config/units.ts";
import { GATE_POLICIES } from "./graph.ts";
import { DEPTHS } from "./route.ts";
import { listOf, Name, oneOf, Switch } from "./typed.ts";

/** From strictest to loosest. */
export const GUARD_MODES = ["deny", "warn", "off"] as const;

/** Who may approve, by stage or `*` for any other: git addresses or names. */
const Approvers = z.record(Name, listOf(z.string()));

export const Config = z.strictObject({
  trunk: z.optional(z.coerce.string().check(z.regex(/^[^\s-]\S*$/, "must be the name of a branch"))),
  guard: z._default(oneOf(GUARD_MODES), "deny"),
  relayed_approvals: z._default(Switch, false),
  approvers: z.optional(Approvers),
  language: z.optional(z.string().check(z.maxLength(60, "must be the name of a language"))),
  depth: z.optional(oneOf(DEPTHS)),
  gates: z.optional(oneOf(GATE_POLICIES)),
  rules: z.prefault(RulesConfig, {}),
  /** Absent until a person has confirmed the detected commands. */
  checks: z.optional(ChecksConfig),
  knowledge: z.prefault(KnowledgeConfig, {}),
  adr: z.prefault(DecisionsConfig, {}),
  sessions: z.prefault(SessionsConfig, {}),
  journal: z.prefault(JournalConfig, {}),
  units: z.prefault(UnitsConfig, {}),
  verify: z.prefault(z.strictObject({ require: z._default(oneOf(["checks", "approval"] as const), "checks") }), {}),
});
export type Config = z.output<typeof Config>;

/** The part of the config that freezes when an intent starts, so that editing the file cannot lift a guard. */
export const Settings = z.object({
  trunk: z.optional(z.string()),
  guard: z.enum(GUARD_MODES),
  relayed_approvals: z.boolean(),
  language: z.optional(z.string()),
  approvers: z.optional(z.record(z.string(), z.array(z.string()))),
});
export type Settings = z.infer<typeof Settings>;

export const settingsOf = (config: Config): Settings => Settings.parse(config);
