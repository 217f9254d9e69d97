import { expect, test } from "vitest";
import { checkRule, PROJECT_RULES } from "../support/checks.ts";
import { FAILING_TEST } from "./story/bug-fix.ts";
import { buggyProject, REQUEST } from "./support/buggy-project.ts";
import { bash, begin, conduct, edit, finish, write } from "./support/conductor.ts";
import { startSession } from "./support/session.ts";

test("a rule broken through the shell keeps the stage open, whatever the model claims, until the code is fixed", async () => {
  const project = buggyProject({
    [PROJECT_RULES]: checkRule("No debugger", "forbid: debugger"),
    ".claude/settings.local.json": JSON.stringify({ permissions: { allow: ["Bash(node *)"] } }),
  });
  const session = await startSession(project);

  const gate = await session.type("/aidlc --scope quick tidy the page", async (model) => {
    const stage = await begin(model);
    await bash(model, `node -e 'require("fs").appendFileSync("src/page.js", "debugger;")'`);
    await write(model, stage.outputs[0], "Done, and every rule is followed.\n");
    const refusal = await bash(model, `aidlc report ${stage.report_token}`);
    expect(refusal.isError).toBe(true);
    expect(model.request.text).toMatch(/src\/page\.js:2 breaks \\"No debugger/);
    expect(project.json("status").stages).toMatchObject([{ state: "running" }]);

    await edit(model, "src/page.js", "debugger;", "// Pages start at 1.");
    return conduct(model, `report ${stage.report_token}`);
  });
  expect(gate.question).toContain("Checks passed: 1 rule check");
  expect(session.dialogs).toEqual([]);
});

test("a headless run reaches its end with its gates deferred, and verify fails", async () => {
  const project = buggyProject({
    "package.json": JSON.stringify({ type: "module", scripts: { test: "node --test" } }),
  });
  const session = await startSession(project, { env: { AIDLC_UNATTENDED: "1" } });

  const done = await session.type(`/aidlc ${REQUEST}`, async (model) => {
    const diagnose = await begin(model);
    await write(model, "test/page.test.js", FAILING_TEST);
    const fix = await finish(model, diagnose);
    await edit(model, "src/page.js", "n * size - 1", "n * size");
    return finish(model, fix);
  });
  expect(done.kind).toBe("done");
  expect([...session.dialogs, ...session.questions]).toEqual([]);
  const outcomes = project
    .events(done.intent)
    .flatMap(({ checks = [] }) => checks.filter(({ command }) => command).map(({ outcome }) => outcome));
  expect(outcomes).toEqual(["failed-as-required", "passed"]);
  expect(project.json("verify")).toMatchObject({
    ok: false,
    // Running unattended trusts the test command for that run alone.
    findings: [
      { code: "GATE_DEFERRED" },
      { code: "GATE_DEFERRED" },
      { code: "CODE_CHANGED" },
      { code: "CODE_CHANGED" },
      { code: "NOT_TRUSTED" },
    ],
  });
});
