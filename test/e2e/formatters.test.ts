import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { Project, TWO_STAGES, tempProject } from "../support/project.ts";
import { Session } from "../support/session.ts";

const BIOME = fileURLToPath(new URL("../../node_modules/.bin/biome", import.meta.url));
const SKILL = ".claude/skills/aidlc/SKILL.md";

function repository(files) {
  const project = new Project();
  project.git("init", "--initial-branch=main");
  return project.write(files).commit();
}

test.each(["{}\n", '{ "files": { "includes": ["**", "!dist"] } }\n'])(
  "Biome with %j stays green through init and a start, and still checks the project's files",
  (settings) => {
    const project = repository({ "biome.json": settings, "app.js": "export const one = 1;\n" });
    const lint = () => project.run(BIOME, ["check", "--error-on-warnings"]);
    project.cli(["init", "--host", "all"]);
    new Session(project).begin("quick");
    expect(lint()).toMatchObject({ status: 0 });
    project.write({ "app.js": "export const   one = 1" });
    expect(lint().stderr).toContain("app.js");
    project.cli(["uninstall"]);
    expect(project.read("biome.json")).toBe(settings);
  },
);

test("a formatter that comes later is told by the next init, and uninstall takes that back", () => {
  const project = repository({ "AGENTS.md": "# Ours\n" });
  project.cli(["init", "--host", "claude-code,generic"]);
  const theirs = {
    "package.json": '{ "scripts": { "lint": "oxfmt --check && markdownlint ." } }\n',
    ".prettierignore": "dist\n",
    "dprint.json": '{ "excludes": ["dist"] }\n',
    ".markdownlint-cli2.yaml": "",
  };
  expect(project.write(theirs).json("doctor").notes).toEqual([expect.stringContaining("`aidlc init`")]);
  project.cli(["init"]);
  expect(project.json("doctor").notes).toEqual([]);

  const files = project.git("ls-files", "--others", "aidlc", ".claude", ".agents").split("\n");
  for (const list of [".prettierignore", ".markdownlintignore"]) {
    const ignored = project.git("ls-files", "--others", "--cached", "--ignored", `--exclude-from=${list}`).split("\n");
    expect(ignored).toEqual(expect.arrayContaining(files));
    expect(ignored).not.toContain("AGENTS.md");
  }
  expect(project.read("AGENTS.md")).toMatch(/prettier-ignore-start.*## aidlc.*prettier-ignore-end/s);
  expect(JSON.parse(project.read("dprint.json")).excludes).toEqual(expect.arrayContaining(["dist", "./aidlc"]));
  expect(JSON.parse(project.read("aidlc/.markdownlint-cli2.jsonc"))).toEqual({ ignores: ["**"] });

  project.cli(["uninstall", "--purge"]);
  expect(project.git("ls-files", "--others", "--modified").split("\n")).toEqual(Object.keys(theirs).sort());
  for (const [path, text] of Object.entries(theirs)) expect(project.read(path)).toBe(text);
});

test("a Prettier that is pointed to another ignore file is kept off the workspace by options of its own", () => {
  const project = repository({
    "package.json": '{ "scripts": { "lint": "prettier -c . --ignore-path .gitignore" } }\n',
  });
  project.cli(["init"]);
  expect(JSON.parse(project.read("aidlc/.prettierrc.json"))).toEqual({ requirePragma: true, parser: "markdown" });
  expect(project.has(".gitignore")).toBe(false);
});

test("an installed file that was formatted is no edit: it keeps its layout, and an upgrade replaces it", () => {
  const project = tempProject();
  const shipped = project.read(SKILL);
  const formatted = shipped
    .replace("\n---\n", "\n---\n\n")
    .replaceAll(/^- /gm, "* ")
    .replace("a workflow", "a\nworkflow");
  expect(project.write({ [SKILL]: formatted }).json("init").files).toEqual([]);

  const agent = "aidlc/spaces/default/agents/aidlc-tax-agent.md";
  const installed = ".claude/agents/aidlc-tax-agent.md";
  project.write({ [agent]: "---\ndescription: Tax\n---\nRound down.\n" }).cli(["init"]);
  project.write({ [installed]: project.read(installed).replaceAll('"', "'").replace(", and", ",\nand") });
  project.write({ [agent]: "---\ndescription: Duties\n---\nRound down.\n" });
  expect(project.json("init").files).toContainEqual({ path: installed, change: "updated" });
  expect(project.read(installed)).toContain("Duties");
});

test("a commit hook that formats a document voids no approval, here or in a clone, and a changed word does", () => {
  const project = tempProject(TWO_STAGES);
  project.git("switch", "-c", "work");
  const session = Session.started(project);
  const sketch = session.begin("two");
  const [path] = sketch.outputs;
  session.finish(sketch, "#Plan!\n* Add *one * part\n");
  session.approve();
  project.write({ [path]: "# Plan\n\n- Add _two_ parts\n" });
  expect(session.next()).toMatchObject({ topic: "gate", stage: "sketch" });

  const build = new Session(project.write({ [path]: "# Plan\n\n- Add _one_ part\n" })).next();
  expect(build).toMatchObject({ kind: "run-stage", stage: "build" });
  project.write({ "src/app.js": "// built\n" });
  session.finish(build);
  expect(session.approve().kind).toBe("done");
  expect(project.commit().clone().json("verify", "--base", "origin/main")).toMatchObject({ ok: true, findings: [] });
});
