// What a session holds on to from one command to the next.

import * as z from "zod/mini";
import { Check } from "./checks.ts";
import { Tickets } from "./forge.ts";
import { Route } from "./route.ts";
import { Allowed, Waived } from "./waivers.ts";

export const Work = z.object({
  request: z.string(),
  space: z.string(),
  route: Route,
  tickets: z.optional(Tickets),
  /** The scope that the agent proposes. One that the route names wins over it. */
  proposal: z.optional(z.object({ scope: z.string(), reason: z.optional(z.string()) })),
  /** Set while the question of scope is put to the agent, and not to the person. */
  awaitsProposal: z.optional(z.boolean()),
  /** Where the work is to be done, once that has been chosen. */
  place: z.optional(z.enum(["worktree", "here"])),
});
export type Work = z.infer<typeof Work>;

/** An action that a rule's check refused, with all that is needed to allow it and to put that on record. */
export const Refused = z.object({
  /** The same action has the same key when it is tried again. */
  key: z.string(),
  ...Allowed.shape,
  findings: Waived,
  /** The protected files that it writes, whose findings are known only once it has. `call` is its command or path. */
  writes: z.optional(z.object({ call: z.string(), files: z.array(z.object({ check: Check, path: z.string() })) })),
  /** What the main agent is told once a person has allowed it. */
  goOn: z.string(),
});
export type Refused = z.infer<typeof Refused>;

/** An allowed action. `record` is the file that says so. */
export const Granted = z.object({ key: z.string(), writes: Refused.shape.writes, record: z.string() });
export type Granted = z.infer<typeof Granted>;

export const Report = z.object({ token: z.string(), waive: z.optional(z.string()), afresh: z.optional(z.boolean()) });
export type Report = z.infer<typeof Report>;
