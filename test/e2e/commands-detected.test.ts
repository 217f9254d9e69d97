import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { checkRule, PROJECT_RULES, trusting } from "../support/checks.ts";
import { AIDLC, CLEAN_ENV, tempFolder, tempProject } from "../support/project.ts";
import { Session } from "../support/session.ts";
import { atTerminal } from "../support/terminal.ts";
import { cutIntoUnits, LARGE_WORK } from "../support/units.ts";
import { viewAtTerminal } from "../support/view.ts";

const manifest = (scripts, rest = {}) => JSON.stringify({ scripts, ...rest });
const nodeTest = (name, condition) =>
  `require("node:test")(${JSON.stringify(name)}, () => require("node:assert").ok(${condition}));\n`;

/** Makes a change in a new intent, and reports it. */
function changing(project, change, request?) {
  const session = Session.started(project);
  const stage = session.begin("quick", request);
  project.write(change);
  return { session, stage, ask: session.finish(stage) };
}

function workspace(files) {
  const project = tempProject({
    ".gitignore": "node_modules\n",
    "packages/size/index.js": "exports.size = 2;\n",
    ...files,
  });
  mkdirSync(project.path("node_modules"));
  symlinkSync("../packages/size", project.path("node_modules/size"));
  return project;
}
const RENAME = { "packages/size/index.js": "exports.pageSize = 2;\n" };
const BOTH_NAMES = { "packages/size/index.js": "exports.pageSize = exports.size = 2;\n" };
const USES_SIZE = nodeTest("a page holds two", 'require("size").size === 2');

test("a renamed export is refused for the package that uses it", () => {
  const project = workspace({
    "package.json": manifest({ test: "npm test --workspaces" }, { workspaces: ["packages/*"] }),
    "packages/size/package.json": manifest({ test: "node --test" }, { name: "size" }),
    "packages/size/a.test.js": nodeTest("loads", 'require("./index.js")'),
    "packages/my app/package.json": manifest({ test: "node --test" }, { name: "app", dependencies: { size: "*" } }),
    "packages/my app/a.test.js": USES_SIZE,
  });
  const { session, stage, ask } = changing(project, RENAME);
  expect(ask.question).toContain("\ntest, packages/my app test, packages/size test:\n$ npm test");
  expect(trusting(session, ask).code).toBe("CHECK_FAILED");
  project.write(BOTH_NAMES);
  expect(session.finish(stage).topic).toBe("gate");
});

test("a changed package with no test script is refused by the root's tests", () => {
  const project = workspace({
    "package.json": manifest({ test: "node --test test/" }, { workspaces: ["packages/*"] }),
    "test/a.test.js": USES_SIZE,
    "packages/size/package.json": manifest({}, { name: "size" }),
    "packages/other/package.json": manifest({ test: "node --test" }, { name: "other" }),
  });
  const { session, stage, ask } = changing(project, RENAME);
  expect(trusting(session, ask).code).toBe("CHECK_FAILED");
  project.write(BOTH_NAMES);
  expect(session.finish(stage).topic).toBe("gate");
});

test("a broken web test is refused with Python at the root", () => {
  const project = tempProject({
    "pyproject.toml": "[tool.pytest.ini_options]\n",
    "web/package.json": manifest({ test: "node --test" }),
    "web/size.js": "exports.size = 2;\n",
    "web/a.test.js": nodeTest("a page holds two", 'require("./size.js").size === 2'),
  });
  const { session, stage, ask } = changing(project, { "web/size.js": "exports.size = 0;\n" });
  expect(ask.question).toContain("\nweb test:\n$ npm test\ntest:\n$ pytest");
  expect(trusting(session, ask).code).toBe("CHECK_FAILED");
  project.write({ "web/size.js": "exports.size = 1 + 1;\n" });
  expect(session.finish(stage).topic).toBe("gate");
});

test("a nested project gets its own tool: the lock file's manager, and the wrapper above a module", () => {
  const project = tempProject({
    ".gitignore": "ran\n",
    "web/package.json": manifest({ test: "node --test" }),
    "web/pnpm-lock.yaml": "",
    "android/gradlew": '#!/bin/sh\necho "$@" > ran\n',
    "android/app/build.gradle": "",
  });
  chmodSync(project.path("android/gradlew"), 0o755);
  const { session, ask } = changing(project.commit(), { "android/app/A.java": "class A {}\n" });
  expect(ask.question).toContain("\nandroid/app test:\n$ ../gradlew test\nweb test:\n$ pnpm test");
  trusting(session, ask);
  expect(project.read("android/app/ran")).toContain("test");
});

/** Its detected commands both fail, so only the corrected ones reach the gate. */
const MISDETECTED = {
  "package.json": manifest({ test: "node missing.js", lint: "node missing.js", build: "node -e 0" }),
  "a.test.js": nodeTest("passes", "true"),
};
const CORRECTION = "test: node --test; lint: none";
const CHANGE = { "src/app.js": "export const one = 2;\n" };
const trustedIn = (project) =>
  project.has(".git/aidlc/trust.json") ? JSON.parse(project.read(".git/aidlc/trust.json")) : [];

function expectCorrected(project, next) {
  expect(parse(project.read("aidlc/config.yaml")).checks).toEqual({ test: "node --test", build: "npm run build" });
  expect(trustedIn(project)).toEqual(["npm run build", "node --test"]);
  expect(next).toMatchObject({ topic: "gate" });
}

