// Apart from the other directives, because every hook reads a session that may hold one.
import * as z from "zod/mini";
import type { Proposal } from "./events.ts";

/** These belong to no intent, so no intent's log or settings cover them. */
export const CONSENT_TOPICS = ["trust", "lesson", "rules"] as const;

export const Ask = z.object({
  kind: z.literal("ask"),
  id: z.string(),
  topic: z.enum([
    "gate",
    "replan",
    "waiver",
    ...CONSENT_TOPICS,
    "route",
    "go-ahead",
    "trace",
    "stale",
    "unit-gates",
    "unit-failed",
    "question",
    "scope",
    "new-work",
    "intent",
  ]),
  question: z.string(),
  options: z.array(z.string()),
  /** What each option means, where its name does not say. */
  details: z.optional(z.record(z.string(), z.string())),
  reserved: z.boolean(),
  stage: z.optional(z.string()),
  unit: z.optional(z.string()),
  artifacts: z.optional(z.array(z.string())),
  /** The intent's code changes and, after a revision, what differs from the last showing. */
  diff_file: z.optional(z.string()),
  context_warnings: z.optional(z.array(z.string())),
});
export type Ask = z.infer<typeof Ask>;

export const isConsent = ({ topic }: Ask): boolean => CONSENT_TOPICS.some((each) => each === topic);

/** A record, so that a new kind of proposal does not compile until it is here. */
const SETTLED_IN_LOG: Record<"gate" | Proposal["topic"], true> = {
  gate: true,
  replan: true,
  waiver: true,
  route: true,
  "go-ahead": true,
  "unit-gates": true,
  trace: true,
  stale: true,
};

/** Whether choosing an option takes a person. Keeping things as they are does not, and nor does redoing stale work. */
export function takesPerson({ topic, reserved }: Ask, declines: boolean, unattended: boolean): boolean {
  if (topic === "stale") return reserved && declines;
  // Declining a go-ahead skips the stage, and declining a gate per unit drops gates, unless there is no one to ask.
  const mayDecline = (topic !== "go-ahead" && topic !== "unit-gates") || unattended;
  return reserved && !(declines && mayDecline);
}

export const isSettledInLog = ({ topic }: Ask): boolean => topic in SETTLED_IN_LOG;
