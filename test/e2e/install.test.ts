import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { BIN_DIR, Project, SPACE, scopeFile, stageFile, TWO_STAGES, tempProject } from "../support/project.ts";
import { runScripted } from "../support/scripted-run.ts";
import { Session } from "../support/session.ts";
import { atTerminal } from "../support/terminal.ts";

const [SETTINGS, SKILL] = [".claude/settings.json", ".claude/skills/aidlc/SKILL.md"];

const THEIRS = {
  [SETTINGS]: [
    "\uFEFF{",
    "\t// 設定",
    '\t"permissions": { "allow": ["Bash(aidlc status *)"], "deny": [] },',
    '\t"hooks": {',
    '\t\t"Stop": [ ],',
    '\t\t"PreToolUse": [{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "./lint.sh" }] }], /* ours */',
    "\t}",
    "}",
  ].join("\r\n"),
  ".claude/agents/reviewer.md": "---\nname: reviewer\n---\nReview.\n",
  ".gemini/settings.json": "{}",
  ".codex/hooks.json": '{\n    "hooks": {\n    }\n}\n',
  "opencode.json": '{"theme":"dark"}',
  ".mcp.json": "",
  "AGENTS.md": "\uFEFF# Agents\r\n\r\nBe brief.",
};

function repository(files = THEIRS) {
  const project = new Project().write(files);
  project.git("init", "--initial-branch=main");
  return project.commit();
}

/** Every file and folder, but for git's own. */
const contentsOf = ({ root }, skipped = /^\.git(?!\w)(?!\/(?:info|aidlc))/) =>
  Object.fromEntries(
    readdirSync(root, { recursive: true, encoding: "utf8" })
      .filter((path) => !skipped.test(path))
      .map((path) => [path, statSync(join(root, path)).isFile() && readFileSync(join(root, path), "latin1")]),
  );

/** A copy of the built package, to be changed into a later release. */
function laterRelease() {
  const release = new Project();
  for (const path of ["bin", "dist", "protocols", "memory/rules/defaults", "knowledge/library", "package.json"])
    cpSync(join(dirname(BIN_DIR), path), release.path(path), { recursive: true });
  return release;
}

const upgraded = (project, release) =>
  Object.assign(new Project(project.root), {
    cli: (args, options) => project.run(process.execPath, [release.path("bin/aidlc"), ...args], options),
  });

test("init for every host, then uninstall, gives back the same bytes, here and in a teammate's clone", () => {
  const project = repository();
  const before = contentsOf(project);
  const planned = project.json("init", "--host", "all", "--dry-run");
  expect(contentsOf(project)).toEqual(before);
  expect(project.json("init", "--host", "all")).toEqual({ ...planned, clashes: [], dry_run: false });
  expect(project.json("init").files).toEqual([]);

  const teammate = project.commit().clone();
  expect(teammate.json("uninstall", "--dry-run").files).toContainEqual({ path: SKILL, change: "removed" });
  expect(teammate.git("status", "--porcelain", "--ignored")).toBe("");
  expect(teammate.cli(["uninstall"]).stdout).toContain("aidlc/ stays");
  expect(contentsOf(teammate, /^(?:aidlc|\.git(?!\w)(?!\/info))/)).toEqual(before);
  expect(teammate.has(`${SPACE}/memory/org.md`)).toBe(true);

  new Session(project.write({ ".git/aidlc/trust.json": "[]" })).begin("quick");
  expect(project.cli(["uninstall", "--purge", "--force"]).status).toBe(0);
  expect(contentsOf(project)).toEqual(before);
  expect(project.json("uninstall").files).toEqual([]);
});

test("at a terminal init offers the hosts in use; without one it sets up Claude Code, and names the others", () => {
  const env = { PATH: `${BIN_DIR}:${dirname(process.execPath)}:/usr/bin:/bin` };
  const files = { ".codex/config.toml": "", ".cursor/rules/a.mdc": "" };
  const [asked, unasked] = [repository(files), repository(files)];
  const hostsOf = (project) => JSON.parse(project.read("aidlc/installed.json")).hosts;
  expect(atTerminal(asked, ["init"], "codx\n", env).stdout).toContain('Did you mean "codex"');
  expect(asked.has("aidlc")).toBe(false);
  expect(atTerminal(asked, ["init"], "\n", env).stdout).toMatch(/✓ codex .*\.codex is here/);
  expect(hostsOf(asked)).toEqual(expect.arrayContaining(["codex", "cursor"]));

  expect(unasked.cli(["init"], { env }).stdout).toMatch(/aidlc init --host .*codex.*cursor/);
  expect(hostsOf(unasked)).toEqual(["claude-code"]);
  unasked.cli(["init", "--host", "Codex, cursor"]);
  unasked.cli(["uninstall", "--host", "claude,codex"]);
  expect(hostsOf(unasked)).toEqual(["cursor"]);
  const paths = [".claude", ".codex/hooks.json", ".agents/skills/aidlc/SKILL.md"];
  expect(paths.map((path) => unasked.has(path))).toEqual([false, false, true]);
});

