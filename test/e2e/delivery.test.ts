import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { Project, SPACE, TWO_STAGES, tempProject } from "../support/project.ts";
import { rulesIn, Session } from "../support/session.ts";

const [ORG, TEAM, PROJECT, PHASE] = ["org", "team", "project", "phases/inception"].map(
  (name) => `${SPACE}/memory/${name}.md`,
);
const long = (word, sections) =>
  Array.from({ length: sections }, (_, n) => `## ${word} ${n}\r\n${`"${word}" 規則 😀\t`.repeat(60)}\r\n`).join("");
const BIG = { ...TWO_STAGES, [ORG]: long("org", 20), [TEAM]: long("team", 10) };

test("rules arrive whole and in layer order, under the cap, and only then the stage", () => {
  const project = tempProject({ ...BIG, [TEAM]: `\uFEFF${long("team", 30)}`, [PHASE]: "The last line." });
  const session = Session.started(project);
  const stage = session.begin("two");

  expect(Object.entries(rulesIn(stage.steering))).toEqual([
    [ORG, long("org", 20)],
    [TEAM, long("team", 30)],
    [PHASE, "The last line."],
  ]);
  expect(stage.steering.map(({ part, parts }) => `${part}/${parts}`)).toEqual(["1/4", "2/4", "3/4", "4/4"]);
  expect(stage.steering[0].precedence).toContain("later file wins");
  for (const line of session.printed) expect(Buffer.byteLength(line)).toBeLessThanOrEqual(20 * 1024);
  expect(session.printed.slice(0, -1).join("")).not.toContain("report_token");
  expect(stage).toMatchObject({ kind: "run-stage", rules_in_context: [ORG, TEAM, PHASE], context_warnings: [] });
  for (const token of [stage.report_token, stage.steering[0].continue_token])
    expect(token).toMatch(/^[a-z][\w.-]{40,63}$/);
});

test("a forged, foreign or outdated token changes nothing, and the latest call can be repeated", () => {
  const project = tempProject(BIG);
  const session = Session.started(project);
  const first = session.call("next", "work", "--scope", "two");
  const token = first.continue_token;
  const refused = (caller, ...args) => {
    const { stdout, status } = caller.cli(args);
    expect({ status, ...JSON.parse(stdout) }).toMatchObject({
      status: 1,
      code: "BAD_TOKEN",
      fix: expect.stringContaining("aidlc next"),
    });
  };
  const respelt = token.slice(0, -1) + String.fromCharCode(token.charCodeAt(token.length - 1) + 1);
  for (const forged of [respelt, token.replace("p2", "p4"), "nonsense"]) refused(session, "continue", forged);
  refused(session, "report", token);
  const other = Session.started(project, "other");
  other.call("next");
  refused(other, "continue", token);

  const second = session.call("continue", token);
  expect(session.call("continue", token)).toEqual(second);
  const stage = session.follow(second);
  refused(session, "continue", token);
  expect(project.events(stage.intent).map(({ type }) => type)).toEqual(["IntentStarted", "RulesDelivered"]);

  refused(Session.started(project.commit().clone()), "report", stage.report_token);
  const gate = session.finish(stage);
  const events = project.events(stage.intent);
  expect(session.call("report", stage.report_token).id).toBe(gate.id);
  expect(project.events(stage.intent)).toEqual(events);
  expect(project.run("find", ["aidlc/.local/key", "-perm", "600"]).stdout).not.toBe("");
});

test("an edit to a rule outdates the stage's tokens, and loses no work", () => {
  const project = tempProject(TWO_STAGES);
  const session = Session.started(project);
  const stage = session.begin("two");
  project.write({ [PROJECT]: "A new rule." });
  expect(session.finish(stage).code).toBe("BAD_TOKEN");
  const again = session.next();
  expect(rulesIn(again.steering)[PROJECT]).toBe("A new rule.");
  expect(session.call("report", again.report_token).topic).toBe("gate");
});

