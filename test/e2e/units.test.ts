// Parallel units, from their worktrees to `done`. test/long/units.test.ts has the other cases.
import { expect, test } from "vitest";
import { SPACE } from "../support/project.ts";
import { runScripted } from "../support/scripted-run.ts";
import { label, swarmOf } from "../support/swarm.ts";
import { REQUIREMENTS } from "../support/units.ts";

test("a conflict stays in its worktree, and two units that pass apart must pass together", () => {
  const { project, session, swarm, build, report } = swarmOf(undefined, {
    gates: "A gate for each",
    setup: "touch installed",
  });
  const [cart, search] = swarm.units;
  expect(swarm).toMatchObject({ kind: "invoke-swarm", stage: "build", units: [{ unit: "cart" }, { unit: "search" }] });
  expect(project.has(`${cart.worktree}/installed`)).toBe(true);
  expect(project.read(`${cart.worktree}/${SPACE}/intents/${swarm.intent}/inception/require/requirements.md`)).toBe(
    REQUIREMENTS,
  );

  const inside = { agent_id: "a1", cwd: project.path(cart.worktree) };
  expect(session.edit(`${cart.worktree}/src/cart.js`, inside).denied).toBeUndefined();
  expect(session.edit("src/cart.js", inside).denied).toContain("worktrees");
  expect(session.shell(`aidlc report ${cart.report_token}`, inside).denied).toContain("main conversation");
  expect(session.shell(`rm -rf ${cart.worktree}`).denied).toContain("engine's own");

  const head = project.git("rev-parse", "HEAD");
  build(cart, { "src/app.js": "// cart\n", "src/cart.js": "// PORT\n" });
  build(search, { "src/app.js": "// search\n", "src/search.js": "// PORT\n" });
  project.remove(`${cart.worktree}/src/catalog.js`);
  project.write({ [cart.outputs[0]]: "## REMOVED Requirements: cart\n\n### Requirement: Never written\n" });
  expect(report(cart)).toMatchObject({ kind: "error", message: expect.stringContaining("cart") });
  expect(project.has("src/cart.js")).toBe(false);
  build(cart, {});
  expect(report(cart).units).toEqual([search]);
  expect([cart.worktree, "src/catalog.js", "src/cart.js"].map((path) => project.has(path))).toEqual([
    false,
    false,
    true,
  ]);

  expect(report(search)).toMatchObject({ code: "MERGE_CONFLICT", message: expect.stringContaining("src/app.js") });
  expect(report(search).code).toBe("MERGE_CONFLICT");
  build(search, { "src/app.js": "// cart and search\n" });
  expect(report(search)).toMatchObject({ code: "CHECK_FAILED", message: expect.stringContaining("port in use") });
  expect([project.read("src/app.js"), project.has("src/search.js")]).toEqual(["// cart\n", false]);

  build(search, { "src/search.js": "// search\n" });
  const rest = runScripted(session, report(search));
  expect(rest.map(label)).toEqual(["gate build cart", "gate build search", "done"]);
  // The first slice is committed already.
  expect(rest[2].commit.filter((path) => path.startsWith("src/"))).toEqual([
    "src/app.js",
    "src/cart.js",
    "src/search.js",
  ]);
  expect(project.read("src/app.js")).toBe("// cart and search\n");
  expect(project.git("worktree", "list").split("\n")).toHaveLength(1);
  expect(project.git("for-each-ref", "--format=%(refname) %(objectname)")).toBe(`refs/heads/main ${head}`);
  expect(project.git("diff", "--cached")).toBe("");
});
