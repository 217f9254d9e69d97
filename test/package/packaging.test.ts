import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { freshClone, npm, npmInstall, PATH_WITHOUT_AIDLC, packedTarball } from "../support/package.ts";
import { Project, SPACE, tempFolder } from "../support/project.ts";
import { rulesIn, Session } from "../support/session.ts";

const SUB_FOLDER = "src/deep folder";

/** A project, in a path with spaces, whose commands and hooks find only the `aidlc` in `binDir`. */
class UserProject extends Project {
  constructor(readonly binDir) {
    super();
    this.git("init", "--initial-branch=main");
    this.write({ "src/deep folder/app.js": "export const one = 2;\n" }).commit();
  }

  run(program, args, { env = {}, ...options } = {}) {
    const PATH = [this.binDir, PATH_WITHOUT_AIDLC].join(delimiter);
    return super.run(program, args, {
      cwd: this.has(SUB_FOLDER) ? SUB_FOLDER : ".",
      ...options,
      env: { ...env, PATH },
    });
  }

  cli(args, options?) {
    return this.run("aidlc", args, options);
  }
}

function expectBugFixToFinish(binDir) {
  const project = new UserProject(binDir);
  expect(project.cli(["init"])).toMatchObject({ status: 0, stderr: "" });
  const session = Session.started(project.commit());

  const diagnose = session.begin("bugfix");
  const layers = ["org.md", "phases/inception.md"].map((name) => `${SPACE}/memory/${name}`);
  expect(rulesIn(diagnose.steering)).toEqual(Object.fromEntries(layers.map((path) => [path, project.read(path)])));
  expect(diagnose.inline_context_paths.length).toBeGreaterThan(1);
  expect([diagnose.stage_file, ...diagnose.inline_context_paths].filter((path) => !project.has(path))).toEqual([]);
  expect(session.dispatch("Look around.").input.prompt).toContain("AIDLC_DISPATCH_RULES_BEGIN");
  session.finish(diagnose);

  const fix = session.approve();
  project.write({ "src/deep folder/app.js": "export const one = 1;\n" });
  expect(session.finish(fix).question).toContain("src/deep folder/app.js +1 -1");
  expect(session.approve()).toMatchObject({ kind: "done" });
  expect(project.json("doctor").problems).toEqual([]);
  // The parsers are native code, and so the only part that the install has to bring beside the bundle.
  project.write({ "test_app.py": "def test_one():\n    assert one == 1\n" }).commit().remove("test_app.py");
  expect(project.json("check").findings).toMatchObject([{ code: "TEST_WEAKENED" }]);
}

const gitUrl = () => `git+${pathToFileURL(freshClone().root)}`;

// npm reports success even when it leaves a dangling link, so only running the command proves an install.
test.each([
  ["globally from a packed tarball", "bin", () => ["--global", packedTarball()]],
  ["globally from a git URL", "bin", () => ["--global", gitUrl()]],
  ["globally from a git URL with --install-links", "bin", () => ["--global", "--install-links", gitUrl()]],
  ["as a dev dependency from a git URL", "node_modules/.bin", () => ["--save-dev", gitUrl()]],
])("installed %s, it runs a workflow from a sub-folder", (_, binFolder, installArguments) => {
  const prefix = tempFolder();
  npmInstall(prefix, ...installArguments());
  expectBugFixToFinish(join(prefix, binFolder));
});

test("on a fresh clone, npm start installs, builds and runs the demo", () => {
  const clone = freshClone();
  expect(npm(clone.root, "start")).toContain("scripted");
  expect(clone.git("status", "--porcelain")).toBe("");
});
