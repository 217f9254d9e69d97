import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { SPACE, TWO_STAGES, tempProject } from "../support/project.ts";
import { Session } from "../support/session.ts";

function atGate() {
  const project = tempProject(TWO_STAGES);
  const session = Session.started(project);
  const sketch = session.begin("two");
  project.commit();
  session.finish(sketch);
  project.commit();
  return { project, session, intent: sketch.intent, files: project.logFiles(sketch.intent) };
}

test("a torn last line is dropped, and CRLF or a trailing blank is no damage", () => {
  const { project, session, files } = atGate();
  project.write({
    [files[0]]: project.read(files[0]).replaceAll("\n", " \r\n"),
    [files[1]]: `${project.read(files[1])}{"v":1,"se`,
  });
  expect(session.approve().stage).toBe("build");
});

test("other damage is named and never overwritten, and its fix works", () => {
  const { project, session, files } = atGate();
  const [first, second] = files;
  const damages = [
    () => project.write({ [second]: project.read(second).replace("StageReported", "GateApproved") }),
    () => project.write({ [first]: `${project.read(first).split("\n")[0]}\n` }),
    () => project.write({ [second]: `<<<<<<< HEAD\n${project.read(second)}` }),
    () => project.remove(first),
  ];
  for (const damage of damages) {
    damage();
    const before = project.git("diff");
    const error = session.call("next");
    expect(error).toMatchObject({ code: "LOG_DAMAGED", file: second });
    session.prompt("approve");
    expect(session.status().problem.code).toBe("LOG_DAMAGED");
    expect(project.json("doctor").problems).toMatchObject([{ code: "LOG_DAMAGED" }]);
    expect(project.git("diff")).toBe(before);
    project.run("sh", ["-c", /`(aidlc doctor --fix)`/.exec(error.fix)[1]]);
    expect(session.call("next").topic).toBe("gate");
  }
});

test("the loss of the newest events, which leaves a log whole, is found with git's help", () => {
  const { project, session, intent, files } = atGate();
  const log = `${SPACE}/intents/${intent}/events`;
  for (const lose of [() => project.write({ [files[1]]: "" }), () => project.remove(log)]) {
    lose();
    expect(project.json("doctor").problems.at(-1)).toMatchObject({ code: "LOG_DAMAGED", file: files[1] });
    expect(project.json("doctor", "--fix").problems).toEqual([]);
    expect(project.git("diff")).toBe("");
  }
  expect(session.call("next").topic).toBe("gate");

  project.git("rm", files[1]);
  expect(project.json("doctor", "--fix").repaired).toEqual([]);
});

test("doctor names a git that cannot read the repository, and a link to nothing", () => {
  const project = tempProject({}).write({ ".git/index": "rubbish" });
  const links = ["aidlc/config.yaml", `${SPACE}/memory/phases`];
  for (const link of links) symlinkSync("gone", project.path(link));
  expect(project.json("doctor").problems).toMatchObject([
    ...links.map((file) => ({ code: "FILE_MISSING", file })),
    { code: "GIT_FAILED" },
  ]);
  expect(new Session(project).begin("quick").code).toBe("FILE_MISSING");
});

test("an intent goes on after its space is renamed, under that space's rules", () => {
  const { project, session } = atGate();
  project.git("mv", SPACE, "aidlc/spaces/shop");
  session.next();
  expect(session.approve()).toMatchObject({
    code: "FILE_MISSING",
    fix: expect.stringContaining("renamed, run `aidlc next --replan`"),
  });
  const stage = session.follow(session.call("answer", session.next("--replan").id, "apply"));
  expect(stage.rules_in_context).toEqual(["aidlc/spaces/shop/memory/org.md"]);
});

test("a damaged intent can still be parked and abandoned", () => {
  const { project, session, files } = atGate();
  project.write({ [files[1]]: "rubbish\n" });
  expect(session.call("park").kind).toBe("parked");
  expect(session.edit("src/app.js").stdout).toBe("");
  session.call("abandon");
  expect(session.status().state).toBe("abandoned");
  expect(project.read(files[1])).toBe("rubbish\n");
  expect(session.begin("quick").kind).toBe("run-stage");
});

test("a newer format is refused untouched", () => {
  const { project, session, intent, files } = atGate();
  project.write({ [files[1]]: `${project.read(files[1])}{"v":2,"seq":99}\n` }).commit();
  expect(session.call("next")).toMatchObject({ code: "NEWER_FORMAT", fix: "Upgrade aidlc." });
  expect(session.call("park").kind).toBe("print");
  expect(session.edit("src/app.js").stdout).toBe("");
  expect(project.logFiles(intent)).toEqual(files);
  expect(project.git("diff")).toBe("");
});

test("losing the local folder costs only the tokens", () => {
  const { project, session } = atGate();
  const build = session.approve();
  project.remove("aidlc/.local");
  expect(session.finish(build).code).toBe("BAD_TOKEN");
  expect(session.finish(session.next()).stage).toBe("build");
});
