import { expect, test } from "vitest";
import { Project, SPACE, TWO_STAGES, tempProject } from "../support/project.ts";
import { Session } from "../support/session.ts";

const propose = (session, words, scope, reason = "it fits") => {
  session.prompt(`/aidlc ${words}`);
  return session.next("--from-prompt", "--propose", scope, "--reason", reason);
};

const lines = (count) => Array.from({ length: count }, (_, index) => `// ${index}\n`).join("");

test("a proposed change starts at once, and its one gate shows the scope and offers a larger one", () => {
  const project = tempProject();
  const session = Session.started(project);
  expect(session.call("next", "how does paging work?").kind).toBe("print");
  expect(propose(session, "upgrade zod", "chnage")).toMatchObject({
    code: "UNKNOWN_SCOPE",
    fix: expect.stringContaining("change"),
  });
  expect(project.has(`${SPACE}/intents`)).toBe(false);

  const stage = propose(session, "fix the zod version", "change", "an upgrade");
  expect(stage.stage).toBe("make-change");
  project.write({ "src/app.js": "export const one = 2;\n", "package-lock.json": lines(900) });
  const { question } = session.finish(stage);
  expect(question).toContain("Scope: change (an upgrade)");
  expect(question).not.toContain("outgrown");

  const again = session.follow(session.call("revise", "--note", "do more"));
  project.write({ "src/more.js": lines(401) });
  const offer = /outgrown change.*type: (.*)/.exec(session.finish(again).question)[1];
  session.prompt(offer);
  expect(session.call("next", "--from-prompt")).toMatchObject({ topic: "replan", reserved: true });
  expect(session.approve().stage).toBe("reverse-engineering");
  expect(session.status().scope).toBe("express");
});

test("a typed scope wins, a costly proposal is asked about, and a library is not asked whether to deploy", () => {
  const project = tempProject();
  const session = Session.started(project);
  for (const words of ["--scope quick say hi", "quick: say hello", "say hey --scope quick"]) {
    session.prompt(`/aidlc ${words}`);
    expect(session.next("--from-prompt", "--scope", "bugfix", "--propose", "mvp").stage).toBe("quick-change");
    session.call("abandon");
  }

  const first = propose(session, "a shop", "express");
  const gate = session.finish(session.finish(first));
  expect(gate.question).toMatch(/Left out: deployment-pipeline, .* \(the repository shows no deployment\)/);
  session.call("abandon");

  project.write({ ".github/workflows/ci.yml": "steps:\n  - run: ./deploy\n" });
  const ask = propose(session, "a larger shop", "express", "It is a new app.");
  expect(ask).toMatchObject({ topic: "scope", question: expect.stringMatching(/7 stages, 3 gates.*a new app/) });
  expect(session.follow(session.call("answer", ask.id, "change")).stage).toBe("make-change");
});

test("the agent hears of a team's own scopes, and of a ticket's text, before its choice counts", () => {
  const project = tempProject({ ...TWO_STAGES, "ticket.md": "# Totals\n\nThey are off by a cent.\n" });
  const hooked = Session.started(project);
  expect(hooked.prompt("/aidlc tidy up").context).toContain("- two: For tests.");
  expect(hooked.next("--from-prompt", "--propose", "change").stage).toBe("make-change");
  hooked.call("abandon");

  const bare = new Session(project, "bare");
  const ask = bare.call("next", "tidy more", "--propose", "change");
  expect(ask).toMatchObject({ topic: "scope", details: { two: "For tests." } });
  expect(bare.follow(bare.call("answer", ask.id, "two")).stage).toBe("sketch");
  bare.call("abandon");

  const ticket = bare.call("next", "ticket.md");
  expect(ticket).toMatchObject({ topic: "scope", ticket: expect.stringContaining("off by a cent") });
  expect(bare.call("answer", ticket.id, "classic").context_warnings.join()).toContain("Put this to the person");
});