test("large rules go once per context, and again whenever they may have been lost", () => {
  const project = tempProject({ ...TWO_STAGES, [ORG]: long("org", 4), [TEAM]: "Be brief." });
  const session = Session.started(project);
  const sent = (...args) => Object.keys(rulesIn(session.next(...args).steering));
  session.call("next", "work", "--scope", "two");
  expect(sent(), "before run-stage nothing counts as received").toEqual([ORG, TEAM]);
  expect(session.next()).toMatchObject({ steering: [], rules_note: expect.stringContaining("--resend") });
  expect(sent("--resend")).toEqual([ORG, TEAM]);
  project.write({ [TEAM]: "Be briefer." });
  expect(sent()).toEqual([TEAM]);

  for (const source of ["compact", "resume"]) {
    expect(session.hook("SessionStart", { source }).context).toMatch(/stage "sketch".*aidlc next/);
    expect(sent()).toEqual([ORG, TEAM]);
  }
  const file = "aidlc/.local/sessions/session-session-1.json";
  project.write({
    [file]: JSON.stringify({ ...JSON.parse(project.read(file)), lastActive: Date.now() - 31 * 60_000 }),
  });
  expect(sent()).toEqual([ORG, TEAM]);

  const withoutHooks = new Session(project, "no-hooks");
  withoutHooks.next();
  expect(withoutHooks.next()).toMatchObject({
    steering: [{ part: 1 }],
    context_warnings: [expect.stringContaining("No aidlc hook")],
  });
  project.write({ "aidlc/config.yaml": "rules:\n  resend: always\n" });
  expect(sent()).toEqual([ORG, TEAM]);
});

test("after a compaction neither an edit nor a report goes through before the rules have come again", () => {
  const session = Session.started(tempProject());
  const stage = session.begin("quick");
  session.hook("SessionStart", { source: "compact" });
  expect(session.edit("src/app.js").denied).toContain("aidlc next");
  expect(session.edit("src/app.js", { agent_id: "sub" }).denied).toBeUndefined();
  expect(session.finish(stage)).toMatchObject({ kind: "run-stage", steering: [{ part: 1 }] });
  expect(session.call("report", stage.report_token).topic).toBe("gate");
});

test("a compaction between two parts starts the delivery again", () => {
  const session = Session.started(tempProject(BIG));
  const first = session.call("next", "work", "--scope", "two");
  session.hook("SessionStart", { source: "compact" });
  expect(session.call("continue", first.continue_token).code).toBe("BAD_TOKEN");
  expect(session.call("next").part).toBe(1);
});

test("a rule file that cannot be read stops the stage and every dispatch, with a fix that works", () => {
  const project = tempProject(TWO_STAGES);
  const session = Session.started(project);
  session.begin("two");
  const stops = (code) => {
    expect(session.call("next")).toMatchObject({ kind: "error", code, file: TEAM });
    expect(session.dispatch("Look.").denied).toContain(TEAM);
  };
  project.write({ [TEAM]: Buffer.from([0x8b, 0x4b, 0x91, 0xa5]) });
  stops("NOT_UTF8");
  project.write({ [TEAM]: Buffer.from("A rule.", "utf16le") });
  stops("NOT_UTF8");
  project.write({ [TEAM]: "x".repeat(2 ** 20 + 1) });
  stops("TOO_LARGE");
  project.remove(TEAM);
  symlinkSync(new Project().write({ "secret.md": "Secret." }).path("secret.md"), project.path(TEAM));
  stops("OUTSIDE_PROJECT");
  project.remove(TEAM);
  stops("FILE_MISSING");
  project.run("sh", ["-c", /`(git restore .*?)`/.exec(session.call("next").fix)[1]]);
  expect(session.next().kind).toBe("run-stage");
});

test("knowledge comes by path, in the fixed order, and a dropped file is offered at the next stage", () => {
  const project = tempProject(TWO_STAGES);
  const session = Session.started(project);
  const sketch = session.begin("two");
  expect(project.has(`${SPACE}/knowledge`)).toBe(true);

  const [own, shared] = ["aidlc-developer-agent/a.md", "aidlc-shared/用語 集.md"].map(
    (name) => `${SPACE}/knowledge/${name}`,
  );
  project.write({
    [own]: "KNOWLEDGE-TEXT",
    [shared]: "KNOWLEDGE-TEXT",
    [`${SPACE}/knowledge/aidlc-quality-agent/b.md`]: "No.",
  });
  symlinkSync("/nowhere", project.path(`${SPACE}/knowledge/aidlc-shared/out.md`));
  session.finish(sketch);
  const build = session.approve();

  expect(build.inline_context_paths).toEqual([
    "aidlc/.local/shipped/agents/aidlc-developer-agent.md",
    "aidlc/.local/shipped/knowledge/aidlc-shared/writing-for-a-gate.md",
    ...["apis-and-schemas", "reading-a-codebase", "safe-fixes", "writing-new-code"].map(
      (name) => `aidlc/.local/shipped/knowledge/aidlc-developer-agent/${name}.md`,
    ),
    shared,
    own,
    ...sketch.outputs,
  ]);
  for (const path of [build.stage_file, ...build.inline_context_paths]) expect(project.read(path)).not.toBe("");
  expect(build.context_warnings).toEqual([expect.stringContaining("out.md")]);
  expect(session.printed.join("")).not.toContain("KNOWLEDGE-TEXT");
});
