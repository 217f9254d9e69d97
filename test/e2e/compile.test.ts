import { expect, test } from "vitest";
import { SPACE, scopeFile, stageFile, TWO_STAGES, tempProject } from "../support/project.ts";
import { Session } from "../support/session.ts";

const slugs = (graph) => graph.stages.map(({ slug }) => slug);

test("orders by requirement, then phase, and gives each stage its layers", () => {
  const project = tempProject({
    [`${SPACE}/stages/ship.md`]: stageFile({ phase: "operation" }),
    [`${SPACE}/stages/first.md`]: stageFile({}),
    [`${SPACE}/stages/unused.md`]: stageFile({ requires: ["first"] }),
    [`${SPACE}/stages/second.md`]: stageFile({ requires: ["unused"] }),
    [`${SPACE}/scopes/mine.md`]: scopeFile(["ship", "second", "first"]),
    [`${SPACE}/memory/phases/operation.md`]: "Deploy on weekdays.",
  });
  const graph = project.json("compile", "--scope", "mine");
  expect(slugs(graph)).toEqual(["first", "second", "ship"]);
  const common = ["org", "team", "project"].map((scope) => ({ path: `${SPACE}/memory/${scope}.md`, scope }));
  expect(graph.stages[0].rules_in_context).toEqual(common);
  expect(graph.stages[2].rules_in_context).toEqual([
    ...common,
    { path: `${SPACE}/memory/phases/operation.md`, scope: "phase" },
  ]);
  expect(slugs(project.json("compile"))).toEqual(expect.arrayContaining(["unused", "diagnose", "fix", "quick-change"]));
  expect(project.clone().cli(["compile", "--json"]).stdout).toBe(project.cli(["compile", "--json"]).stdout);
});

test("a team's file replaces the shipped one, however it was saved", () => {
  const project = tempProject({
    [`${SPACE}/Stages/Fix.MD`]:
      "\uFEFF\r\n# Ours\r\n---\r\nPhase： Operation\r\nagent: 職人\r\nrequires:\r\n\t- Diagnose\r\nedits-code: yes\r\noutputs: 結果.md\r\n---\r\nDo it.",
    [`${SPACE}/agents/職人.md`]: "You are careful.",
  });
  expect(project.json("compile", "--scope", "bugfix").stages[1]).toMatchObject({
    slug: "fix",
    phase: "operation",
    agent: "職人",
    requires: ["diagnose"],
    edits_code: true,
    outputs: ["結果.md"],
  });
});

test("refuses a faulty method with the file, the line and a fix", () => {
  const project = tempProject(TWO_STAGES);
  const cases = [
    ["stages/x.md", stageFile({ phase: "incepton" }), "UNKNOWN_PHASE", 2, 'Did you mean "inception"'],
    ["stages/x.md", stageFile({ agent: "aidlc-develper-agent" }), "UNKNOWN_AGENT", 3, '"aidlc-developer-agent"?'],
    ["stages/x.md", stageFile({ requires: ["biuld"] }), "UNKNOWN_STAGE", 4, 'Did you mean "build"'],
    ["scopes/x.md", "---\nstages:\n  - sketch\n  - bild\n---\n", "UNKNOWN_STAGE", 4, 'Did you mean "build"'],
    ["scopes/x.md", scopeFile(["sketch", "sketch"]), "DUPLICATE", 2, "listed twice"],
    ["stages/x.md", stageFile({ requires: ["x"] }), "CYCLE", 4, "x → x"],
    ["stages/x.md", stageFile({ gaet: true }), "BAD_FRONT_MATTER", 4, 'Did you mean "gate"'],
    ["stages/x.md", stageFile({ gate: "perhaps" }), "BAD_FRONT_MATTER", 4, "true or false"],
    ["stages/x.md", stageFile({ outputs: ["../../x.md"] }), "BAD_FRONT_MATTER", 4, "inside the stage's folder"],
    ["stages/x.md", "---\nphase: inception\noutputs: [a\n---\n", "BAD_FRONT_MATTER", 3, "not valid YAML"],
    ["stages/x.md", "---\nphase: inception\n---\n", "BAD_FRONT_MATTER", 2, '"agent" is missing'],
    ["stages/x.md", "Only prose.", "BAD_FRONT_MATTER", 1, "must start with front matter"],
  ];
  for (const [name, text, code, line, words] of cases) {
    const file = `${SPACE}/${name}`;
    const { stdout, status } = project.write({ [file]: text }).cli(["compile", "--json"]);
    const error = JSON.parse(stdout);
    expect({ status, ...error }).toMatchObject({ status: 1, kind: "error", code, file, line });
    expect(`${error.message} ${error.fix}`).toContain(words);
    project.remove(file);
  }
  project.write({ [`${SPACE}/stages/sketch.md`]: stageFile({ requires: ["build"] }) });
  expect(project.json("compile").code).toBe("CYCLE");
  expect(project.cli(["compile"]).stderr).toContain("sketch → build → sketch");
  project.write({ ...TWO_STAGES, [`${SPACE}/stages/ｂｕｉｌｄ.md`]: stageFile({}) });
  expect(project.json("compile").code).toBe("DUPLICATE");
});