test("a review takes all that differs from the trunk, and then the branch verifies", () => {
  const rule = "## No debugger\n\n```check\nforbid: debugger\n```\n";
  const project = tempProject({ [`${SPACE}/memory/project.md`]: rule });
  const session = Session.started(project);
  project.git("switch", "-c", "work");
  expect(session.call("next", "--scope", "review").message).toContain("nothing to review");

  const earlier = session.begin("change");
  project.write({ "src/app.js": "export const one = 2;\nexport const two = 2;\n" });
  session.finish(earlier);
  session.approve();
  project.commit().write({ "src/theirs.js": "debugger;\n" }).git("add", "-A");
  project.git("commit", "-m", "Theirs", "--author", "Other <other@example.com>");
  project.write({ "src/app.js": "export const one = 2;\nexport const two = 3;\n", "新しい file.js": "// New.\n" });

  const stage = propose(session, "review", "change");
  expect(project.read(stage.diff_file)).toMatch(/two = 3.*debugger.*New\./s);
  expect(session.finish(stage)).toMatchObject({ code: "CHECK_FAILED", file: "src/theirs.js" });
  project.write({ "src/theirs.js": "// Theirs.\n" });
  expect(session.finish(stage).question).toContain("Code: src/app.js +2 -1, src/theirs.js +1 -0, 新しい file.js +1 -0");
  expect(session.approve().kind).toBe("done");
  const clone = project.commit().clone();
  expect(clone.json("verify", "--base", "origin/main")).toMatchObject({ ok: true, findings: [] });

  project.write({ "src/theirs.js": "// Changed again.\n" });
  expect(project.json("verify").ok).toBe(false);
  session.finish(propose(session, "review", "review"));
  session.approve();
  expect(project.json("verify")).toMatchObject({ ok: true, findings: [] });
});

test("work that was done before is pointed to a review, which leaves an unfinished intent's lines alone", () => {
  const project = tempProject();
  const session = Session.started(project);
  project.write({ "src/done.js": "// Done.\n" });
  expect(session.finish(session.begin("quick")).question).toContain("type /aidlc abandon and then /aidlc review");
  session.call("abandon");

  const stage = session.begin("change", "add more");
  project.write({ "src/more.js": "// More.\n" });
  const reviewer = Session.started(project, "reviewer", "200");
  expect(reviewer.finish(propose(reviewer, "review", "review")).question).toContain("Code: src/done.js +1 -0\n");
  reviewer.approve();
  expect(session.finish(stage).question).toContain("Code: src/more.js +1 -0\n");

  project.git("add", "src/done.js");
  project.git("commit", "-m", "Done");
  expect(propose(reviewer, "review", "review").message).toContain('belongs to the unfinished "add more"');
  session.approve();
  expect(project.json("verify")).toMatchObject({ ok: true, findings: [] });
});

test("what init wrote is no intent's code, but an edit to it is", () => {
  const project = new Project();
  project.git("init", "--initial-branch=main");
  project.write({ ".claude/settings.json": '{ "model": "x" }\n', ".prettierignore": "dist\n" }).commit();
  project.git("switch", "-c", "work");
  project.json("init");
  const session = Session.started(project);
  expect(session.call("next", "--scope", "review").message).toContain("nothing to review");

  const stage = session.begin("change");
  project.write({ "app.js": "// One.\n" }).json("init", "--host", "codex");
  const { question } = session.finish(stage);
  expect(question).toContain("Code: app.js +1 -0\n");
  expect(question).not.toContain("apart from this work");
  session.approve();
  expect(project.commit().clone().json("verify", "--base", "origin/main")).toMatchObject({ ok: true, findings: [] });

  const edited = {
    ".claude/settings.json": ['"x"', '"y"'],
    "aidlc/installed.json": ['"files": {', '"files": {"own.js": {"kind":"file","added":{}},'],
  };
  for (const [path, [from, to]] of Object.entries(edited))
    project.write({ [path]: project.read(path).replace(from, to) });
  project.write({ "own.js": "// Listed in the receipt.\n" });
  expect(project.json("verify").findings.map(({ file }) => file)).toEqual([".claude/settings.json", "own.js"]);
});
