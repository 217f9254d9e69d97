import { expect, test } from "vitest";
import { npmInstall, PATH_WITHOUT_AIDLC, packedTarball } from "../support/package.ts";
import { SPACE } from "../support/project.ts";
import { buggyProject, REQUEST } from "./support/buggy-project.ts";
import { aidlc, bash, begin, conduct, delegate, finish, reachGate, read } from "./support/conductor.ts";
import { startSession } from "./support/session.ts";

test("a command that init did not permit raises a dialog, which these tests would see", async () => {
  const session = await startSession(buggyProject());
  await session.type("Set it up again.", (model) => bash(model, "aidlc init"));
  expect(session.dialogs).toMatchObject([{ tool: "Bash", input: { command: "aidlc init" } }]);
});

test("the commands that the skill relays raise no dialog", async () => {
  const session = await startSession(buggyProject());
  await session.type(`/aidlc ${REQUEST}`, async (model) => {
    const { intent } = await begin(model);
    expect((await bash(model, "aidlc status")).text).toContain(intent);
    expect(await bash(model, "aidlc doctor")).toMatchObject({ isError: false });
    for (const args of ["next --resend", "next --replan"]) {
      expect(await conduct(model, args)).toMatchObject({ kind: "run-stage", intent });
    }
    expect(await aidlc(model, "park")).toMatchObject({ kind: "parked" });
    expect(await conduct(model, "restore")).toMatchObject({ kind: "run-stage", intent });
    expect((await aidlc(model, "abandon")).message).toContain(intent);
  });
  expect(session.dialogs).toEqual([]);
});

test("a request full of shell syntax arrives as text, and nothing in it runs", async () => {
  const project = buggyProject();
  const session = await startSession(project);
  const request = [
    `fix "TypeError: can't read 'x'" in \`touch backticks\` and $(touch substitution) !\`touch inline\``,
    "# at page ($0, $HOME, ${CLAUDE_SESSION_ID}) \\ ; touch list && echo 落ちる > redirect",
  ].join("\n");

  expect(await session.type(`/aidlc ${request}`, begin)).toMatchObject({ kind: "run-stage", request });
  expect(["backticks", "substitution", "inline", "list", "redirect"].filter((file) => project.has(file))).toEqual([]);
  expect(session.dialogs).toEqual([]);
});

test("every path that a stage or a gate offers opens with no dialog", async () => {
  const knowledge = {
    [`${SPACE}/knowledge/aidlc-shared/用語 集.md`]: "A page holds `size` items.\n",
    [`${SPACE}/knowledge/aidlc-developer-agent/slices.md`]: "The end of a slice is exclusive.\n",
  };
  const project = buggyProject(knowledge);
  const session = await startSession(project);
  async function expectToOpen(model, paths) {
    for (const path of paths) {
      const lastLine = project.read(path).trim().split("\n").at(-1);
      expect(await read(model, path), path).toMatchObject({ isError: false, text: expect.stringContaining(lastLine) });
    }
  }

  await session.type(`/aidlc ${REQUEST}`, reachGate);
  await session.type("approve", async (model) => {
    const stage = await conduct(model, "next");
    expect(stage.inline_context_paths).toEqual(expect.arrayContaining(Object.keys(knowledge)));
    expect(model.request.text).not.toContain("The end of a slice is exclusive.");
    await expectToOpen(model, [stage.stage_file, ...stage.rules_in_context, ...stage.inline_context_paths]);

    project.write({ "src/app.js": "export const one = 2;\n" });
    await expectToOpen(model, [(await finish(model, stage)).diff_file]);
  });
  expect(session.dialogs).toEqual([]);
});

test("commands and guards follow the shell into a sub-folder", async () => {
  const session = await startSession(buggyProject());
  await session.type(`/aidlc ${REQUEST}`, async (model) => {
    await bash(model, "cd src");
    const stage = await begin(model);
    expect(stage.context_warnings).toEqual([expect.stringContaining("from your shell is ..")]);
    expect(await finish(model, stage)).toMatchObject({ topic: "gate" });
    expect((await bash(model, "echo > page.js")).text).toContain("src/page.js is project code");
  });
  expect(session.dialogs).toEqual([]);
});

test("plan mode starts nothing, and the model is told why", async () => {
  const project = buggyProject();
  const session = await startSession(project, { permissionMode: "plan" });
  await session.type(`/aidlc ${REQUEST}`, async (model) => {
    expect(model.request.text).toMatch(/aidlc: .*plan mode/i);
    const start = await bash(model, "aidlc next --from-prompt --scope bugfix");
    expect(start).toMatchObject({ isError: true, text: expect.stringMatching(/aidlc: .*plan mode/i) });
  });
  expect(project.json("status", "--all").intents).toEqual([]);
  expect(session.dialogs).toEqual([]);
});

test("installed only as a dev dependency, commands and hooks work all the same", async () => {
  const project = buggyProject({ ".gitignore": "node_modules/\n", [`${SPACE}/memory/team.md`]: "Never guess.\n" });
  npmInstall(project.root, "--save-dev", packedTarball());
  const session = await startSession(project, { path: PATH_WITHOUT_AIDLC });

  await session.type("/aidlc --scope quick correct a typo", async (model) => {
    const stage = await begin(model);
    expect(stage).toMatchObject({ kind: "run-stage", context_warnings: [] });
    await delegate(model, "Look for the typo.");
    expect(session.subAgent.request.text).toContain("Never guess.");
    await finish(model, stage);
  });
  // Only the session-start hook puts `aidlc` on the shell's PATH, and that has to outlast both of these.
  await session.type("/compact");
  expect(await session.type("Go on.", (model) => conduct(model, "next"))).toMatchObject({ topic: "gate" });
  await session.type("/clear");
  await session.type("/aidlc", (model) => conduct(model, "next"));
  expect(await session.type("approve", (model) => conduct(model, "next"))).toMatchObject({ kind: "done" });
  expect(session.dialogs).toEqual([]);
});