test("--local shows nothing to git, also after work, an upgrade and an uninstall", () => {
  const project = repository().write({ ".claude/settings.local.json": '{"model": "large"}' });
  const [before, view] = [contentsOf(project), () => project.git("status", "--porcelain", "--untracked-files=all")];
  const seen = view();
  expect(project.cli(["init", "--local", "--host", "all"]).stdout).toContain("out of git's sight");
  expect(project.read(".claude/settings.local.json")).toContain("hook claude-code");
  const session = new Session(project);
  expect(session.finish(session.begin("quick"))).toMatchObject({ topic: "gate" });
  expect(atTerminal(project, ["approve"], "y\n").status).toBe(0);
  expect(session.next().kind).toBe("done");
  project.remove(SKILL);
  expect(project.json("init").files).toContainEqual({ path: SKILL, change: "created" });
  expect(view()).toBe(seen);

  project.cli(["uninstall"]);
  expect(view()).toBe(seen);
  project.cli(["uninstall", "--purge", "--force"]);
  expect(contentsOf(project)).toEqual(before);
});

test("--local says which host it leaves without hooks, and its way out works", () => {
  const project = repository({ ".codex/hooks.json": "{}\n", ".claude/agents/aidlc-product-agent.md": "Ours.\n" });
  const way = "`aidlc uninstall --local`, then `aidlc init --host codex`";
  expect(project.cli(["init", "--local", "--host", "codex"]).stdout).toContain(way);
  const missing = () => project.json("doctor").problems.filter(({ code }) => code === "HOOKS_MISSING");
  expect(missing()).toMatchObject([{ fix: expect.stringContaining(way) }]);
  project.cli(["uninstall", "--local"]);
  project.cli(["init", "--host", "codex"]);
  expect(missing()).toEqual([]);
  expect(project.cli(["status"]).stdout).toContain("Type $aidlc <request>");
  expect(project.json("view", "--export", "page.html")).toMatchObject({
    code: "NO_INTENT",
    fix: "Type $aidlc <request> to start one.",
  });

  project.cli(["init", "--host", "claude-code"]);
  expect(project.cli(["uninstall", "--host", "codex"]).stdout).not.toContain("kept");
});

test("--user follows a link to a person's settings, gives way to a project's entries, and leaves no trace", () => {
  const home = repository({ "dotfiles/claude.json": '{ "model": "large" } // Mine.\n' });
  mkdirSync(home.path(".claude"));
  symlinkSync(home.path("dotfiles/claude.json"), home.path(SETTINGS));
  const [before, env, project] = [contentsOf(home), { HOME: home.root }, tempProject()];
  expect(project.cli(["init", "--user"], { env }).status).toBe(0);
  expect(project.git("status", "--porcelain")).toBe("");

  const { command } = JSON.parse(home.read(SETTINGS).replace("// Mine.", "")).hooks.PreToolUse[0].hooks[0];
  const answerIn = (folder) => {
    const call = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "aidlc next | head" } };
    const input = JSON.stringify({ session_id: "s", cwd: folder, ...call });
    const { status, stdout, stderr } = home.run("sh", ["-c", command], {
      input,
      env: { ...env, CLAUDE_PROJECT_DIR: folder },
    });
    expect([status, stderr]).toEqual([0, ""]);
    return stdout;
  };
  expect(answerIn(project.path("src"))).toContain("deny");
  expect([answerIn(project.root), answerIn(home.root)]).toEqual(["", ""]);

  project.cli(["uninstall", "--user"], { env });
  expect(contentsOf(home)).toEqual(before);
});

