// Each command of the core: what it records, when it has nothing to record, and each way in which it is refused.
import { describe, expect, test } from "vitest";
import { reviewFile } from "../../core/layout.ts";
import type { Proposal } from "../../core/model/events.ts";
import type { Command } from "../../core/workflow/command.ts";
import { progressOf } from "../../core/workflow/intent.ts";
import {
  AGENT,
  approved,
  atGate,
  deferred,
  delivered,
  documentOf,
  given,
  opened,
  PERSON,
  passed,
  planOf,
  proposed,
  REF,
  reported,
  reviewed,
  settled,
  stage,
  started,
  worked,
  written,
} from "../support/given.ts";

const STAGES = [stage("design"), stage("build", { requires: ["design"], edits_code: true })];
const fresh = given(started(STAGES));
const designing = fresh.and(delivered("design"));
const designWaits = fresh.and(atGate("design"));
const buildWaits = fresh.and(passed("design"), atGate("build"));
const finished = buildWaits.and(approved("build"));

const UNITS = ["slice", "cart", "search"].map((name) => ({ name, depends_on: [], requirements: [], slices: [] }));
const sliceBuilt = given(
  started([stage("build", { per_unit: true, edits_code: true })]),
  { type: "UnitsPlanned", sources: [], units: UNITS, linked: true },
  passed("build@slice"),
);
const cartOut = sliceBuilt.and(settled({ topic: "unit-gates" }, true), delivered("build@cart", { apart: true }));

const WAIVER: Proposal = { topic: "waiver", findings: [{ id: "f1", message: "It fails." }], reason: "It is meant." };
const CODE = { patch_id: "patch", files: [{ path: "a.js", digest: "a", added: 1, removed: 0, place: "here" }] };
const ANY_GATE = { id: expect.stringMatching(/^gate-\w{8}$/) };

const deliver = (stage, more = {}): Command => ({
  type: "Deliver",
  stage,
  attempt: 1,
  bundle: "rules",
  rules: [],
  ...more,
});
const report = (stage, more = {}): Command => ({ type: "Report", stage, attempt: 1, bundle: "rules", ...more });
const accept = (id, more = {}): Command => ({ type: "Settle", id, accepted: true, verdict: PERSON, ...more });

describe("Deliver", () => {
  test("starts the open stage, and is recorded again only for other rules", () => {
    const rules = [{ path: "org.md", digest: "org" }];
    fresh.when(deliver("design", { rules })).thenEvents(delivered("design", { rules }));
    designing.when(deliver("design")).thenNothing();
    designing.when(deliver("design", { bundle: "newer" })).thenEvents(delivered("design", { bundle: "newer" }));
  });

  test.each([
    ["a later stage", fresh, deliver("build")],
    ["a stage that the plan lacks", fresh, deliver("ship")],
    ["another attempt", fresh, deliver("design", { attempt: 2 })],
    ["a stage at its gate", designWaits, deliver("design")],
    ["a stage while a question is open", fresh.and(proposed(WAIVER)), deliver("design")],
    ["a second unit before a person has chosen its gates", sliceBuilt, deliver("build@cart")],
  ])("is refused for %s", (_, history, command) => history.when(command).thenRefused("BAD_TOKEN"));

  test("waits for a go-ahead where the stage needs one", () => {
    const history = given(started([stage("deploy", { go_ahead: "It goes live." })]));
    history.when(deliver("deploy")).thenRefused("BAD_TOKEN");
    history
      .and(settled({ topic: "go-ahead", stage: "deploy", attempt: 1, unapproved: [] }, true))
      .when(deliver("deploy"))
      .thenEvents(delivered("deploy"));
  });

  test("sends a unit out while another is out", () => {
    cartOut.when(deliver("build@search", { apart: true })).thenEvents(delivered("build@search", { apart: true }));
  });
});

