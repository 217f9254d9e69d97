import { expect, test } from "vitest";
import { listShipped } from "../../core/files/shipped.ts";
import { conduct } from "../../engine/conductor/conduct.ts";
import { compileSpace } from "../../engine/method/plan.ts";
import { recordAnswer } from "../../engine/questions/answer.ts";
import { tempProject } from "../support/project.ts";

const SCOPES = listShipped("scopes").map((path) => /([^/]+)\.md$/.exec(path)[1]);

// In this process, since the scopes together take over a thousand steps. The budgets test takes the longest through the CLI.
test.each(SCOPES)("%s runs to done, with every stage's inputs at hand", async (scope) => {
  // The Dockerfile keeps the stages of a release, and the new file gives a review something to take.
  const project = tempProject({ Dockerfile: "FROM node\n" });
  if (scope === "review") project.write({ "notes.txt": "Done by hand.\n" });
  const call = (order) => conduct({ root: project.root, cwd: project.root, sessionId: "test" }, order);
  const ran = [];
  let directive = await call({ verb: "request", work: { request: "do it", space: "default", route: { scope } } });
  while (directive.kind !== "done") {
    if (directive.kind === "load-steering")
      directive = await call({ verb: "continue", token: directive.continue_token });
    else if (directive.kind === "ask") {
      await recordAnswer(project.root, { space: "default", id: ran[0].intent }, directive, {
        accepted: true,
        via: "terminal",
      });
      directive = await call({ verb: "next" });
    } else {
      if (directive.kind === "run-stage") ran.push(directive);
      for (const path of directive.inline_context_paths) expect(project.has(path), path).toBe(true);
      project.write(Object.fromEntries(directive.outputs.map((path) => [path, "Settled.\n"])));
      directive = await call({ verb: "report", token: directive.report_token });
    }
  }

  const { stages } = compileSpace(project.root, "default", { scope });
  const worked = stages.filter(({ mode }) => mode !== "engine");
  expect(ran.map(({ stage }) => stage)).toEqual(worked.map(({ slug }) => slug));
  for (const [index, { inputs = [] }] of worked.entries()) {
    expect(ran[index].inline_context_paths.map((path) => path.split("/").at(-1))).toEqual(
      expect.arrayContaining(inputs),
    );
    if (scope !== "enterprise") expect(ran[index].outputs).toHaveLength(1);
  }
  expect(project.json("verify").ok).toBe(true);
});
