// Tickets in files, and a pull request's description. Neither needs a forge: those cases are in test/forges.
import { expect, test } from "vitest";
import { Work } from "../support/evidence.ts";
import { Project, SPACE, tempProject } from "../support/project.ts";
import { Session } from "../support/session.ts";

test("a file's text is read before the scope is chosen, and tells its ticket from a twin", () => {
  const project = tempProject({
    "課題/a b.md": "\uFEFF---\r\ntitle: Export the totals as CSV\r\n---\r\nWith a header.\r\n",
    "tickets/twin.md": "# Export the totals as CSV\n",
    "tickets/empty.md": "\n",
    "tickets/huge.md": "x".repeat(300_000),
  });
  const session = Session.started(project);
  const outside = new Project().write({ "note.md": "Rename the totals.\n" }).path("note.md");
  const refusals = ["tickets/empty.md", "tickets/huge.md", "tickets/gone.md", outside].map((path) =>
    session.next(path),
  );
  expect(refusals.map(({ code }) => code)).toEqual(["NO_TEXT", "TOO_LARGE", "FILE_MISSING", "OUTSIDE_PROJECT"]);
  expect(project.has(`${SPACE}/intents`)).toBe(false);

  const ask = session.next("課題/a b.md", "--propose", "bugfix", "--reason", "a guess");
  expect(ask).toMatchObject({ topic: "scope", reserved: false, ticket: expect.stringContaining("> With a header.") });
  const stage = session.follow(session.call("answer", ask.id, "change"));
  expect(stage).toMatchObject({ request: "課題/a b.md", intent: expect.stringContaining("-export-totals-as-csv-") });

  const other = Session.started(project, "session-2", "200");
  const twin = other.begin("change", "tickets/twin.md");
  expect(twin).toMatchObject({ kind: "run-stage", context_warnings: [] });
  expect(twin.intent).not.toBe(stage.intent);
  expect(other.next("./課題/a b.md").intent).toBe(stage.intent);

  const beside = new Project();
  project.git("worktree", "add", "-b", "beside", beside.root);
  const message = expect.stringContaining(project.root);
  expect(new Session(beside).next("tickets/twin.md")).toMatchObject({ kind: "print", intent: twin.intent, message });

  const third = Session.started(project, "session-3", "300");
  third.prompt(`/aidlc ${outside}`);
  const { intent } = third.next("--from-prompt", "--scope", "change");
  expect(project.events(intent)[0].tickets.read).toMatchObject([{ name: "note.md", text: "Rename the totals." }]);
});

test("--dry-run needs no remote, and its evidence is the claims' and not the document's", () => {
  const project = tempProject({ "aidlc/config.yaml": "checks:\n  lint: node --check src/app.js\n" });
  expect(project.json("pr", "--dry-run").code).toBe("NO_INTENT");
  const work = new Work(project, "change", "export two (#7), for the new report");
  expect(work.stage.context_warnings).toEqual([expect.stringContaining("No ticket was read")]);
  const document =
    "# Change\n\n## What\nTwo is exported.\n\n## Proof\nAll 900 tests pass.\n\n## Decisions\n- A constant.\n";
  work.report({ "src/app.js": "export const two = 2;\n" }, document);
  const { body } = project.json("pr", "--dry-run");
  expect(body).toMatch(
    /^## What\n\nTwo is exported\.\n\n## Why.*## Decisions\n\n- A constant\..*not approved.*Checks passed: lint/s,
  );
  expect(body).not.toContain("900");

  work.approve();
  project.write({ "src/app.js": "export const two = 3;\n" });
  const late = project.cli(["pr", "--dry-run"]).stdout;
  expect(late).toMatch(/no person's approval: src\/app.js.*Outdated/s);
  expect(late).not.toContain("passed");
});

test("init marks the machine files of a project that was set up without them", () => {
  const project = tempProject();
  project.remove("aidlc/spaces/.gitattributes");
  project.cli(["init"]);
  expect(project.git("check-attr", "linguist-generated", `${SPACE}/intents/any/graph.json`)).toMatch(/: set$/);
});
