import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { Work } from "../support/evidence.ts";
import { Project, SPACE, scopeFile, stageFile, tempProject } from "../support/project.ts";
import { Session } from "../support/session.ts";
import { coupon, couponCode, couponTest, renaming, requirement, section, specFile } from "../support/specs.ts";
import { atTerminal } from "../support/terminal.ts";

const OWN = `${SPACE}/specs/checkout/spec.md`;
const OPEN = "openspec/specs/checkout/spec.md";
const SHIPPING = requirement("Free shipping", "Orders over 50 SHALL ship free.");

const METHOD = {
  [`${SPACE}/stages/require.md`]: stageFile({ outputs: ["requirements.md"], gate: true }),
  [`${SPACE}/stages/build.md`]: stageFile({
    phase: "construction",
    requires: ["require"],
    outputs: ["built.md"],
    gate: true,
    edits_code: true,
  }),
  [`${SPACE}/scopes/two.md`]: scopeFile(["require", "build"]),
};
const NODE = { "package.json": '{ "type": "module" }\n', "aidlc/config.yaml": "checks:\n  test: node --test\n" };
const built = (percent, title) => ({
  "src/coupon.js": couponCode(percent),
  "test/coupon.test.js": couponTest(title, percent),
});
const codesOf = (project, ...args) =>
  project.json("verify", "--base", "main", "--skip-commands", ...args).findings.map(({ code }) => code);
const stillHolds = ({ fix }) => `${/<!-- same.*?-->/.exec(fix)[0]}\nThe test is only tidied.\n`;
const statesOf = (project) => project.json("spec", "check").requirements.map(({ name, state }) => `${name}: ${state}`);

