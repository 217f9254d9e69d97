import { expect, test } from "vitest";
import { buggyProject, LARGE_RULES, REQUEST, rulesHeld } from "./support/buggy-project.ts";
import { bash, begin, conduct, finish, reachGate, read } from "./support/conductor.ts";
import { startSession } from "./support/session.ts";

test("after compaction the model is told where it is, and gets the rules again", async () => {
  const session = await startSession(buggyProject(LARGE_RULES));
  const { intent } = await session.type(`/aidlc ${REQUEST}`, begin);

  await session.type("/compact");
  await session.type("Go on.", async (model) => {
    expect(rulesHeld(model.request, "inception")).toBe("none");
    expect(model.request.text).toContain(`this session is conducting ${intent}`);
    const [, skillFile] = /(\S+) says how to conduct/.exec(model.request.text);
    expect((await read(model, skillFile)).text).toContain("load-steering");

    const stage = await conduct(model, "next");
    expect(rulesHeld(model.requests.at(-2), "inception")).toBe("all");
    expect(await finish(model, stage)).toMatchObject({ kind: "ask", stage: "diagnose" });
  });
  expect(session.dialogs).toEqual([]);
});

test("the work and its approvals survive /clear", async () => {
  const session = await startSession(buggyProject(LARGE_RULES));
  const gate = await session.type(`/aidlc ${REQUEST}`, reachGate);
  const { intent } = await session.type("approve", (model) => conduct(model, "next"));

  await session.type("/clear");
  await session.type("/aidlc", async (model) => {
    expect(rulesHeld(model.request, "construction")).toBe("none");
    expect(model.request.text).toContain(`this session takes over ${intent}`);

    const stage = await conduct(model, "next");
    expect(stage).toMatchObject({ kind: "run-stage", intent, stage: "fix", request: REQUEST, context_warnings: [] });
    expect(stage.inline_context_paths).toEqual(expect.arrayContaining(gate.artifacts));
    expect(rulesHeld(model.requests.at(-2), "construction")).toBe("all");
    await finish(model, stage);
  });
  expect(await session.type("approve", (model) => conduct(model, "next"))).toMatchObject({ kind: "done", intent });
  expect(session.dialogs).toEqual([]);
});

test("rules that a pipe would keep from the model are not sent", async () => {
  const session = await startSession(buggyProject(LARGE_RULES));
  await session.type(`/aidlc ${REQUEST}`, async (model) => {
    const piped = await bash(model, "aidlc next --from-prompt --scope bugfix | tail -c 100");
    expect(piped).toMatchObject({ isError: true, text: expect.stringContaining("must reach you whole") });
  });
});
