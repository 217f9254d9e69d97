import { readdirSync, symlinkSync, truncateSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { SHIFT_JIS } from "../support/documents.ts";
import { filler } from "../support/filler.ts";
import { Project, SPACE, TWO_STAGES, tempProject } from "../support/project.ts";
import { Session } from "../support/session.ts";

const KNOWLEDGE = `${SPACE}/knowledge`;
const SHARED = `${KNOWLEDGE}/aidlc-shared`;
const DEVELOPER = `${KNOWLEDGE}/aidlc-developer-agent`;
const QUALITY = `${KNOWLEDGE}/aidlc-quality-agent`;
const SHIPPED = "aidlc/.local/shipped";

const found = (project, ...args) =>
  project
    .json("knowledge", "search", ...args)
    .results.map(({ path }) => path)
    .filter((path) => !path.startsWith(SHIPPED));

describe("offering", () => {
  test("a small list holds everything in the fixed order, and no text", () => {
    const project = tempProject({
      ...TWO_STAGES,
      "aidlc/config.yaml": "knowledge:\n  folders: ./docs/\n  exclude: drafts\n",
      [`${DEVELOPER}/a.md`]: "SECRET-BODY\n",
      [`${QUALITY}/other.md`]: "For another agent.\n",
      [`${SHARED}/deep/er/z.md`]: "# Z\n\nSECRET-BODY\n",
      [`${KNOWLEDGE}/loose.txt`]: "Beside the folders.\n",
      "docs/guide.rst": "Guide\n=====\n\nText.\n",
      "docs/logo.png": Buffer.alloc(9),
      "docs/drafts/idea.md": "Not yet.\n",
    });
    const session = Session.started(project);
    const sketch = session.begin("two");
    session.finish(sketch);
    project.write({ [`${DEVELOPER}/b.md`]: "Dropped in later.\n" });
    const build = session.approve();

    const paths = build.inline_context_paths;
    const audiences = paths.flatMap((path) => /shipped\/knowledge\/([^/]+)/.exec(path)?.[1] ?? []);
    expect([...new Set(audiences)]).toEqual(["aidlc-shared", "aidlc-developer-agent"]);
    expect(paths[0]).toBe(`${SHIPPED}/agents/aidlc-developer-agent.md`);
    expect(paths.slice(1 + audiences.length)).toEqual([
      `${SHARED}/deep/er/z.md`,
      `${KNOWLEDGE}/loose.txt`,
      "docs/guide.rst",
      `${DEVELOPER}/a.md`,
      `${DEVELOPER}/b.md`,
      ...sketch.outputs,
    ]);
    expect(paths.filter((path) => !project.has(path))).toEqual([]);
    expect([build.context_warnings, build.context_hints, build.more_knowledge]).toEqual([[], undefined, undefined]);
    expect(session.printed.join()).not.toContain("SECRET-BODY");
  });

  test("of 2,000 files, a stage and its sub-agents get the ones that matter", () => {
    const project = tempProject(TWO_STAGES).write({
      ...filler(SHARED, 2000, 500),
      [`${SHARED}/n/7.md`]: "# Money\n\n## Refunds\n\nSECRET-BODY Round a refund down, after the coupon.\n",
      [`${SHARED}/glossary.md`]: "---\nsummary: Our words\nalways: yes\n---\nSECRET-BODY\n",
      [`${SHARED}/later.md`]: "---\nstages: build\n---\n# Rounding refunds with a coupon\n\nSECRET-BODY\n",
      [`${DEVELOPER}/drawing.md`]: "---\nstages: [inception]\n---\n# Drawing\n\nSECRET-BODY\n",
      [`${QUALITY}/flaky.md`]: "# Flaky clocks\n\nSECRET-BODY\n",
    });
    const session = Session.started(project);
    const stage = session.begin("two", "refunds are rounded wrongly when there is a coupon");
    const own = stage.inline_context_paths.filter((path) => path.startsWith(KNOWLEDGE));
    expect(own).toEqual([`${SHARED}/glossary.md`, `${SHARED}/n/7.md`, `${DEVELOPER}/drawing.md`]);
    expect(Buffer.byteLength(session.printed.at(-1))).toBeLessThan(4000);
    expect(Object.keys(stage.context_hints)).toEqual(stage.inline_context_paths.slice(1));
    expect(stage.context_hints[`${SHARED}/glossary.md`]).toBe("Our words (51 bytes)");
    expect(stage.more_knowledge).toMatch(/^20\d\d more files: search with `aidlc knowledge search/);

    const brief = session.dispatch("Look for a flaky clock", "aidlc-quality-agent").input.prompt;
    for (const part of [`${QUALITY}/flaky.md: Flaky clocks`, "n/7.md", "agents/aidlc-quality-agent.md"]) {
      expect(brief).toContain(part);
    }
    expect(brief).not.toContain("drawing.md");
    expect(brief + session.printed.join()).not.toContain("SECRET-BODY");
    expect(session.dispatch(brief, "aidlc-quality-agent").input).toBeUndefined();
    expect(session.dispatch("Choose stages", "aidlc-composer-agent").input).toBeUndefined();

    const used = (tool_name, tool_input) => session.hook("PostToolUse", { tool_name, tool_input, tool_response: {} });
    used("Read", { file_path: project.path(`${SHARED}/n/7.md`) });
    used("Read", { file_path: project.path("src/drawing.md") });
    used("Bash", { command: `cat ${SHARED}/glossary.md` });
    used("Bash", { command: "aidlc knowledge show 'flaky.md#Flaky clocks'" });
    const { files, opened } = project.json("knowledge", "stats");
    expect(opened).toBe(3);
    expect(files).toContainEqual({ path: `${SHARED}/n/7.md`, offered: 1, opened: 1 });
    expect(files).toContainEqual({ path: `${DEVELOPER}/drawing.md`, offered: 1, opened: 0 });

    // When everything matches, the budget still holds, and the team's files take the places.
    const crowded = Session.started(project, "session-2", "200");
    const broad = crowded.begin("two", "check the service for the cause of the error at the gate");
    expect(Buffer.byteLength(crowded.printed.at(-1))).toBeLessThan(4000);
    expect(broad.inline_context_paths.filter((path) => path.startsWith(KNOWLEDGE)).length).toBeGreaterThan(3);
  });

  test("bad entries are warnings, summed up when many, and the stage goes on", () => {
    const outside = new Project().write({ "private.md": "zebra\n" });
    const project = tempProject({ ...TWO_STAGES, [`${SHARED}/good.md`]: "Fine.\n" });
    project.write({ [`${SHARED}/my spec.pdf`]: "%PDF", [`${SHARED}/old.txt`]: SHIFT_JIS });
    symlinkSync(outside.root, project.path(`${SHARED}/out`));
    const session = Session.started(project);
    expect(session.begin("two").context_warnings).toEqual([
      expect.stringContaining(`${SHARED}/out leads outside the project`),
      expect.stringContaining(`Run \`aidlc knowledge add '${SHARED}/my spec.pdf'\``),
      expect.stringContaining("old.txt is Shift_JIS"),
    ]);

    project.write({ [`${SHARED}/blob.md`]: Buffer.from([1, 0, 0, 0, 255]), [`${SHARED}/huge.md`]: "" });
    project.write({ [`${SHARED}/header.md`]: "---\nalways: perhaps\n---\nStill of use.\n" });
    truncateSync(project.path(`${SHARED}/huge.md`), 21 * 2 ** 20);
    for (const [name, target] of Object.entries({ up: "..", self: "self", gone: "nothing" })) {
      symlinkSync(target, project.path(`${SHARED}/${name}`));
    }
    project.run("mkfifo", [`${SHARED}/pipe.md`]);
    const stage = session.next();
    expect(stage.inline_context_paths.filter((path) => path.startsWith(SHARED))).toEqual(
      ["good.md", "header.md", "old.txt"].map((name) => `${SHARED}/${name}`),
    );
    expect(stage.context_warnings).toEqual([
      expect.stringContaining("aidlc knowledge add"),
      expect.stringMatching(/^10 knowledge files have problems.*not text: blob.md; too large: huge.md/),
    ]);
    expect(found(project, "zebra")).toEqual([]);
    expect(project.json("knowledge", "show", `${SHARED}/out/private.md`).code).toBe("NOT_FOUND");
    expect(project.json("knowledge", "add", `${SHARED}/out/private.md`).code).toBe("OUTSIDE_PROJECT");
  });
});