test("a second feature reverses the first, and leaves one requirement with its history and its passing test", () => {
  const project = tempProject({ ...METHOD, ...NODE });
  const first = new Work(project, "two", "a coupon takes a tenth off");
  expect(first.stage.spec_note).toContain("## ADDED Requirements: <capability>");
  expect(first.report({}, section("ADDED", "", coupon(10)))).toMatchObject({
    code: "BAD_SPEC",
    file: first.stage.outputs[0],
    line: 3,
  });
  expect(first.report({}, section("ADDED", "Checkout", coupon(15, "Coupon discount (R1)"))).question).toContain(
    "Added: checkout/Coupon discount\n",
  );
  expect(first.approve().spec_note).toBeUndefined();
  first.report(built(15, "R1: takes a share off"));
  // The tests follow a requirement that is revised at its own stage, and nothing is raised.
  first.revise("--stage", "require");
  first.report({}, section("ADDED", "Checkout", coupon(10, "Coupon discount (R1)")));
  first.approve();
  expect(first.report(built(10, "R1: takes a share off")).question).not.toMatch(/stays as it is|Specification|Dropped/);
  expect(project.has(OWN)).toBe(false);
  expect(first.approve()).toMatchObject({ kind: "done", commit: expect.arrayContaining([`${SPACE}/specs`]) });
  expect(project.read(OWN)).toContain(`## Requirements\n\n${coupon(10)}\n`);
  expect(statesOf(project)).toEqual(["Coupon discount: proven"]);

  project.commit().git("switch", "-c", "more");
  const second = new Work(project, "two", "coupons give a fifth off");
  expect(second.stage.requirements).toEqual(["checkout/Coupon discount: A coupon SHALL take 10% off the total."]);
  expect(second.stage.inline_context_paths.map((path) => project.read(path)).join()).toContain(coupon(10));
  const beside = second.report({}, section("ADDED", "checkout", coupon(20, "Bigger coupons (R1)")));
  expect(beside.question).toContain("Specified already, and left as it is: checkout/Coupon discount");
  second.revise();
  const gate = second.report({}, section("MODIFIED", "", coupon(20, "Coupon discount (R1)")));
  expect(gate.question).toMatch(/Modified: checkout\/Coupon discount\n {2}was: .*10%.*\n {2}now: .*20%/);
  expect(project.read(gate.diff_file)).toContain("-A coupon SHALL take 10% off the total.\n+A coupon SHALL take 20%");
  second.approve();
  expect(second.report(built(20, "R1: takes a share off")).question).not.toMatch(/stays as it is|Dropped/);

  // A change of mind at the last gate. Code and test alone are refused, and the same revision mends that.
  expect(second.revise().spec_note).toContain("If this revision alters");
  const unexplained = second.report(built(22, "R1: takes a share off"));
  expect(unexplained.code).toBe("SPEC_TEST_CHANGED");
  const sameBehaviour = stillHolds(unexplained);
  expect(second.report({}, sameBehaviour).question).toContain(
    'The requirement checkout/Coupon discount stays as it is, but its test does not: test/coupon.test.js:5 "R1: takes a share off"',
  );
  expect(codesOf(project)).toContain("SPEC_TEST_CHANGED");
  second.revise();
  expect(second.report(built(25, "R1: takes a share off"), sameBehaviour).code).toBe("SPEC_TEST_CHANGED");
  const last = second.report({}, section("MODIFIED", "checkout", coupon(25)));
  expect(last.question).toMatch(/was: .*20%.*\n {2}now: .*25%/);
  expect(last.question).not.toMatch(/stays as it is|Dropped/);
  second.session.prompt("approve");
  expect(codesOf(project)).toEqual(["SPEC_NOT_MERGED"]);
  expect(second.session.next().kind).toBe("done");

  const clone = project.commit().clone();
  expect(clone.json("verify", "--base", "origin/main", "--skip-commands")).toMatchObject({ ok: true, findings: [] });
  expect(clone.json("spec", "list").specs).toMatchObject([
    { name: "checkout", path: OWN, requirements: [{ name: "Coupon discount", scenarios: ["One coupon"] }] },
  ]);
  expect(clone.json("spec", "log", "coupon discount").changes).toMatchObject([
    {
      kind: "modified",
      why: expect.stringContaining("a fifth"),
      approved: { by: "Test <test@example.com>" },
      after: coupon(25),
    },
    { kind: "added", why: "a coupon takes a tenth off\nAgain." },
  ]);
  expect(statesOf(clone)).toEqual(["Coupon discount: not-run"]);
  expect(statesOf(project)).toEqual(["Coupon discount: proven"]);
  expect(clone.json("knowledge", "search", "coupon total test").results[0]).toMatchObject({
    path: OWN,
    heading: "Requirement: Coupon discount",
  });

  expect(clone.cli(["knowledge", "show", `${OWN}#Requirement: Coupon discount`]).stdout).toContain("100 becomes 75");
  project.write({ "src/coupon.js": couponCode(5), [OWN]: project.read(OWN).replace("25%", "5%") });
  expect(project.cli(["spec", "check"])).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^failing +checkout\/Coupon discount/),
  });
  expect(project.json("verify", "--base", "main", "--skip-commands").findings).toContainEqual(
    expect.objectContaining({ code: "CODE_CHANGED", file: OWN }),
  );
});

test("in OpenSpec's folder, a small change writes a delta only when it must, and its merged lines are approved", () => {
  const project = tempProject({
    ...NODE,
    ...built(10, "Coupon discount: takes a share off"),
    [OPEN]: specFile("checkout", coupon(10), SHIPPING),
  });
  project.git("switch", "-c", "work");
  const work = new Work(project, "quick", "make the coupon bigger");
  expect(work.stage).toMatchObject({
    requirements: [expect.stringContaining("Coupon discount")],
    spec_note: expect.stringMatching(/^Only if/),
  });
  expect(work.report(built(20, "Coupon discount: takes a share off")).message).toContain(
    "checkout/Coupon discount stays as it is",
  );
  const withDelta = work.report(
    {},
    section("MODIFIED", "checkout", coupon(20)) +
      section("ADDED", "gifts", requirement("Gift wrap", "A gift SHALL be wrapped.")),
  );
  expect(withDelta.question).toContain("No new or changed test cites: gifts/Gift wrap\n");
  const done = work.approve();
  expect(done.commit).toEqual(expect.arrayContaining([OPEN, "openspec/specs/gifts/spec.md"]));
  expect(done.message).not.toContain("differs");
  expect(project.read(OPEN)).toBe(specFile("checkout", coupon(20), SHIPPING));
  expect(codesOf(project.commit())).toEqual([]);
  expect(statesOf(project)).toEqual(["Coupon discount: proven", "Free shipping: untested", "Gift wrap: untested"]);

  // Review comments reopen it: the new delta takes the place of the merged one.
  work.revise();
  expect(
    work.report(built(30, "Coupon discount: takes a share off"), section("MODIFIED", "checkout", coupon(30))).question,
  ).toContain("Removed: gifts/Gift wrap");
  expect(work.approve().kind).toBe("done");
  expect([project.read(OPEN), project.has("openspec/specs/gifts")]).toEqual([
    specFile("checkout", coupon(30), SHIPPING),
    false,
  ]);
  expect(codesOf(project.commit())).toEqual([]);

  project.git("checkout", "main", "--", OPEN);
  expect(codesOf(project)).toContain("SPEC_NOT_MERGED");
  project.cli(["spec", "apply", done.intent]);
  project.write({ [OPEN]: project.read(OPEN).replace("over 50", "over 5") });
  expect(codesOf(project)).toEqual(["CODE_CHANGED"]);
});

