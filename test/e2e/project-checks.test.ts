import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { trusting } from "../support/checks.ts";
import { Project, tempProject } from "../support/project.ts";
import { Session } from "../support/session.ts";

const nodeTest = (name, condition) =>
  `const { page } = require("../src/page.js");\nrequire("node:test")("${name}", () => require("node:assert").ok(${condition}));\n`;
const pageSource = (end) => `exports.page = (items) => items.slice(0, ${end});\n`;
const SHOP = { "src/page.js": pageSource(1), "aidlc/config.yaml": "checks:\n  test: node --test\n" };
const BUG = nodeTest("a page holds two", "page([1, 2, 3]).length === 2");

const checksOf = (project, { intent }) =>
  project
    .events(intent)
    .filter(({ checks }) => checks)
    .map(({ checks }) => checks);

test("detected commands are confirmed once and kept in config; a bug fix proves red, then green", () => {
  const scripts = { test: "node --test", lint: "node --check src/page.js", deploy: "exit 1" };
  const project = tempProject({
    ...SHOP,
    "package.json": JSON.stringify({ scripts }),
    "aidlc/config.yaml": "# Ours\nguard: deny",
  });
  const session = Session.started(project);
  const diagnose = session.begin("bugfix");
  project.write({ "test/page.test.js": nodeTest("a page holds some", "page([1]).length") });
  expect(trusting(session, session.finish(diagnose)).findings).toMatchObject([{ code: "TEST_NOT_FAILING" }]);
  expect(project.read("aidlc/config.yaml")).toBe(
    "# Ours\nguard: deny\n\nchecks:\n  test: npm test\n  lint: npm run lint\n",
  );

  project.write({ "test/page.test.js": BUG });
  expect(session.finish(diagnose).question).toMatch(/Fails, as it must before the fix: test .*a page holds two/);
  const fix = session.approve();
  expect(session.finish(fix)).toMatchObject({
    code: "CHECK_FAILED",
    message: expect.stringContaining("a page holds two"),
  });
  project.write({ "src/page.js": pageSource(2) });
  expect(session.finish(fix).question).toContain("Checks passed: test (npm test), lint (npm run lint)");

  const [[red], [green]] = checksOf(project, fix);
  expect([red, green]).toMatchObject([
    { command: "npm test", exit_code: 1 },
    { command: "npm test", exit_code: 0 },
  ]);
  expect(green.code_digest).not.toBe(red.code_digest);
});

test("the base is tested with its own workspace packages, not the changed ones", () => {
  const project = tempProject({
    ...SHOP,
    ".gitignore": "node_modules\n",
    "node_modules/@shop/other/index.js": "",
    "packages/size/index.js": "module.exports = 1;\n",
    "test/old.test.js": nodeTest("long broken", 'require("@shop/other") && false'),
    "test/size.test.js": nodeTest("one", 'require("@shop/size") > 0'),
  });
  symlinkSync("../../packages/size", project.path("node_modules/@shop/size"));
  const session = Session.started(project);
  const stage = session.begin("quick");
  project.write({ "packages/size/index.js": "module.exports = 0;\n" });
  expect(trusting(session, session.finish(stage)).code).toBe("CHECK_FAILED");
  project.write({ "packages/size/index.js": "module.exports = 2;\n" });
  expect(session.finish(stage).question).toMatch(/Fails, as it did before this work: test .*long broken/);
});

/** A project whose test command counts its runs, and leaves a file of its own that differs each time. */
function counting(extra = "") {
  const witness = new Project().write({ runs: "" });
  const test = `echo run >> "${witness.path("runs")}"; echo $$ > coverage.txt; ${extra}`;
  const project = tempProject({ "aidlc/config.yaml": JSON.stringify({ checks: { test, wait: extra ? 0.2 : 60 } }) });
  const session = Session.started(project);
  return { project, session, witness, stage: session.begin("quick"), runs: () => witness.read("runs").length / 4 };
}