test("after an upgrade, init keeps the team's edits, and an intent finishes on stages that are gone", () => {
  const agent = (name) => `.claude/agents/aidlc-${name}-agent.md`;
  const project = tempProject({
    ...TWO_STAGES,
    [`${SPACE}/stages/build.md`]: stageFile(
      {
        outputs: ["plan.json"],
        schemas: { "plan.json": "plan.schema.json" },
        requires: ["fix"],
        phase: "construction",
      },
      "Build it our way.",
    ),
    [`${SPACE}/stages/plan.schema.json`]: '{"type": "string"}',
    [`${SPACE}/scopes/two.md`]: scopeFile(["sketch", "fix", "build"]),
  });
  const first = Session.started(project);
  first.finish(first.begin("two"));
  first.prompt("approve");
  project.write({ [SKILL]: `${project.read(SKILL)}Ours.\n`, [agent("quality")]: "Ours.\n" }).commit();

  const release = laterRelease();
  const fixText = release.read("protocols/stages/fix.md");
  release.remove("protocols/stages/fix.md");
  release.remove("protocols/agents/aidlc-composer-agent.md");
  release.write({ "protocols/stages/mend.md": fixText, "protocols/scopes/bugfix.md": scopeFile(["diagnose", "mend"]) });
  for (const path of ["conductor.md", "agents/aidlc-design-agent.md"])
    release.write({ [`protocols/${path}`]: `${release.read(`protocols/${path}`)}New.\n` });
  const later = upgraded(project, release);
  expect(later.json("init").files).toEqual([
    { path: SKILL, change: "kept", note: "it was edited, and this release changes it too" },
    { path: agent("design"), change: "updated" },
    { path: agent("quality"), change: "kept", note: "it was edited" },
    { path: agent("composer"), change: "removed" },
    { path: "aidlc/installed.json", change: "updated" },
  ]);
  expect(project.read(SKILL)).toMatch(/Ours.\n$/);
  project.git("mv", `${SPACE}/stages/build.md`, `${SPACE}/stages/make.md`);
  project.git("mv", `${SPACE}/stages/plan.schema.json`, `${SPACE}/stages/make.schema.json`);
  project.commit();

  // The checkout that started it has every text. A clone has only what git has.
  const clone = upgraded(project.clone(), release);
  for (const [checkout, fixSays] of [
    [later, "Remove the cause"],
    [clone, "no longer exists"],
  ]) {
    const session = Session.started(checkout, "session-2");
    const build = runScripted(session, session.call("next"), ({ stage }) => stage === "build");
    expect(checkout.read(build[0].stage_file)).toContain(fixSays);
    expect(checkout.read(build.at(-1).stage_file)).toContain("Build it our way.");
    expect(session.finish(build.at(-1), "1")).toMatchObject({ code: "OUTPUT_INVALID" });
    expect(runScripted(session, session.finish(build.at(-1), '"ok"')).at(-1).kind).toBe("done");
  }

  expect(later.json("uninstall").files.filter(({ change }) => change === "kept")).toHaveLength(2);
  expect(readdirSync(project.path(".claude/agents"))).toEqual(["aidlc-quality-agent.md"]);
});

test("--purge never removes a unit's worktree that holds unmerged work, nor what another worktree uses", () => {
  const project = tempProject().write({ ".git/aidlc/trust.json": "[]" });
  const [unit, other] = [new Project(project.path("aidlc/.local/worktrees/a-unit")), new Project()];
  project.git("worktree", "add", "-b", "unit", unit.root);
  project.git("worktree", "add", "-b", "other", other.root);
  const refusal = { code: "LOCAL_EDITS", file: "aidlc/.local/worktrees/a-unit" };
  unit.write({ "new.js": "" });
  expect(project.json("uninstall", "--purge")).toMatchObject(refusal);
  unit.commit();
  expect(project.json("uninstall", "--purge")).toMatchObject(refusal);
  project.git("merge", "unit");
  expect(atTerminal(project, ["uninstall", "--purge"], "n\n").status).toBe(2);
  expect(project.git("status", "--porcelain")).toBe("");

  expect(atTerminal(project, ["uninstall", "--purge"], "y\n").status).toBe(0);
  expect([project.has("aidlc"), project.has(".git/aidlc/trust.json")]).toEqual([false, true]);
  expect(project.git("worktree", "list")).not.toContain("a-unit");
  other.cli(["uninstall"]);
  expect(project.has(".git/aidlc")).toBe(false);
});
