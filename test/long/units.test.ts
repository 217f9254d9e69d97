import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ownCheckout } from "../../engine/dashboard/data/checkouts.ts";
import { pendingAt } from "../../engine/dashboard/data/review.ts";
import { refusedFor } from "../support/checks.ts";
import { CLEAN_ENV, SPACE, tempFolder, tempProject } from "../support/project.ts";
import { runScripted } from "../support/scripted-run.ts";
import { Session } from "../support/session.ts";
import { label, swarmOf } from "../support/swarm.ts";
import { LARGE_WORK, REQUIREMENTS, unitsDocument } from "../support/units.ts";

const statesOf = (session) => Object.fromEntries(session.status().units.map(({ name, state }) => [name, state]));

test("units run in turn, each on its own slice, and an edited requirement stales only the unit that cites it", () => {
  const project = tempProject(LARGE_WORK);
  const session = Session.started(project);
  const long = `${REQUIREMENTS}\n${"Everyone reads this. ".repeat(120)}\n`;
  const first = session.begin("larger", "a shop");
  const [requirements] = first.outputs;
  const cut = session.finish(first, long);

  const circle = session.finish(cut, unitsDocument({ a: ["b"], b: ["a"] }));
  expect(circle).toMatchObject({ code: "CYCLE", file: cut.outputs[0], line: 8 });
  session.finish(cut, unitsDocument({ catalog: [], cart: ["catalog"] }));
  // The person's own edit at the gate counts.
  project.write({ [cut.outputs[0]]: unitsDocument() });

  const slice = runScripted(session, session.approve(), ({ topic }) => topic === "unit-gates");
  expect(slice.map(label)).toEqual([
    "run-stage plan catalog",
    "run-stage build catalog",
    "gate build catalog",
    "unit-gates",
  ]);
  const choice = slice.at(-1);
  expect(session.call("answer", choice.id, "One gate for all").code).toBe("PERSON_ONLY");
  expect(choice.options).toEqual(["A gate for each", "One gate for all"]);
  expect(session.prompt("One gate for all, and commit it").context).toContain("not recorded");
  expect(session.prompt("one gate for all").toPerson).toBe("aidlc recorded your choice: One gate for all.");

  project.write({ "src/unsaved.js": "// Uncommitted code keeps the units in place.\n" });
  const rest = runScripted(session, session.next(), ({ stage }) => stage === "ship");
  expect(rest.map(label)).toEqual([
    "run-stage plan cart",
    "run-stage plan search",
    "run-stage build cart",
    "run-stage build search",
    "gate build search",
    "run-stage ship",
  ]);
  const [planCart, planSearch, , buildSearch, gate] = rest;
  expect(gate.artifacts).toEqual(expect.arrayContaining([...planCart.outputs, ...buildSearch.outputs]));
  expect(buildSearch.unit_note).toContain("R3");
  expect(buildSearch.inline_context_paths).toEqual(
    expect.arrayContaining([...planSearch.outputs, ...slice[1].outputs]),
  );
  expect(buildSearch.inline_context_paths.join()).not.toContain("cart");
  const read = project.read(buildSearch.inline_context_paths.find((path) => path.endsWith("requirements.md")));
  expect([/R1/, /R2/, /R3: Search/, /in cents/].map((words) => words.test(read))).toEqual([false, false, true, true]);

  project.write({ [requirements]: long.replace("adds up its prices", "adds up its prices and tax") });
  expect(label(session.next())).toBe("gate units-generation");
  session.pick(session.approve(), "Accept");
  const redo = session.next();
  expect(statesOf(session)).toEqual({ catalog: "done", cart: "stale", search: "done" });
  expect(
    runScripted(session, redo)
      .map(label)
      .filter((step) => !step.startsWith("stale")),
  ).toEqual([
    "run-stage plan cart",
    "run-stage build cart",
    "gate build search",
    "run-stage ship",
    "gate ship",
    "done",
  ]);
});