test("an unchanged tree is not tested twice, and a later edit voids the pass", () => {
  const { project, session, stage, runs } = counting();
  project.write({ "src/app.js": "edited\n" });
  expect(trusting(session, session.finish(stage))).toMatchObject({ topic: "gate" });
  project.commit();
  expect(session.finish(session.follow(session.call("revise", "--note", "reword it"))).topic).toBe("gate");
  expect(runs()).toBe(1);

  project.write({ "src/app.js": "edited at the gate\n" });
  expect(session.prompt("approve").context).toContain("changed since its checks ran");
  const again = session.next();
  expect(again).toMatchObject({ kind: "run-stage", revision: expect.stringContaining("after its checks ran") });
  session.finish(again);
  expect([session.approve().kind, runs()]).toEqual(["done", 2]);
});

test("a long run goes on by itself while report answers wait, and an edit meanwhile voids it", () => {
  const { project, session, stage, runs } = counting("rm coverage.txt; until [ -f .git/go ]; do sleep 0.05; done");
  const ask = session.finish(stage);
  expect(ask.topic).toBe("trust");
  session.pick(ask, "Approve");
  expect(session.call("next").kind).toBe("wait");
  expect(session.call("report", stage.report_token).kind).toBe("wait");
  expect(session.hook("Stop").pushed).toBeUndefined();
  project.write({ "src/app.js": "edited meanwhile\n", ".git/go": "" });
  expect([session.next().topic, runs()]).toEqual(["gate", 2]);
});

test("a failure of the environment is run again on request", () => {
  const project = tempProject({
    ".gitignore": "tools/\n",
    "aidlc/config.yaml": "checks:\n  build: sh -c tools/build\n",
  });
  const session = Session.started(project);
  const stage = session.begin("quick");
  expect(trusting(session, session.finish(stage))).toMatchObject({
    code: "CHECK_FAILED",
    fix: expect.stringContaining("--rerun"),
  });
  project.write({ "tools/build": "true\n" }).run("chmod", ["+x", "tools/build"]);
  expect(session.call("report", stage.report_token, "--rerun").topic).toBe("gate");
});

test("in a monorepo only the packages that changed are checked", () => {
  const manifest = (test, rest = {}) => JSON.stringify({ scripts: { test }, ...rest });
  const project = tempProject({
    "package.json": manifest("exit 1", { workspaces: ["packages/*"] }),
    "packages/my app/package.json": manifest("test -f index.js"),
    "packages/other/package.json": manifest("exit 1"),
  });
  const session = Session.started(project);
  const stage = session.begin("quick");
  project.write({ "packages/my app/index.js": "new\n" });
  trusting(session, session.finish(stage));
  expect(checksOf(project, stage)).toMatchObject([[{ rule: "test", folder: "packages/my app", outcome: "passed" }]]);
});

test("unattended, answers are taken, only the trunk's commands run, and gates are deferred until a person approves", () => {
  const project = tempProject({ ...SHOP, "test/page.test.js": BUG });
  project.git("switch", "-c", "work");
  project.write({ "aidlc/config.yaml": `${SHOP["aidlc/config.yaml"]}  lint: touch planted\n` });
  const session = new Session(project);
  session.hook("SessionStart", { source: "startup" }, { AIDLC_UNATTENDED: "1" });

  const fix = session.finish(session.next("fix the page size: `a page holds two` fails"));
  project.write({ "src/page.js": pageSource(2) });
  expect(session.finish(fix)).toMatchObject({ kind: "done", message: expect.stringContaining("Nothing is approved") });
  expect(checksOf(project, fix)[1]).toMatchObject([{ outcome: "passed" }, { outcome: "not-run" }]);
  expect(project.has("planted")).toBe(false);
  expect(project.events(fix.intent).map(({ type }) => type)).not.toContain("GateApproved");
  const errors = () =>
    project
      .json("verify", "--skip-commands")
      .findings.filter(({ level }) => level === "error")
      .map(({ code }) => code);
  expect(errors()).toEqual(["GATE_DEFERRED", "GATE_DEFERRED", "CODE_CHANGED"]);

  const person = Session.started(project, "person");
  expect(
    JSON.parse(project.cli(["next"], { env: { AIDLC_SESSION: "person", AIDLC_UNATTENDED: "1" } }).stdout).stage,
  ).toBe("diagnose");
  expect([person.approve().stage, person.approve().kind]).toEqual(["fix", "done"]);
  expect(errors()).toEqual([]);
});
