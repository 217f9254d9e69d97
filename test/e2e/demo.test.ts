import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { copyOfBuild } from "../support/build.ts";
import { Project, tempProject } from "../support/project.ts";

const NO_IDENTITY = { GIT_AUTHOR_NAME: "", GIT_AUTHOR_EMAIL: "", GIT_COMMITTER_NAME: "", GIT_COMMITTER_EMAIL: "" };

test("the demo fixes a real bug in a temporary folder, on one screen, whatever git is set to do", () => {
  const home = new Project().write({ gitconfig: "[commit]\ngpgsign = true\n[user]\nuseConfigOnly = true\n" });
  const env = { ...NO_IDENTITY, TMPDIR: home.root, GIT_CONFIG_GLOBAL: home.path("gitconfig") };
  const { status, stdout, stderr } = home.cli(["demo"], { env });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(stdout).toContain("The model and the person are scripted");
  expect(stdout).toMatch(/part 1 of 3.*BAD_TOKEN.*part 3 of 3.*stamps.*1 failed.*PERSON_ONLY.*green.*done/s);
  expect(stdout).not.toContain("\x1b");

  const left = new Project(home.path(readdirSync(home.root).find((name) => name.startsWith("aidlc-demo-"))));
  expect(stdout).toContain(`cd '${left.root}'`);
  const lines = stdout.replace(left.root, "").split("\n");
  expect(lines.length).toBeLessThanOrEqual(40);
  expect(lines.filter((line) => line.length > 80)).toEqual([]);

  expect(left.json("status").state).toBe("done");
  expect(left.run(process.execPath, ["--test"]).status).toBe(0);
  left.git("restore", "src");
  expect(left.run(process.execPath, ["--test"]).status).toBe(1);
});

test("from an agent's shell inside another project, it prints one object and touches only its own folder", () => {
  const outer = tempProject();
  const env = {
    CLAUDECODE: "1",
    CLAUDE_CODE_SESSION_ID: "outer",
    CLAUDE_PROJECT_DIR: outer.root,
    CLAUDE_ENV_FILE: outer.path("env.sh"),
    AIDLC_SESSION: "outer",
    AIDLC_UNATTENDED: "1",
    GIT_DIR: outer.path(".git"),
  };
  const before = outer.git("status", "--porcelain", "--ignored", "--untracked-files=all");
  const report = JSON.parse(outer.cli(["demo", "試し/a demo", "--json"], { env }).stdout);

  expect(report).toMatchObject({ scripted: true, folder: outer.path("試し/a demo") });
  expect(report.steps.map(({ proves }) => proves)).toEqual(
    expect.arrayContaining(["rules-delivered", "token-refused", "brief-stamped", "self-approval-refused", "done"]),
  );
  expect(new Project(report.folder).json("status")).toMatchObject({ intent: report.intent, state: "done" });
  outer.remove("試し");
  expect(outer.git("status", "--porcelain", "--ignored", "--untracked-files=all")).toBe(before);
  expect(outer.git("rev-list", "--count", "HEAD")).toBe("1");
});

test("it refuses a folder that holds anything, a file, and a machine without git", () => {
  const place = new Project().write({ "used/.hidden": "mine" });
  expect(place.json("demo", "used")).toMatchObject({ code: "USAGE", message: expect.stringContaining("not empty") });
  expect(place.json("demo", "used/.hidden").code).toBe("FILE_UNWRITABLE");
  expect(readdirSync(place.path("used"))).toEqual([".hidden"]);
  expect(place.read("used/.hidden")).toBe("mine");

  const withoutGit = place.cli(["demo", "new"], { env: { PATH: place.root } });
  expect(withoutGit).toMatchObject({ status: 1, stderr: expect.stringContaining("Install git") });
});

test("it fails loudly when a claim is not true", () => {
  const copy = copyOfBuild();
  // The copy's hook hears every event but a dispatch.
  copy.write({
    "bin/real": copy.read("bin/aidlc"),
    "bin/aidlc": `
      const args = process.argv.slice(2);
      const input = require("node:fs").readFileSync(0, "utf8");
      if (!input.includes('"tool_name":"Agent"')) {
        const options = { input, stdio: ["pipe", "inherit", "inherit"] };
        process.exitCode = require("node:child_process").spawnSync(process.execPath, [__dirname + "/real", ...args], options).status;
      }`,
  });
  const { status, stdout, stderr } = copy.run(process.execPath, ["bin/real", "demo", "run"]);
  expect(status).toBe(1);
  expect(stdout).toContain("briefs a sub-agent");
  expect(stdout).not.toContain("stamps");
  expect(stderr).toMatch(/this is not true: "stamps the same/);
});
