// A proposed rule, as it was put to a person.

import * as z from "zod/mini";
import { objectValidator, type Valid } from "../../core/validator.ts";
import { Proposed } from "../../memory/lessons/schema.ts";

const text = z.optional(z.string());

/** What differs from the engine's draft. An empty `check` means that the rule gets no check. */
const Wording = z.object({ rule: text, to: text, check: z.optional(z.record(z.string(), z.string())) });
export type Wording = z.infer<typeof Wording>;

export const AskedProposal = objectValidator({ wording: Wording, space: z.string(), lesson: Proposed });
export type AskedProposal = Valid<typeof AskedProposal>;
