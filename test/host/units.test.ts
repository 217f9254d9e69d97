import { expect, test } from "vitest";
import { SPACE, tempProject } from "../support/project.ts";
import { LARGE_WORK, REQUIREMENTS, unitsDocument } from "../support/units.ts";
import { bash, begin, call, conduct, delegate, finish } from "./support/conductor.ts";
import { startSession } from "./support/session.ts";

const RULE = "Prices are whole cents, never floats.";

test("three units, two of them in worktrees, are built by sub-agents that have the rules, and merge", async () => {
  const project = tempProject({ ...LARGE_WORK, [`${SPACE}/memory/team.md`]: `${RULE}\n` });
  const session = await startSession(project);
  const builders = new Set();

  /** The sub-agent knows only its prompt, and what `work` has it read. */
  const build = (model, prompt, work) =>
    Promise.all([
      session.subAgent.play(async (agent) => {
        expect(agent.request.text).toContain(RULE);
        expect(agent.request.text.match(/AIDLC_DISPATCH_RULES_BEGIN sha256:\w+ stage:build /g)).toHaveLength(1);
        builders.add(agent.request.agentId);
        await work(agent);
      }),
      delegate(model, prompt, "aidlc-developer-agent"),
    ]);
  const save = (agent, file_path, content) => call(agent, "Write", { file_path, content });

  await session.type("/aidlc --scope large a shop", async (model) => {
    await finish(model, await finish(model, await begin(model), REQUIREMENTS), unitsDocument());
  });
  await session.type("approve", async (model) => {
    const slice = await conduct(model, "next");
    expect(slice).toMatchObject({ kind: "run-stage", unit: "catalog" });
    await build(model, slice.unit_note, (agent) => save(agent, project.path("src/catalog.js"), "// catalog\n"));
    await finish(model, slice);
  });
  expect(await session.type("approve", (model) => conduct(model, "next"))).toMatchObject({ topic: "unit-gates" });
  project.commit("The first slice");

  const gate = await session.type("One gate for all", async (model) => {
    const { kind, units } = await conduct(model, "next");
    expect([kind, units.map(({ unit }) => unit)]).toEqual(["invoke-swarm", ["cart", "search"]]);
    for (const { unit, brief } of units) {
      await build(model, `Read and follow ${brief}`, async (agent) => {
        const { text } = await call(agent, "Read", { file_path: project.path(brief) });
        const [, worktree] = /git worktree (.+?)\. Edit/.exec(text);
        const paths = [...text.matchAll(/- (\/.+)/g)].map(([, path]) => path);
        const output = paths.pop();
        const requirements = paths.find((path) => path.endsWith("requirements.md"));
        expect((await call(agent, "Read", { file_path: requirements })).text).toContain("R2");
        expect(await save(agent, project.path(`src/${unit}.js`), "// astray\n")).toMatchObject({ isError: true });
        expect(await save(agent, `${worktree}/src/${unit}.js`, `// ${unit}\n`)).toMatchObject({ isError: false });
        expect((await bash(agent, `cd "${worktree}" && ls src`)).text).toContain(`catalog.js`);
        await save(agent, output, "Built.\n");
      });
    }
    expect(project.git("status", "--porcelain", "src")).toBe("");
    await conduct(model, `report ${units[1].report_token}`);
    return conduct(model, `report ${units[0].report_token}`);
  });
  expect(gate.question).toMatch(/src\/cart.js.*src\/search.js/);
  expect(await session.type("approve", (model) => conduct(model, "next"))).toMatchObject({ kind: "done" });
  expect(["catalog", "cart", "search"].map((unit) => project.read(`src/${unit}.js`)).join("")).toBe(
    "// catalog\n// cart\n// search\n",
  );
  expect(builders.size).toBe(3);
  expect(project.git("worktree", "list").split("\n")).toHaveLength(1);
  expect(session.dialogs).toEqual([]);
});