describe("Report", () => {
  test("records the outputs as they are now, and the code that was checked", () => {
    designing
      .withDocuments({ [documentOf("design")]: "second" })
      .when(report("design", { patchId: "patch" }))
      .thenEvents(reported("design", { outputs: written("design", "second"), patch_id: "patch" }));
  });

  test.each([
    ["before the rules were delivered", fresh, report("design")],
    ["under other rules than were delivered", designing, report("design", { bundle: "older" })],
    ["for another attempt", designing, report("design", { attempt: 2 })],
    ["for another stage", designing, report("build")],
    [
      "while an approved document has changed",
      fresh.and(passed("design"), delivered("build")).withDocuments({ [documentOf("design")]: "second" }),
      report("build"),
    ],
    ["a second time", designWaits, report("design")],
    ["while a question is open", designing.and(proposed(WAIVER)), report("design")],
  ])("is refused %s", (_, history, command) => history.when(command).thenRefused("BAD_TOKEN"));

  test("is refused while an output is not written", () => {
    const file = documentOf("design");
    designing
      .withDocuments({ [file]: undefined })
      .when(report("design"))
      .thenRefused("OUTPUT_MISSING", { file });
  });

  test("of a unit that is out is not held up by a question", () => {
    cartOut.and(proposed(WAIVER)).when(report("build@cart")).thenEvents(reported("build@cart"));
  });
});

describe("Recheck", () => {
  const at = { stage: "design", attempt: 1 };

  test("at an open gate records the new results, or why they no longer hold", () => {
    designWaits
      .when({ type: "Recheck", ...at, checks: [], patchId: "patch" })
      .thenEvents({ type: "ChecksRerun", ...at, checks: [], patch_id: "patch" });
    designWaits
      .when({ type: "Recheck", ...at, cause: "A test fails." })
      .thenEvents({ type: "ChecksOutdated", ...at, cause: "A test fails." });
  });

  test("adds nothing once the gate is answered, or for another attempt", () => {
    designWaits
      .and(approved("design"))
      .when({ type: "Recheck", ...at, cause: "A test fails." })
      .thenNothing();
    designWaits.when({ type: "Recheck", ...at, attempt: 2, checks: [] }).thenNothing();
  });
});

describe("Review", () => {
  const design = stage("design", { reviewer: { agent: "architect", agent_file: "architect.md" } });
  const inReview = given(started([design]), worked("design"));
  const review = (more = {}): Command => ({ type: "Review", stage: "design", attempt: 1, round: 1, open: [], ...more });

  test("records what is open and what is only noted", () => {
    const found = { open: ["No limit."], noted: ["Old."] };
    inReview.when(review(found)).thenEvents(reviewed("design", found));
  });

  test.each([
    ["another round", inReview, review({ round: 2 })],
    ["another attempt", inReview, review({ attempt: 2 })],
    ["another stage", inReview, review({ stage: "build" })],
    ["a stage with no reviewer", designWaits, review()],
  ])("is refused for %s", (_, history, command) => history.when(command).thenRefused("BAD_TOKEN"));

  test("is refused while its file is not written", () => {
    const file = reviewFile(REF, design, 1, 1);
    inReview
      .withDocuments({ [file]: undefined })
      .when(review())
      .thenRefused("OUTPUT_MISSING", { file });
  });
});

test("Perform records the stages that the engine does, and no other", () => {
  const facts = { packages: ["web"] };
  given(started([stage("detect", { mode: "engine", gate: false }), ...STAGES]))
    .when({ type: "Perform", facts })
    .thenEvents({ type: "StagesPerformed", stages: ["detect"], facts });
});

test("PlanUnits records the units with what they were cut from", () => {
  const plan = { sources: written("design"), units: UNITS };
  fresh.when({ type: "PlanUnits", ...plan }).thenEvents({ type: "UnitsPlanned", ...plan, linked: true });
});

describe("FailUnit and RetryUnit", () => {
  const fail = (cause, stage = "build@cart"): Command => ({ type: "FailUnit", stage, cause });
  const retry: Command = { type: "RetryUnit", stage: "build@cart" };
  const at = { stage: "build@cart", attempt: 1 };

  test("record each new cause once, and a retry only after a failure", () => {
    cartOut.when(retry).thenNothing();
    const failed = cartOut.when(fail("A conflict.")).thenEvents({ type: "UnitFailed", ...at, cause: "A conflict." });
    failed.when(fail("A conflict.")).thenNothing();
    failed.when(fail("A test.")).thenEvents({ type: "UnitFailed", ...at, cause: "A test." });
    failed
      .when(retry)
      .thenEvents({ type: "UnitRetried", ...at })
      .when(retry)
      .thenNothing();
  });

  test("are refused for work that is not out in a worktree", () => {
    designing.when(fail("A conflict.", "design")).thenRefused("BAD_TOKEN");
    cartOut.and(reported("build@cart")).when(retry).thenRefused("BAD_TOKEN");
  });
});

