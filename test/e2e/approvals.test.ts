// An approval is a person's, and is of what they saw.
import { expect, test } from "vitest";
import { Work } from "../support/evidence.ts";
import { Project, tempProject } from "../support/project.ts";
import { runScripted } from "../support/scripted-run.ts";
import { Session } from "../support/session.ts";
import { atTerminal } from "../support/terminal.ts";
import { cutIntoUnits, LARGE_WORK, unitsDocument } from "../support/units.ts";

test.each(["COPILOT_AGENT", "AI_AGENT"])("in a terminal with %s set, no one is a person", (variable) => {
  const work = new Work(tempProject(), "quick");
  work.report();
  expect(atTerminal(work.project, ["approve"], "y\n", { [variable]: "1" }).stdout).toContain("PERSON_ONLY");
  expect(work.session.status().state).toBe("waiting");
});

test("a second edit in a submodule runs the checks again, and voids the gate", () => {
  const project = tempProject({ "aidlc/config.yaml": "checks:\n  lint: grep -q good vendor/lib.js\n" });
  const inner = new Project(project.path("vendor")).write({ "lib.js": "good\n" });
  inner.git("init");
  inner.commit();
  const work = new Work(project.commit(), "quick");
  expect(work.report({ "vendor/lib.js": "good enough\n" }).topic).toBe("gate");
  inner.write({ "lib.js": "bad\n" });
  expect(work.session.prompt("approve").context).toContain("was not recorded");
  work.stage = work.session.next();
  expect(work.report().code).toBe("CHECK_FAILED");
});

test("a new file in a submodule voids the gate", () => {
  const project = tempProject();
  const inner = new Project(project.path("vendor")).write({ "lib.js": "good\n" });
  inner.git("init");
  inner.commit();
  const work = new Work(project.commit(), "quick");
  const gate = work.report({ "vendor/new.js": "seen\n" });
  expect(gate.question).toContain("Code: vendor");
  inner.write({ "new.js": "unseen\n" });
  const again = work.session.next();
  expect(again.topic).toBe("gate");
  expect(again.id).not.toBe(gate.id);
});

test("an unfinished intent from a fast clock is not the latest", () => {
  const project = tempProject({
    "fast.cjs": `globalThis.Date = class extends Date {
      constructor(...given) { super(...(given.length > 0 ? given : [Date.now() + 864e5])); }
    };`,
  });
  const env = { AIDLC_SESSION: "fast", NODE_OPTIONS: "--require ./fast.cjs" };
  expect(project.cli(["next", "the first", "--scope", "quick"], { env }).status).toBe(0);
  const { intent } = new Session(project.commit()).begin("quick", "another job");
  expect(project.json("status").intent).toBe(intent);

  // Nor once that clock's time has passed.
  const later = { env: { NODE_OPTIONS: "--require ./later.cjs" } };
  project.write({ "later.cjs": project.read("fast.cjs").replace("864e5", "2 * 864e5") });
  const shown = (command) => JSON.parse(project.cli([command, "--json"], later).stdout).intent;
  expect(["status", "trace"].map(shown)).toEqual([intent, intent]);
  project.commit();
  expect(["status", "trace"].map(shown)).toEqual([intent, intent]);
});

test("an edit to a unit's design puts in doubt the units that were given it to read, and no other", () => {
  const session = Session.started(tempProject(LARGE_WORK));
  const plan = cutIntoUnits(session, "larger", unitsDocument({ catalog: [], cart: ["catalog"], search: [] }));
  session.project.write({ "src/unsaved.js": "// Uncommitted code keeps the units in place.\n" });
  runScripted(session, plan, ({ stage }) => stage === "ship");
  session.project.write({ [plan.outputs[0]]: "Another plan.\n" });
  const states = Object.fromEntries(session.status().units.map(({ name, state }) => [name, state]));
  expect(states).toMatchObject({ cart: "stale", search: "done" });
  session.next();
  expect(session.approve().question).toMatch(/Stale: .*plan@cart/);
});

test("after a hotfix on another branch, `next` comes back to this branch's gate", () => {
  const project = tempProject();
  project.git("switch", "-c", "feature");
  const feature = new Work(project, "quick", "a feature");
  feature.report({ "src/feature.js": "// new\n" });
  project.commit().git("switch", "-c", "hotfix", "main");
  const hotfix = new Work(project, "quick", "a hotfix");
  hotfix.report({ "src/app.js": "// mended\n" });
  expect([hotfix.approve().kind, hotfix.session.next().kind]).toEqual(["done", "done"]);
  project.commit().git("switch", "main");
  project.git("merge", "hotfix");
  project.git("rebase", "main", "feature");
  expect(hotfix.session.status().intent).toBe(feature.stage.intent);
  expect(hotfix.session.next().question).toContain("src/feature.js");
});

test("the export of a finished intent has the document as it was approved, or says that it has not", () => {
  const work = new Work(tempProject(), "quick");
  const [document] = work.stage.outputs;
  work.report({}, "The approved words.\n");
  work.approve();
  const exported = (project) => project.json("view", "--export", "a.html").bytes && project.read("a.html");
  const project = work.project.write({ [document]: "Later words.\n" }).commit();
  expect(exported(project)).toMatch(/^(?!.*Later words).*The approved words/s);
  expect(exported(project.clone())).toMatch(/^(?!.*Later words).*edited after it was approved/s);
});