test("a requirement's test changes with it or before a person's eyes, and goes with it unasked", () => {
  const title = "Coupon discount: takes a share off";
  const project = tempProject({
    ...NODE,
    ...built(10, title),
    "test/shipping.test.js": couponTest("Free shipping: costs nothing", 0).replace("total(100)", "50 * 2"),
    [OWN]: specFile("checkout", coupon(10), SHIPPING.replace("Orders", "Zanzibar orders")),
  });
  const verdict = () => project.json("verify", "--base", "main", "--skip-commands");
  project.git("switch", "-c", "by-hand");
  project.write(built(20, title)).commit();
  expect(verdict()).toMatchObject({ ok: false });
  const review = new Work(project, "review", "review my branch");
  review.report({}, stillHolds(review.report()));
  review.approve();
  expect(verdict()).toMatchObject({ ok: true, findings: [{ code: "SPEC_TEST_CHANGED" }] });

  project.commit().git("switch", "-c", "with-spec", "main");
  project.write({ [OWN]: project.read(OWN).replace("10%", "20%") }).commit();
  // The specification alone differs, which is enough for a review.
  const second = new Work(project, "review", "review the bigger coupons");
  const { question } = second.report(built(20, title));
  expect(question).toMatch(/with no delta.*\n- Modified: checkout\/Coupon discount\n {2}was: .*10%/);
  expect(question).not.toContain("stays as it is");
  second.approve();

  project.commit().git("switch", "-c", "removal", "main");
  const work = new Work(project, "quick", "drop free shipping");
  const removal = section("REMOVED", "checkout", "### Requirement: Free shipping\nToo dear.");
  project.remove("test/shipping.test.js");
  expect(work.report({}, removal).question).toContain(
    'Tests that go with a removed requirement: test/shipping.test.js:5 "Free shipping: costs nothing"',
  );
  work.approve();
  work.revise();
  expect(work.report({}, removal).question).not.toContain("with no delta");
  const { intent } = work.approve();
  expect(codesOf(project.commit())).toEqual([]);
  atTerminal(project, ["redact"], "Zanzibar\ny\n");
  expect(JSON.stringify(project.events(intent))).not.toContain("Zanzibar");
  expect(codesOf(project.commit())).not.toContain("EVENT_REMOVED");
});