describe("ShowGate", () => {
  const show = (code = null, more = {}): Command => ({ type: "ShowGate", code, ...more });
  const showing = (code, more = {}) =>
    opened("design", { ...ANY_GATE, subject: { documents: written("design"), code }, ...more });
  const designed = fresh.and(worked("design"));

  test("opens the gate once for the same content, wherever in the file a change lies", () => {
    const shown = designed.when(show(CODE)).thenEvents(showing(CODE));
    shown.when(show(CODE)).thenNothing();
    shown.when(show({ ...CODE, files: [{ ...CODE.files[0], place: "further down" }] })).thenNothing();
  });

  test("asks anew when a document, the code or the gaps have changed, and the old question can no longer be answered", () => {
    const shown = designed.when(show()).thenEvents(showing(null));
    const trace = { gaps: ["R1"], tests: {} };
    shown.when(show(CODE)).thenEvents(showing(CODE));
    shown.when(show(null, { trace })).thenEvents(showing(null, { trace }));
    shown
      .withDocuments({ [documentOf("design")]: "second" })
      .when(show())
      .thenEvents(showing(null, { subject: { documents: written("design", "second"), code: null } }))
      .when(accept(progressOf(shown.intent, "design").shown.id))
      .thenRefused("NOT_ASKED");
  });

  test("shows the documents of the gateless stages before it too", () => {
    const documents = [...written("design"), ...written("notes")];
    given(started([stage("notes", { gate: false }), ...STAGES]), worked("notes"), worked("design"))
      .when(show())
      .thenEvents(showing(null, { subject: { documents, code: null } }));
  });

  test("sends the work back if the code is not what was checked", () => {
    designing
      .and(reported("design", { patch_id: "older" }))
      .when(show(CODE))
      .thenEvents({ type: "ChecksOutdated", stage: "design", attempt: 1 });
  });

  test("does nothing where no gate is due", () => {
    designing.when(show()).thenNothing();
    finished.when(show()).thenNothing();
  });
});

describe("Settle, at a gate", () => {
  test("approves what was shown, once", () => {
    designWaits
      .when(accept("gate-design"))
      .thenEvents(approved("design"))
      .when(accept("gate-design"))
      .thenRefused("NOT_ASKED");
  });

  test("names the code that was shown", () => {
    fresh
      .and(worked("design"), opened("design", { subject: { documents: written("design"), code: CODE } }))
      .when(accept("gate-design"))
      .thenEvents(approved("design", { patch_id: "patch" }));
  });

  test("leaves the gate open when it is declined", () => {
    designWaits.when(accept("gate-design", { accepted: false })).thenNothing();
  });

  test.each([
    ["while the stage runs", designing, "gate-design"],
    ["before the gate was shown", fresh.and(worked("design")), "gate-design"],
    ["for another question", designWaits, "gate-build"],
    ["while a proposal is open", designWaits.and(proposed(WAIVER)), "gate-design"],
    [
      "for the gate of an earlier attempt",
      designWaits.and(delivered("design", { attempt: 2 }), reported("design", { attempt: 2 })),
      "gate-design",
    ],
  ])("is refused %s", (_, history, id) => history.when(accept(id)).thenRefused("NOT_ASKED"));

  test("is refused to the agent, and its relay of a person counts only where the plan allows that", () => {
    const verdict = { ...PERSON, via: "relayed" } as const;
    const relaying = given(started(STAGES, { relayed_approvals: true }), atGate("design"));
    designWaits.when(accept("gate-design", { verdict })).thenRefused("PERSON_ONLY");
    relaying.when(accept("gate-design", { verdict: AGENT })).thenRefused("PERSON_ONLY");
    relaying.when(accept("gate-design", { verdict })).thenEvents(approved("design", { verdict }));
  });

  test("is refused to a person who is not among the stage's approvers", () => {
    const approvedBy = (name) => given(started(STAGES, { approvers: { design: [name] } }), atGate("design"));
    approvedBy("bob@example.com").when(accept("gate-design")).thenRefused("NOT_APPROVER");
    approvedBy("ann@example.com").when(accept("gate-design")).thenEvents(approved("design"));
  });

  test("marks the approval of an edit to what was approved before", () => {
    const documents = written("design", "second");
    buildWaits
      .withDocuments({ [documentOf("design")]: "second" })
      .and(opened("design", { id: "again", subject: { documents, code: null } }))
      .when(accept("again"))
      .thenEvents(approved("design", { id: "again", documents, edited: true }));
  });

  test("passes deferred gates after the work is done, the first one first", () => {
    const history = designWaits.and(deferred("design"), atGate("build"), deferred("build"));
    history.when(accept("gate-build")).thenRefused("NOT_ASKED");
    history
      .when(accept("gate-design"))
      .thenEvents(approved("design"))
      .when(accept("gate-build"))
      .thenEvents(approved("build"));
  });
});

