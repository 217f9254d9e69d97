import { expect, test } from "vitest";
import { PROJECT_RULES } from "../support/checks.ts";
import { TOKEN } from "../support/credentials.ts";
import { tempProject } from "../support/project.ts";

const takeAll = (project) => project.json("rules", "import", "--take", "all", "--remove");
const imported = (project) => project.read(PROJECT_RULES).replace("# Project rules\n\n", "");

test("a section keeps its meaning: its own heading, the title above it, and the words that lead into it", () => {
  const project = tempProject({
    "AGENTS.md": "# Never do these\n\n## Git\n\n- Force-push.\n\n## CI\n\n- Skip it.\n",
    "CLAUDE.md": "## Frontend\n\n- Run the tests.\n\n## Backend\n\n- Run the tests.\n\n## Never use var\n",
    ".claude/rules/a.md": "# Habits\n\nAvoid all of these:\n\n## Naming\n\n- Abbreviations.\n",
    ".claude/rules/b.md": "### Never\n\n- Guess.\n\n### Always\n\n- Ask.\n",
  });
  project.cli(["rules", "import", "--take", "1", "--remove"]);
  expect(project.read("AGENTS.md")).toBe("# Never do these\n\n## CI\n\n- Skip it.\n");
  expect(takeAll(project).added).toBe(6);
  expect(imported(project).split("\n").filter(Boolean)).toEqual([
    ...["## Never do these: Git", "- Force-push.", "## Never do these: CI", "- Skip it."],
    ...["## Frontend", "- Run the tests.", "## Backend", "- Run the tests."],
    ...["## Habits", "Avoid all of these:", "### Naming", "- Abbreviations."],
    ...["## Never", "- Guess.", "## Always", "- Ask."],
  ]);
  expect(project.has("AGENTS.md")).toBe(false);
  expect(project.read("CLAUDE.md")).toBe("## Never use var\n");
});

test("a credential is masked on its way into a layer, and code that only names one is not", () => {
  const rules = (token) => `## Deploy\n\n- Use ${token}, never \`password=x\`.\n`;
  const project = tempProject({ "AGENTS.md": rules(TOKEN) });
  expect(project.cli(["rules", "import", "--take", "all"]).stdout).toContain('A credential in "Deploy" was masked');
  expect(imported(project)).toBe(rules("[secret]"));
  expect(takeAll(project).added).toBe(0);
});

test("links lead where they led, and what a file pulls in is still pulled in", () => {
  const project = tempProject({
    "AGENTS.md":
      "## Style\n\nSee [`style`](docs/style.md#names) and [the plan][plan].\n\n## End\n\nBye.\n\n[plan]: docs/plan.md\n",
    "CLAUDE.md": "@AGENTS.md\n\n## Code\n\nFollow @docs/style.md, ask @alice, and keep `@docs/plan.md` in mind.\n",
    ".cursor/rules/a.mdc":
      "---\nalwaysApply: true\n---\nRead [it](mdc:docs/plan.md) and [the web](https://example.com/a).\n",
    "docs/style.md": "",
    "docs/plan.md": "",
  });
  takeAll(project);
  const docs = "../../../../docs";
  for (const line of [
    `See [\`style\`](${docs}/style.md#names) and [the plan][plan].\n\n[plan]: ${docs}/plan.md`,
    `Follow [docs/style.md](${docs}/style.md), ask @alice, and keep \`@docs/plan.md\` in mind.`,
    `Read [it](${docs}/plan.md) and [the web](https://example.com/a).`,
  ]) {
    expect(imported(project)).toContain(line);
  }
  expect(project.read("CLAUDE.md")).toBe("@AGENTS.md\n\n## Code\n@docs/style.md\n");
  expect(project.read("AGENTS.md")).toBe("");
  expect(project.json("rules", "import").sections).toEqual([]);
});

test("links in HTML lead where they led too", () => {
  const rules = (docs) =>
    [
      "## Style\n",
      `See <a class="x" href="${docs}/style.md#names">the style</a> and <IMG SRC=${docs}/a.png alt="a">.\n`,
      `<picture><source srcset="${docs}/a.png 1x, ${docs}/b.png 2x"><img alt='b'`,
      `  src='${docs}/b.png'></picture>\n`,
      'Not <a href="https://example.com/a">this</a>, <a href="#style">this</a>, <img src={logo}> or `<a href="docs/a.png">`.\n',
      '```html\n<img src="docs/a.png">\n```\n',
    ].join("\n");
  const project = tempProject({ "AGENTS.md": rules("docs"), "docs/style.md": "", "docs/a.png": "", "docs/b.png": "" });
  takeAll(project);
  expect(imported(project)).toBe(rules("../../../../docs"));
});

test("aidlc's own block is no rule, and stays whole", () => {
  const project = tempProject({ "AGENTS.md": "## Build\n\nRun make.\n" });
  project.cli(["init", "--host", "generic"]);
  const block = /<!-- aidlc: begin[\s\S]*/.exec(project.read("AGENTS.md"))[0];
  takeAll(project);
  expect(imported(project)).toBe("## Build\n\nRun make.\n");
  expect(project.read("AGENTS.md")).toBe(block);
});

test("Copilot's files and those below the root are offered, each with the files that it is about", () => {
  const project = tempProject({
    ".claude/rules/api.md": '<!-- Ours -->\n---\npaths:\n  - "api/**"\n\n  - "lib/**"\n---\nVersion routes.\n',
    ".github/copilot-instructions.md": "Be brief.\n",
    ".github/instructions/ts.instructions.md": '---\napplyTo: "**/*.ts,**/*.tsx"\n---\nNo any.\n',
    "web/AGENTS.md": "Use hooks.\n",
    "web/.cursor/rules/css.mdc": "---\nglobs: *.css, src/theme/**\n---\nUse tokens.\n",
    "vendor/lib/AGENTS.md": "Not ours.\n",
    "docs/ja/agents.md": "A page of the manual.\n",
  });
  expect(project.json("rules", "import").sections.map(({ file, applies_to }) => [file, ...applies_to])).toEqual([
    [".github/copilot-instructions.md"],
    [".claude/rules/api.md", "api/**", "lib/**"],
    [".github/instructions/ts.instructions.md", "**/*.ts", "**/*.tsx"],
    ["web/.cursor/rules/css.mdc", "web/**/*.css", "web/src/theme/**"],
    ["web/AGENTS.md", "web/**"],
  ]);
});
