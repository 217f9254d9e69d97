import { expect, test } from "vitest";
import { SPACE, scopeFile, stageFile, tempProject } from "../support/project.ts";
import { runScripted } from "../support/scripted-run.ts";
import { Session } from "../support/session.ts";
import { cutIntoUnits, LARGE_WORK, REQUIREMENTS } from "../support/units.ts";

const method = (gate) => ({
  [`${SPACE}/stages/require.md`]: stageFile({ outputs: ["requirements.md"] }),
  [`${SPACE}/stages/design.md`]: stageFile({ inputs: ["requirements.md"], outputs: ["design.md"], gate }),
  [`${SPACE}/stages/build.md`]: stageFile({
    phase: "construction",
    inputs: ["design.md"],
    outputs: ["built.md"],
    edits_code: true,
    gate: true,
  }),
  [`${SPACE}/scopes/traced.md`]: scopeFile(["require", "design", "build"]),
});

test("gates list the gaps, which a person has fixed or accepts, and trace and verify show the chain", () => {
  const project = tempProject({ ...method(true), "test/shop.test.js": 'test("R2, R8: of earlier work");\n' });
  project.git("switch", "-c", "shop");
  const session = Session.started(project);
  const design = session.finish(session.begin("traced", "a shop"), REQUIREMENTS);
  const { intent } = design;

  const bare = session.finish(design, "Boxes and arrows.\n");
  expect(bare.question).toContain("no ids in design/design.md");
  expect(bare.question).not.toContain("Dropped");
  const gaps = session.finish(session.follow(session.call("revise", "--note", "cite")), "R1 and R9, in UTF-8.\n");
  expect(gaps.question).toContain("Dropped, in no design: R2, R3\nCited, but defined nowhere: R9 (design/design.md:1)");
  const fewer = session.finish(session.follow(session.call("revise", "--note", "fix R2, R9")), "R1–R2.\n");
  expect(fewer.question).toMatch(/Dropped, in no design: R3\nApproving accepts/);

  const build = session.approve();
  project.write({ "test/shop.test.js": `${project.read("test/shop.test.js")}test("R1: lists");\n// R3, R4\n` });
  const last = session.finish(build);
  expect(last.question).toContain("cited by no test: R2\nCited, but defined nowhere: R4 (test/shop.test.js:3)");
  expect(last.question).not.toContain("in no design");
  expect(project.json("verify", "--base", "main").findings.map(({ code }) => code)).toEqual(
    expect.arrayContaining(["REQUIREMENT_DROPPED", "ID_DANGLING"]),
  );
  session.approve();

  const coverage = { requirements: 3, design: 2, tests: 2 };
  const clone = project.commit().clone();
  const verify = ["verify", "--base", "origin/main"];
  expect(clone.json(...verify)).toMatchObject({ ok: true, findings: [], coverage: { [intent]: coverage } });
  expect(clone.cli([...verify, "--format", "markdown"]).stdout).toMatch(
    /3 requirements: 2 in a design, 2 cited by a test\n\n- Dropped, in no design: R3. Recorded as accepted by Test/,
  );
  expect(clone.cli(["trace", "r-01"]).stdout).toMatch(
    /R1 The catalog.*\n.*requirements.md:3\n.*design.md:1\n.*test\/shop.test.js:2 +test\("R1: lists"\)/,
  );
  expect(clone.json("trace", "R7")).toMatchObject({ code: "NOT_FOUND" });

  // The next intent has an R2 of its own, and neither takes the other's tests for its own.
  project.git("switch", "main");
  project.git("merge", "shop");
  const later = Session.started(project, "later", "200");
  later.finish(later.finish(later.begin("traced", "a till"), REQUIREMENTS), "R1-R3\n");
  const till = later.approve();
  project.write({ "test/shop.test.js": `test("R2: of the till");\n${project.read("test/shop.test.js")}` });
  expect(later.finish(till).question).toContain("cited by no test: R1, R3\n");
  const history = project.json("trace", "--intent", intent);
  expect(history.requirements.map(({ tests }) => tests.map(({ line }) => line))).toEqual([[3], [], [4]]);
});

