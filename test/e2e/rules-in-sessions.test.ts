import { expect, test } from "vitest";
import { SPACE, TWO_STAGES, tempProject } from "../support/project.ts";
import { Session } from "../support/session.ts";

const PROJECT = `${SPACE}/memory/project.md`;
const forbid = (pattern, globs = "src/billing/**") => `\`\`\`check\nforbid: '${pattern}'\nin: ${globs}\n\`\`\`\n`;
const RULES = `# Project rules

## Migrations
Applies to: *.sql

- Never drop a column.

### Names
- Start with the date.

## Money is never a float
${forbid("parseFloat\\(")}`;

const start = (project, fields = {}) => new Session(project).hook("SessionStart", { source: "startup", ...fields });

/** Why the agent may not write this file, if it may not. */
const write = (session, path, content) =>
  session.beforeTool("Write", { file_path: session.project.path(path), content }).denied;

test("session start delivers a team's own rules, and no defaults", () => {
  const project = tempProject();
  const org = `${SPACE}/memory/org.md`;
  project.write({ [org]: `\uFEFF${project.read(org).replaceAll("\n", "\r\n")}` });
  expect(start(project).context ?? "").not.toContain("rules");

  project.write({ [PROJECT]: RULES, [`${SPACE}/memory/phases/construction.md`]: "- Phase only.\n" });
  const { context } = start(project);
  expect(context).toContain(`[${PROJECT}]\n${RULES.trim()}`);
  expect(context).not.toMatch(/org\.md|Phase only/);
  expect(start(project, { source: "compact" }).context).toContain(RULES.trim());

  project.write({ [`${SPACE}/memory/team.md`]: "- A long rule.\n".repeat(800), [org]: Buffer.from([0x82, 0xa0]) });
  const crowded = start(project);
  expect(crowded.context).toContain(`read in full: ${SPACE}/memory/team.md, ${PROJECT}`);
  expect(crowded.context).not.toContain("A long rule");
  expect(crowded.toPerson).toContain("org.md is not UTF-8");
});

test("a section is recalled once per context, before a matching file is written", () => {
  const session = Session.started(tempProject({ [PROJECT]: RULES.replaceAll("\n", "\r\n") }));
  expect(session.edit("src/app.js").context).toBeUndefined();
  expect(session.shell("cat db/1.sql").context).toBeUndefined();

  const { context, denied } = session.edit("db/新しい 表.sql");
  expect(denied).toBeUndefined();
  expect(context).toContain(`${PROJECT}:3`);
  expect(context).toMatch(/Never drop a column[\s\S]*Start with the date\.$/);
  expect(session.edit("db/2.sql").context).toBeUndefined();
  session.dispatch("Add a table.");
  expect(session.edit("db/2.sql", { agent_id: "helper" }).context).toContain("Never drop");
  expect(session.shell("cd src && echo x > billing/tax.js").context).toContain("Money is never a float");

  session.hook("SessionStart", { source: "compact" });
  expect(session.shell("touch db/3.sql").context).toContain("Never drop");
});

test("a context that has never held a section is held back once, before its first write", () => {
  const project = tempProject({ [PROJECT]: RULES, [`${SPACE}/memory/team.md`]: "- A long rule.\n".repeat(800) });
  const session = Session.started(project);
  expect(session.edit("db/1.sql").denied).toMatch(/Never drop a column[\s\S]*Make the call again/);
  // This one was sent at once with the first, before the model could read the refusal.
  expect(session.edit("db/3.sql").denied).toContain("Its text is above");
  for (const path of ["db/1.sql", "db/3.sql", "db/4.sql"]) expect(session.edit(path).stdout).toBe("");
  expect(session.shell("echo x > db/2.sql", { agent_id: "helper" }).denied).toContain("Never drop a column");

  // A rule that is added in the middle of a session is news to it.
  project.remove(`${SPACE}/memory/team.md`);
  const later = Session.started(project, "later");
  project.write({ [`${SPACE}/memory/styles/css.md`]: "## Styles\nApplies to: *.css\n\n- No colours by name.\n" });
  expect(later.edit("a.css").denied).toContain("No colours by name");
  expect(later.edit("db/1.sql").denied).toBeUndefined();
});

