// What a script may rely on in the `--json` of people's commands. They print more, which may still change.
import * as z from "zod/mini";

const text = z.string();

/** `intent`, `scope` and `state` are null where there is no intent to show. */
const Status = z.object({
  intent: z.nullable(text),
  scope: z.nullable(text),
  state: z.nullable(z.enum(["running", "waiting", "parked", "done", "abandoned"])),
  stages: z.array(
    z.object({ slug: text, state: z.enum(["pending", "running", "waiting", "done", "skipped", "stale"]) }),
  ),
});

const DecisionRecord = z.object({
  id: text,
  title: text,
  status: z.enum(["accepted", "amended", "proposed", "rejected", "superseded", "deprecated", "unstated", "unknown"]),
  path: text,
});

const Passage = z.object({ path: text, heading: text, lines: z.array(z.number()).check(z.length(2)) });

const Pattern = z.object({
  category: text,
  message: text,
  frequency: z.number(),
  impact: z.number(),
  preventability: z.number(),
  score: z.number(),
});

const Verdict = z.object({ ok: z.boolean(), findings: z.array(z.object({ code: text, message: text, file: text })) });

export const REPORTS = {
  status: Status,
  "status-all": z.object({ intents: z.array(Status) }),
  adrs: z.object({ adrs: z.array(DecisionRecord) }),
  "knowledge-search": z.object({ results: z.array(Passage) }),
  specs: z.object({
    specs: z.array(
      z.object({ name: text, path: text, requirements: z.array(z.object({ name: text, scenarios: z.array(text) })) }),
    ),
  }),
  retro: z.object({ patterns: z.array(Pattern) }),
  doctor: z.object({
    ok: z.boolean(),
    problems: z.array(z.object({ code: text, message: text, fix: text })),
    health: z.object({ score: z.nullable(z.number()), band: z.nullable(text) }),
  }),
  verify: Verdict,
  "check-report": Verdict,
  "rules-test": Verdict,
  "rules-replay": z.object({
    checks: z.array(z.object({ path: text, line: z.number(), commits: z.number(), fired: z.number() })),
  }),
  "rules-coverage": z.object({
    rules: z.array(z.object({ path: text, line: z.number(), text, held_by: z.enum(["check", "judge", "none"]) })),
  }),
};