describe("Defer", () => {
  test("puts off the gate that is shown, and no other", () => {
    designWaits.when({ type: "Defer", id: "gate-design" }).thenEvents(deferred("design"));
    designWaits.when({ type: "Defer", id: "gate-build" }).thenRefused("NOT_ASKED");
    designing.when({ type: "Defer", id: "gate-design" }).thenRefused("NOT_ASKED");
  });
});

describe("Propose", () => {
  const propose = (proposal: Proposal): Command => ({ type: "Propose", proposal });
  const made = (proposal) => ({ type: "ProposalMade", id: expect.stringMatching(/^waiver-\w{8}$/), proposal });

  test("asks the same question once, and another takes its place", () => {
    const asked = designing.when(propose(WAIVER)).thenEvents(made(WAIVER));
    const other = { ...WAIVER, reason: "Another reason." };
    asked.when(propose(WAIVER)).thenNothing();
    asked.when(propose(other)).thenEvents(made(other));
  });

  test("waits until a composed route is accepted", () => {
    fresh
      .and(proposed({ topic: "route" }))
      .when(propose(WAIVER))
      .thenNothing();
  });
});

describe("Settle, of a proposal", () => {
  const answered = (accepted, verdict) => ({ type: "ProposalSettled", id: "question", accepted, verdict });
  const replan = (stages) => designing.and(proposed({ topic: "replan", plan: planOf(stages) }));

  test("takes a person to accept, and the agent may decline", () => {
    const asked = designing.and(proposed(WAIVER));
    asked.when(accept("question")).thenEvents(answered(true, PERSON));
    asked.when(accept("question", { verdict: AGENT })).thenRefused("PERSON_ONLY");
    asked.when(accept("question", { verdict: AGENT, accepted: false })).thenEvents(answered(false, AGENT));
    asked.when(accept("another")).thenRefused("NOT_ASKED");
  });

  test("lets the agent accept a new plan only if it loosens nothing", () => {
    const byAgent = accept("question", { verdict: AGENT });
    replan([...STAGES, stage("ship")])
      .when(byAgent)
      .thenEvents(answered(true, AGENT));
    replan([stage("design", { gate: false }), STAGES[1]])
      .when(byAgent)
      .thenRefused("PERSON_ONLY");
  });

  test("lets the agent redo stale work, and only that work's approver keep it", () => {
    const asked = (approver) =>
      given(
        started([...STAGES, stage("ship")], { approvers: { build: [approver] } }),
        passed("design"),
        passed("build"),
        approved("design", { documents: written("design", "second"), edited: true }),
        proposed({ topic: "stale", stages: ["build"], documents: [], causes: [], excerpt: [] }),
      );
    asked("Bob")
      .when(accept("question", { verdict: AGENT }))
      .thenEvents(answered(true, AGENT));
    asked("Ann")
      .when(accept("question", { verdict: AGENT, accepted: false }))
      .thenRefused("PERSON_ONLY");
    asked("Bob")
      .when(accept("question", { accepted: false }))
      .thenRefused("NOT_APPROVER");
    asked("Ann")
      .when(accept("question", { accepted: false }))
      .thenEvents(answered(false, PERSON));
  });
});

