// What a person overrules when they waive a finding or allow a refused action.
import * as z from "zod/mini";

/** Names a rule in a record. `rule_file` is absent for a rule that aidlc holds by itself. */
export const RuleRef = z.object({
  rule: z.string(),
  rule_file: z.optional(z.string()),
  /** The digest of the check's text. */
  check: z.optional(z.string()),
});
export type RuleRef = z.infer<typeof RuleRef>;

export const Waived = z.array(
  z.object({
    id: z.string(),
    covers: z.optional(z.array(z.string())),
    message: z.string(),
    /** The digest of the check that found it, if that stands in a rule. */
    check: z.optional(z.string()),
  }),
);

/** The action that a person allowed from the chat, and the rules that had refused it. */
export const Allowed = z.object({ action: z.string(), rules: z.array(RuleRef) });
