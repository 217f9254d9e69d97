// Categories, from what the tools really print. pytest's output was captured from 9.0.3, with its paths replaced.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { classifyFailure } from "../../memory/lessons/categories.ts";
import { Project } from "../support/project.ts";

const tool = (name) => fileURLToPath(new URL(`../../node_modules/.bin/${name}`, import.meta.url));

/** The command is withheld, so that the output alone decides. */
function failing(project, program, ...args) {
  const env = { HOME: project.root, npm_config_update_notifier: "false" };
  const { status, stdout, stderr } = project.run(program, args, { env });
  expect(status).not.toBe(0);
  return classifyFailure(`Exit code ${status}\n${stdout}\n${stderr}`);
}

const known = (category, part) => ({ category, message: expect.stringContaining(part), certain: true });

test("tsc", () => {
  const project = new Project().write({
    "wrong.ts": 'export const count: number = "three";\n',
    "lacking.ts": 'import pad from "left-pad";\nexport default pad;\n',
    "bad/tsconfig.json": '{"compilerOptions": {"strikt": true}, "files": []}',
  });
  const tsc = (...args) => failing(project, tool("tsc"), "--noEmit", "--skipLibCheck", "--lib", "es5", ...args);
  expect(tsc("wrong.ts")).toEqual(known("type-check", "TS2322: Type 'string' is not assignable"));
  expect(tsc("wrong.ts", "--pretty")).toEqual(known("type-check", "wrong.ts:1:14 - error TS2322"));
  expect(tsc("lacking.ts")).toEqual(known("env", "Cannot find module 'left-pad'"));
  expect(tsc("-p", "bad")).toMatchObject({ category: "config", certain: true });
});

test("biome", () => {
  const project = new Project().write({ "a.js": 'debugger;  console.log("command not found")\n' });
  const biome = (...args) => failing(project, tool("biome"), ...args, "a.js");
  expect(biome("lint")).toEqual({ category: "lint", message: "a.js:1:1 lint/suspicious/noDebugger", certain: true });
  expect(biome("format")).toEqual(known("lint", "Formatter would have printed"));
  project.write({ "biome.json": '{"lintr": {}}' });
  expect(biome("lint")).toMatchObject({ category: "config", certain: true });
});

test("vitest", () => {
  const project = new Project().write({
    "sum.test.js": 'test("reports command not found", () => expect("permission denied").toBe("ok"));\n',
    "pad.test.js": 'import "left-pad";\n',
  });
  const vitest = (file) => failing(project, tool("vitest"), "run", "--globals", file);
  expect(vitest("sum.test.js")).toEqual(known("test", "sum.test.js > reports command not found"));
  expect(vitest("pad.test.js")).toEqual(known("env", "Cannot find package 'left-pad'"));
});

test("pytest", () => {
  const captured = (name) =>
    classifyFailure(readFileSync(new URL(`../fixtures/pytest/${name}.txt`, import.meta.url), "utf8"));
  expect(captured("failed-assertion")).toEqual(known("test", "FAILED test_cart.py::test_total - assert 4 == 3"));
  expect(captured("missing-module")).toEqual({
    category: "env",
    message: "ModuleNotFoundError: No module named 'left_pad'",
    certain: true,
  });
});

test("npm, and what its scripts run", () => {
  const scripts = { test: "no-such-runner", start: "node crash.js", build: `'${tool("esbuild")}' --bundle main.js` };
  const project = new Project().write({
    "package.json": JSON.stringify({ scripts }),
    "crash.js": "null.length;\n",
    "main.js": 'import "./gone.js";\n',
  });
  expect(failing(project, "npm", "test")).toEqual(known("env", "not found"));
  expect(failing(project, "npm", "start")).toEqual(known("runtime", "TypeError: Cannot read properties of null"));
  expect(failing(project, "npm", "run", "build")).toEqual(known("build", 'Could not resolve "./gone.js"'));
  expect(failing(project, "npm", "run", "deploy")).toEqual(known("config", 'Missing script: "deploy"'));
  project.write({ "package.json": "{" });
  expect(failing(project, "npm", "test")).toMatchObject({ category: "config", certain: true });
});

test("git", () => {
  const project = new Project();
  expect(failing(project, "git", "status")).toEqual(known("env", "not a git repository"));
  project.git("init", "--initial-branch=main");
  project.write({ "a.txt": "one\n" }).commit();
  const clone = project.clone().write({ "a.txt": "two\n" }).commit();
  project.write({ "a.txt": "three\n" }).commit();
  expect(failing(clone, "git", "push")).toEqual(known("merge", "[rejected]"));
  expect(failing(clone, "git", "pull", "--no-rebase")).toEqual(known("merge", "Merge conflict in a.txt"));
  expect(failing(clone, "git", "commit", "-m", "Merge")).toEqual(known("merge", "unmerged files"));
});

test("output that says nothing known is judged by its command", () => {
  expect(classifyFailure("Exit code 2\n3 problems", "npm run lint")).toEqual({
    category: "lint",
    message: "3 problems",
    certain: false,
  });
  expect(classifyFailure("Exit code 3", "./deploy.sh")).toMatchObject({ category: "runtime", certain: false });
});
