import Ajv from "ajv";
import { expect, test } from "vitest";
import { Project, SPACE, scopeFile, stageFile, TWO_STAGES, tempProject } from "../support/project.ts";
import { runScripted } from "../support/scripted-run.ts";
import { rulesIn, Session } from "../support/session.ts";

const states = (session) => Object.fromEntries(session.status().stages.map(({ slug, state }) => [slug, state]));
const start = (session, scope, request = "add an export, and release it") =>
  session.call("next", request, "--scope", scope);
const upTo = (session, first, stage) => runScripted(session, first, (each) => each.stage === stage).at(-1);

test("the engine does the mechanical stages, and new code has nothing to reverse-engineer", () => {
  const project = new Project();
  project.git("init");
  project.cli(["init"]);
  const session = Session.started(project);
  const first = session.begin("express", "家計簿アプリを作って");
  expect(first).toMatchObject({
    stage: "requirements-analysis",
    mode: "inline",
    depth: "minimal",
    language: "Japanese",
  });
  expect(Object.keys(first.skip_when)).toEqual(["deployment-pipeline", "deployment-execution", "observability-setup"]);
  expect(project.read(first.stage_file)).not.toContain("gate:");
  expect(project.read(first.inline_context_paths.at(-1))).toContain("New code");
  expect(states(session)).toMatchObject({ "workspace-detection": "done", "reverse-engineering": "skipped" });
  expect(session.dispatch("Look.").input.prompt).toContain("in Japanese");
  expect(session.hook("SessionStart", { source: "compact" }).context).toContain("Japanese");
});

test("reverse engineering covers the packages concerned, is kept per space, and is redone only for what changed", () => {
  const project = tempProject({
    "packages/billing/package.json": '{"dependencies":{"@google-cloud/storage":"1"}}',
    "packages/billing/index.ts": "one\n",
    "packages/search/go.mod": "",
    "packages/search/main.go": "",
  });
  const begin = (id) => Session.started(project, id).begin("express", `add refunds to billing (${id})`);
  const first = begin("a");
  const notes = `${SPACE}/codebase/packages--billing.md`;
  expect(first).toMatchObject({
    mode: "subagent",
    support_agents: ["aidlc-architect-agent"],
    survey: [{ package: "packages/billing", notes }],
  });
  expect(project.read(first.inline_context_paths.at(-1))).toMatch(
    /billing: TypeScript[\s\S]*search: Go[\s\S]*provider: gcp/,
  );
  project.write({ [notes]: "Bills people.\n" });
  new Session(project, "a").finish(first);

  project.write({ "packages/search/main.go": "changed\n" });
  expect(begin("b")).toMatchObject({
    stage: "requirements-analysis",
    inline_context_paths: expect.arrayContaining([notes]),
  });
  project.write({ "packages/billing/index.ts": "two\n" });
  expect(begin("c").survey).toEqual([{ package: "packages/billing", notes, changed: ["packages/billing/index.ts"] }]);

  const cloud = upTo(Session.started(project, "d"), start(new Session(project, "d"), "infra"), "infrastructure-design");
  expect(cloud.inline_context_paths.filter((path) => /(aws|gcp|azure)\.md$/.test(path))).toEqual([
    expect.stringContaining("gcp.md"),
  ]);
});

test("only a person skips a stage, and a skipped stage's gate still opens", () => {
  const project = tempProject();
  const session = Session.started(project);
  const stage = upTo(session, start(session, "poc"), "build-and-test");
  expect(session.call("next", "--skip", stage.stage).code).toBe("USAGE");
  const ask = session.call("next", "--skip", stage.stage, "--reason", "a throwaway");
  expect(ask).toMatchObject({ reserved: true, question: expect.stringContaining("skips build-and-test: a throwaway") });
  expect(session.call("answer", ask.id, "Approve").code).toBe("PERSON_ONLY");
  expect(session.approve()).toMatchObject({
    topic: "gate",
    question: expect.stringMatching(
      /^Approve "code-generation", with intent-capture, reverse-engineering, requirements-analysis\?/,
    ),
    artifacts: expect.objectContaining({ length: 4 }),
  });
  expect(session.approve().kind).toBe("done");
  expect(session.status().stages.at(-1)).toMatchObject({ state: "skipped", reason: "a throwaway" });
  expect(project.json("verify").ok).toBe(true);
});

test("mid-way a stage can be added, the scope changed, and an earlier stage reopened", () => {
  const session = Session.started(tempProject());
  upTo(session, start(session, "express"), "code-generation");
  const adding = session.call("next", "--add", "functional-design");
  expect(session.follow(session.call("answer", adding.id, "apply")).stage).toBe("functional-design");

  expect(session.call("next", "--replan", "--scope", "refactor").question).toContain("scope from express to refactor");
  session.approve();
  expect(session.status().scope).toBe("refactor");
  expect(states(session)).not.toHaveProperty("deployment-execution");
  expect(session.follow(session.call("revise", "--stage", "requirements-analysis", "--note", "drop R2")).stage).toBe(
    "requirements-analysis",
  );
  expect(states(session)["code-generation"]).toBe("stale");
});