test("refuses more than 500 stages", () => {
  const files = Object.fromEntries(Array.from({ length: 501 }, (_, n) => [`${SPACE}/stages/s${n}.md`, stageFile({})]));
  expect(tempProject().write(files).json("compile")).toMatchObject({
    code: "TOO_LARGE",
    message: expect.stringContaining("500"),
  });
});

test("an intent keeps its graph until a replan, which shows the difference first", () => {
  const project = tempProject(TWO_STAGES);
  const session = Session.started(project);
  const { intent } = session.begin("two");
  const frozen = () => JSON.parse(project.read(`${SPACE}/intents/${intent}/graph.json`));
  expect(frozen()).toEqual(project.json("compile", "--scope", "two"));

  project.write({
    [`${SPACE}/stages/notes.md`]: stageFile({ phase: "operation" }),
    [`${SPACE}/scopes/two.md`]: scopeFile(["sketch", "build", "notes"]),
    [`${SPACE}/memory/phases/inception.md`]: "Sketch on paper.",
  });
  // Rules are read afresh, and only the route is frozen.
  expect(session.next().rules_in_context).toEqual([`${SPACE}/memory/org.md`, `${SPACE}/memory/phases/inception.md`]);
  const ask = session.call("next", "--replan");
  expect(ask).toMatchObject({ kind: "ask", reserved: false, question: expect.stringContaining("adds stage notes") });
  expect(slugs(frozen())).toEqual(["sketch", "build"]);

  expect(session.follow(session.call("answer", ask.id, ask.options[0])).rules_in_context).toHaveLength(2);
  expect(slugs(frozen())).toEqual(["sketch", "build", "notes"]);
});

test("only a person can take a gate or a guard away", () => {
  const project = tempProject(TWO_STAGES);
  const session = Session.started(project);
  const sketch = session.begin("two");
  const graphFile = `${SPACE}/intents/${sketch.intent}/graph.json`;
  project.write({ [graphFile]: project.read(graphFile).replaceAll('"gate": true', '"gate": false') });
  expect(session.finish(sketch).topic).toBe("gate");
  expect(project.json("doctor").problems).toMatchObject([{ code: "GRAPH_CHANGED" }]);

  project.write({
    [`${SPACE}/stages/sketch.md`]: stageFile({ outputs: ["sketch.md"] }),
    "aidlc/config.yaml": "guard: off",
  });
  expect(session.edit("src/app.js").denied).toBeDefined();
  const ask = session.call("next", "--replan");
  expect(ask).toMatchObject({
    reserved: true,
    question: expect.stringMatching(/sketch will no longer stop for your approval\n.*guard .* from deny to off/),
  });
  expect(session.call("answer", ask.id, ask.options[0]).code).toBe("PERSON_ONLY");
  expect(session.approve().stage).toBe("build");
});
