import { describe, expect, test } from "vitest";
import { nodeProject, projectWith, runCommand, runTests } from "./support/job.ts";
import { lacks } from "./support/tools.ts";

const FILES = {
  "eslint.config.js": 'module.exports = [{ rules: { "no-debugger": "error", "no-empty": "warn" } }];',
  "src/古い file.js": "if (1) {}\ndebugger;\n",
  "a.test.js": 'require("node:test")("a", () => { if (process.env.MODE) throw new Error(process.env.MODE); });',
  "lint.js": 'console.log("a.test.js:1:5: is untidy"); process.exit(1);',
};
const LINT_PLACE = "src/古い file.js:2";

describe("a failing lint does not hide the tests", () => {
  test.each([
    ["in one script", { test: "eslint . && MODE=bad node --test" }],
    ["as a pretest", { pretest: "eslint .", test: "cross-env MODE=bad node --test" }],
    [
      "in scripts that call each other",
      { test: "npm run -s lint && MODE=bad npm run unit", lint: "cd src && eslint .", unit: "node --test" },
    ],
    ["in a Makefile", { test: "make test" }],
    ["in a shell script", { test: "sh ci.sh" }],
  ])("%s", (_, scripts) => {
    const Makefile =
      "export MODE = bad\ntest: lint\n\t@echo Testing\n\t$(MAKE) unit\nunit:\n\tnode \\\n\t  --test\nlint:\n\t@eslint .\n";
    const project = nodeProject(
      { ...FILES, Makefile, "ci.sh": "set -e\nexport MODE=bad\neslint .\nnode --test\n" },
      scripts,
    );
    const run = runTests(project, "npm test");
    expect(run).toMatchObject({ lines: ["failed a.test.js: a"], places: [LINT_PLACE], gaps: [] });
    expect(run.exitCode).not.toBe(0);
    expect(run.trouble).toBeUndefined();
  });

  test("if it is the project's own program", () => {
    const run = runTests(projectWith(FILES), "node lint.js && node --test");
    expect(run).toMatchObject({ lines: ["passed a.test.js: a"], places: ["a.test.js:1"], gaps: [] });
  });
});

describe("after a failure", () => {
  test("no step runs that is not a checker or a runner, nor what follows it", () => {
    const project = nodeProject(FILES);
    const run = runTests(project, "eslint . && touch built && node --test");
    expect(run.gaps).toEqual([
      expect.stringContaining("`touch built` did not run"),
      expect.stringContaining("`node --test` did not run"),
    ]);
    expect([project.has("built"), run.tests]).toEqual([false, []]);
  });

  test("of a step that prepares or guards, nothing runs", () => {
    const project = projectWith(FILES);
    expect(runTests(project, "test -f ready && node --test")).toMatchObject({
      tests: [],
      gaps: [expect.anything(), expect.stringContaining("did not run")],
    });
    expect(runTests(project, "cd missing && rm -f lint.js && node --test").gaps).not.toEqual([]);
    expect(project.has("lint.js")).toBe(true);
  });

  test("tests behind an exit that only sometimes happens are a gap", () => {
    const run = runCommand(projectWith(FILES), "test -f skip && exit 0; node lint.js && node --test");
    expect(run.gaps).not.toEqual([]);
  });

  test("a Makefile's line that calls make among other things is not carried out by looking at it", () => {
    const project = projectWith({
      ...FILES,
      Makefile: "test:\n\tnode lint.js\n\t$(MAKE) other && touch released\nother:\n",
    });
    expect(runCommand(project, "make test").gaps).toEqual([expect.stringContaining("is not known")]);
    expect(project.has("released")).toBe(false);
  });

  test("of the tests, they do not run again, a later checker runs, and any other step is a gap", () => {
    const run = runTests(nodeProject(FILES), "MODE=bad node --test && eslint . && node lint.js");
    expect(run).toMatchObject({
      lines: ["failed a.test.js: a"],
      places: [LINT_PLACE],
      gaps: [expect.stringContaining("`node lint.js` did not run")],
    });
  });

  test("of the first runner, the second runs", () => {
    const project = projectWith({ ...FILES, "web/b.test.js": FILES["a.test.js"] });
    const run = runTests(project, "MODE=bad node --test a.test.js && cd web && node --test");
    expect(run).toMatchObject({ lines: ["failed a.test.js: a", "passed web/b.test.js: a"], gaps: [] });
  });

  test("of a runner that the project's own program started, what else it would have run is a gap", () => {
    const script = 'process.exit(require("child_process").spawnSync("node", ["--test", "a.test.js"]).status);';
    const run = runTests(projectWith({ ...FILES, "all.js": script }), "MODE=bad node all.js");
    expect(run).toMatchObject({ lines: ["failed a.test.js: a"], gaps: [expect.stringContaining("is not known")] });
  });
});

describe("diagnostics", () => {
  const TYPED = {
    "tsconfig.json": '{ "compilerOptions": { "noEmit": true, "types": [], "lib": ["es5"] } }',
    "b.ts": '\nconst a: number = "";\n',
  };

  test("of a second checker are found behind the first one's", () => {
    const run = runCommand(
      nodeProject({ ...FILES, ...TYPED }),
      "eslint . && tsc && tsc --pretty && node --check lint.js",
    );
    expect(run).toMatchObject({ places: [LINT_PLACE, "b.ts:2", "b.ts:2"], gaps: [] });
    expect(run.diagnostics[0]?.message).toBe("Unexpected 'debugger' statement no-debugger");
    expect(run.diagnostics[1]).toEqual(run.diagnostics[2]);
  });

  test("are not taken from a tool that passed, and a failure without any is a gap", () => {
    const project = projectWith({ ...FILES, "bad.js": "{", "ok.js": 'console.log("ok.js:1: a remark");' });
    expect(runCommand(project, "node ok.js").diagnostics).toEqual([]);
    expect(runCommand(project, "node ok.js && node --check bad.js")).toMatchObject({
      diagnostics: [],
      gaps: [expect.stringContaining("`node --check bad.js` failed")],
    });
  });

  test.skipIf(lacks("ruff"))("of ruff", () => {
    const run = runCommand(projectWith({ "app/a b.py": "import os\n\nprint(x)\n" }), "ruff check --select F .", {
      folder: "app",
    });
    expect(run).toMatchObject({ places: ["app/a b.py:1", "app/a b.py:3"], gaps: [] });
    expect(run.diagnostics[1]?.message).toBe("F821 Undefined name `x`");
  });
});