test("a composed route is validated, and runs only once a person accepts it; one stage can run alone", () => {
  const session = Session.started(tempProject());
  expect(session.call("next", "work", "--stages", "code-generation")).toMatchObject({
    code: "UNKNOWN_INPUT",
    fix: expect.stringContaining("requirements-analysis"),
  });
  const ask = session.call("next", "work", "--stages", "code-generation,requirements-analysis");
  expect(ask).toMatchObject({
    topic: "route",
    reserved: true,
    question: expect.stringMatching(/requirements-analysis[\s\S]*code-generation/),
  });
  session.pick(ask, "Do not start");
  expect(session.call("restore").topic).toBe("route");
  expect(session.approve().stage).toBe("requirements-analysis");
  session.call("abandon");

  session.prompt("/aidlc --stage incident-response plan for outages");
  const alone = session.next("--from-prompt");
  expect(alone).toMatchObject({ stage: "incident-response", request: "plan for outages" });
  expect([session.finish(alone).topic, session.approve().kind]).toEqual(["gate", "done"]);
});

test("depth sets the outputs, and config the gates", () => {
  const project = tempProject();
  const compiled = (...args) => project.json("compile", "--scope", "feature", ...args).stages;
  const gates = () =>
    compiled()
      .filter(({ gate }) => gate)
      .map(({ phase }) => phase);
  expect(compiled("--depth", "comprehensive").some(({ outputs }) => outputs.length > 1)).toBe(true);
  expect(gates()).toEqual(["ideation", "inception", "construction", "operation"]);
  project.write({ "aidlc/config.yaml": "gates: end\n" });
  expect(gates()).toEqual(["operation"]);
  project.write({ "aidlc/config.yaml": "gates: stage\n" });
  expect(gates()).toHaveLength(30);
});

test("a stage that deploys waits for a person, and is skipped if they say so or none is there", () => {
  const project = tempProject();
  const session = Session.started(project);
  const ask = upTo(session, start(session, "express"), "deployment-execution");
  expect(ask).toMatchObject({ topic: "go-ahead", reserved: true });
  for (const option of ask.options) expect(session.call("answer", ask.id, option).code).toBe("PERSON_ONLY");
  session.prompt("skip this stage.");
  expect(session.next().stage).toBe("observability-setup");

  const unattended = new Session(project, "unattended");
  unattended.hook("SessionStart", { source: "startup" }, { AIDLC_UNATTENDED: "1" });
  expect(unattended.next("release it", "--stage", "deployment-execution")).toMatchObject({
    kind: "done",
    message: expect.stringContaining("Skipped: deployment-execution"),
  });
  expect(states(unattended)).toEqual({ "deployment-execution": "skipped" });
});

test("a reviewer gets two rounds, and then the person sees what is left, gate or no gate", () => {
  const project = tempProject({
    [`${SPACE}/agents/critic.md`]: "You doubt.",
    [`${SPACE}/stages/draft.md`]: stageFile({ outputs: ["draft.md"], reviewer: "critic" }),
    [`${SPACE}/scopes/mine.md`]: scopeFile(["draft"]),
  });
  const session = Session.started(project);
  const draft = session.begin("mine");
  const review = session.finish(draft);
  expect(review).toMatchObject({ kind: "review", agent: "critic", artifacts: draft.outputs, round: 1 });
  expect(session.dispatch("Review.", "critic").input.prompt).toContain("stage:draft");
  expect(session.call("report", review.report_token).code).toBe("OUTPUT_MISSING");

  const again = session.finish(review, "- [x] settled\r\n- [ ] no limits\r\n```\n- [ ] quoted\n```");
  expect(again).toMatchObject({ kind: "run-stage", revision: expect.stringContaining(review.outputs[0]) });
  expect(session.call("report", draft.report_token).code).toBe("BAD_TOKEN");
  const gate = session.finish(session.finish(again), "> * [ ]\nstill no limits\n");
  expect(gate).toMatchObject({
    topic: "gate",
    question: expect.stringMatching(/Open after review, in \S+:\n- still no limits/),
  });
  expect(session.approve().kind).toBe("done");

  expect(session.finish(session.finish(session.begin("mine", "another")), "No findings.\n").kind).toBe("done");
  project.cli(["init"]);
  expect(project.read(".claude/agents/critic.md")).toContain(`${SPACE}/agents/critic.md`);
});