test("intents in flight are told of each other, keep both their scenarios, and stop at a true clash", () => {
  const project = tempProject({ [OPEN]: specFile("checkout", coupon(10)) });
  const begin = (name, id) => {
    const session = Session.started(project, name, id);
    return { session, stage: session.begin("quick", `${name} coupons`) };
  };
  const [expiring, stacking, halving] = [begin("expire", "1"), begin("stack", "2"), begin("halve", "3")];
  const finish = ({ session, stage }, block) => session.finish(stage, section("MODIFIED", "checkout", block));
  finish(expiring, coupon(15, undefined, { Expired: "nothing is taken off" }));
  expect(finish(stacking, coupon(10, undefined, { Twice: "one counts" })).question).toContain(
    `${expiring.stage.intent} is changing checkout/Coupon discount too`,
  );
  expiring.session.approve();
  stacking.session.approve();
  const merged = specFile("checkout", coupon(15, undefined, { Expired: "nothing is taken off", Twice: "one counts" }));
  expect(project.read(OPEN)).toBe(merged);

  const clash = finish(halving, coupon(50));
  expect(clash).toMatchObject({
    code: "SPEC_CLASH",
    message: expect.stringMatching(/now says:\n.*15%.*\nThe delta says:\n.*50%/),
  });
  expect(project.read(OPEN)).toBe(merged);
  const rebased = coupon(50, undefined, { Expired: "nothing is taken off", Twice: "one counts" });
  expect(finish(halving, rebased.replace("\n", `\n${/<!--.*?-->/.exec(clash.fix)[0]}\n`)).question).toMatch(
    /was: .*15%/,
  );

  // On another branch it is heard of too. git cannot join two scenarios that are added at one place, but `spec merge` can.
  halving.session.approve();
  project.commit().git("switch", "-c", "one");
  const scenarios = (more) => coupon(50, undefined, { Expired: "nothing is taken off", Twice: "one counts", ...more });
  const one = begin("gift", "4");
  finish(one, scenarios({ Gift: "it counts" }));
  one.session.approve();
  project.commit().git("switch", "-c", "other", "main");
  const other = begin("refund", "5");
  expect(finish(other, scenarios({ Refund: "it returns" })).question).toContain(
    `${one.stage.intent} (one) is changing`,
  );
  other.session.approve();
  expect(project.commit().run("git", ["merge", "one"]).status).toBe(1);
  expect(project.json("spec", "list").findings).toMatchObject([{ code: "CONFLICT_MARKERS", file: OPEN }]);
  project.cli(["spec", "merge"]);
  expect(project.commit().json("spec", "list").specs[0].requirements[0].scenarios.slice(3).sort()).toEqual([
    "Gift",
    "Refund",
  ]);
  expect(project.json("verify", "--base", "one")).toMatchObject({ ok: true, findings: [] });
});

test("apply merges OpenSpec's changes from the text that git says they were written against, all or nothing", () => {
  const delta = (change, text, capability = "checkout") => ({
    [`openspec/changes/${change}/specs/${capability}/spec.md`]: text,
  });
  const saved = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  const project = tempProject({
    [OPEN]: saved(specFile("checkout", coupon(10), SHIPPING)),
    ...delta("expire", section("MODIFIED", "", coupon(15, undefined, { Expired: "no" }))),
    ...delta(
      "stack",
      section("MODIFIED", "", coupon(10, undefined, { Twice: "once" })) +
        section("RENAMED", "", renaming("Free shipping", "送料")),
    ),
    ...delta("stack", section("ADDED", "", requirement("Sign in", "A buyer SHALL sign in.")), "accounts/web"),
    ...delta("halve", section("MODIFIED", "", coupon(50))),
    ...delta("halve", section("ADDED", "", SHIPPING), "before"),
  });
  expect(project.json("spec", "apply", "openspec/changes/expire").specs).toMatchObject([
    { changes: [{ kind: "modified" }] },
  ]);
  project.commit("Let coupons expire");
  expect(project.json("spec", "apply", "halve")).toMatchObject({
    code: "SPEC_CLASH",
    file: "openspec/changes/halve/specs/checkout/spec.md",
    line: 3,
  });
  expect(project.git("status", "--short")).toBe("");

  project.write({ "web/openspec/changes/ship/specs/checkout/spec.md": section("ADDED", "", coupon(5, "Small")) });
  expect(project.json("spec", "apply", "web/openspec/changes/ship").message).toContain("not this project's");

  // The process is killed between its two files.
  const preload = fileURLToPath(new URL("support/kill-at-rename.cjs", import.meta.url));
  const killed = project.cli(["spec", "apply", "stack"], {
    env: { NODE_OPTIONS: `--require "${preload}"`, KILL_AT: OPEN },
  });
  expect(killed.signal).toBe("SIGKILL");
  expect(project.json("spec", "list").specs.map(({ name }) => name)).toEqual(["accounts/web", "checkout"]);
  expect(project.read(OPEN)).toBe(
    saved(
      specFile(
        "checkout",
        coupon(15, undefined, { Expired: "no", Twice: "once" }),
        SHIPPING.replace("Free shipping", "送料"),
      ),
    ),
  );
  expect(project.json("spec", "apply", "stack").specs).toEqual([]);
  project.write(delta("undo", section("MODIFIED", "", coupon(15, undefined, { Expired: "no" }))));
  expect(project.json("spec", "apply", "undo")).toMatchObject({
    code: "SPEC_CLASH",
    fix: expect.stringContaining("to undo"),
  });
  expect(project.commit("Stack coupons").json("spec", "log", "送料").changes).toMatchObject([
    { kind: "renamed", why: "Stack coupons" },
    { kind: "added" },
  ]);
  expect(project.cli(["spec", "show", "checkout/送料"]).stdout).toContain("Orders over 50");
});