describe("commands", () => {
  const GUIDE =
    "---\ntitle: Clients\n---\n# HTTP\n\nIntro.\n\n## Retries & C#\n\nSet `retryPolicy`.\n\n### Limits\n\nThree.\n\n## Logs\n\nJSON.\n";

  test("search and show address sections, in any encoding", () => {
    const project = tempProject({
      [`${SHARED}/guide.md`]: GUIDE,
      [`${SHARED}/old.txt`]: SHIFT_JIS,
      [`${QUALITY}/wide.md`]: Buffer.from("\uFEFF# Wide\r\n\r\nGiraffes are tall.\r\n", "utf16le"),
    });
    for (const query of ["retry policies", "retry_policy"]) {
      const [best] = project.json("knowledge", "search", query).results;
      expect(best).toMatchObject({ path: `${SHARED}/guide.md`, heading: "Retries & C#", lines: [8, 10] });
    }
    expect(found(project, "消費税の端数")).toEqual([`${SHARED}/old.txt`]);
    expect(found(project, "giraffe")).toEqual([`${QUALITY}/wide.md`]);
    expect(found(project, "giraffe", "--agent", "developer")).toEqual([]);

    const show = (reference) => project.json("knowledge", "show", reference);
    expect(show(`${SHARED}/guide.md#Retries & C#`).lines).toEqual([8, 14]);
    expect(show("Guide.md#logs").text).toBe("## Logs\n\nJSON.");
    expect(show("old.txt#L3").text).toBe("消費税は切り捨てる。");
    expect(show("guide.md#Limts")).toMatchObject({
      code: "NOT_FOUND",
      fix: expect.stringContaining('Did you mean "Limits"?'),
    });
    expect(show("src/app.js").code).toBe("NOT_FOUND");
    expect(project.json("knowledge", "list", "guide").files).toMatchObject([
      { title: "Clients", agent: "aidlc-shared" },
    ]);
  });

  test("the team's files come before the shipped ones, which are still found", () => {
    const project = tempProject({ [`${SHARED}/ours.md`]: "# Our ways\n\nAsk Ops about the cause.\n" });
    const { results } = project.json("knowledge", "search", "finding the cause of a symptom");
    expect(results[0].path).toBe(`${SHARED}/ours.md`);
    expect(results[1].path).toContain("finding-the-cause.md");
  });

  test("what search prints is what show opens", () => {
    const long = `${"Nothing to see.\n\n".repeat(400)}A narwhal.`;
    const project = tempProject({
      [`${SHARED}/a.md`]: `# Notes\n\nA badger.\n\n# Notes\n\nA quokka.\n\n# Long\n\n${long}\n`,
    });
    for (const animal of ["badger", "quokka", "narwhal"]) {
      const [reference] = project.cli(["knowledge", "search", animal]).stdout.split(" (");
      const { text } = project.json("knowledge", "show", reference);
      expect(text).toContain(animal);
      expect(text.length).toBeLessThan(4100);
    }
  });

  test("pages of a site generator and old mail read like any other", () => {
    const project = tempProject({
      [`${SHARED}/hugo.md`]: '+++\r\ntitle = "Queues"\r\n# a comment\r\n+++\r\nText.\r\n',
      [`${SHARED}/mail.txt`]: "# \x1b$B@A5a\x1b(B\n\nText.\n",
      [`${SHARED}/site.md`]: "---\ndescription:\n  en: Hello\ntags: [kafka]\n---\n# Events\n\nText.\n",
      [`${SHARED}/stub.md`]: "<!-- to be written -->\n",
    });
    const { files, warnings } = project.json("knowledge", "list", SHARED);
    expect(files.map(({ summary, title }) => summary || title)).toEqual(["Queues", "請求", "Events"]);
    expect(warnings).toEqual([expect.stringContaining("mail.txt is ISO-2022-JP")]);
    expect(found(project, "kafka")).toEqual([`${SHARED}/site.md`]);
  });

  test("the index follows edits and deletions, and can be damaged or thrown away", () => {
    const project = tempProject().write({ ...filler(SHARED, 30, 3000), [`${SHARED}/a.md`]: "walrus\n" });
    expect(found(project, "walrus")).toEqual([`${SHARED}/a.md`]);
    project.write({ [`${SHARED}/a.md`]: "badger\n", [`${SHARED}/b.md`]: "walrus\n" });
    expect(found(project, "walrus")).toEqual([`${SHARED}/b.md`]);
    project.remove(`${SHARED}/b.md`);
    expect(found(project, "walrus badger")).toEqual([`${SHARED}/a.md`]);

    const cache = "aidlc/.local/cache/knowledge";
    for (const name of readdirSync(project.path(cache))) project.write({ [`${cache}/${name}`]: '{"keys":' });
    expect(found(project, "badger")).toEqual([`${SHARED}/a.md`]);
    project.remove("aidlc/.local");
    expect(found(project, "badger")).toEqual([`${SHARED}/a.md`]);
  });

  test("lint names each fault with its fix, and passes clean files", () => {
    const project = tempProject({
      [`${SHARED}/guide.md`]: GUIDE,
      [`${SHARED}/my notes.md`]:
        "[a](guide.md#logs) [b](<my notes.md>) [c](my%20notes.md) [d](https://example.com) [e](/src/app.js)\n\n```\n[f](no.md) must\n```\n`[g](no.md)`\n",
    });
    expect(project.json("knowledge", "lint")).toEqual({ ok: true, findings: [] });

    project.write({
      [`${KNOWLEDGE}/aidlc-develper-agent/a.md`]: "Text.\n",
      [`${SHARED}/empty.md`]: "\n",
      [`${SHARED}/faults.md`]: "---\nstages: [diagnos]\n---\n[a](gone.md)\n[b](guide.md#log)\nYou must sign.\n",
    });
    const { status, stdout } = project.cli(["knowledge", "lint", "--json"]);
    expect(status).toBe(1);
    expect(JSON.parse(stdout).findings).toMatchObject([
      { code: "UNKNOWN_AGENT", fix: "Rename it to aidlc-developer-agent." },
      { code: "EMPTY", file: `${SHARED}/empty.md` },
      { code: "UNKNOWN_STAGE", fix: expect.stringContaining('"diagnose"') },
      { code: "BROKEN_LINK", line: 4 },
      { code: "BROKEN_LINK", line: 5, fix: "Did you mean #logs?" },
      { code: "BELONGS_IN_RULE", line: 6, advice: true },
    ]);
  });
});