test("a unit is not merged when it breaks a test, whatever fails on the base or needs an ignored file", () => {
  const suite = `import assert from "node:assert";\nimport { readFileSync } from "node:fs";\nimport { test } from "node:test";
test("long broken", () => assert.fail("old"));
test("the app has the setting", () => assert.ok(readFileSync("src/app.js", "utf8").includes(readFileSync(".env", "utf8"))));\n`;
  const files = { ".gitignore": ".env\n", ".env": "one", "test/app.test.mjs": suite };
  const { swarm, build, report } = swarmOf(undefined, { test: "node --test", files });
  const [cart, search] = swarm.units;
  build(cart, { "src/app.js": "// cart\n" });
  expect(report(cart)).toMatchObject({
    ...refusedFor("COMMAND_FAILED"),
    message: expect.stringMatching(/is not merged. "test" fails .*: test\/app.test.mjs > the app has the setting\. /),
  });
  build(cart, { "src/app.js": "// one cart\n" });
  expect(report(cart).units).toEqual([search]);
});

test("a failing unit blocks only what depends on it, and can be retried, taken over or skipped", () => {
  const needs = { catalog: [], cart: [], search: [], checkout: ["cart"], facets: ["search"], hints: ["search"] };
  const { project, session, swarm, build, report } = swarmOf(needs);
  const [cart, search] = swarm.units;
  build(cart, { "src/cart.js": "// BROKEN\n" });
  expect(report(cart)).toMatchObject({ code: "CHECK_FAILED", fix: expect.stringContaining(cart.worktree) });
  build(search, { "src/search.js": "// search\n" });

  // What the engine has merged is uncommitted, and the next units start from it all the same.
  const [facets, hints] = report(search).units;
  expect(project.has(`${hints.worktree}/src/search.js`)).toBe(true);
  build(facets, { "src/facets.js": "// facets\n" });
  // An output may have been written below the worktree.
  project.write({ [`${hints.worktree}/${hints.outputs[0]}`]: "Built.\n" });
  report(facets);
  const ask = report(hints);
  expect(ask).toMatchObject({ topic: "unit-failed", unit: "cart", options: ["retry", "take over", "skip"] });
  expect(statesOf(session)).toMatchObject({ cart: "failed", checkout: "pending", facets: "done" });

  expect(session.follow(session.call("answer", ask.id, "retry")).units).toEqual([cart]);
  expect(project.read(cart.brief)).toContain("not ok 1 - broken");
  report(cart);
  expect(session.call("answer", session.next().id, "take over")).toMatchObject({
    kind: "print",
    message: expect.stringContaining(cart.worktree),
  });
  expect(session.next().code).toBe("CHECK_FAILED");

  expect(session.call("answer", session.next().id, "skip")).toMatchObject({ topic: "replan", reserved: true });
  const end = runScripted(session, session.approve());
  expect(end.map(label)).toEqual(["gate build hints", "done"]);
  expect(end[1].message).toContain(`Unmerged work is kept in ${cart.worktree}`);
  expect(statesOf(session)).toMatchObject({ cart: "skipped", checkout: "skipped", hints: "done" });
  expect([project.read(`${cart.worktree}/src/cart.js`), project.has("src/cart.js")]).toEqual(["// BROKEN\n", false]);
});