test("a sub-agent gets the team's rules without an intent, and nothing where there are only the defaults", () => {
  const session = Session.started(tempProject());
  expect(session.dispatch("Look around.").input).toBeUndefined();
  session.project.write({ [PROJECT]: RULES });
  const { prompt } = session.dispatch("Look around.").input;
  expect(prompt).toMatch(/^Look around\.[\s\S]*Never drop a column/);
  expect(session.dispatch(prompt).input).toBeUndefined();
});

test("an edit that breaks a forbid is refused, for its own new lines only", () => {
  const file = "src/billing/tax.js";
  const old = "parseFloat(old);\r\nparseInt(x);\r\n";
  const project = tempProject({ [PROJECT]: RULES, [file]: old, ".gitignore": "src/billing/out/\n" });
  const session = Session.started(project);
  const edit = (old_string, new_string) =>
    session.beforeTool("Edit", { file_path: project.path(file), old_string, new_string }).denied;

  expect(write(session, file, `${old}fine();\n`)).toBeUndefined();
  expect(write(session, "src/other.js", "parseFloat(x);\n")).toBeUndefined();
  expect(write(session, "src/billing/out/a.js", "parseFloat(x);\n")).toBeUndefined();

  const told = edit("Int", "Float");
  expect(told).toContain(`"Money is never a float" (${PROJECT}:12): ${file}:2: parseFloat(x);`);
  expect(told).not.toContain(`${file}:1`);
  expect(edit("parseFloat(old);\n", "parseFloat(old);\nmore();\n")).toBeUndefined();
  expect(edit("  parseInt(x);", "  parseFloat(x);")).toContain("parseFloat(x)");
  expect(session.shell(`echo 'parseFloat(y);' >> ${file}`).denied.match(/tax\.js:\d/g)).toEqual(["tax.js:3"]);

  project.write({ [file]: "" });
  expect(write(session, file, old)).toBeUndefined();
  expect(write(session, file, old + old)).toContain("parseFloat(old)");
});

test("live decision records count, a runaway pattern is cut short, and a malformed check is named", () => {
  const record = (status, pattern) =>
    `# Clock\n\n## Status\n\n${status}\n\n## Decision\n\nUse ours.\n\n${forbid(pattern, "src/**")}`;
  const session = Session.started(
    tempProject({
      "docs/adr/0001-clock.md": record("Accepted", "Date\\.now"),
      "docs/adr/0002-dice.md": record("Rejected", "Math\\.random"),
      [PROJECT]: `## Slow\n${forbid("^(a+)+$", "src/**")}`,
      [`${SPACE}/memory/team.md`]: `## Broken\n${forbid("(")}`,
    }),
  );
  const content = `${"a".repeat(60)}!\nDate.now();\nMath.random();\n`;
  const { denied, context } = session.beforeTool("Write", { file_path: session.project.path("src/a.js"), content });
  expect(denied.match(/src\/a\.js:\d/g)).toEqual(["src/a.js:2"]);
  expect(denied).toContain("docs/adr/0001-clock.md");
  expect(context).toMatch(/Could not judge "Slow"[\s\S]*team\.md:3/);

  session.project.write({ "docs/adr/0001-clock.md": record("Superseded", "Date\\.now") });
  session.prompt("I have retired that record.");
  expect(write(session, "src/a.js", "Date.now();\n")).toBeUndefined();
});

test("config turns off all that happens without an intent, and nothing within one", () => {
  const project = tempProject({
    ...TWO_STAGES,
    [PROJECT]: RULES,
    [`${SPACE}/memory/phases/construction.md`]: "## Built\nApplies to: lib/**\n\n- Keep it small.\n",
    [`${SPACE}/memory/phases/operation.md`]: "## Run\nApplies to: lib/**\n\n- Not now.\n",
    "aidlc/config.yaml": "rules:\n  outside_workflows: false\n",
  });
  const session = new Session(project);
  expect(start(project).context ?? "").not.toContain("rules");
  expect(session.edit("a.sql").stdout).toBe("");
  expect(session.dispatch("Look around.").input).toBeUndefined();
  expect(write(session, "src/billing/a.js", "parseFloat(x)")).toBeUndefined();

  session.finish(session.begin("two"));
  expect(session.approve().stage).toBe("build");
  expect(session.edit("lib/a.js").context).toMatch(/Keep it small\.$/);
  expect(write(session, "src/billing/a.js", "parseFloat(y)")).toContain("a.js:1: parseFloat(y)");
  project.remove("aidlc/config.yaml");
  expect(start(project, { source: "compact" }).context).not.toContain("Never drop");
});
