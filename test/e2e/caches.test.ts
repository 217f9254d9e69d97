// What is kept to spare a step work must never hide a change.
import { statSync, utimesSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { nygard } from "../support/decisions.ts";
import { Project, SPACE, scopeFile, stageFile, TWO_STAGES, tempProject } from "../support/project.ts";
import { runScripted } from "../support/scripted-run.ts";
import { Session } from "../support/session.ts";

/** An edit that neither the size nor the modification time gives away. */
function editQuietly(project, path, from, to) {
  const { atime, mtime } = statSync(project.path(path));
  project.write({ [path]: project.read(path).replace(from, to) });
  utimesSync(project.path(path), atime, mtime);
}

test("late in the work, an edit to an early document or event is still seen", async () => {
  const slugs = ["a", "b", "c", "d", "e", "f"];
  const stages = slugs.map((slug, at) => [
    `${SPACE}/stages/${slug}.md`,
    stageFile({ outputs: ["one.md", "two.md"], gate: true, requires: slugs.slice(0, at) }),
  ]);
  const project = tempProject({ ...Object.fromEntries(stages), [`${SPACE}/scopes/long.md`]: scopeFile(slugs) });
  const session = Session.started(project);
  const first = session.begin("long");
  const [document] = first.outputs;

  runScripted(session, first, ({ stage }) => stage === "f");
  // Whole seconds can be put back exactly.
  utimesSync(project.path(document), 1e9, 1e9);
  // A file that has only just been written is always read.
  await setTimeout(2100);

  const afresh = session.status();
  expect(["checkpoints", "digests"].filter((topic) => project.has(`aidlc/.local/cache/${topic}`))).toHaveLength(2);
  expect(session.status()).toEqual(afresh);

  editQuietly(project, document, "described", "rewritten");
  expect(session.status().stages.map(({ state }) => state)).toContain("stale");
  editQuietly(project, document, "rewritten", "described");
  expect(session.status()).toEqual(afresh);

  editQuietly(project, project.logFiles(first.intent)[0], '"stage":"a"', '"stage":"b"');
  expect(session.call("next").code).toBe("LOG_DAMAGED");
});

test("a gate shows the code as it is, however like the last look it seems", () => {
  const project = tempProject(TWO_STAGES);
  const session = Session.started(project);
  const sketch = session.begin("two");
  project.write({ "src/app.js": "export const one = 2;\n", "src/new.js": "let a;\n" });
  const gate = session.finish(sketch);
  expect(session.next()).toEqual(gate);

  const shown = () => project.read(session.call("next").diff_file).split("# All code changes")[1];
  editQuietly(project, "src/new.js", "a;", "b;");
  expect(shown()).toContain("+let b;");
  editQuietly(project, "src/app.js", "2", "3");
  expect(shown()).toContain("+export const one = 3;");
  project.commit().write({ "src/new.js": "let c;\n" }).commit();
  expect(shown()).toContain("+let c;");
  project.write({ "src/new.js": "let d;\n" }).commit();
  expect(shown()).toContain("+let d;");

  const inner = new Project(project.path("vendor")).write({ "lib.js": "let e;\n" });
  inner.git("init");
  inner.commit();
  project.git("config", "diff.ignoreSubmodules", "all");
  expect(shown()).toContain("vendor");
});

test("a new record's check holds at once, however far from the known folders it lies", () => {
  const crowd = Array.from({ length: 30 }, (_, at) => [`package-${at}/index.js`, ""]);
  const project = tempProject(Object.fromEntries(crowd));
  const session = Session.started(project);
  const stage = session.begin("quick");
  const forbid = (folder, word) => ({
    [`${folder}/adr/0001-no.md`]: `${nygard(1, `No ${word}`)}\n\`\`\`check\nforbid: ${word}\nin: src/**\n\`\`\`\n`,
  });

  project.write({ "src/app.js": "parseFloat(eval(1));\n", ...forbid("services/billing", "parseFloat") });
  expect(session.finish(stage).code).toBe("CHECK_FAILED");
  project.write(forbid("tools/shop", "eval"));
  const { findings } = project.json("verify", "--base", "HEAD");
  expect(findings.filter(({ code }) => code === "FORBIDDEN")).toHaveLength(2);
});