test("a question holds its stage until it is answered, in chat or in the file, and later stages get the answers", () => {
  const project = tempProject(TWO_STAGES);
  const session = Session.started(project);
  const sketch = session.begin("two");
  const file = sketch.questions_file;
  project.write({
    [file]: "# Questions\r\n## Which store?\r\n**Recommended:** SQLite\r\n## 期限は？\r\n推奨：なし\r\n回答：\r\n",
  });
  const first = session.finish(sketch);
  expect(first).toMatchObject({ topic: "question", question: "Which store?", options: ["SQLite"], reserved: false });
  expect(session.call("answer", first.id, "Postgres, $(please)").question).toBe("期限は？");
  project.write({ [file]: `${project.read(file)}来週\r\n` });
  expect(project.read(file)).toContain("SQLite\r\nAnswer: Postgres, $(please)\r\n");
  session.finish(session.next());
  expect(session.approve().inline_context_paths.at(-1)).toBe(file);
});

test("practices become rules only when a person accepts them", () => {
  const project = tempProject();
  const session = Session.started(project);
  const stage = upTo(session, start(session, "infra"), "practices-discovery");
  const ask = session.finish(stage, "- Not a rule.\n## Proposed rules\n- Handlers return errors\n  (11 of 12).\n");
  expect(ask).toMatchObject({
    reserved: true,
    question: expect.stringMatching(/project\.md\?\n- Handlers return errors \(11 of 12\)\.$/),
  });
  expect(project.read(`${SPACE}/memory/project.md`)).not.toContain("Handlers");
  expect(rulesIn(session.approve().steering)[`${SPACE}/memory/project.md`]).toContain(
    "- Handlers return errors (11 of 12).",
  );
});

test("a team's output must follow its schema, and `aidlc schema` describes what people write", () => {
  const project = tempProject({
    [`${SPACE}/stages/risks.md`]: stageFile({
      outputs: ["risks.json"],
      schemas: { "risks.json": "risks.schema.json" },
    }),
    [`${SPACE}/scopes/mine.md`]: scopeFile(["risks"]),
  });
  expect(project.json("compile")).toMatchObject({ code: "BAD_FILE", file: `${SPACE}/stages/risks.schema.json` });
  project.write({
    [`${SPACE}/stages/risks.schema.json`]: '{"required":["due"],"properties":{"due":{"format":"date"}}}',
  });
  const session = Session.started(project);
  const stage = session.begin("mine");
  expect(session.finish(stage, "{ torn").code).toBe("OUTPUT_INVALID");
  expect(session.finish(stage, '{"due":"soon"}')).toMatchObject({
    code: "OUTPUT_INVALID",
    file: stage.outputs[0],
    message: expect.stringContaining('/due must match format "date"'),
  });
  expect(session.finish(stage, '\uFEFF{"due":"2027-01-31"}').kind).toBe("done");

  const fits = (name, value) => new Ajv({ strict: false }).validate(project.json("schema", name), value);
  expect([
    fits("stage", { phase: "inception", agent: "a" }),
    fits("config", { adr: {} }),
    fits("directive", JSON.parse(session.printed[0])),
  ]).toEqual([true, true, true]);
  expect([
    fits("stage", { phase: "inception" }),
    fits("config", { gaurd: "off" }),
    fits("scope", { stages: ["a"], gates: "never" }),
  ]).toEqual([false, false, false]);
});

test("no change of plan lets work reach done without a gate showing it", () => {
  const project = tempProject();
  const session = Session.started(project);
  runScripted(session, start(session, "poc"));
  const deeper = session.call("next", "--add", "nfr-requirements", "--depth", "comprehensive");
  const added = session.follow(session.call("answer", deeper.id, "apply"));
  const gate = runScripted(session, added, ({ topic }) => topic === "gate").at(-1);
  expect(gate.artifacts).toEqual(expect.arrayContaining(added.outputs));
  expect(session.approve().kind).toBe("done");

  session.begin("quick", "a typo");
  project.write({ "src/app.js": "edited\n" });
  expect(session.call("next", "--skip", "quick-change", "--reason", "done already").code).toBe("UNSEEN_CHANGES");
  project.write({ [`${SPACE}/scopes/quick.md`]: scopeFile(["diagnose"]) });
  expect(session.call("next", "--replan")).toMatchObject({
    reserved: true,
    question: expect.stringContaining("removes quick-change"),
  });
});

test("a go-ahead says what no gate has shown, and does not outlast going back", () => {
  const project = tempProject({ "aidlc/config.yaml": "gates: end\n" });
  const session = Session.started(project);
  const coding = upTo(session, start(session, "express"), "code-generation");
  project.write({ "src/app.js": "edited\n" });
  expect(upTo(session, coding, "deployment-execution").question).toMatch(
    /Not approved yet: .*code-generation.*\n.*src\/app.js \+1 -1/,
  );
  session.prompt("approve");
  const again = session.call("revise", "--stage", "code-generation", "--note", "rewrite");
  expect(upTo(session, again, "deployment-execution").topic).toBe("go-ahead");
});