test("a phase that ends without a gate asks about its gaps alone", () => {
  const session = Session.started(tempProject(method(false)));
  const ask = session.finish(session.finish(session.begin("traced"), REQUIREMENTS), "R1\n");
  expect(ask).toMatchObject({ topic: "trace", reserved: true, question: expect.stringContaining("R2, R3") });
  expect(session.call("answer", ask.id, "Approve").code).toBe("PERSON_ONLY");
  session.pick(ask, "Fix them");
  const again = session.next();
  expect(again).toMatchObject({ stage: "design", revision: expect.stringContaining("in no design: R2, R3") });
  expect(session.finish(again, "R1, R2\n").question).toMatch(/in no design: R3$/);
  expect(session.approve()).toMatchObject({ kind: "run-stage", stage: "build" });
});

test("an edited requirement stales the unit that cites it and no other, to be accepted or redone from the diff", () => {
  const project = tempProject(LARGE_WORK);
  const first = Session.started(project);
  project.write({ "src/unsaved.js": "// Uncommitted code keeps the units in place.\n" });
  const ship = runScripted(first, cutIntoUnits(first, "larger"), ({ stage }) => stage === "ship").at(-1);
  const requirements = `${SPACE}/intents/${ship.intent}/inception/require/requirements.md`;

  // A clone has never shown the approved text, and finds it in git.
  const clone = project.commit().clone();
  const session = Session.started(clone);
  const states = () => session.status().units.map(({ state }) => state);
  const edit = (from, to) => clone.write({ [requirements]: clone.read(requirements).replace(from, to) });
  edit("ignores letter case", "ignores case");
  expect(states()).toEqual(["done", "done", "stale"]);
  const gate = session.next();
  expect(gate.question).toContain(
    "requirements.md (R3). Built on it: units-generation, plan@search, build@search, ship",
  );
  expect(clone.read(gate.diff_file)).toContain("-- R3: Search ignores letter case.");

  const design = session.approve();
  expect(design).toMatchObject({ topic: "stale", question: expect.stringContaining("Stale: units-generation\n") });
  expect(session.call("answer", design.id, "Accept").code).toBe("PERSON_ONLY");
  session.prompt("accept");
  const unit = session.next();
  expect(unit.question).toContain("+ R3: Search ignores case.\nStale: plan@search, build@search\n");
  session.pick(unit, "Accept");
  expect(session.next()).toMatchObject({ kind: "run-stage", stage: "ship" });
  expect(states()).toEqual(["done", "done", "done"]);

  // The person's own edit at the gate is what the redo is given, and only the unit's share of it.
  edit("adds up its prices", "adds up");
  session.next();
  edit("adds up", "adds up prices and tax");
  edit("every product", "all products");
  session.pick(session.approve(), "Accept");
  expect(session.next().question).toContain("requirements.md (R1, R2) changed");
  expect(session.prompt("Redo").context).toContain('"Redo"');
  const redone = runScripted(session, session.next()).filter(({ kind }) => kind === "run-stage");
  expect(redone.map(({ unit }) => unit)).toEqual(["catalog", "catalog", "cart", "cart", undefined]);
  const diff = clone.read(/\S+\.diff/.exec(redone[3].revision)[0]);
  expect(diff.split("\n").filter((line) => /^[-+]- /.test(line))).toEqual([
    "-- R2: The cart adds up its prices.",
    "+- R2: The cart adds up prices and tax.",
  ]);
  expect(clone.cli(["verify", "--base", "origin/main", "--format", "markdown"]).stdout).toContain(
    "build@\u200bsearch, after requirements.md (R3) changed. Recorded as accepted by Test",
  );
});

test("an edit counts in an unattended run and at a deferred gate, and tests are traced without git", () => {
  const project = tempProject({ ...method(true), "test/old.test.js": "// R3\n" });
  project.remove(".git");
  const person = Session.started(project);
  const design = person.finish(person.begin("traced"), REQUIREMENTS);
  const edit = (text) => project.write({ [design.outputs[0]]: text });
  person.finish(design, "R1-R3\n");
  const build = person.approve();
  project.write({ "test/shop.test.js": "// R1\n" });
  expect(person.finish(build).question).toContain("cited by no test: R2, R3\n");

  edit("R1-R3, in one table\n");
  const alone = new Session(project, "alone", "200");
  alone.hook("SessionStart", { source: "startup" }, { AIDLC_UNATTENDED: "1" });
  const redo = alone.next();
  expect(redo).toMatchObject({ stage: "build", revision: expect.stringContaining("the diff of design.md") });
  expect(alone.finish(redo).kind).toBe("done");

  edit("R1-R3, in two tables\n");
  expect(person.next().question).toContain("design.md. Built on it: build");
  expect(person.approve()).toMatchObject({ topic: "stale", question: expect.stringContaining("Stale: build\n") });
});