describe("ApproveChanges", () => {
  const files = [{ path: "a.js", digest: "a" }];
  const approve = (verdict): Command => ({ type: "ApproveChanges", files, verdict });
  const doneUnder = (settings) => given(started(STAGES, settings), passed("design"), passed("build"));

  test("is for whoever may pass the last gate", () => {
    doneUnder({ approvers: { design: ["Bob"] } })
      .when(approve(PERSON))
      .thenEvents({ type: "ChangesApproved", files, verdict: PERSON });
    doneUnder({ approvers: { build: ["Bob"] } })
      .when(approve(PERSON))
      .thenRefused("NOT_APPROVER");
  });

  test.each(["agent", "relayed"])("is refused as %s, even where gates may be relayed", (via) => {
    doneUnder({ relayed_approvals: true })
      .when(approve({ ...PERSON, via }))
      .thenRefused("PERSON_ONLY");
  });
});

describe("Revise", () => {
  const revise = (stage?): Command => ({ type: "Revise", note: "Shorter.", stage, verdict: PERSON });
  const requested = (stage) => ({ type: "RevisionRequested", stage, note: "Shorter.", verdict: PERSON });

  test("reopens the stage that is named, or else the one at its gate", () => {
    buildWaits.when(revise("design")).thenEvents(requested("design"));
    buildWaits.when(revise()).thenEvents(requested("build"));
  });

  test("of finished work reopens the last stage that has a gate or edits code", () => {
    given(started([...STAGES, stage("notes", { gate: false })]), passed("design"), passed("build"), worked("notes"))
      .when(revise())
      .thenEvents(requested("build"));
  });

  test("takes a unit's name for its building, and lists the units of a stage that runs for each", () => {
    sliceBuilt.when(revise("slice")).thenEvents(requested("build@slice"));
    sliceBuilt.when(revise("build")).thenRefused("UNKNOWN_STAGE", { fix: expect.stringContaining("build@cart") });
  });

  test("is refused for a stage that the plan lacks, or that the engine does", () => {
    buildWaits.when(revise("desing")).thenRefused("UNKNOWN_STAGE", { fix: expect.stringContaining("design") });
    given(started([stage("detect", { mode: "engine" }), ...STAGES]))
      .when(revise("detect"))
      .thenRefused("UNKNOWN_STAGE");
  });

  test("is refused for work that has not been reported", () => {
    designing.when(revise()).thenRefused("NOTHING_TO_REVISE");
    designWaits.when(revise("build")).thenRefused("NOTHING_TO_REVISE");
  });
});

describe.each([
  ["Park", "IntentParked"],
  ["Abandon", "IntentAbandoned"],
] as const)("%s", (type, event) => {
  const setAside = designWaits.and({ type: event });

  test("is recorded once, and not for finished work", () => {
    designWaits.when({ type }).thenEvents({ type: event });
    setAside.when({ type }).thenNothing();
    finished.when({ type }).thenNothing();
  });

  test("refuses every command of the work", () => {
    const commands: Command[] = [
      deliver("design"),
      report("design"),
      { type: "Recheck", stage: "design", attempt: 1, checks: [] },
      { type: "PlanUnits", sources: [], units: [] },
      { type: "FailUnit", stage: "design", cause: "A conflict." },
      { type: "RetryUnit", stage: "design" },
      { type: "Perform", facts: { packages: [] } },
      { type: "Review", stage: "design", attempt: 1, round: 1, open: [] },
      { type: "ShowGate", code: null },
      { type: "ApproveChanges", files: [], verdict: PERSON },
      { type: "Defer", id: "gate-design" },
      { type: "Propose", proposal: WAIVER },
      accept("gate-design"),
      { type: "Revise", note: "Shorter." },
    ];
    for (const command of commands) setAside.when(command).thenRefused("INTENT_INACTIVE");
  });

  test("is undone by Restore, which finds the gate as it was", () => {
    const restored = setAside.when({ type: "Restore" }).thenEvents({ type: "IntentRestored" });
    restored.when({ type: "Restore" }).thenNothing();
    restored.when(accept("gate-design")).thenEvents(approved("design"));
  });
});

test("a command that would finish the work first reopens the gate of a document that changed after its approval", () => {
  const shorter = { topic: "replan", plan: planOf([STAGES[0]]) } as const;
  fresh
    .and(passed("design"), proposed(shorter))
    .withDocuments({ [documentOf("design")]: "second" })
    .when(accept("question"))
    .thenEvents(
      { type: "ApprovalOutdated", stage: "design", attempt: 1 },
      { type: "ProposalSettled", id: "question", accepted: true, verdict: PERSON },
    )
    .thenStatuses({ design: "waiting" });
});
