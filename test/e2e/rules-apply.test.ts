import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { checkRule, PROJECT_RULES } from "../support/checks.ts";
import { SPACE, TWO_STAGES, tempProject } from "../support/project.ts";
import { rulesIn, Session } from "../support/session.ts";

const MEMORY = `${SPACE}/memory`;
const FLOAT = "parseFloat(price)\n";
const noFloats = (...lines) => checkRule("No floats", "forbid: parseFloat", ...lines);

function onBranch(files) {
  const project = tempProject(files);
  project.git("switch", "-c", "work");
  return project;
}

const errorsIn = (project) =>
  project
    .json("verify", "--base", "main")
    .findings.filter(({ level }) => level === "error")
    .map(({ code, file, line }) => `${code} ${file}${line ? `:${line}` : ""}`)
    .sort();

test("every text in memory/ binds, also one that is added while an intent is under way", () => {
  const project = tempProject({
    ...TWO_STAGES,
    [`${MEMORY}/money.md`]: noFloats(),
    [`${MEMORY}/api/routes.md.txt`]: "Version every route.\n",
    [`${MEMORY}/phases/inception/notes.md`]: "Sketch on paper.\n",
    [`${MEMORY}/construction.md`]: "Test first.\n",
    [`${MEMORY}/README.md`]: "For people.\n",
    [`${MEMORY}/templates/sketch.md`]: "A template.\n",
    [`${MEMORY}/team.md.orig`]: "Left by a merge.\n",
    [`${MEMORY}/style.docx`]: "PK",
    "handbook/git.md": "Rebase.\n",
  });
  symlinkSync("../../../../handbook", project.path(`${MEMORY}/shared`));
  symlinkSync("..", project.path(`${MEMORY}/api/back`));
  const session = new Session(project);
  const start = session.hook("SessionStart", { source: "startup" });
  expect(start.context).toMatch(/every route[\s\S]*No floats[\s\S]*Rebase/);
  expect(start.toPerson).toMatch(/^[^\n]*style\.docx is not Markdown[^\n]*$/);

  const delivered = ({ steering }) => Object.keys(rulesIn(steering)).map((path) => path.slice(MEMORY.length + 1));
  const sketch = session.begin("two");
  const common = ["org.md", "api/routes.md.txt", "money.md", "shared/git.md"];
  expect(delivered(sketch)).toEqual([...common, "phases/inception/notes.md"]);
  session.finish(sketch);
  project.write({ [`${MEMORY}/logs/later.md`]: checkRule("No logs", "forbid: console") });
  const build = session.approve();
  expect(delivered(build)).toEqual([...common, "logs/later.md", "construction.md"]);

  const content = `${FLOAT}console.log(1)\n`;
  project.write({ "src/a.js": content });
  const tool_input = { file_path: project.path("src/a.js"), content };
  const { context } = session.hook("PostToolUse", { tool_name: "Write", tool_input, tool_response: {} });
  expect(context).toMatch(/No logs[\s\S]*No floats/);
  expect(session.finish(build).findings.map(({ rule }) => rule)).toEqual(["No floats", "No logs"]);
});

test("code that is moved under a check is new to it, and code that moves within it is not", () => {
  const project = onBranch({
    [PROJECT_RULES]: noFloats("in: src/billing/**"),
    "src/rates.js": `// Rates\n${FLOAT}`,
    "src/billing/old.js": `// An old sin\n// of long standing\n${FLOAT}`,
  });
  project.git("mv", "src/rates.js", "src/billing/rates.js");
  project.git("mv", "src/billing/old.js", "src/billing/older.js");
  expect(errorsIn(project)).toEqual(["FORBIDDEN src/billing/rates.js:2"]);
});

test("a decision record's check is never passed over, unless the record was retired", () => {
  const record = (check) => `# Money\n\nStatus: Accepted\n\n${check}`;
  const project = onBranch({
    "docs/adr/0001-cents.md": record("```checks\nforbid: parseFloat\n```\n"),
    "docs/adr/deprecated/0002-no-prices.md": record(checkRule("No prices", "forbid: price")),
  });
  project.write({ "src/a.js": FLOAT });
  expect(errorsIn(project)).toEqual(["FORBIDDEN src/a.js:1"]);
  expect(project.cli(["adr", "list", "--live"]).stdout).not.toContain("0002");

  project.write({
    "src/a.js": "",
    "docs/adr/0003-café.md": Buffer.from(`Café\n${record(checkRule("No eval", "forbid: eval"))}`, "latin1"),
  });
  expect(errorsIn(project)).toEqual(["NOT_UTF8 docs/adr/0003-café.md"]);
});

test("one skill serves every host whose folder of skills is a link to Claude Code's", () => {
  const project = tempProject({ ".agents/.keep": "" });
  symlinkSync("../.claude/skills", project.path(".agents/skills"));
  project.cli(["init", "--host", "claude-code,codex"]);
  expect(project.json("doctor").problems.filter(({ code }) => code === "SKILL_OUTDATED")).toEqual([]);
  const skill = project.read(".agents/skills/aidlc/SKILL.md");
  expect(skill).toMatch(/disable-model-invocation: true[\s\S]*`\$aidlc`[\s\S]*AskUserQuestion; without that tool/);
  expect(skill).not.toContain("$ARGUMENTS");
});
