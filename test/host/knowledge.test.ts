import { expect, test } from "vitest";
import { filler } from "../support/filler.ts";
import { SPACE } from "../support/project.ts";
import { buggyProject, REQUEST } from "./support/buggy-project.ts";
import { bash, begin, delegate, read } from "./support/conductor.ts";
import { startSession } from "./support/session.ts";

const SHARED = `${SPACE}/knowledge/aidlc-shared`;
const WANTED = `${SHARED}/lists.md`;
const BODY = "Pages are counted from one.";

test("the model and its sub-agent are pointed to the page that matters, and open knowledge unasked", async () => {
  const project = buggyProject({ ...filler(SHARED, 200, 500), [WANTED]: `# Pagination\n\n${BODY}\n` });
  const session = await startSession(project);
  await session.type(`/aidlc ${REQUEST}`, async (model) => {
    const { inline_context_paths } = await begin(model);
    expect(inline_context_paths).toContain(WANTED);
    await delegate(model, "Look at the lists.");
    expect(session.subAgent.request.text).toContain(`${WANTED}: Pagination`);
    expect(model.request.text + session.subAgent.request.text).not.toContain(BODY);

    for (const path of inline_context_paths) expect(await read(model, path)).toMatchObject({ isError: false });
    expect((await bash(model, 'aidlc knowledge search "pagination"')).text).toContain(`${WANTED}#Pagination`);
    expect((await bash(model, `aidlc knowledge show '${WANTED}#Pagination'`)).text).toContain(BODY);
  });
  expect(session.dialogs).toEqual([]);
  const { offered, opened } = project.json("knowledge", "stats");
  expect(offered).toBeGreaterThan(0);
  expect(opened).toBeGreaterThan(0);
});
