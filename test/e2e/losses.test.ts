// What git's commands, ignore rules and aidlc's own commands could take away without a word.
import { expect, test } from "vitest";
import { Project, SPACE, TWO_STAGES, tempProject } from "../support/project.ts";
import { Session } from "../support/session.ts";
import { cutIntoUnits, LARGE_WORK } from "../support/units.ts";

const NO = "No, drop the second part.";
const KEEPER = "aidlc/spaces/.gitignore";

const shell = (project, line) => expect(project.run("sh", ["-c", line])).toMatchObject({ status: 0 });
const follow = (project, fix) => shell(project, /`((?:git|aidlc) [^`]+)`/.exec(fix)[1]);

/** A gate that is committed, and the person's "No" to it, which is not. */
function rejected(project = tempProject(TWO_STAGES)) {
  const session = Session.started(project);
  const sketch = session.begin("two");
  session.finish(sketch);
  project.commit();
  session.follow(session.call("revise", "--note", NO));
  return { project, session, intent: sketch.intent, log: project.logFiles(sketch.intent).at(-1) };
}

test("a rejection that git or a cut has dropped stops the work, and comes back", () => {
  const { project, session, log } = rejected();
  const text = project.read(log);
  const losses = [
    () => shell(project, "git add -A; git reset --hard"),
    () => shell(project, "git clean -xdff"),
    () => project.write({ [log]: `${text.split("\n")[0]}\n` }),
    () => project.commit().git("reset", "--hard", "HEAD~"),
    () => project.commit().write({ [log]: "" }),
  ];
  for (const lose of losses) {
    lose();
    const refusal = session.call("next");
    expect(refusal).toMatchObject({ code: "LOG_DAMAGED", file: log });
    follow(project, refusal.fix);
    expect(project.read(log)).toBe(text);
  }
  expect(session.next().revision).toContain(NO);
});

test("no approval takes the place of a stashed rejection, and the stash still pops after a repair", () => {
  const { project, session, intent } = rejected();
  project.git("stash", "-u");
  const [problem] = project.json("doctor").problems;
  expect(problem).toMatchObject({ code: "LOG_DAMAGED", message: expect.stringContaining("RevisionRequested") });
  expect(problem.fix).toContain("`git stash pop`");
  expect(session.call("revise", "--note", "Other words.").code).toBe("LOG_DAMAGED");
  expect(project.json("doctor", "--fix").ok).toBe(true);
  project.git("stash", "pop");
  expect(session.next().revision).toContain(NO);
  expect(project.events(intent).map(({ type }) => type)).not.toContain("GateApproved");
});

test("events on another branch are not lost, and a person may let lost ones go", () => {
  const { project, session, log } = rejected();
  shell(project, "git switch -c other && git add -A && git commit -m No && git switch main");
  expect(session.next().topic).toBe("gate");
  expect(project.json("doctor").problems).toEqual([]);

  project.git("branch", "-D", "other");
  expect(session.call("next")).toMatchObject({ code: "LOG_DAMAGED", file: log });
  const { ok, repaired } = project.json("doctor", "--discard");
  expect([ok, project.read(repaired[0].copy)]).toEqual([true, expect.stringContaining(NO)]);
  expect(session.next().topic).toBe("gate");
});

test("an intent that is gone whole is offered back, but not on another branch or in another worktree", () => {
  const project = tempProject(TWO_STAGES);
  const { intent } = new Session(project).begin("two");
  const other = new Project();
  project.git("worktree", "add", "-b", "apart", other.root);
  expect(other.json("doctor", "--fix").repaired).toEqual([]);
  shell(project, "git stash -u && git switch -c hotfix");
  expect(project.json("doctor", "--fix").repaired).toEqual([]);

  shell(project, "git switch main && git stash drop");
  const fresh = new Session(project, "session-2");
  follow(project, fresh.call("next").message);
  expect(fresh.next()).toMatchObject({ intent, stage: "sketch" });
});

test.each(["rm -r", "git rm -rf"])("after `%s` of a committed intent, the advice brings it back", (removal) => {
  const { project, session, intent } = rejected();
  shell(project, `${removal} ${SPACE}/intents/${intent} && rm -rf ${SPACE}/intents/${intent}`);
  follow(project, session.call("next").message);
  // The rejection was in no commit.
  follow(project, session.call("next").fix);
  expect(session.next().revision).toContain(NO);

  shell(project.commit(), `${removal} ${SPACE}/intents/${intent}`);
  follow(project.commit().commit(), session.call("next").message);
  expect(session.next().revision).toContain(NO);
});

test("where git's folder takes no copy, doctor says so, and the local one still outlives a reset", () => {
  const { project, session } = rejected(tempProject(TWO_STAGES).write({ ".git/aidlc/events": "" }));
  expect(project.json("doctor").problems).toMatchObject([{ code: "FILE_UNWRITABLE", file: ".git/aidlc/events" }]);
  project.remove(".git/aidlc/events");
  expect(project.json("doctor")).toMatchObject({ ok: true, notes: [expect.stringContaining("git clean -x")] });
  shell(project, "git add -A; git reset --hard");
  follow(project, session.call("next").fix);
  expect(session.next().revision).toContain(NO);
});

test("a record is committed whole whatever the project ignores by name, also where init has not run again", () => {
  const project = tempProject({ ...TWO_STAGES, ".gitignore": "*.jsonl\ngraph.json\nbuild/\nevents\n*.swp\n" });
  const session = Session.started(project);
  const sketch = session.begin("two");
  session.finish(sketch);
  const build = session.approve();
  project.write({ [`${build.outputs[0]}.swp`]: "", "src/app.js": "// built\n" });
  session.finish(build);
  const ignored = () => project.git("ls-files", "--others", "--ignored", "--exclude-standard", "aidlc/spaces");
  expect(ignored()).toBe(`${build.outputs[0]}.swp`);

  project.git("rm", KEEPER);
  project.git("commit", "-m", "As an earlier release left it");
  expect(project.json("doctor").problems).toMatchObject([
    { code: "FILE_MISSING", fix: expect.stringContaining("`aidlc init`") },
  ]);
  project.git("add", "--", ...session.approve().commit);
  project.git("commit", "-m", "Done");
  expect(project.clone().json("status")).toMatchObject({ intent: sketch.intent, state: "done" });
});

test("init and uninstall change nothing that a sparse checkout hides", () => {
  const rules = `${SPACE}/memory/org.md`;
  const project = tempProject({ [rules]: "## Ours\n" });
  for (const cone of [["src"], ["src", "aidlc"]]) {
    project.git("sparse-checkout", "set", ...cone);
    expect(project.json("uninstall").code).toBe("FILE_MISSING");
    const refusal = project.json("init");
    expect([refusal.code, project.git("status", "--porcelain")]).toEqual(["FILE_MISSING", ""]);
    follow(project, refusal.fix);
    expect(project.json("init").files).toEqual([]);
    expect(project.read(rules)).toBe("## Ours\n");
  }
});

test("an export replaces only an export, and a purge without a terminal only what git can bring back", () => {
  const project = tempProject({ ...TWO_STAGES, "index.html": "<!doctype html>\n<p>Our shop</p>\n" });
  new Session(project).begin("two");
  expect(project.json("view", "--export", "index.html").code).toBe("USAGE");
  expect(project.read("index.html")).toContain("Our shop");
  for (const _ of ["new", "again"]) expect(project.json("view", "--export", "review.html").bytes).toBeGreaterThan(0);

  const rules = `${SPACE}/memory/team.md`;
  project.commit().write({ [rules]: "## Money\nNever a float.\n" });
  expect(project.json("uninstall", "--purge")).toMatchObject({ code: "LOCAL_EDITS", file: rules });
  expect(project.git("status", "--porcelain")).toBe(`M ${rules}`);
  expect(project.commit().cli(["uninstall", "--purge"]).status).toBe(0);
  expect([project.has("aidlc"), project.has(".git/aidlc")]).toEqual([false, false]);
});

/** Two units are out in their worktrees. */
function unitsOut() {
  const ignores = ".env\n*.local\ndata/\nnode_modules\ninstalled\n";
  const config = "checks:\n  setup: touch installed\n";
  const project = tempProject({ ...LARGE_WORK, ".gitignore": ignores, "aidlc/config.yaml": config });
  project.write({ ".git/aidlc/trust.json": '["touch installed"]', "mine.local": "the person's\n" });
  const session = Session.started(project);
  const slice = cutIntoUnits(session, "large");
  project.write({ "src/catalog.js": "// catalog\n" });
  session.finish(slice);
  const choice = session.approve();
  project.commit();
  session.pick(choice, "One gate for all");
  const [cart, search] = session.next().units;
  project.commit();
  return { project, session, cart, search };
}

test("a unit's unreported work outlives a person's git clean, also in the middle of a conflict", () => {
  const { project, session, cart } = unitsOut();
  const inside = new Project(project.path(cart.worktree));
  const edit = (path, content) => {
    inside.write({ [path]: content });
    const tool_input = { file_path: inside.path(path), content };
    session.hook("PostToolUse", { agent_id: "a1", tool_name: "Write", tool_input });
  };
  const run = (event, line) => {
    const command = `cd '${inside.root}' && ${line}`;
    project.run("sh", ["-c", command]);
    session.hook(event, { agent_id: "a1", tool_name: "Bash", tool_input: { command } });
  };
  const remade = () => session.next().units.find(({ unit }) => unit === "cart");
  const report = ({ outputs, report_token }) => {
    project.write({ [outputs[0]]: "Built.\n" });
    return session.call("report", report_token);
  };

  edit("src/data/x.js", "// ignored\n");
  edit("src/draft.js", "// dropped\n");
  run("PostToolUse", "rm src/draft.js src/catalog.js && echo A=1 > .env && ln -s app.js src/link.js");
  run("PostToolUseFailure", "echo true > run.sh && chmod +x run.sh && false");
  edit("src/app.js", "// the unit's\n");
  const before = inside.git("status", "--porcelain", "--", ":!aidlc");
  shell(project, "git clean -xdff");
  expect(project.has(cart.worktree)).toBe(false);
  const again = remade();
  expect(inside.git("status", "--porcelain", "--", ":!aidlc")).toBe(before);

  project.write({ "src/app.js": "// the person's\n", "src/theirs.js": "// theirs\n" }).commit();
  expect(report(again).code).toBe("MERGE_CONFLICT");
  edit("src/app.js", "// of both\n");
  project.commit();
  shell(project, "git clean -xdff");
  // The sub-agent does not know, and goes on.
  edit("src/later.js", "// later\n");
  // Some hosts report an edit that failed like any other.
  session.hook("PostToolUse", { tool_name: "Write", tool_input: { file_path: inside.path(".env"), content: "" } });
  // The other unit comes first, and then the question about this one.
  session.follow(report(session.next().units[0]));
  session.call("answer", session.next().id, "retry");
  expect(report(remade()).code).toBeUndefined();

  const files = ["src/app.js", "src/link.js", "src/theirs.js", "src/later.js", "src/data/x.js", ".env"];
  expect(files.map((path) => project.read(path)).join("")).toBe(
    "// of both\n// of both\n// theirs\n// later\n// ignored\nA=1\n",
  );
  shell(project, "./run.sh");
  const gone = ["src/draft.js", "src/catalog.js", "installed", cart.worktree.replace(/.*\//, ".git/aidlc/units/")];
  expect(gone.filter((path) => project.has(path))).toEqual([]);
});

test("work that git clean took is brought back when its intent is abandoned, until its branch is deleted", () => {
  const { project, session, cart } = unitsOut();
  const file = `${cart.worktree}/src/cart.js`;
  project.write({ [file]: "// half\n" });
  session.hook("PostToolUse", { tool_name: "Write", tool_input: { file_path: project.path(file), content: "" } });
  shell(project, "git clean -xdff");
  const [, folder, branch] = /Unmerged work is kept in (\S+) \(branch (\S+)\)/.exec(session.call("abandon").message);
  expect([folder, project.read(file)]).toEqual([cart.worktree, "// half\n"]);

  shell(project, `git worktree remove --force ${folder} && git branch -D ${branch}`);
  expect(session.call("next").message).not.toContain("Unmerged");
  expect([folder, folder.replace(/.*\//, ".git/aidlc/units/")].filter((path) => project.has(path))).toEqual([]);
});

test("a unit's ignored files outlive its merge, and git clean may not take its worktree", () => {
  const { project, session, cart, search } = unitsOut();
  const bystander = new Session(project, "session-2");
  expect(bystander.shell("git clean -xdf").denied).toBeUndefined();
  for (const line of ["git clean -xdff", "git clean -Xd --force --force"]) {
    const [, option] = /unmerged work.*Add `(.+?)`/s.exec(bystander.shell(line).denied);
    expect(project.run("sh", ["-c", `${line} ${option} --dry-run`]).stdout).toBe("Would remove mine.local\n");
  }

  project.write({ "lent.local": "the unit's\n" });
  const made = ["lent.local", ".env", "src/data/x.js", "mine.local", "node_modules/a/index.js", "src/cart.js"];
  new Project(project.path(cart.worktree)).write(Object.fromEntries(made.map((path) => [path, "the unit's\n"])));
  project.write({ [cart.outputs[0]]: "Built.\n", [search.outputs[0]]: "Built.\n" });
  session.call("report", cart.report_token);
  expect([".env", "src/data/x.js", "mine.local"].map((path) => project.read(path))).toEqual([
    "the unit's\n",
    "the unit's\n",
    "the person's\n",
  ]);
  expect([cart.worktree, "node_modules", "installed"].filter((path) => project.has(path))).toEqual([]);

  project.remove(search.worktree);
  const told = session.follow(session.call("report", search.report_token)).context_warnings.join("\n");
  expect(told).toMatch(/no commit will hold them: \.env, src\/data\/x\.js\..*"search" was deleted/s);
  expect(project.read(`${/Kept in (\S+),/.exec(told)[1]}/mine.local`)).toBe("the unit's\n");

  project.write({ [`${search.worktree}/.env`]: "never merged\n" });
  expect(session.call("abandon")).toMatchObject({
    kind: "print",
    message: expect.stringContaining(`Unmerged work is kept in ${search.worktree}`),
  });
});
