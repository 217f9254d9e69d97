import { expect, test } from "vitest";
import { Project, SPACE, tempProject } from "../support/project.ts";
import { Session } from "../support/session.ts";

const numbered = (...changes) => {
  const lines = Array.from({ length: 20 }, (_, n) => `line ${n}`);
  for (const [n, text] of changes) lines[n] = text;
  return `${lines.join("\n")}\n`;
};

const codeAt = (gate) => /Code: (.*)/.exec(gate.question)?.[1];

/** Mid-stage on a branch, with one line of its own changed, while the trunk has moved on in the same file. */
function midStage() {
  const project = tempProject({ "src/app.js": numbered() });
  project.git("branch", "work");
  project.write({ "src/app.js": numbered([18, "theirs"]), "theirs.js": "theirs\n" }).commit();
  project.git("switch", "work");
  const session = Session.started(project);
  const stage = session.begin("quick");
  project.write({ "src/app.js": numbered([1, "ours"]) });
  return { project, session, stage };
}

test.each([
  ["a stash", (project) => [project.git("stash", "-u"), project.git("stash", "pop")], ["src/app.js"]],
  ["a rebase", (project) => project.commit().git("rebase", "main")],
  ["a merge from the trunk", (project) => project.commit().git("merge", "main")],
  ["a renamed branch", (project) => project.commit().git("branch", "-m", "renamed")],
  ["a detached HEAD", (project) => project.commit().git("switch", "--detach")],
])("%s in mid-stage is harmless", (_, disturb, uncommitted = []) => {
  const { project, session, stage } = midStage();
  disturb(project);
  expect(codeAt(session.finish(stage))).toBe("src/app.js +1 -1");
  expect(session.approve()).toMatchObject({
    kind: "done",
    commit: [expect.any(String), `${SPACE}/journal`, ...uncommitted],
  });
  expect(project.git("status", "--porcelain", "aidlc"), "a committed log never changes").not.toMatch(/^.?M/m);
});

test("a gate and its approval survive a clean rebase", () => {
  const { project, session, stage } = midStage();
  const gate = session.finish(stage);
  project.commit().git("rebase", "main");
  expect(session.call("next").id).toBe(gate.id);
  session.approve();
  project.commit().git("rebase", "--force-rebase", "main");
  expect(Session.started(project.clone()).status().state).toBe("done");
});

test("parking while the newest events are stashed loses nothing", () => {
  const { project, session, stage } = midStage();
  project.commit();
  session.finish(stage);
  project.git("stash", "-u");
  expect(session.next().code).toBe("LOG_DAMAGED");
  session.call("park");
  project.git("stash", "pop");
  expect(session.call("restore").topic).toBe("gate");
});

test("lines that differed at the start are not the intent's, in a clone either", () => {
  const project = tempProject({ "src/app.js": numbered(), "old name.js": numbered() });
  project.git("switch", "-c", "work");
  project.write({ "earlier.js": "committed before\n" }).commit();
  project.write({ "src/app.js": numbered([2, "dirty secret"]), "scratch.txt": "untracked\n" });
  const session = Session.started(project);
  const stage = session.begin("quick");
  expect(project.run("grep", ["-rE", "dirty secret|scratch", "aidlc/spaces"]).stdout).toBe("");

  project.write({
    "src/app.js": numbered([2, "dirty secret"], [3, "ours"]),
    'odd "名前".js': numbered(),
    "logo.png": "\0\x01",
  });
  project.remove("old name.js");
  const expected = 'logo.png +0 -0, odd "名前".js +0 -0, src/app.js +1 -1';
  expect(codeAt(session.finish(stage))).toBe(expected);
  expect(project.git("diff", "--cached", "--name-only")).toBe("");
  const clone = project.commit().clone();
  clone.git("fetch", "origin", "main:main");
  clone.git("remote", "set-head", "origin", "main");
  expect(codeAt(Session.started(clone).call("next"))).toBe(expected);
});

test.each(["--rebase", "--no-rebase"])("on the trunk, its own commits count and those of a pull %s do not", (how) => {
  const upstream = tempProject({ "src/app.js": numbered() });
  const project = upstream.clone();
  project.write({ "unpushed.js": "before the start\n" }).commit();
  const session = Session.started(project);
  const stage = session.begin("quick");
  project.write({ "src/app.js": numbered([1, "ours"]) }).git("commit", "-am", "Ours");
  upstream.write({ "src/app.js": numbered([18, "theirs"]), "theirs.js": "theirs\n" }).commit();
  project.git("pull", how);
  expect(codeAt(session.finish(stage))).toBe("src/app.js +1 -1");
  project.git("switch", "--detach");
  expect(codeAt(session.call("next"))).toBe("src/app.js +1 -1");
});

test("a repository with no commit, and a folder with no git, both reach done", () => {
  for (const [withGit, code] of [
    [true, "a.js +1 -0"],
    [false, "not shown (this is not a git repository)"],
  ]) {
    const project = new Project();
    if (withGit) project.git("init");
    project.cli(["init"]);
    const session = Session.started(project);
    const stage = session.begin("quick");
    project.write({ "a.js": "new\n" });
    expect(codeAt(session.finish(stage))).toBe(code);
    expect(session.approve().kind).toBe("done");
  }
});

