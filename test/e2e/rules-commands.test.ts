import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { SPACE, TWO_STAGES, tempProject } from "../support/project.ts";
import { Session } from "../support/session.ts";
import { atTerminal } from "../support/terminal.ts";

const MEMORY = `${SPACE}/memory`;
const PROJECT = `${MEMORY}/project.md`;
const check = (body) => `\`\`\`check\n${body}\n\`\`\`\n`;
const everyFile = (project) => project.git("status", "--porcelain", "--ignored", "--untracked-files=all");

test("explain shows what arrives, from where, what wins and its size", () => {
  const rules = `## Tests\nApplies to: src/**\n\n- Use vitest.\n\n${check("forbid: jest")}`;
  const project = tempProject({
    ...TWO_STAGES,
    [PROJECT]: rules,
    [`${MEMORY}/phases/construction.md`]: "## TESTS\n\n- テストを先に書く。\n",
  });
  const before = everyFile(project);
  const explained = project.json("rules", "explain", "Build");
  expect(explained.layers.map(({ scope, delivered }) => `${scope} ${delivered}`)).toEqual([
    "org true",
    "team false",
    "project true",
    "phase true",
  ]);
  expect(explained.layers[2]).toMatchObject({
    bytes: rules.length,
    tokens: Math.ceil(rules.length / 4),
    sections: [{ heading: "Tests", applies_to: ["src/**"], checks: ["forbid jest"] }],
  });
  expect(project.cli(["rules", "explain", "build"]).stdout).toContain(`construction.md:1 wins over ${PROJECT}:1`);
  const sketch = project.json("rules", "explain", "sketch");
  expect(sketch.overrides).toEqual([]);
  expect(project.json("rules", "explain", "biuld")).toMatchObject({
    code: "UNKNOWN_STAGE",
    fix: expect.stringMatching(/"build"/),
  });
  expect(everyFile(project)).toBe(before);

  const sent = new Session(project).begin("two").steering.flatMap((part) => part.rules_content);
  expect(sketch.bytes).toBe(Buffer.byteLength(sent.map(({ text }) => text).join("")));
});

test("lint passes the defaults, and finds each kind of fault", () => {
  const project = tempProject();
  expect(project.json("rules", "lint")).toEqual({ ok: true, findings: [] });

  project.write({ [PROJECT]: "- See `src/app.js`, `src/gone.js` and `application/json`.\n" });
  expect(project.cli(["rules", "lint"])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/:1: warning DEAD_PATH.*src\/gone\.js/),
  });

  project.write({
    [`${MEMORY}/team.md`]: `## Style\n\n- Name things after\n  the domain.\n${"\n<!-- an old note -->".repeat(20)}`,
    [PROJECT]: [
      "## style\n\n* name things after the domain\n",
      `## A\n${check("forbid: '('")}`,
      `## B\n${check("forbids: x")}`,
      `## C\n${check("forbid: x\nin: scr/**")}`,
      `## D\n${check('forbid: "\\bvar"')}`,
      "## E\nApplies to: *.sql, src/**\n\nRead [this](docs/gone.md).\n",
    ].join(""),
    [`${MEMORY}/phases/constuction.md`]: "- Lost.\n",
    [`${MEMORY}/phases/ideation.md`]: `## Same\n\n${"word ".repeat(2000)}`,
    [`${MEMORY}/phases/operation.md`]: "## Same\n\nText.\n",
    [`${MEMORY}/team.yaml`]: "- Lost.\n",
  });
  const before = everyFile(project);
  const { status, stdout } = project.cli(["rules", "lint", "--json"]);
  const { findings } = JSON.parse(stdout);
  expect(status).toBe(1);
  expect(findings.map(({ file, line = 0, code }) => `${file.slice(MEMORY.length + 1)}:${line} ${code}`)).toEqual([
    "phases/constuction.md:0 MISNAMED_LAYER",
    "phases/ideation.md:0 BLOAT",
    "project.md:1 SAME_SECTION",
    "project.md:3 DUPLICATE",
    "project.md:6 BAD_CHECK",
    "project.md:10 BAD_CHECK",
    "project.md:13 NEVER_MATCHES",
    "project.md:19 BAD_CHECK",
    "project.md:22 DEAD_PATH",
    "project.md:24 DEAD_PATH",
    "team.md:6 BLOAT",
    "team.yaml:0 MISNAMED_LAYER",
  ]);
  expect(findings[0].fix).toContain("phases/construction.md");
  expect(everyFile(project)).toBe(before);
});

