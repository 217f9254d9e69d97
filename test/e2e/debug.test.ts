// AIDLC_DEBUG=1, through the built CLI.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { recentHookFailures } from "../../memory/sessions/hook-failures.ts";
import { copyOfBuild } from "../support/build.ts";
import { expectingHookCrash } from "../support/hook-crashes.ts";
import { BIN_DIR, tempProject } from "../support/project.ts";

const CHECKOUT = dirname(BIN_DIR);
const DEBUG = { AIDLC_DEBUG: "1" };

/** The text of the source line that the stack's first frame of aidlc's own names. */
function firstSourceLine(stack) {
  const [, file, line] = /^ {4}at ([\w/-]+\.ts):(\d+):\d+$/m.exec(stack);
  return readFileSync(join(CHECKOUT, file), "utf8").split("\n")[Number(line) - 1];
}

test("an INTERNAL error says how to get a stack, and the stack names the line of source", () => {
  const [build, project] = [copyOfBuild(), tempProject()];
  build.write({ "dist/headers.json": "{" });
  const compile = (env = {}) =>
    JSON.parse(project.run(process.execPath, [build.path("bin/aidlc"), "compile", "--json"], { env }).stdout);

  const plain = compile();
  expect(plain).toMatchObject({ code: "INTERNAL", fix: expect.stringContaining("AIDLC_DEBUG=1") });
  expect(plain.message).not.toContain("    at ");
  expect(firstSourceLine(compile(DEBUG).message)).toContain("JSON.parse(");

  build.remove("dist/source-maps.json.gz");
  build.remove("dist/source-stacks.cjs");
  expect(compile()).toEqual(plain);
});

test("a refusal keeps its output, and its stack goes to standard error", () => {
  const project = tempProject();
  const [plain, debugged] = [{}, DEBUG].map((env) => project.cli(["report", "r.wrong"], { env }));
  expect(plain.stderr).toBe("");
  expect(debugged).toMatchObject({ status: plain.status, stdout: plain.stdout });
  expect(firstSourceLine(debugged.stderr)).toContain("new WorkflowError(");
});

test("a hook that fails still lets the host go on, and leaves its stack for doctor", () => {
  const project = tempProject();
  const hook = (env = {}) => expectingHookCrash(/JSON/, () => project.cli(["hook"], { input: "{", env }));
  expect(hook()).toMatchObject({ status: 0, stdout: "", stderr: "" });
  const { status, stdout, stderr } = hook(DEBUG);
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
  expect(firstSourceLine(stderr)).toContain("JSON.parse(");
  expect(recentHookFailures(project.root).at(-1).message).toBe(stderr.trimEnd());
  expect(project.cli(["doctor"]).stdout).toContain("hooks/main.ts:");
});

test("the source maps hold no source text, and no path of the machine that built them", () => {
  const text = gunzipSync(readFileSync(join(CHECKOUT, "dist/source-maps.json.gz"))).toString();
  const sources = Object.values<{ sources: string[] }>(JSON.parse(text)).flatMap((map) => map.sources);
  expect(sources).toContain("core/errors.ts");
  expect(sources.filter((path) => /^[/.]|:[\\/]/.test(path))).toEqual([]);
  expect(text).not.toContain(CHECKOUT);
  expect(text).not.toContain("sourcesContent");
});
