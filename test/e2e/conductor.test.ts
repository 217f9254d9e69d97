import { expect, test } from "vitest";
import { Project, SPACE, TWO_STAGES, tempProject } from "../support/project.ts";
import { Session } from "../support/session.ts";

test("a bug fix goes from a typed request to done, which says what to commit", () => {
  const project = tempProject();
  const session = Session.started(project);
  const request = 'fix `page(2)`: it throws "$(boom)" and can\'t\n# recover';
  session.prompt(`/aidlc ${request}`);
  const ask = session.call("next", "--from-prompt", "--propose", "classic");
  expect(ask).toMatchObject({ kind: "ask", topic: "scope", reserved: false });
  expect(ask.options.slice(0, 3)).toEqual(["classic", "change", "bugfix"]);
  expect(session.call("next")).toEqual(ask);

  const diagnose = session.follow(session.call("answer", ask.id, "bugfix"));
  expect(diagnose).toMatchObject({
    stage: "diagnose",
    request,
    intent: expect.stringMatching(/^\d{6}-page-2-throws-\S*\w{4}$/),
  });
  expect(session.call("report", diagnose.report_token)).toMatchObject({
    code: "OUTPUT_MISSING",
    file: diagnose.outputs[0],
  });
  expect(session.finish(diagnose, "# Diagnosis\n<!-- later -->\n").code).toBe("OUTPUT_MISSING");
  session.finish(diagnose, "原因は境界の誤り。");

  const fix = session.approve();
  project.write({ "src/app.js": "export const one = 2;\n" });
  session.finish(fix);
  expect(session.approve()).toMatchObject({
    kind: "done",
    commit: [`${SPACE}/intents/${fix.intent}`, `${SPACE}/journal`, "src/app.js"],
  });
  expect(session.status()).toMatchObject({
    state: "done",
    scope: "bugfix",
    stages: [{ state: "done" }, { state: "done" }],
  });
  expect(project.git("rev-list", "--count", "HEAD")).toBe("1");
  expect(project.commit().run("git", ["grep", "-lF", project.root]).stdout).toBe("");
  expect(project.git("ls-files", "aidlc/.local")).toBe("");
  expect(session.call("next")).toMatchObject({ kind: "done", commit: [] });

  expect(session.follow(session.call("revise", "--note", "- rename it"))).toMatchObject({
    stage: "fix",
    revision: expect.stringContaining("- rename it"),
  });
});

test("the same request returns its intent, and another asks whether it is new work", () => {
  const project = tempProject();
  const session = Session.started(project);
  const { intent } = session.begin("quick", "誤字を直す");
  expect(intent).toContain("誤字を直す");
  expect(session.next("誤字を直す").intent).toBe(intent);

  const ask = JSON.parse(session.cli(["next", "-", "--scope", "quick"], { input: "bump the year\n" }).stdout);
  expect(ask).toMatchObject({ topic: "new-work", reserved: false });
  const answered = session.call("answer", ask.id, "new");
  expect(session.call("answer", ask.id, "new")).toEqual(answered);
  const second = session.follow(answered);
  expect(second.request).toBe("bump the year");

  const other = Session.started(project, "other");
  const which = other.call("next");
  expect(which.options.toSorted()).toEqual([intent, second.intent].sort());
  expect(other.follow(other.call("answer", which.id, intent)).intent).toBe(intent);
  expect(project.json("status", "--all").intents).toHaveLength(2);
});

test("parking or abandoning lifts the guards and keeps the files, until it is restored", () => {
  const project = tempProject(TWO_STAGES);
  const session = Session.started(project);
  const sketch = session.begin("two");
  project.write({ [sketch.outputs[0]]: "Half done." });
  for (const [verb, state] of [
    ["park", "parked"],
    ["abandon", "abandoned"],
  ]) {
    session.call(verb);
    expect(session.status().state).toBe(state);
    expect(session.edit("src/app.js").stdout + session.dispatch("Look.").stdout).toBe("");
    expect(session.call("report", sketch.report_token)).toMatchObject({ code: "INTENT_INACTIVE" });
    expect(session.follow(session.call("restore")).stage).toBe("sketch");
    expect(session.edit("src/app.js").denied).toBeDefined();
  }
  expect(session.call("report", sketch.report_token).topic).toBe("gate");
});

test("a cleared or forked session takes over from the last one in its host process", () => {
  const project = tempProject(TWO_STAGES);
  const { intent } = Session.started(project, "a", "100").begin("two");
  Session.started(project, "b", "200").begin("quick", "other work");

  for (const source of ["clear", "fork"]) {
    const heir = new Session(project, source, "100");
    expect(heir.hook("SessionStart", { source }).context).toContain(`takes over ${intent}`);
    expect(heir.next()).toMatchObject({ intent, steering: [{ part: 1 }] });
  }
  expect(Session.started(project, "fresh", "100").edit("src/app.js").stdout).toBe("");
});

test("in plan mode nothing starts, and the agent is told why", () => {
  const project = tempProject();
  const session = Session.started(project);
  const plan = { permission_mode: "plan" };
  expect(session.prompt("/aidlc --scope quick fix it", plan).context).toContain("plan mode");
  expect(session.shell("aidlc next --from-prompt", plan).denied).toContain("plan mode");
  expect(session.call("next", "--from-prompt").code).toBe("PLAN_MODE");
  expect(project.has(`${SPACE}/intents`)).toBe(false);

  expect(session.shell("aidlc next --from-prompt", { permission_mode: "default" }).denied).toBeUndefined();
  expect(session.next("--from-prompt")).toMatchObject({ stage: "quick-change", request: "fix it" });
});

test("wrong usage exits with 2, any other error with 1, and both stay small", () => {
  const session = Session.started(tempProject());
  const outcome = (...args) => {
    const { stdout, status } = session.cli(args);
    expect(Buffer.byteLength(stdout)).toBeLessThan(8000);
    return [status, JSON.parse(stdout).code];
  };
  expect(outcome("continue")).toEqual([2, "USAGE"]);
  expect(outcome("next", "--scop", "quick")).toEqual([2, "USAGE"]);
  expect(outcome("next", "work", "--scope", "語".repeat(30_000))).toEqual([1, "UNKNOWN_SCOPE"]);
  expect(outcome("next", "work", "--space", "../..")).toEqual([1, "UNKNOWN_SPACE"]);
  expect(outcome("next", "--intent", "../x")).toEqual([1, "UNKNOWN_INTENT"]);
  expect(outcome("next", "--from-prompt")).toEqual([1, "NO_PROMPT"]);
  expect(outcome("answer", "scope-1", "quick")).toEqual([1, "NOT_ASKED"]);
  expect(outcome("next")).toEqual([0, undefined]);
  expect(JSON.parse(new Project().cli(["next"]).stdout).code).toBe("NOT_INITIALIZED");
});

test("a long request is passed by path, and a sub-folder is told where paths start", () => {
  const project = tempProject();
  const session = Session.started(project);
  const request = `fix this\n${"at frame\n".repeat(9000)}end`;
  const first = session.call("next", request, "--scope", "quick");
  const stage = JSON.parse(session.cli(["continue", first.continue_token], { cwd: "src" }).stdout);
  expect(project.read(/is in (\S+)\)$/.exec(stage.request)[1])).toBe(request);
  expect(stage.context_warnings).toEqual([expect.stringMatching(/project root.* \.\.$/)]);
});
