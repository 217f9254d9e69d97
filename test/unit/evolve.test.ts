// What each event does to an intent, and that an event which does not fit the state does nothing.
import { describe, expect, test } from "vitest";
import type { IntentEvent } from "../../core/model/events.ts";
import { replay } from "../../core/workflow/evolve.ts";
import {
  approved,
  atGate,
  deferred,
  delivered,
  given,
  opened,
  PERSON,
  passed,
  planOf,
  REF,
  reported,
  reviewed,
  settled,
  stage,
  started,
  worked,
  written,
} from "../support/given.ts";

const STAGES = [stage("design"), stage("build", { requires: ["design"] }), stage("ship")];
const fresh = given(started(STAGES));
const designing = fresh.and(delivered("design"));
const designWaits = fresh.and(atGate("design"));
const built = fresh.and(passed("design"), passed("build"));
const DESIGN = { stage: "design", attempt: 1 };

test("only a log that begins with IntentStarted is an intent", () => {
  expect(replay(REF, [])).toBeUndefined();
  expect(replay(REF, [delivered("design"), started(STAGES)])).toBeUndefined();
  fresh.thenStatuses({ design: "pending", build: "pending", ship: "pending" });
});

test("a stage runs, waits at its gate and is done, and one with no gate is done when it is reported", () => {
  designing
    .thenProgress("design", { status: "running", attempt: 1, bundle: "rules" })
    .and(delivered("design", { bundle: "newer" }))
    .thenProgress("design", { status: "running", attempt: 1, bundle: "newer" })
    .and(reported("design"), opened("design"))
    .thenProgress("design", { status: "waiting", report: reported("design"), shown: opened("design") })
    .and(approved("design"))
    .thenProgress("design", { status: "done", approval: approved("design") });
  given(started([stage("notes", { gate: false })]), worked("notes")).thenStatuses({ notes: "done" });
});

test("StagesPerformed finishes only stages that the engine does", () => {
  const facts = { packages: ["web"] };
  const { intent } = given(started([stage("detect", { mode: "engine" }), stage("design")]))
    .and({ type: "StagesPerformed", stages: ["detect", "design"], facts })
    .thenStatuses({ detect: "done", design: "pending" });
  expect(intent.facts).toEqual(facts);
});

test("checks that ran again replace those of the report, and outdated ones send the stage back to work", () => {
  designWaits
    .and({ type: "ChecksRerun", ...DESIGN, checks: [], patch_id: "newer" })
    .thenProgress("design", { status: "waiting", report: reported("design", { patch_id: "newer" }) })
    .and({ type: "ChecksOutdated", ...DESIGN, cause: "A test fails." })
    .thenProgress("design", { status: "running", attempt: 1, revision: expect.stringContaining("A test fails.") });
});

test("a deferred gate lets the work go on without an approval, until one is given", () => {
  designWaits
    .and(deferred("design"))
    .thenProgress("design", { status: "done", deferred: true, approval: undefined })
    .and(approved("design"))
    .thenProgress("design", { status: "done", deferred: undefined, approval: approved("design") });
});

test("an outdated approval opens its gate again", () => {
  built
    .and({ type: "ApprovalOutdated", ...DESIGN })
    .thenStatuses({ design: "waiting", build: "done", ship: "pending" });
});

test("a gate's approval of the code takes the place of earlier approvals of single changes", () => {
  const change: IntentEvent = { type: "ChangesApproved", files: [{ path: "a.js", digest: "a" }], verdict: PERSON };
  const code = { patch_id: "patch", files: [] };
  const before = fresh.and(change, worked("design"), opened("design", { subject: { documents: [], code } }));
  expect(before.intent.lateApprovals).toEqual([change]);
  expect(before.and(approved("design")).intent).toMatchObject({ approvedCode: code, lateApprovals: undefined });
});

test("a revision takes the approval away, and makes what was built on the stage stale", () => {
  const { intent } = built
    .and({ type: "RevisionRequested", stage: "design", note: "Shorter." })
    .thenStatuses({ design: "pending", build: "stale", ship: "pending" })
    .thenProgress("design", { approval: undefined, revision: expect.stringContaining("Shorter.") })
    .thenProgress("build", { approval: undefined });
  expect(intent.corrections).toEqual(["Shorter."]);
});

test("parking, abandoning and restoring change the standing, and nothing else", () => {
  const after = (...types) => designWaits.and(types.map((type) => ({ type }))).intent;
  expect(after("IntentParked")).toEqual({ ...designWaits.intent, standing: "parked" });
  expect(after("IntentAbandoned")).toEqual({ ...designWaits.intent, standing: "abandoned" });
  expect(after("IntentAbandoned", "IntentRestored")).toEqual(designWaits.intent);
});

describe("a review", () => {
  const reviewer = { agent: "architect", agent_file: "architect.md" };
  const inReview = given(started([stage("design", { reviewer, gate: false })]), worked("design"));

  test("that finds nothing lets the stage through", () => {
    inReview.thenStatuses({ design: "reviewing" }).and(reviewed("design")).thenStatuses({ design: "done" });
  });

  test("sends the work back once, and what is still open then goes to a person, though the stage has no gate", () => {
    inReview
      .and(reviewed("design", { open: ["No limit."] }))
      .thenStatuses({ design: "running" })
      .and(reported("design"))
      .thenStatuses({ design: "reviewing" })
      .and(reviewed("design", { round: 2, open: ["No limit."] }))
      .thenStatuses({ design: "waiting" });
  });
});

