// No secret reaches a file that is committed, or a pull request.

import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { copyOfBuild } from "../support/build.ts";
import { refusedFor } from "../support/checks.ts";
import { OTHER_TOKEN, PRIVATE_KEY, TOKEN } from "../support/credentials.ts";
import { codesOf, Work } from "../support/evidence.ts";
import { SPACE, TWO_STAGES, tempProject } from "../support/project.ts";
import { Session } from "../support/session.ts";
import { atTerminal } from "../support/terminal.ts";

/** The names and the texts of all that `git add` would take from the workspace. */
function committable(project) {
  const paths = project.git("ls-files", "--cached", "--others", "--exclude-standard", "aidlc").split("\n");
  return paths.map((path) => `${path}\n${project.read(path)}`).join("\n");
}

const LEAK = /a1b2c3d4|1b2c3d4e|hunter2|opensesame/i;

test("what people type is masked in the record, and reaches the agent whole in this checkout alone", () => {
  const project = tempProject(TWO_STAGES);
  project.git("switch", "-c", "work");
  const session = Session.started(project);
  const request = `opensesame ${TOKEN} breaks the password reset page`;
  const env = { AIDLC_SESSION: session.id, SHOP_API_KEY: "opensesame", DB_PASSWORD: "password" };
  const stage = session.follow(JSON.parse(project.cli(["next", request, "--scope", "two"], { env }).stdout));
  expect(stage.request).toBe(request);
  expect(stage.intent).toMatch(/^\d{6}-breaks-password-reset-\w{4}$/);
  expect(session.next(request)).toMatchObject({ kind: "run-stage", intent: stage.intent });
  const elsewhere = new Session(project.commit().clone()).next();
  expect(elsewhere.request).toBe("[secret] [secret] breaks the password reset page");

  project.write({ [stage.questions_file]: "## Which login?\n\nRecommended: the test user\n" });
  session.follow(session.call("answer", session.next().id, "admin, password hunter2"));
  expect(session.finish(stage).question).not.toMatch(/credential/);
  const again = session.follow(session.call("revise", "--note", `Use ${OTHER_TOKEN} instead`));
  expect(again.revision).toContain(`Use ${OTHER_TOKEN} instead`);
  session.finish(again);
  session.approve();
  session.pick(session.next("--skip", "build", "--reason", "it needs password=hunter2"), "Approve");
  expect(project.cli(["rules", "add", `Deploy with ${TOKEN}`]).stdout).toContain("Deploy with [secret]");

  expect(project.read(`${SPACE}/intents/${stage.intent}/graph.json`)).toContain("it needs password=[secret]");
  expect(committable(project)).not.toMatch(LEAK);
  expect(project.commit().json("verify").findings).toEqual([]);
});

test("a credential in a document or an added line is refused, until a person waives that one", () => {
  const project = tempProject({ ...TWO_STAGES, "src/old.js": `const old = "${OTHER_TOKEN}";\n` });
  project.git("switch", "-c", "work");
  const work = new Work(project, "two");
  const refusal = work.report({ "src/key.pem": `\n${PRIVATE_KEY}\n` }, `# Sketch\n\nCall it with ${TOKEN}.\n`);
  expect(refusal.findings.map(({ code, file, line }) => [code, file, line])).toEqual([
    ["SECRET_FOUND", "src/key.pem", 2],
    ["SECRET_FOUND", work.stage.outputs[0], 3],
  ]);
  expect(JSON.stringify(refusal)).not.toMatch(LEAK);
  expect(project.json("check").findings).toHaveLength(2);
  project.remove("src/key.pem");
  expect(work.report().topic).toBe("gate");
  work.approve();

  const code = { "src/old.js": "connect(password=password);\n", "src/new.js": `const sample = "${TOKEN}";\n` };
  expect(work.report(code)).toMatchObject({
    ...refusedFor("SECRET_FOUND", { file: "src/new.js", line: 1 }),
    message: "A credential would be committed: src/new.js:1 (github).",
  });
  expect(work.waive(`${TOKEN} is made up`).question).toContain("Waived: no credentials");
  project.cli(["view", "--export", "aidlc/export.html"]);
  work.approve();
  const summary = project.commit().cli(["verify", "--format", "markdown"]);
  expect([summary.status, summary.stdout]).toEqual([0, expect.stringContaining("is made up")]);
  expect(project.read("aidlc/export.html")).toContain("connect");
  expect(summary.stdout + committable(project)).not.toMatch(LEAK);

  project.write({ "src/new.js": `const sample = "${OTHER_TOKEN}";\n` });
  expect(codesOf(project.json("verify"))).toContain("SECRET_FOUND");
  atTerminal(project, ["check", "--waive", `so is ${OTHER_TOKEN}`], "y\n");
  expect(project.json("check").findings).toEqual([]);
  expect(committable(project)).not.toMatch(LEAK);
});

test("the library is loaded only for a text that could hold something for it", () => {
  const [build, project] = [copyOfBuild(), tempProject(TWO_STAGES)];
  const loadsLibrary = (request, AIDLC_SESSION) => {
    project.run(process.execPath, [build.path("bin/aidlc"), "next", request, "--scope", "two"], {
      env: { AIDLC_SESSION },
    });
    return readdirSync(build.path("dist/.cache"), { recursive: true }).join().includes("secretlint");
  };
  expect([loadsLibrary("the token expires, with password=x", "a"), loadsLibrary(TOKEN, "b")]).toEqual([false, true]);
});

test("a red test whose name holds a token is logged masked, and is known again when it passes", () => {
  const head = `const { test } = require("node:test");\nconst assert = require("node:assert");\n`;
  const project = tempProject({
    "src/page.js": "exports.size = 1;\n",
    "aidlc/config.yaml": JSON.stringify({ checks: { test: "node --test" } }),
  });
  const work = new Work(project, "bugfix");
  const body = `() => assert.equal(require("../src/page.js").size, 2)`;
  const source = `${head}const token = "gh" + "${TOKEN.slice(2)}";\ntest(\`takes \${token} once\`, ${body});\n`;
  expect(work.report({ "test/page.test.js": source }).topic).toBe("gate");
  work.approve();
  expect(work.report({ "src/page.js": "exports.size = 2;\n" }).question).toContain(
    "Failed before the fix, and now pass: test/page.test.js > takes [secret] once",
  );
  expect(committable(project)).not.toMatch(LEAK);
});
