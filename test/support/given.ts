// Specifies the core as past events, a command and an outcome. Nothing here touches a disk or a process.
//
//   given(started([stage("design")]), atGate("design")).when({ type: "Defer", id: "x" }).thenRefused("NOT_ASKED");
import { expect } from "vitest";
import type { Problem } from "../../core/errors.ts";
import { outputsOf } from "../../core/layout.ts";
import { type EventOf, IntentEvent, type Plan, type Proposal, type Verdict } from "../../core/model/events.ts";
import type { Stage } from "../../core/model/graph.ts";
import type { Command } from "../../core/workflow/command.ts";
import { decide } from "../../core/workflow/decide.ts";
import { evolve, replay } from "../../core/workflow/evolve.ts";
import { type Intent, progressOf, stagesOf } from "../../core/workflow/intent.ts";

export const REF = { space: "default", id: "work" };
export const PERSON: Verdict = { via: "typed", by: "Ann <ann@example.com>" };
export const AGENT: Verdict = { via: "agent", by: null };

/** A stage with a gate and one output, unless `more` says otherwise. */
export const stage = (slug: string, more: Partial<Stage> = {}): Stage => ({
  slug,
  phase: "inception",
  agent: "developer",
  rules_in_context: [],
  requires: [],
  outputs: ["doc.md"],
  gate: true,
  edits_code: false,
  checks: [],
  mode: "inline",
  stage_file: `${slug}.md`,
  agent_file: "developer.md",
  ...more,
});

export const planOf = (stages: Stage[], settings: Partial<Plan["settings"]> = {}): Plan => ({
  graph: { version: 1, scope: "test", depth: "standard", stages },
  settings: { guard: "deny", relayed_approvals: false, ...settings },
  route: { scope: "test" },
});

export const documentOf = (slug: string) => outputsOf(REF, stage(slug))[0];
/** The output of a stage with the digest that every document has, until a test says otherwise. */
export const written = (slug: string, digest = "first") => [{ path: documentOf(slug), digest }];

// The events of a history. Each is for the first attempt, and `more` overrides any field.

export const started = (stages: Stage[], settings = {}): IntentEvent => ({
  type: "IntentStarted",
  request: "work",
  plan: planOf(stages, settings),
  origin: null,
  rules: [],
  by: null,
});

const atStage =
  <Type extends IntentEvent["type"]>(type: Type, fieldsFor: (slug: string) => object) =>
  (slug: string, more: Partial<EventOf<Type>> = {}) =>
    ({ type, stage: slug, attempt: 1, ...fieldsFor(slug), ...more }) as unknown as EventOf<Type>;

export const delivered = atStage("RulesDelivered", () => ({ bundle: "rules", rules: [] }));
export const reported = atStage("StageReported", (slug) => ({ outputs: written(slug), checks: [] }));
export const reviewed = atStage("ReviewReported", () => ({ round: 1, open: [] }));
export const deferred = atStage("GateDeferred", (slug) => ({ id: `gate-${slug}` }));
export const opened = atStage("GateOpened", (slug) => ({
  id: `gate-${slug}`,
  subject: { documents: written(slug), code: null },
}));
export const approved = atStage("GateApproved", (slug) => ({
  id: `gate-${slug}`,
  documents: written(slug),
  patch_id: null,
  verdict: PERSON,
}));

export const proposed = (proposal: Proposal): IntentEvent => ({ type: "ProposalMade", id: "question", proposal });
export const settled = (proposal: Proposal, accepted: boolean): IntentEvent[] => [
  proposed(proposal),
  { type: "ProposalSettled", id: "question", accepted, verdict: PERSON },
];
export const worked = (slug: string) => [delivered(slug), reported(slug)];
export const atGate = (slug: string) => [...worked(slug), opened(slug)];
export const passed = (slug: string) => [...atGate(slug), approved(slug)];

/** Events go through their schema, so that no test specifies a history or an outcome that a log could not hold. */
const asLogged = (events: IntentEvent[]) => events.map((event) => IntentEvent.parse(event));

const statusesIn = (intent: Intent) =>
  Object.fromEntries(stagesOf(intent).map(({ slug }) => [slug, progressOf(intent, slug).status]));

class Given {
  readonly intent: Intent;

  constructor(
    private readonly history: IntentEvent[],
    private readonly digests: Record<string, string | undefined> = {},
  ) {
    this.intent = replay(REF, asLogged(history));
  }

  /** The same history, continued. */
  and(...events: (IntentEvent | IntentEvent[])[]) {
    return new Given([...this.history, ...events.flat()], this.digests);
  }

  /** Gives documents another digest, by path. `undefined` is a document that is not written. */
  withDocuments(digests: Record<string, string | undefined>) {
    return new Given(this.history, { ...this.digests, ...digests });
  }

  when(command: Command) {
    const decision = decide(this.intent, command, (path) => (path in this.digests ? this.digests[path] : "first"));
    /** Exactly these events are recorded. Returns the history with them, for what follows. */
    const thenEvents = (...events: object[]) => {
      expect(decision).toEqual({ events });
      return this.and("events" in decision ? decision.events : []);
    };
    return {
      thenEvents,
      /** The command is accepted, and has had its effect already. */
      thenNothing: () => thenEvents(),
      thenRefused: (code: Problem["code"], fields: object = {}) =>
        expect(decision).toMatchObject({ refused: { code, ...fields } }),
    };
  }

  /** The status of every step, in run order. */
  thenStatuses(statuses: Record<string, string>) {
    expect(Object.entries(statusesIn(this.intent))).toEqual(Object.entries(statuses));
    return this;
  }

  thenProgress(slug: string, fields: object) {
    const progress = progressOf(this.intent, slug);
    expect(Object.fromEntries(Object.keys(fields).map((key) => [key, progress[key]]))).toEqual(fields);
    return this;
  }

  /** For an event that a merge of two histories may bring, and that does not fit the state. */
  thenIgnores(event: IntentEvent) {
    expect(evolve(this.intent, IntentEvent.parse(event))).toEqual(this.intent);
    return this;
  }
}

export const given = (...history: (IntentEvent | IntentEvent[])[]) => new Given(history.flat());
