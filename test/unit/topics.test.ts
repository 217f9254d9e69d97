import { expect, test } from "vitest";
import { decideAnswer } from "../../core/workflow/answer.ts";
import { replay } from "../../core/workflow/evolve.ts";
import { positionOf } from "../../core/workflow/position.ts";
import { TOPICS } from "../../core/workflow/topics.ts";

const stage = {
  slug: "design",
  phase: "inception",
  gate: true,
  outputs: [],
  requires: [],
  checks: [],
  rules_in_context: [],
};
const planWith = (settings, changes = {}) => ({ route: {}, graph: { stages: [{ ...stage, ...changes }] }, settings });
const at = { stage: "design", attempt: 1 };

/** The events after which each question that a log holds is open, under the id "q". */
const proposing = (topic, fields = {}) => [{ type: "ProposalMade", id: "q", proposal: { topic, ...fields } }];
const ASKING = {
  gate: () => [
    { type: "RulesDelivered", ...at, bundle: "b", rules: [] },
    { type: "StageReported", ...at, outputs: [], checks: [] },
    { type: "GateOpened", ...at, id: "q", subject: { documents: [], code: null } },
  ],
  replan: (settings) => proposing("replan", { plan: planWith(settings, { gate: false }) }),
  "replan that loosens nothing": (settings) => proposing("replan", { plan: planWith(settings, { reviewer: "qa" }) }),
  waiver: () => proposing("waiver", { findings: [], reason: "flaky" }),
  route: () => proposing("route"),
  "go-ahead": () => proposing("go-ahead", { ...at, unapproved: [] }),
  trace: () => proposing("trace", { stage: "design", gaps: [], lines: [] }),
  stale: () => proposing("stale", { stages: ["design"], documents: [], causes: [], excerpt: [] }),
  "unit-gates": () => proposing("unit-gates"),
};

function answer(question, { accepted, via, id = "q" }, settings) {
  const started = { type: "IntentStarted", request: "work", plan: planWith(settings), origin: null, by: null };
  const asking = ASKING[question]?.(settings);
  const intent = asking && replay({ space: "default", id: "work" }, [started, ...asking]);
  const documents = () => undefined;
  const state = intent && { intent, documents, position: positionOf(intent, documents) };
  const decision = decideAnswer(question.split(" ")[0], { id, accepted, verdict: { via, by: "Ann" } }, state);
  return decision.refused?.code ?? decision.events[0]?.verdict ?? "nothing logged";
}

// For each route, what becomes of the first option and then of the second: refused (-), logged as the person's (P), as
// relayed (R) or as the agent's (A), or let through with nothing logged (o).
const WHO_MAY_ANSWER = `
  question                    | person | agent | relayed | mcp | unattended
  gate                        | P o    | - -   | R -     | - - | - -
  replan                      | P P    | - A   | R R     | - A | - A
  replan that loosens nothing | P P    | A A   | A A     | A A | A A
  waiver                      | P P    | - A   | R R     | - A | - A
  route                       | P P    | - A   | R R     | - A | - A
  go-ahead                    | P P    | - -   | R R     | - - | - A
  trace                       | P P    | - A   | R R     | - A | - A
  stale                       | P P    | A -   | R R     | A - | A -
  unit-gates                  | P P    | - -   | R R     | - - | - A
  trust                       | o o    | - -   | - -     | - - | - -
  lesson                      | o o    | - -   | - -     | - - | - -
  checks                      | o o    | - -   | - -     | - - | - -
  rules                       | o o    | - -   | - -     | - - | - -
  unit-failed                 | o o    | o o   | o o     | o o | o o
  question                    | o o    | o o   | o o     | o o | o o
  scope                       | o o    | o o   | o o     | o o | o o
  new-work                    | o o    | o o   | o o     | o o | o o
  place                       | o o    | o o   | o o     | o o | o o
  intent                      | o o    | o o   | o o     | o o | o o`;

const [, ...ROWS] = WHO_MAY_ANSWER.trim()
  .split("\n")
  .map((line) => line.split("|").map((cell) => cell.trim()));

test("every topic has its row in the table of who may answer", () => {
  expect(ROWS.map(([question]) => question)).toEqual(expect.arrayContaining(Object.keys(TOPICS)));
});

test.each(ROWS)("who may answer: %s", (question, person, agent, relayed, mcp, unattended) => {
  const check = (via, cell, relayed_approvals) => {
    const outcomes = {
      "-": "PERSON_ONLY",
      o: "nothing logged",
      P: { via, by: "Ann" },
      R: { via: "relayed", by: "Ann" },
      A: { via: "agent", by: null },
    };
    const got = [true, false].map((accepted) => answer(question, { accepted, via }, { relayed_approvals }));
    expect(got, `${via}, relayed_approvals: ${relayed_approvals}`).toEqual(
      cell.split(" ").map((mark) => outcomes[mark]),
    );
  };
  for (const mayRelay of [true, false]) {
    for (const via of ["picker", "typed", "terminal", "dashboard", "elicitation"]) check(via, person, mayRelay);
    check("agent", agent, mayRelay);
    check("relayed", mayRelay ? relayed : agent, mayRelay);
    check("mcp", mcp, mayRelay);
    check("unattended", unattended, mayRelay);
  }
});

test.each(Object.keys(ASKING))("an answer to another id does not settle: %s", (question) => {
  expect(answer(question, { accepted: true, via: "terminal", id: "other" }, {})).toBe("NOT_ASKED");
});
