import { appendFileSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { extendChain } from "../../core/chain.ts";
import { checkRule, PROJECT_RULES, trusting } from "../support/checks.ts";
import { commandFails, commandPasses, daysAgo, edited, failure, missingPackage } from "../support/journal.ts";
import { Project, SPACE, scopeFile, stageFile, tempFolder, tempProject } from "../support/project.ts";
import { Session } from "../support/session.ts";
import { Transcript } from "../support/transcripts.ts";

const LOCAL = "aidlc/.local/journal";
const SHARED = `${SPACE}/journal`;
const RED = "Exit code 1\n FAIL  sum.test.js > adds\nAssertionError: expected 1 to be 2";

const entriesOf = (project, ...filters) => project.json("journal", "list", ...filters).entries;
const filesIn = (project, folder) => readdirSync(project.path(folder)).map((name) => `${folder}/${name}`);

function transcribed(project) {
  const transcript = new Transcript(tempFolder(), project.root);
  const session = new Session(project);
  session.hook("SessionStart", { source: "startup", transcript_path: transcript.path });
  const turns = (count) => {
    // Two records of one message are one turn.
    for (let turn = 0; turn < count; turn++) {
      const id = `msg_${Math.random()}`;
      transcript.assistant("Working.", { id }).assistant("Still.", { id });
    }
  };
  return { session, turns, heard: { transcript_path: transcript.path } };
}

test("a failed command is recorded with its recovery, and its fix is told when it comes again", () => {
  const project = tempProject();
  const { session, turns } = transcribed(project);
  expect(commandFails(session, "cd . && npm test 2>&1", missingPackage()).context).toBeUndefined();
  turns(3);
  commandPasses(session, "cat package.json");
  commandPasses(session, "NPM_TOKEN=abc npm install --password hunter2 && npm run test");

  expect(entriesOf(project)).toMatchObject([
    {
      kind: "command",
      error: {
        category: "env",
        message: expect.stringContaining("imported from ~/shop/src/app.js"),
        command: "npm test",
      },
      recovery: { action: expect.stringContaining("ran `npm install --password"), successful: true, turns_spent: 3 },
    },
  ]);
  const written = filesIn(project, LOCAL).map((file) => project.read(file));
  expect(written.join("")).not.toMatch(/hunter2|abc |\/home\//);
  expect(Math.max(...written.flatMap((text) => text.split("\n").map((line) => line.length)))).toBeLessThan(600);
  expect(project.git("status", "--porcelain")).toBe("");

  const later = new Session(project, "session-2");
  expect(commandFails(later, "node main.js", missingPackage("lib/other.js")).context).toContain("ran `npm install");
  expect(commandFails(later, "node main.js", "Exit code 1\nTypeError: x is not a function").context).toBeUndefined();
});

test("a failure waits in a queue, masked, until the turn of any session ends", () => {
  const project = tempProject();
  const queue = "aidlc/.local/journal-queue.jsonl";
  commandFails(new Session(project), "./go --password hunter2", "Exit code 1\nError: no login for password=hunter2");
  expect(project.read(queue)).toContain("no login");
  expect(project.run("grep", ["-r", "hunter2", "aidlc"]).status).toBe(1);
  const listed = entriesOf(project);
  expect(listed).toHaveLength(1);

  new Session(project, "session-2").hook("Stop");
  expect(project.has(queue)).toBe(false);
  expect(project.read(filesIn(project, LOCAL)[0])).toContain("no login");
  expect(entriesOf(project)).toEqual(listed);
});

test("a queued failure is kept when the turn ends with a config that cannot be read", () => {
  const project = tempProject();
  const session = new Session(project);
  commandFails(session, "./go", "Exit code 1\nError: no login");
  project.write({ "aidlc/config.yaml": "journal: [\n" });
  session.hook("Stop");
  expect(project.read(filesIn(project, LOCAL)[0])).toContain("no login");
});

test("what is no failure is not recorded, and a failure behind a pipe is", () => {
  const project = tempProject();
  const session = new Session(project);
  commandFails(session, "grep -r needle src", "Exit code 1");
  commandFails(session, "git log | rg needle", "Exit code 1");
  commandFails(session, "find . -print0 | xargs -0 grep needle", "Exit code 123");
  commandFails(session, "git -C lib grep needle", "Exit code 1");
  commandFails(session, "ls && /usr/bin/grep needle a && echo found", "Exit code 1\na\nb");
  commandFails(session, "git --no-pager diff --exit-code", "Exit code 1\n+new");
  commandFails(session, "diff a b", "Exit code 1\n< Error: old\n> new");
  commandFails(session, "[ -f x ] && npm test", "Exit code 1");
  commandFails(session, "aidlc report t", 'Exit code 1\n{"kind":"error"}');
  commandFails(session, "npm test", "Interrupted", { is_interrupt: true });
  commandPasses(session, "cat build.log | tail", "error TS2322: wrong");
  edited(session, "src/sum.test.js");
  commandFails(session, "npm test", RED);
  project.write({ "shop/__init__.py": "" });
  commandFails(session, "pytest", "Exit code 2\nE   ModuleNotFoundError: No module named 'shop.cart'");
  expect(entriesOf(project)).toEqual([]);

  edited(session, "src/sum.js");
  commandPasses(session, "npm test 2>&1 | tail -5", RED);
  commandFails(session, "grep needle gone.txt", "Exit code 2\ngrep: gone.txt: No such file or directory");
  edited(session, "src/sum.js");
  commandPasses(session, "npm test 2>&1 | tail -5", "Tests  3 passed | 0 failed");
  expect(entriesOf(project)).toMatchObject([
    { error: { category: "test" }, recovery: { action: "edited src/sum.js" } },
    { error: { category: "runtime" } },
  ]);
});

test("a command's arguments do not make it a test, and installing a tool is a fix", () => {
  const project = tempProject();
  const session = new Session(project);
  commandFails(session, "npm test", "Exit code 127\nsh: 1: vitest: not found");
  commandPasses(session, "npm install -D vitest && npm test");
  commandFails(session, "git commit -m 'Fix the build'", "Exit code 1\nnothing to commit");
  commandFails(session, "grep -q a b && cat test/a.js", "Exit code 1\ncat: test/a.js: No such file or directory");
  expect(entriesOf(project)).toMatchObject([
    { error: { category: "env" }, recovery: { action: "ran `npm install -D vitest`" } },
    { error: { category: "runtime" } },
    { error: { category: "runtime" } },
  ]);
});

test("stage runs, their failures and revisions are recorded by themselves, and shared", () => {
  const project = tempProject();
  const { session, turns } = transcribed(project);
  const diagnose = session.begin("bugfix");
  turns(2);
  commandFails(session, "npm test", RED);
  session.next();
  turns(2);
  session.finish(diagnose);
  session.finish(session.follow(session.call("revise", "--note", "Name the line")));
  const fix = session.approve();
  commandFails(session, "npm test", RED);
  expect(project.read(filesIn(project, SHARED)[0])).not.toContain("sum.test.js");
  session.finish(fix);
  session.follow(session.call("revise", "--note", "Once more"));
  session.call("abandon");

  const entries = entriesOf(project.commit().clone());
  expect(entries.map(({ kind, skill, outcome }) => `${kind} ${skill} ${outcome}`)).toEqual([
    "stage diagnose success",
    "revision diagnose partial",
    "stage diagnose success",
    "stage fix failure",
    "command fix failure",
    "revision fix partial",
    "stage fix failure",
  ]);
  expect(entries[0]).toMatchObject({ duration_turns: 4, context: { intent: fix.intent, mode: "standard" } });
  expect(entries[4]).toMatchObject({ run: entries[3].id, error: { phase: "implement" } });
});

test("a failed check is recorded once with its recovery, and its fix is told the next time", () => {
  const project = tempProject({ [PROJECT_RULES]: checkRule("Money is never a float", "forbid: parseFloat") });
  const { session, turns } = transcribed(project);
  const stage = session.begin("quick");
  project.write({ "src/a.js": "parseFloat(a);\nparseFloat(b);\n" });
  for (const _ of [1, 2]) expect(session.finish(stage).code).toBe("CHECK_FAILED");
  turns(2);
  project.write({ "src/a.js": "cents(a);\n" });
  edited(session, "src/a.js");
  session.finish(stage);
  expect(entriesOf(project)).toMatchObject([
    { kind: "stage", outcome: "failure" },
    {
      kind: "check",
      error: { phase: "validate", message: 'breaks the rule "Money is never a float"' },
      recovery: { action: "edited src/a.js", turns_spent: 2 },
    },
  ]);

  const again = session.follow(session.call("revise", "--note", "Tax too"));
  project.write({ "src/b.js": "parseFloat(c);\n" });
  const refusal = JSON.stringify(session.finish(again));
  expect(commandFails(session, "aidlc report t", `Exit code 1\n${refusal}`).context).toContain("edited src/a.js");
});

test("a check's command is categorised by its output, and a failure at the gate is shared too", () => {
  const project = tempProject({ [PROJECT_RULES]: checkRule("It starts", "run: node src/app.js") });
  const session = Session.started(project);
  const stage = session.begin("quick");
  project.write({ "src/app.js": 'require("left-pad");\n' });
  expect(trusting(session, session.finish(stage)).code).toBe("CHECK_FAILED");
  project.write({ "src/app.js": "\n" });
  session.finish(stage);
  commandFails(session, "git pull", "Exit code 1\nCONFLICT (content): Merge conflict in a.txt");
  project.git("add", ...session.approve().commit);
  project.git("commit", "-m", "Work");
  expect(entriesOf(project.clone())).toMatchObject([
    { kind: "stage", outcome: "failure" },
    { kind: "check", error: { category: "env" }, recovery: { successful: true } },
    { kind: "command", error: { category: "merge" } },
  ]);
});

test("a team's journal grows by day, and the newest fix in it is the one told", () => {
  const fixed = (day, action) => {
    const fields = { timestamp: `${day}T00:00:00.000Z`, recovery: { action, successful: true } };
    return { [`${SHARED}/${day}-0a.jsonl`]: extendChain([], [failure("env", "jq: command not found", fields)], day) };
  };
  const project = tempProject(fixed("2026-05-01", "ran brew"));
  const told = (id) => commandFails(new Session(project, id), "./go", "Exit code 127\njq: command not found").context;
  expect(told("a")).toContain("ran brew");
  project.write(fixed("2026-05-02", "ran apt"));
  expect(told("b")).toContain("ran apt");
  project.remove(`${SHARED}/2026-05-02-0a.jsonl`);
  expect(told("c")).toContain("ran brew");
});

test("a journal that cannot be written stops no command", () => {
  const session = Session.started(tempProject({ [SHARED]: "a file in the folder's place" }));
  const gate = session.finish(session.begin("quick"));
  expect(gate).toMatchObject({ kind: "ask", topic: "gate" });
  expect(session.call("next").context_warnings.join()).toContain("The journal missed an entry");
});

test("a skill's run needs no logging call, and counts once if it has one", () => {
  const project = tempProject({ ".claude/skills/ship/SKILL.md": "Ship it.\n" });
  const { session, turns, heard } = transcribed(project);
  session.prompt("/ship now", heard);
  turns(2);
  session.hook("Stop");
  session.prompt("/cost");
  session.hook("Stop");
  session.hook("PostToolUse", { tool_name: "Skill", tool_input: { skill: "review" } });
  session.cli(["journal", "log", "review", "partial"]);
  session.hook("Stop");
  expect(entriesOf(project)).toMatchObject([
    { kind: "skill", skill: "ship", outcome: "success", duration_turns: 2 },
    { skill: "review", outcome: "partial" },
  ]);
});

test("log takes every field, list filters, and config shares", () => {
  const project = tempProject();
  const flags =
    "--issue 7 --duration-turns 7 --mode single --error-category Lint --error-phase 4_validate --recovery-turns 2";
  const texts = ["--error-msg", "2 format violations", "--recovery", "ran the formatter"];
  project.cli(["journal", "log", "ship", "failure", ...flags.split(" "), ...texts]);
  expect(project.has(SHARED)).toBe(false);
  project.write({ "aidlc/config.yaml": "journal:\n  share: yes\n" }).cli(["journal", "log", "review", "success"]);
  expect(filesIn(project, SHARED)).toHaveLength(1);

  expect(entriesOf(project, "--category", "lint", "--issue", "7", "--since", "1d")).toMatchObject([
    {
      skill: "ship",
      duration_turns: 7,
      context: { issue: 7, mode: "single" },
      error: { phase: "4_validate", category: "lint", message: "2 format violations" },
      recovery: { action: "ran the formatter", successful: true, turns_spent: 2 },
    },
  ]);
  expect(entriesOf(project, "--outcome", "success")).toMatchObject([{ skill: "review" }]);
  expect(entriesOf(project, "--skill", "ship", "--outcome", "success")).toEqual([]);
  for (const wrong of [
    "log ship failed",
    "log ship failure --error-category lnt",
    "log a success --duration-turns x",
    "list --since soon",
    "list --since 2026-02-31",
  ]) {
    expect(project.cli(["journal", ...wrong.split(" ")]).status).toBe(2);
  }
  expect(entriesOf(project)).toHaveLength(2);
});

test("import reads each entry once, and damage is named and skipped", () => {
  const project = tempProject();
  const entry = (fields) =>
    JSON.stringify(
      { id: "20260512T091500-ship", timestamp: "2026-05-12T09:15:00Z", skill: "ship", outcome: "failure", ...fields },
      null,
      2,
    );
  const home = new Project().write({
    ".claude/journal/a.json": entry({
      context: { project: "shop", issue: null },
      error: { category: "lint", message: "2 format violations" },
      recovery: { action: "ran it again", successful: false },
    }),
    ".claude/journal/old/B.JSON": `\uFEFF${entry({ timestamp: "2026-05-12 18:16:00+09:00", error: { category: "other", message: "jq: command not found" } }).replaceAll("\n", "\r\n")}`,
    ".claude/journal/torn.json": '{"id":',
    ".claude/journal/undated.json": entry({ timestamp: "yesterday" }),
  });
  const first = JSON.parse(project.cli(["journal", "import", "--json"], { env: { HOME: home.root } }).stdout);
  expect(first).toMatchObject({
    imported: 2,
    damaged: [{ file: "torn.json" }, { message: expect.stringContaining('"timestamp"') }],
  });
  expect(project.json("journal", "import", home.path(".claude/journal"))).toMatchObject({
    imported: 0,
    already_present: 2,
  });
  expect(project.cli(["journal", "list"]).stdout).toContain("not fixed by: ran it again");
  expect(project.json("journal", "import", "nowhere").code).toBe("NOT_FOUND");

  const [file] = filesIn(project, LOCAL);
  project.write({ [file]: project.read(file).replace("2 format", "9 format") });
  appendFileSync(project.path(file), "not json\n");
  project.cli(["journal", "log", "ship", "success"]);
  expect(project.json("journal", "list")).toMatchObject({
    entries: [{ timestamp: "2026-05-12T09:16:00.000Z", error: { category: "env" } }, { outcome: "success" }],
    damaged: [
      { file, line: 1 },
      { file, line: 3 },
    ],
  });
  for (const command of ["retro", "doctor"]) expect(project.cli([command]).stdout).toContain(`Skipped ${file}:3`);
});

test("doctor scores health, with idle worktrees and orphaned folders", () => {
  const project = tempProject({ ".gitignore": ".worktrees\n" });
  expect(project.json("doctor").health).toMatchObject({ score: null, band: null });
  for (const [name, days] of [
    ["idle", 8],
    ["edited", 8],
    ["fresh", 6],
  ] as const) {
    project.run("git", ["worktree", "add", `.worktrees/${name}`], { env: { GIT_COMMITTER_DATE: daysAgo(days) } });
  }
  project.write({ ".worktrees/edited/new.txt": "x", ".worktrees/left/a.txt": "x" });
  project.cli(["journal", "log", "ship", "success"]);
  expect(project.json("doctor")).toMatchObject({ ok: true, health: { score: 95, band: "Healthy" } });
  expect(project.cli(["doctor"]).stdout).toMatch(
    /-2 +stale worktrees.*remove`: \.worktrees\/idle\. .*\.worktrees\/left\./s,
  );
});

test("save and load carry the work to a new session, and compaction saves by itself", () => {
  const project = tempProject();
  expect(project.json("load")).toMatchObject({ saved: null, awaiting_retro: 0 });
  const { session, turns, heard } = transcribed(project);
  const { intent } = session.begin("quick");
  commandFails(session, "npm test", missingPackage());
  const notes = ["--progress", "解析済み `$(x)`", "--decisions", "Keep the API", "--next", "Write the test"];
  expect(session.cli(["save", ...notes]).stdout).toContain("1 failure awaits a retrospective");
  session.prompt("Also handle zero, password=hunter2");
  turns(1);
  session.hook("PreCompact", { trigger: "auto", ...heard });
  project.write({ "src/app.js": "changed\n" });

  const later = new Session(project, "session-2", "200");
  expect(later.hook("SessionStart", { source: "startup" }).context).toContain("aidlc load");
  const { stdout } = later.cli(["load"]);
  for (const part of [
    "解析済み `$(x)`",
    "Keep the API",
    "Next step: Write the test",
    "Also handle zero",
    "Still.",
    "src/app.js",
    `aidlc next --intent ${intent}`,
    "1 failure awaits",
  ]) {
    expect(stdout).toContain(part);
  }
  expect(stdout).not.toContain("hunter2");
});

test("a review belongs to its stage's run, and a stage that the engine does is no run", () => {
  const project = tempProject({
    [`${SPACE}/agents/critic.md`]: "You doubt.",
    [`${SPACE}/stages/draft.md`]: stageFile({ outputs: ["draft.md"], reviewer: "critic" }),
    [`${SPACE}/scopes/mine.md`]: scopeFile(["workspace-scaffold", "workspace-detection", "state-init", "draft"]),
  });
  const first = Session.started(project, "session-2");
  first.finish(first.begin("mine"));
  const { session, turns } = transcribed(project);
  session.finish(session.next(), "No findings.\n");
  const review = session.finish(session.begin("mine", "another"));
  turns(2);
  const second = session.finish(session.finish(review, "- [ ] no limits\n"));
  session.next();
  turns(3);
  expect(session.finish(second, "- [x] no limits\n").kind).toBe("done");

  expect(entriesOf(project)).toMatchObject([
    { kind: "stage", skill: "draft", outcome: "success", context: { mode: "micro" } },
    { kind: "stage", skill: "draft", outcome: "partial", duration_turns: 5 },
    { kind: "revision", skill: "draft", note: "Review: no limits" },
  ]);
  expect(project.json("retro").axes.no_records).not.toContain("state-init");
});