describe("a settled proposal", () => {
  test("of a plan keeps finished work, and a gate that it adds must be passed", () => {
    const history = given(started([stage("notes", { gate: false }), stage("design")]), worked("notes"));
    const replan = { topic: "replan", plan: planOf([stage("notes"), stage("ship")]) } as const;
    history.and(settled(replan, true)).thenStatuses({ notes: "waiting", ship: "pending" });
    history.and(settled(replan, false)).thenStatuses({ notes: "done", design: "pending" });
  });

  test("of a waiver is kept with its verdict, if it was accepted", () => {
    const waiver = { topic: "waiver" as const, findings: [{ id: "f1", message: "It fails." }], reason: "It is meant." };
    expect(designing.and(settled(waiver, true)).intent.waivers).toEqual([{ ...waiver, verdict: PERSON }]);
    expect(designing.and(settled(waiver, false)).intent).toEqual(designing.intent);
  });

  test("of a route abandons the intent if it was declined, and asks again on a restore", () => {
    expect(fresh.and(settled({ topic: "route" }, true)).intent).toEqual(fresh.intent);
    const { standing, proposal } = fresh.and(settled({ topic: "route" }, false)).intent;
    expect([standing, proposal.proposal.topic]).toEqual(["abandoned", "route"]);
  });

  test("of a go-ahead clears one attempt, or skips the stage", () => {
    const goAhead = { topic: "go-ahead" as const, stage: "ship", attempt: 1, unapproved: [] };
    built.and(settled(goAhead, true)).thenProgress("ship", { goAheadFor: 1 });
    built.and(settled(goAhead, false)).thenStatuses({ design: "done", build: "done" });
  });

  test("of gaps in the trace reopens the stage if they were not accepted", () => {
    const trace = { topic: "trace" as const, stage: "build", gaps: ["R1"], lines: ["R1 has no test"] };
    built.and(settled(trace, true)).thenProgress("build", { status: "done" });
    built
      .and(settled(trace, false))
      .thenProgress("build", { status: "pending", revision: expect.stringContaining("R1 has no test") });
  });

  test("of stale work has it redone, or gives it its approval back", () => {
    const edited = built.and(approved("design", { documents: written("design", "second"), edited: true }));
    const stale = { topic: "stale" as const, stages: ["build"], documents: [], causes: [], excerpt: [] };
    edited.thenStatuses({ design: "done", build: "stale", ship: "pending" });
    edited.thenProgress("build", { beforeEdit: expect.objectContaining({ documents: written("design") }) });
    edited
      .and(settled(stale, true))
      .thenProgress("build", { status: "stale", approval: undefined, beforeEdit: undefined });
    edited
      .and(settled(stale, false))
      .thenProgress("build", { status: "done", approval: approved("build"), beforeEdit: undefined });
  });
});

describe("units", () => {
  const units = ["slice", "cart", "search"].map((name) => ({ name, depends_on: [], requirements: [], slices: [] }));
  const planned = given(started([stage("build", { per_unit: true })]), { type: "UnitsPlanned", sources: [], units });

  test("each get a step, and a gate of their own unless the person chose one for all", () => {
    planned.thenStatuses({ "build@slice": "pending", "build@cart": "pending", "build@search": "pending" });
    const cartBuilt = (hasOwnGate) =>
      planned.and(passed("build@slice"), settled({ topic: "unit-gates" }, hasOwnGate), worked("build@cart"));
    cartBuilt(true).thenProgress("build@cart", { status: "waiting" });
    cartBuilt(false).thenProgress("build@cart", { status: "done" });
  });

  test("keep a failure until the retry, and count retries until the report", () => {
    const at = { stage: "build@cart", attempt: 1 };
    planned
      .and(delivered("build@cart", { apart: true }))
      .thenIgnores({ type: "UnitRetried", ...at })
      .and({ type: "UnitFailed", ...at, cause: "A conflict." })
      .thenProgress("build@cart", { status: "running", apart: true, failure: "A conflict." })
      .and({ type: "UnitRetried", ...at })
      .thenProgress("build@cart", { failure: undefined, retries: 1, revision: expect.stringContaining("A conflict.") })
      .and(reported("build@cart"))
      .thenProgress("build@cart", { status: "waiting", apart: undefined, retries: undefined });
  });
});

test.each<[string, typeof fresh, IntentEvent]>([
  ["a second start", designing, started([stage("other")])],
  ["a removal of text", designing, { type: "TextRemoved", events: [], verdict: PERSON }],
  ["a delivery for an attempt that is over", designWaits, delivered("design")],
  ["a report with no delivery", fresh, reported("design")],
  ["a report of another attempt", designing, reported("design", { attempt: 2 })],
  ["a review that was not due", designWaits, reviewed("design", { open: ["No limit."] })],
  ["a gate on work that runs", designing, opened("design")],
  ["an approval of work that runs", designing, approved("design")],
  ["an approval of another attempt", designWaits, approved("design", { attempt: 2 })],
  ["a deferral of another question", designWaits, deferred("design", { id: "another" })],
  ["new results after the approval", built, { type: "ChecksRerun", ...DESIGN, checks: [], patch_id: "newer" }],
  ["outdated checks after the approval", built, { type: "ChecksOutdated", ...DESIGN }],
  ["an outdated approval of work that runs", designing, { type: "ApprovalOutdated", ...DESIGN }],
  ["a failure of work that is reported", designWaits, { type: "UnitFailed", ...DESIGN, cause: "A conflict." }],
  [
    "an answer to no open question",
    designing.and({ type: "ProposalMade", id: "route", proposal: { topic: "route" } }),
    { type: "ProposalSettled", id: "another", accepted: true, verdict: PERSON },
  ],
])("%s changes nothing", (_, history, event) => void history.thenIgnores(event));