test("add appends a rule once, from a text, standard input or the chat", () => {
  const project = tempProject({ [`${MEMORY}/team.md`]: "# Team\r\n\r\n## Git\r\n\r\n- Rebase.\r\n\r\n## End\r\n" });
  expect(project.json("rules", "add", "Money is in cents.")).toMatchObject({ added: true, path: PROJECT });
  expect(project.json("rules", "add", "- money is in  cents").added).toBe(false);

  const session = Session.started(project);
  session.prompt('/aidlc remember: never run `$(rm -rf x)` or "it\'s"\n# really');
  expect(session.cli(["rules", "add", "--from-prompt"]).status).toBe(0);
  expect(project.read(PROJECT)).toBe(
    '# Project rules\n\n- Money is in cents.\n- never run `$(rm -rf x)` or "it\'s"\n  \\# really\n',
  );

  project.cli(["rules", "add", "-", "--layer", "Team", "--section", "git"], { input: "署名する\n" });
  expect(project.read(`${MEMORY}/team.md`)).toContain("- Rebase.\r\n- 署名する\r\n\r\n## End");
  project.cli(["rules", "add", "Test", "first", "--layer", "construction"]);
  expect(project.read(`${MEMORY}/phases/construction.md`)).toBe("# Construction rules\n\n- Test first\n");

  expect(project.json("rules", "add", "x", "--layer", "teem")).toMatchObject({
    code: "USAGE",
    fix: expect.stringContaining('Did you mean "team"'),
  });
  expect(project.json("rules", "add", " ").code).toBe("NO_TEXT");
  expect(project.json("rules", "lint").findings).toEqual([]);
});

const FOREIGN = {
  "CLAUDE.md":
    "\uFEFF# Shop\r\n\r\n@AGENTS.md\r\n\r\n## Build\r\n\r\nRun make.\r\n\r\n## Style\r\n\r\n- Tabs.\r\n\r\n### Names\r\n\r\n- Short.\r\n",
  ".cursor/rules/web/react.mdc":
    "---\ndescription: UI\nglobs: *.tsx,src/{a,b}/**\nalwaysApply: false\n---\n## Style\nUse hooks.\n",
  ".kiro/steering/api.md":
    '---\ninclusion: fileMatch\nfileMatchPattern: ["api/**", "*.http"]\n---\nVersion every route.\n',
  ".kiro/steering/debug.md": "---\ninclusion: manual\n---\n# Debugging\n```sh\ntail log\n",
};

test("import lists sections, takes the chosen ones with their globs, and removes the originals", () => {
  const project = tempProject(FOREIGN);
  const listed = project.json("rules", "import").sections;
  expect(
    listed.map(({ number, heading, applies_to, on_request }) => [number, heading, applies_to, on_request]),
  ).toEqual([
    [1, "Build", [], false],
    [2, "Style", [], false],
    [3, "Style", ["*.tsx", "src/{a,b}/**"], false],
    [4, "api", ["api/**", "*.http"], false],
    [5, "Debugging", [], true],
  ]);
  expect(project.cli(["rules", "import"]).stdout).toContain("aidlc rules import --take");
  expect(project.json("rules", "import", "--take", "2,9").code).toBe("USAGE");
  expect(project.git("status", "--porcelain")).toBe("");

  expect(project.cli(["rules", "import", "--take", "2,3"]).stdout).toContain("--take 2,3 --layer project --remove");
  const imported =
    "# Project rules\n\n## Shop: Style\n\n- Tabs.\n\n### Names\n\n- Short.\n\n## Style\n\nApplies to: `*.tsx`, `src/{a,b}/**`\n\nUse hooks.\n";
  expect(project.read(PROJECT)).toBe(imported);
  expect(project.json("rules", "import", "--take", "2-3", "--remove").added).toBe(0);
  expect(project.read(PROJECT)).toBe(imported);
  expect(project.read("CLAUDE.md")).toBe("# Shop\r\n\r\n@AGENTS.md\r\n\r\n## Build\r\n\r\nRun make.\r\n\r\n");
  expect(project.has(".cursor/rules/web/react.mdc")).toBe(false);
  expect(Session.started(project).edit("ui/a.tsx").context).toContain("Use hooks.");

  project.cli(["rules", "import", "--take", "all", "--layer", "team", "--remove"]);
  expect(project.read(`${MEMORY}/team.md`)).toMatch(/Run make[\s\S]*every route[\s\S]*tail log\n```\n$/);
  expect(project.json("rules", "import").sections).toEqual([]);
});

test("import asks per section at a terminal, and offers a linked file once", () => {
  const project = tempProject({ "AGENTS.md": "## One\nFirst.\n## Two\nSecond.\n" });
  symlinkSync("AGENTS.md", project.path("CLAUDE.md"));
  expect(atTerminal(project, ["rules", "import"], "n\ny\ny\n").stdout).toContain("2 of 2, AGENTS.md: Two");
  expect(project.read(PROJECT)).toBe("# Project rules\n\n## Two\n\nSecond.\n");
  expect(project.read("CLAUDE.md")).toBe("## One\nFirst.\n");
});