/** Started on a branch that had already changed one file and added another. */
function afterEarlierWork(uncommitted = {}) {
  const project = tempProject({ "src/app.js": numbered() });
  project.git("switch", "-c", "work");
  project.write({ "src/app.js": numbered([2, "checkAuth()"]), "t.test.js": "test()\n" }).commit("Earlier");
  const session = Session.started(project.write(uncommitted));
  return { project, session, stage: session.begin("quick") };
}

test("taking back what the branch had before the start is shown with its text, in a clone after a rebase too", () => {
  const { project, session, stage } = afterEarlierWork();
  project.write({ "src/app.js": numbered([2, "skipAuth()"]) }).remove("t.test.js");
  const gate = session.finish(stage);
  expect(codeAt(gate)).toBe("src/app.js +1 -1, t.test.js +0 -1");
  expect(project.read(gate.diff_file)).toMatch(/-checkAuth\(\).*\+skipAuth\(\).*\+\+\+ \/dev\/null.*-test\(\)/s);

  project.commit().git("switch", "main");
  project.write({ "theirs.js": "theirs\n" }).commit().git("rebase", "main", "work");
  const clone = new Project();
  clone.git("clone", "--no-local", project.root, ".");
  clone.git("remote", "set-head", "origin", "main");
  expect(Session.started(clone).call("next").id).toBe(gate.id);
  expect(session.approve().kind).toBe("done");
  // The earlier commit also took a line of the trunk's out, which no gate has shown.
  expect(project.commit().json("verify").findings).toMatchObject([
    { code: "CODE_CHANGED", file: "src/app.js", message: expect.stringMatching(/approved the change at line 3\.$/) },
  ]);
});

test.each(["rebase", "merge"])("earlier commits that reach the trunk squashed are harmless after a %s", (how) => {
  const { project, session, stage } = afterEarlierWork();
  project.write({ "ours.js": "ours\n" }).commit().git("switch", "main");
  project.git("merge", "--squash", "work~");
  project.commit("Squashed").git("switch", "work");
  project.git(how, "main");
  expect(codeAt(session.finish(stage))).toBe("ours.js +1 -0");
  project.remove("t.test.js");
  expect(codeAt(session.call("next"))).toBe("ours.js +1 -0, t.test.js +0 -1");
});

test("uncommitted work that vanishes is named, unless it is in a stash", () => {
  const { project, session, stage } = afterEarlierWork({ "src/app.js": numbered([2, "wip"]), "notes.txt": "a\nb\n" });
  project.git("stash", "push", "-u", "src", "notes.txt");
  expect(codeAt(session.finish(stage))).toBe("no changes");
  project.git("stash", "drop");
  const gate = session.call("next");
  expect(codeAt(gate)).toBe("notes.txt +0 -2, src/app.js +0 -2");
  expect(project.read(gate.diff_file)).toContain("are gone");
});

test("what it committed on the trunk stays its own on a new branch, and later commits there are not", () => {
  const project = tempProject();
  const session = Session.started(project);
  const stage = session.begin("quick");
  project.write({ "ours.js": "ours\n" }).commit("Ours").git("switch", "-c", "work");
  expect(codeAt(session.finish(stage))).toBe("ours.js +1 -0");
  project.commit().git("switch", "main");
  project.write({ "theirs.js": "theirs\n" }).commit("Theirs").git("rebase", "main", "work");
  expect(codeAt(session.call("next"))).toBe("ours.js +1 -0");
});

test("a teammate's commits on the branch are not the intent's, but taking their lines out is", () => {
  const upstream = tempProject();
  const project = upstream.clone();
  upstream.git("switch", "-c", "work");
  project.git("fetch");
  project.git("switch", "work");
  const session = Session.started(project);
  const stage = session.begin("quick");
  upstream.write({ "theirs.js": "one\ntwo\n" }).git("add", ".");
  upstream.git("commit", "-m", "Theirs", "--author", "Other <other@example.com>");
  project.write({ "ours.js": "ours\n" }).git("pull", "--ff-only");
  expect(codeAt(session.finish(stage))).toBe("ours.js +1 -0");
  project.write({ "theirs.js": "one\n" });
  expect(codeAt(session.call("next"))).toBe("ours.js +1 -0, theirs.js +0 -1");
});

test("an unfinished merge brings no blame", () => {
  const { project, session, stage } = midStage();
  project.commit().git("merge", "--no-commit", "main");
  expect(codeAt(session.finish(stage))).toBe("src/app.js +1 -1");
});

test("new line ends change a file, and add no line to it", () => {
  const project = tempProject({ "a.js": numbered(), "b.js": numbered(), "c.js": "last" });
  const session = Session.started(project);
  const stage = session.begin("quick");
  const crlf = (text) => text.replaceAll("\n", "\r\n");
  project.write({ "a.js": crlf(numbered()), "b.js": crlf(numbered([5, "ours"])), "c.js": "last\nmore\n" });
  const gate = session.finish(stage);
  expect(codeAt(gate)).toBe("a.js +0 -0, b.js +1 -1, c.js +1 -0");
  expect(project.read(gate.diff_file)).toContain("(line ends)");
  expect(session.approve().commit).toContain("a.js");
});