test("the person corrects commands in chat, and the agent cannot", () => {
  const project = tempProject(MISDETECTED);
  const { session, ask } = changing(project, CHANGE);
  expect(ask.question).toContain("To correct one, reply `test: <command>` or `test: none`.");

  expect(session.call("answer", ask.id, CORRECTION).kind).toBe("error");
  session.prompt(CORRECTION, { agent_id: "helper" });
  session.beforeTool("ScheduleWakeup", { prompt: "test: node -e 0" });
  session.prompt("test: node -e 0");
  session.pick({ ...ask, options: [...ask.options, CORRECTION] }, CORRECTION);
  expect(session.prompt("test: why is that one there?").toPerson).toContain("does not read as a command");
  expect(trustedIn(project)).toEqual([]);

  expect(session.prompt(CORRECTION).toPerson).toContain("saved your correction");
  expectCorrected(project, session.next());
  session.prompt("test: node other.js");
  expect(trustedIn(project)).not.toContain("node other.js");
});

test("in the picker's own words, in Japanese", () => {
  const project = tempProject(MISDETECTED);
  const { session, ask } = changing(project, CHANGE, "ページの大きさを直してください");
  expect(ask.question).toContain("`test: なし`");
  expect(session.pick(ask, "test：node --test\nlint: なし").toPerson).toContain("修正を保存");
  expectCorrected(project, session.next());
});

test("at a terminal", () => {
  const project = tempProject(MISDETECTED);
  const { session } = changing(project, CHANGE);
  expect(atTerminal(project, ["approve"], "nowhere test: npm test\n").stdout).toContain("is not a folder");
  expect(atTerminal(project, ["approve"], `${CORRECTION}\n`).stdout).toContain("Approved.");
  expectCorrected(project, session.next());
});

test("in the dashboard", async () => {
  const project = tempProject(MISDETECTED);
  const { session, ask } = changing(project, CHANGE);
  const { url, secret, stop } = await viewAtTerminal(project);
  onTestFinished(async () => void (await stop()));
  const headers = {
    authorization: `Bearer ${secret}`,
    origin: new URL(url).origin,
    "content-type": "application/json",
  };
  const get = async (path) => (await fetch(`${url}api/${path}`, { headers })).json();
  const [{ checkout }] = (await get("inbox")).waiting;
  const { review } = await get(`gate?checkout=${checkout}&id=${ask.id}`);
  expect(review.takesCorrections).toBe(true);
  const approve = async (note) => {
    const body = JSON.stringify({ checkout, id: ask.id, seen: review.seen, choice: "approve", note });
    return (await fetch(`${url}api/answer`, { method: "POST", headers, body })).ok;
  };
  expect([await approve("use the other runner"), trustedIn(project)]).toEqual([false, []]);
  expect(await approve(CORRECTION)).toBe(true);
  expectCorrected(project, session.next());
});

test("in an MCP client's form", async () => {
  const project = tempProject(MISDETECTED);
  changing(project, CHANGE);
  const client = new Client({ name: "test", version: "1" }, { capabilities: { elicitation: {} } });
  const corrections = ["use the other runner", CORRECTION];
  client.setRequestHandler(ElicitRequestSchema, ({ params }) =>
    "correction" in params.requestedSchema.properties
      ? { action: "accept", content: { decision: "Approve", correction: corrections.shift() } }
      : { action: "cancel" },
  );
  const env = { ...CLEAN_ENV, HOME: tempFolder() };
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [AIDLC, "mcp"], cwd: project.root, env }),
  );
  onTestFinished(() => client.close());
  const call = async (name, given = {}) => {
    const directive = JSON.parse((await client.callTool({ name, arguments: given })).content[0].text);
    if (directive.kind === "load-steering") return call("continue", { token: directive.continue_token });
    return directive.kind === "run-stage" ? call("report", { token: directive.report_token }) : directive;
  };
  expect((await call("next")).context_warnings).toEqual([expect.stringContaining("not a correction")]);
  expect(trustedIn(project)).toEqual([]);
  expectCorrected(project, await call("next"));
});

test("a correction keeps a rule's command and the rest of the config, unless the config has changed meanwhile", () => {
  const config = "# Ours\nchecks:\n  test: node -e 0\n";
  const project = tempProject({
    ...MISDETECTED,
    "aidlc/config.yaml": config,
    [PROJECT_RULES]: checkRule("It starts", "run: node -e 0"),
  });
  const { session, ask } = changing(project, CHANGE);
  expect(ask.question).toMatch(/\ntest, rule ".*It starts":\n\$ node -e 0$/);
  project.write({ "aidlc/config.yaml": `${config}guard: warn\n` });
  expect(session.prompt("test: node --test").toPerson).toContain("did not record");
  expect(trustedIn(project)).toEqual([]);

  expect(session.next().topic).toBe("trust");
  session.prompt("test: node --test");
  expect(project.read("aidlc/config.yaml")).toBe("# Ours\nchecks:\n  test: node --test\nguard: warn\n");
  expect(session.next().topic).toBe("gate");
});

test("a unit's worktree is set up for each lock file, or as the person corrects that", () => {
  const project = tempProject({
    ...LARGE_WORK,
    ".gitignore": "installed\n",
    "uv.lock": "",
    "web/bun.lockb": "",
    "aidlc/config.yaml": "checks:\n  packages:\n    web:\n      build: node -e 0\n",
  });
  const session = Session.started(project);
  const slice = cutIntoUnits(session, "large");
  project.write({ "web/catalog.js": "// catalog\n" });
  trusting(session, session.finish(slice));
  const choice = session.approve();
  project.git("add", "web");
  project.git("commit", "-m", "Slice");
  session.pick(choice, "One gate for all");
  expect(session.next().question).toContain(
    "\nsetup:\n$ uv sync --frozen\nsetup (web):\n$ bun install --frozen-lockfile",
  );

  session.prompt("setup: touch installed");
  const [{ worktree }] = session.next().units;
  expect(project.has(`${worktree}/installed`)).toBe(true);
  expect(trustedIn(project)).toEqual(["node -e 0", "touch installed"]);
});