test("a requirement edited while units are out stales its unit before any unit's gate, and a merge loses nothing", async () => {
  const { project, session, swarm, build, report } = swarmOf(undefined, { gates: "Approve" });
  const [cart, search] = swarm.units;
  const edit = (text) =>
    project.write({ [`${SPACE}/intents/${swarm.intent}/inception/require/requirements.md`]: text });
  const beside = cart.outputs[0].replace("built.md", "notes.md");
  edit(REQUIREMENTS.replace("its prices", "its prices and tax"));

  build(search, { "src/search.js": "// search\n", "vendor/index.js": "// vendored\n", [`${SPACE}/idea.md`]: "Idea\n" });
  const vendor = `${search.worktree}/vendor`;
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Own"]]) project.git("-C", vendor, ...args);
  expect(report(search)).toMatchObject({
    code: "MERGE_CONFLICT",
    message: expect.stringContaining("git repository of its own: vendor"),
  });
  project.remove(`${vendor}/.git`);
  project.git("-C", search.worktree, "rm", "--cached", "vendor");
  report(search);
  expect(project.read("vendor/index.js")).toBe("// vendored\n");

  project.write({ installed: "the person's\n" });
  build(cart, { "src/cart.js": "// cart\n", ".gitignore": "", installed: "the unit's\n", [beside]: "Notes\n" });
  expect(report(cart)).toMatchObject({
    code: "MERGE_CONFLICT",
    message: expect.stringContaining("ignores in the project: installed"),
  });
  project.remove(`${cart.worktree}/installed`);
  build(cart, { ".gitignore": "installed\n" });
  expect(label(report(cart))).toBe("gate units-generation");
  expect([project.read("installed"), project.read(beside)]).toEqual(["the person's\n", "Notes\n"]);

  session.pick(session.approve(), "Accept");
  const gate = session.next();
  expect(gate.question).toContain(
    "Code: src/search.js +1 -0, vendor/index.js +1 -0\nFrom other units: src/cart.js, src/c",
  );
  const { review } = await pendingAt(ownCheckout(project.root), swarm.intent);
  expect(review.code.map(({ path }) => path)).toEqual(["src/search.js", "vendor/index.js"]);
  expect(review.ofOtherUnits.map(({ path }) => path)).toContain("src/cart.js");
  expect(session.approve().question).toContain("Stale: build@cart\n");
  const rest = runScripted(session, session.approve());
  expect(rest.map(label)).toEqual(["run-stage build cart", "gate build cart", "done"]);
  expect(rest[2].message).toContain(`Unmerged work is kept in ${search.worktree} `);
});

test("units that are redone apart are given their diffs by whole paths", () => {
  const { project, session, swarm, build, report } = swarmOf(undefined);
  const requirements = `${SPACE}/intents/${swarm.intent}/inception/require/requirements.md`;
  for (const unit of swarm.units) {
    build(unit, { [`src/${unit.unit}.js`]: "// built\n" });
    report(unit);
  }
  project.write({ [requirements]: REQUIREMENTS.replace("adds up", "sums").replace("letter ", "") });
  session.next();
  session.pick(session.approve(), "Accept");
  session.pick(session.next(), "Redo");
  const [, diff] = /existing work and (.*\.diff),/.exec(project.read(session.next().units[0].brief));
  expect(readFileSync(diff, "utf8")).toContain("+- R2: The cart sums its prices.");
});

test("after a crash in mid-merge, `aidlc next` finishes it", () => {
  const { project, session, swarm, build } = swarmOf(undefined);
  const [cart, search] = swarm.units;
  build(cart, { "src/cart.js": "// cart\n", "src/total.js": "// total\n" });
  build(search, { "src/search.js": "// search\n" });

  /** Runs a command with a git that kills its caller in place of the call that `words` matches. */
  const crash = (words, ...args) => {
    const real = project.run("sh", ["-c", "command -v git"]).stdout.trim();
    const folder = tempFolder();
    const script = `#!/bin/sh\ncase "$*" in ${words}) kill -9 $PPID; exit 1;; esac\nexec "${real}" "$@"\n`;
    writeFileSync(`${folder}/git`, script, { mode: 0o755 });
    const env = { AIDLC_SESSION: session.id, PATH: `${folder}:${CLEAN_ENV.PATH}` };
    expect(project.cli(args, { env }).signal).toBe("SIGKILL");
  };

  crash("*update-ref*HEAD", "report", cart.report_token);
  // As if the crash had come between two files.
  expect(project.read("src/cart.js")).toBe("// cart\n");
  project.remove("src/total.js");
  expect(session.next().units).toEqual([search]);
  expect(project.read("src/total.js")).toBe("// total\n");

  crash("*--no-edit*", "report", search.report_token);
  crash("*worktree\\ remove*", "next");
  expect(label(session.next())).toBe("gate build search");
  expect(project.git("status", "--porcelain", "--", "src")).toBe("?? src/cart.js\n?? src/search.js\n?? src/total.js");
  expect(project.git("worktree", "list").split("\n")).toHaveLength(1);
  expect(project.git("branch", "--list", "aidlc/*")).toBe("");
});
