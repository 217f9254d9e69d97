import { expect, test } from "vitest";
import { buggyProject, LARGE_RULES, REQUEST, rulesHeld } from "./support/buggy-project.ts";
import { bash, begin, conduct, delegate, edit, finish, openPicker, write } from "./support/conductor.ts";
import { startSession } from "./support/session.ts";

const FAILING_TEST = `import assert from "node:assert";
import { page } from "../src/page.js";
assert.deepStrictEqual(page([1, 2, 3, 4], 1, 2), [1, 2]);
`;

test("a bug fix goes from /aidlc to done under 100 KiB of rules, with no permission dialog", async () => {
  const project = buggyProject(LARGE_RULES);
  const session = await startSession(project);

  const lastGate = await session.type(`/aidlc ${REQUEST}`, async (model) => {
    expect(rulesHeld(model.request, "inception")).toBe("none");
    const diagnose = await begin(model);
    expect(diagnose).toMatchObject({ kind: "run-stage", stage: "diagnose", request: REQUEST, context_warnings: [] });
    const beforeStage = model.requests.at(-2);
    expect(beforeStage.text).not.toContain(diagnose.report_token);
    expect(rulesHeld(beforeStage, "inception")).toBe("all");

    await delegate(model, "Find where pages are cut.");
    expect(rulesHeld(session.subAgent.request, "inception")).toBe("all");

    await write(model, "test/page.test.js", FAILING_TEST);
    expect((await bash(model, "node --test")).text).toContain("fail 1");
    const gate = await finish(model, diagnose, "src/page.js:1 ends the slice one item early.\n");
    expect(gate).toMatchObject({ kind: "ask", topic: "gate", stage: "diagnose", reserved: true });

    session.willPick("Approve");
    await openPicker(model, gate);
    expect(session.questions).toEqual([gate.question]);
    const fix = await conduct(model, "next");
    expect(fix).toMatchObject({ kind: "run-stage", stage: "fix" });
    expect(rulesHeld(model.requests.at(-2), "construction")).toBe("all");

    await delegate(model, "Review the change.");
    expect(rulesHeld(session.subAgent.request, "construction")).toBe("all");

    await edit(model, "src/page.js", "n * size - 1", "n * size");
    expect((await bash(model, "node --test")).text).toContain("fail 0");
    return finish(model, fix, "The slice ends at n * size, and node --test passes.\n");
  });
  expect(lastGate).toMatchObject({ kind: "ask", stage: "fix" });
  expect(lastGate.question).toContain("src/page.js +1 -1");

  const done = await session.type("approve", (model) => conduct(model, "next"));
  expect(done).toMatchObject({ kind: "done", commit: expect.arrayContaining(["src/page.js", "test/page.test.js"]) });
  expect(session.dialogs).toEqual([]);
  expect(project.json("doctor").problems).toEqual([]);
});