test("import and /aidlc specify begin a specification, whose requirements the old tests prove", () => {
  const originals = {
    "specs/001-cards/spec.md": "# Cards\n## Requirements\n- **FR-001**: System MUST take cards.\n",
    ".kiro/specs/cart/requirements.md":
      "## Requirements\n### Requirement 1: Saved cart\nKeep it.\n#### Acceptance Criteria\n1. WHEN I leave THEN it SHALL stay\n",
  };
  const project = tempProject({
    ...METHOD,
    ...NODE,
    ...originals,
    "test/sum.test.js": 'import { test } from "node:test";\ntest("adds up", () => {});\n',
  });
  const old = new Work(project, "two", "coupons");
  old.report({}, "- R1 A coupon takes 10% off.\n\n## Not included\n- R2 Vouchers\n");
  old.approve();
  old.report(built(10, "R1: takes a share off"));
  old.approve();
  project.commit();
  expect(
    project.json("spec", "import").imported.map(({ capability, requirements }) => [capability, requirements]),
  ).toEqual([
    ["cards", 1],
    ["cart", 1],
    ["coupons", 1],
  ]);
  expect(project.git("status", "--short")).toBe(`?? ${SPACE}/specs/`);
  expect(project.json("spec", "import").imported.map(({ skipped }) => skipped)).toEqual(
    Array(3).fill("imported already"),
  );

  const { session } = old;
  session.prompt("/aidlc specify sums");
  const stage = session.next("--from-prompt");
  expect(stage).toMatchObject({ stage: "specify-area", request: "specify sums" });
  const sums = requirement("Order total", "It SHALL add up.\n\n<!-- test: test/sum.test.js > adds up -->");
  expect(old.settled(session.finish(stage, section("ADDED", "sums", sums))).question).toContain(
    "Added: sums/Order total",
  );
  session.approve();
  expect(statesOf(project)).toEqual([
    "Take cards: untested",
    "Saved cart: untested",
    "A coupon takes 10% off: proven",
    "Order total: proven",
  ]);
});

test("an unattended run's delta waits for a person, whose approval at a terminal merges it", () => {
  const project = tempProject({ [OWN]: specFile("checkout", coupon(10), SHIPPING) });
  project.git("switch", "-c", "work");
  const elsewhere = new Project();
  project.git("worktree", "add", elsewhere.root, "-b", "other");
  const rival = Session.started(elsewhere);
  const rivalStage = rival.begin("quick", "smaller coupons");
  rival.finish(rivalStage, section("MODIFIED", "checkout", coupon(5)));

  const session = new Session(project);
  session.hook("SessionStart", { source: "startup" }, { AIDLC_UNATTENDED: "1" });
  const done = session.finish(session.begin("quick", "bigger coupons"), section("MODIFIED", "checkout", coupon(20)));
  expect([done.kind, project.git("status", "--short", OWN)]).toEqual(["done", ""]);
  expect(atTerminal(project, ["approve"], "y\n").stdout.replace(/\s+/g, " ")).toContain(`${rivalStage.intent} (`);
  expect([project.read(OWN), codesOf(project)]).toEqual([specFile("checkout", coupon(20), SHIPPING), []]);

  project.write({ [OWN]: specFile("checkout", coupon(20)) });
  expect(session.next().message).toContain(`differs from what was approved, in ${OWN}`);
  atTerminal(project, ["approve"], "y\n");
  expect(codesOf(project.commit())).toEqual([]);
});
