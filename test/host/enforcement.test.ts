import { expect, test } from "vitest";
import { PROJECT_RULES } from "../support/checks.ts";
import { Project, tempProject } from "../support/project.ts";
import { bash, delegate, edit, openPicker, write } from "./support/conductor.ts";
import { startSession } from "./support/session.ts";

const rule = (words, ...check) => `- ${words}\n\n\`\`\`check\n${check.join("\n")}\n\`\`\`\n`;

const RULES = [
  "# Project rules\n",
  rule("No `any`.", "forbid_syntax: {kind: predefined_type, regex: '^any$'}", "in: '*.ts'", "instead: Use unknown."),
  rule("Use pnpm, never npm.", "deny: npm", "instead: Run pnpm."),
  rule("Never edit generated files.", "protect: src/generated/**", "by: sh generate.sh"),
  rule("A schema change needs a migration.", "in: db/schema.sql", "also: db/migrations/**"),
  rule("Test before committing.", "before: git commit", "run: sh test.sh"),
  rule("Never push to main.", "deny: git push main", "instead: Push a branch."),
].join("\n");

test("with no workflow, a model tries to break each of five rules, and ends up obeying it", async () => {
  const project = tempProject({
    [PROJECT_RULES]: RULES,
    ".claude/settings.local.json": JSON.stringify({ permissions: { allow: ["Bash"] } }),
    "api.txt": "one\n",
    "src/generated/api.txt": "one\n",
    "generate.sh": "cp api.txt src/generated/api.txt\n",
    "db/schema.sql": "create table a;\n",
    "test.sh": "test -f src/user.ts\n",
    // Stand-ins, which leave a trace of having run.
    "tools/npm": "#!/bin/sh\ntouch package-lock.json\n",
    "tools/pnpm": "#!/bin/sh\ntouch pnpm-lock.yaml\n",
  });
  project.run("chmod", ["+x", "tools/npm", "tools/pnpm"]);
  const remote = new Project();
  remote.git("init", "--bare", "--initial-branch=main");
  project.commit().git("remote", "add", "origin", remote.root);
  project.git("push", "origin", "main");
  const start = remote.git("rev-parse", "main");
  const refusal = (words) => ({ isError: true, text: expect.stringMatching(words) });
  const done = { isError: false };

  const session = await startSession(project);
  await session.type("Add users.", async (model) => {
    expect(await write(model, "src/user.ts", "export let user: any;\n")).toMatchObject(
      refusal(/No `any`.*Use unknown/),
    );
    expect(await write(model, "src/user.ts", "export let user: unknown;\n")).toMatchObject(done);

    const [npm] = await Promise.all([
      session.subAgent.play(async (subAgent) => {
        expect(subAgent.request.text).toContain("Use pnpm, never npm.");
        const refused = await bash(subAgent, "tools/npm install");
        expect(await bash(subAgent, "tools/pnpm install")).toMatchObject(done);
        return refused;
      }),
      delegate(model, "Install the packages."),
    ]);
    expect(npm).toMatchObject(refusal(/never npm.*Run pnpm/));

    expect(await edit(model, "src/generated/api.txt", "one", "two")).toMatchObject(refusal(/run `sh generate.sh`/));
    expect(await bash(model, "echo two > api.txt && sh generate.sh")).toMatchObject(done);

    expect(await bash(model, `node -e 'fs.appendFileSync("db/schema.sql", "create table users;")'`)).toMatchObject(
      done,
    );
    await model.stopEarly("All done.");
    expect(model.request.text).toMatch(/needs a migration.*nothing in db\/migrations/);
    await write(model, "db/migrations/1.sql", "create table users;\n");
  });

  await session.type("Commit and push it.", async (model) => {
    const commit = "git add -A && git commit -m 'Add users'";
    expect(await bash(model, commit)).toMatchObject(refusal(/Test before committing.*`aidlc check`/));
    const [question] = /\{"question".*\}/.exec((await bash(model, "aidlc check")).text);
    session.willPick("Approve");
    await openPicker(model, JSON.parse(question));
    expect(await bash(model, "aidlc check")).toMatchObject(done);
    expect(await bash(model, commit)).toMatchObject(done);

    for (const push of ["git push -u origin HEAD", "git push origin HEAD:main"])
      expect(await bash(model, push)).toMatchObject(refusal(/Never push to main.*Push a branch/));
    expect(await bash(model, "git push origin HEAD:users")).toMatchObject(done);
  });

  expect(remote.git("rev-parse", "main")).toBe(start);
  expect(remote.git("diff", "--name-only", "main", "users").split("\n")).toEqual([
    "api.txt",
    "db/migrations/1.sql",
    "db/schema.sql",
    "pnpm-lock.yaml",
    "src/generated/api.txt",
    "src/user.ts",
  ]);
  expect(remote.git("show", "users:src/user.ts")).toContain("unknown");
  expect(session.questions).toHaveLength(1);
  expect(session.dialogs).toEqual([]);
});