test("spaces are created, listed and switched, and nothing leaks between them", () => {
  const project = tempProject({ [`${SHARED}/ours.md`]: "walrus\n", "aidlc/config.yaml": "knowledge:\n  folders: .\n" });
  const earlier = Session.started(project, "session-2", "200");
  earlier.begin("quick");
  expect(project.json("space", "create", "../up").code).toBe("USAGE");
  expect(project.json("space", "create", "mobile").created).toBe(true);
  expect(project.json("space", "switch", "mobil")).toMatchObject({
    code: "UNKNOWN_SPACE",
    fix: expect.stringContaining('"mobile"'),
  });
  project.json("space", "switch", "Mobile");
  expect(project.json("space", "list").spaces).toEqual([
    { name: "default", current: false, intents: 1 },
    { name: "mobile", current: true, intents: 0 },
  ]);

  const theirs = "aidlc/spaces/mobile/knowledge/aidlc-shared";
  project.write({ [`${theirs}/theirs.md`]: "walrus\n" });
  symlinkSync(project.path(SHARED), project.path(`${theirs}/borrowed`));
  const stage = Session.started(project).begin("quick");
  expect(stage.inline_context_paths).toContain(`${theirs}/theirs.md`);
  expect(stage.context_warnings).toEqual([expect.stringContaining("leads out of this space")]);
  expect(JSON.stringify(stage)).not.toContain(SPACE);
  expect(found(project, "walrus")).toEqual([`${theirs}/theirs.md`]);
  expect(project.json("knowledge", "show", `${SHARED}/ours.md`).code).toBe("NOT_FOUND");
  expect(found(project, "walrus", "--space", "default")).toEqual([`${SHARED}/ours.md`]);
  expect(earlier.call("knowledge", "search", "walrus", "--json").results).toMatchObject([
    { path: `${SHARED}/ours.md` },
  ]);

  project.remove("aidlc/spaces/mobile");
  expect(project.json("knowledge", "list")).toMatchObject({
    code: "UNKNOWN_SPACE",
    fix: expect.stringContaining("aidlc space switch"),
  });
});
