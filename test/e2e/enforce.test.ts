// `aidlc enforce`, from the list of open rules to a person's answer, and `rules test`, `replay` and `coverage`.
import { expect, test } from "vitest";
import { SAMPLE_CHECKS } from "../../engine/enforce/guide.ts";
import { PROJECT_RULES } from "../support/checks.ts";
import { Project, SPACE, TWO_STAGES, tempProject } from "../support/project.ts";
import { rulesIn, Session } from "../support/session.ts";
import { atTerminal } from "../support/terminal.ts";

const DRAFTS = "aidlc/.local/drafts.md";
const block = (inside) => `\`\`\`check\n${inside}\n\`\`\`\n`;
const forbidding = (word, more = "") => block(`forbid: ${word}\nbad: [a ${word}]\ngood: [fine]${more}`);
const record = (status, decision) =>
  `# 1. Storage\n\n## Status\n\n${status}\n\n## Context\n\nWe grew.\n\n## Decision\n\n${decision}\n`;

/** Writes a section for each rule whose words start as its key does. */
function draft(project, sections: Record<string, string>) {
  const { rules } = project.json("rules", "coverage");
  const idOf = (start) => rules.find(({ text }) => text.startsWith(start)).id;
  const text = Object.entries(sections).map(
    ([starts, body]) => `## ${starts.split("|").map(idOf).join(" ")}\n${body}\n`,
  );
  project.write({ [DRAFTS]: text.join("\n") });
}

const heldIn = (project) =>
  Object.fromEntries(
    project
      .json("rules", "coverage")
      .rules.flatMap(({ text, held_by, reason, shipped }) => (shipped ? [] : [[text, reason ?? held_by]])),
  );

test("drafts are sent back until they are sound, and a person accepts some of them in one reply", () => {
  const project = tempProject({
    [PROJECT_RULES]:
      "\uFEFF# Rules\r\n\r\n1. Never call popup.\r\n2. Never log.\r\n3. Be kind.\r\n\r\nTest before you commit.",
    "AGENTS.md": "# Agents\n\n- Use pnpm.\n- No var.\n",
    "web/AGENTS.md": "- No jQuery.\n",
    "docs/adr/0001-storage.md": record("Accepted", "We never use Mongo."),
    "docs/adr/0002-old.md": record("Rejected", "We use files."),
    "biome.json": '{\n"noVar": "error",\n"noEval": "off"\n}\n',
  });
  for (const n of [1, 2]) project.write({ [`src/log${n}.js`]: "console.log(1);\n" }).commit(`Log ${n}`);
  project.write({ "src/a.js": "popup(1);\n", "src/old.js": "jQuery();\n" }).commit("Popup");
  const session = Session.started(project);

  expect(session.cli(["enforce"]).stdout).toMatch(/^Not yet rules of aidlc's: AGENTS.md, web\/AGENTS.md.*--in-place/);
  expect(project.cli(["rules", "import", "--in-place"]).stdout).toContain("/aidlc enforce");
  const guide = session.cli(["enforce"]).stdout;
  expect(guide).toMatch(/^Draft.*Biome \(biome.json\).*Nothing holds 8 rules.*L3 Never call popup.*never use Mongo/s);
  expect(guide).not.toMatch(/We grew|We use files|Change only what/);
  expect(session.edit(DRAFTS).denied).toBeUndefined();

  draft(project, {
    "Never call popup": block("forbid: popup\nbad: [confirm(1)]\ngood: [a]"),
    "Never log": forbidding("console"),
    "Be kind": block("forbid: '('"),
    "Use pnpm": block("deny: npm"),
    "No var": `linter: noEval\n${block("run: biome lint")}`,
    "No jQuery": forbidding("jQuery", "\nin: lib/**"),
    "We never": `none: too vague\n${forbidding("mongo")}`,
  });
  const refused = JSON.parse(session.cli(["enforce", "ask", "--json"]).stdout);
  expect(refused.findings.map(({ code, file }) => `${file} ${code}`)).toEqual(
    ["EXAMPLE_FAILED", "NOISY_CHECK", "BAD_CHECK", "BAD_DRAFT", "BAD_DRAFT", "NEVER_MATCHES", "BAD_DRAFT"].map(
      (code) => `${DRAFTS} ${code}`,
    ),
  );
  expect(refused.findings[1].message).toMatch(/2 of 4 commits, .*:\n.*src\/log2.js:1: console.log\(1\)/);
  expect(refused.undrafted).toHaveLength(1);

  draft(project, {
    "Be kind": "none: no diff shows it",
    "We never": block("judge: Is Mongo used?"),
    "Never call popup": forbidding("popup"),
    "Never log": `keep: both hits are debug output\n${forbidding("console")}`,
    "Test before": block("before: git commit\nrun: echo tested\nbad: [git commit]\ngood: [git log]"),
    "No var": `linter: noVar\n${block("run: echo linted")}`,
    "No jQuery": forbidding("jQuery"),
  });
  const ask = session.call("enforce", "ask");
  expect(ask).toMatchObject({ kind: "ask", topic: "checks", reserved: true });
  expect(ask.question).toMatch(
    /\[1\] Never call popup.*\n```check\nforbid: popup\n.*\n.*\n```\n.* 1 of 4 commits:\n- \w+ src\/a.js:1/,
  );
  expect(ask.question).toMatch(/biome.json:2: "noVar".*\[5\] No jQuery.*in: \["web\/\*\*"\].*\$ echo tested/s);

  // Neither the agent's answer, nor drafts that it changes after the showing, nor a bare number get anything written.
  expect(session.call("answer", ask.id, "Approve").code).toBe("PERSON_ONLY");
  project.write({ [DRAFTS]: project.read(DRAFTS).replace("forbid: popup", "forbid: nothing") });
  expect(session.prompt("2").context).toContain("nothing was accepted");
  expect(session.pick({ ...ask, options: [...ask.options, "3"] }, "3").context).toContain("no approval");
  expect(session.prompt("approve 1,9").context).toContain("There is no draft 9");
  expect(project.read(PROJECT_RULES)).not.toContain("check");

  expect(session.prompt("approve all but 2 and 4").toPerson).toContain("all but 2, 4");
  expect(project.read(PROJECT_RULES)).toBe(
    [
      "\uFEFF# Rules\n\n1. Never call popup.\n   ```check\n   forbid: popup\n   bad: [a popup]\n   good: [fine]\n   ```",
      "2. Never log.\n3. Be kind.\n\nTest before you commit.\n",
      "```check\nbefore: git commit\nrun: echo tested\nbad: [git commit]\ngood: [git log]\n```",
    ]
      .join("\n")
      .replaceAll("\n", "\r\n"),
  );
  expect(project.git("status", "--short", "AGENTS.md", "web")).toBe("");
  expect(JSON.parse(project.read(".git/aidlc/trust.json"))).toEqual(["echo tested"]);
  expect(heldIn(project)).toEqual({
    "Never call popup.": "check",
    "Never log.": "none",
    "Be kind.": "no diff shows it",
    "Test before you commit.": "check",
    "Use pnpm.": "none",
    "No var.": "none",
    "No jQuery.": "check",
    "We never use Mongo.": "judge",
  });
  expect(project.json("enforce").rules.map(({ text }) => text)).toEqual(["Never log.", "Use pnpm.", "No var."]);
  project.write({ "web/b.js": "jQuery();\n", "src/b.js": "jQuery();\n" });
  expect(project.json("check").findings.map(({ file }) => file)).toEqual(["web/b.js"]);

  // A rule that is reworded after the showing is not given the check that was shown with its old words.
  draft(project, { "Use pnpm": block("deny: npm\nbad: [npm i]\ngood: [pnpm i]") });
  const second = session.call("enforce", "ask");
  project.write({ "AGENTS.md": "# Agents\n\n- Use pnpm or npm.\n- No var.\n" });
  expect(session.pick(second, "Approve").context).toContain("not recorded");
  expect(project.read("aidlc/checks.md")).not.toContain("deny");
});

test("hundreds of rules fit the smallest host, each sample check is sound, and a terminal shows every draft", () => {
  const rules = Array.from({ length: 300 }, (_, n) => `- ルール ${n} ${"を守る".repeat(8)}\n`);
  const project = tempProject({
    [`${SPACE}/memory/org.md`]: rules.join(""),
    [`${SPACE}/org.lock.json`]: JSON.stringify({
      version: 1,
      repository: "../org",
      ref: "main",
      path: "",
      commit: "a".repeat(40),
      files: { "memory/org.md": "0" },
    }),
    "src/generated/api.ts": "",
    "db/schema.sql": "",
  });
  const env = { CODEX_THREAD_ID: "1" };
  const { pages } = JSON.parse(project.cli(["enforce", "--json"], { env }).stdout);
  const texts = Array.from({ length: pages }, (_, n) => project.cli(["enforce", "--page", `${n + 1}`], { env }).stdout);
  expect(Math.max(...texts.map((text) => Buffer.byteLength(text)))).toBeLessThan(10_000);
  const ids = texts.join("").match(/^r\w{5}(?= L)/gm);
  expect(new Set(ids).size).toBe(300);

  const samples = Object.values(SAMPLE_CHECKS).map((check, n) => `## ${ids[n]}\n${block(check)}`);
  project.write({ [DRAFTS]: `${samples.join("\n")}\n## ${ids.slice(samples.length).join(" ")}\nnone: only advice\n` });
  const printed = project.cli(["enforce", "ask"], { env }).stdout;
  expect(Buffer.byteLength(printed)).toBeLessThan(10_000);
  expect(project.read(JSON.parse(printed).artifacts[0])).toContain("ルール 299");

  expect(atTerminal(project, ["approve"], "1-3, 11\n").stdout).toMatch(/deny: .*ルール 299.*Approved/s);
  expect(project.read(`${SPACE}/memory/org.md`)).toBe(rules.join(""));
  const held = Object.values(heldIn(project));
  expect(held.slice(0, 11)).toEqual([...Array(3).fill("check"), ...Array(7).fill("none"), "only advice"]);
  expect(project.has(DRAFTS)).toBe(false);
});

test("a replay says where each check would have fired, and which checks history cannot try", () => {
  const rules = [
    `- No debugger.\n\n${forbidding("debugger")}`,
    `- No eval.\n\n${block("forbid_syntax: eval($A)")}`,
    `- A licence.\n\n${block("require: Copyright\nin: lib/**")}`,
    `- Migrate.\n\n${block("in: schema.sql\nalso: migrations/**")}`,
    `- No WIP.\n\n${block("forbid: ^WIP\non: commit-message")}`,
    `- Lint.\n\n${block("run: touch ran")}`,
    `## Not npm\n\n${block("deny: npm\nbad: [pnpm i]")}`,
  ];
  const project = tempProject({ "src/root.js": "debugger;\n", ".gitattributes": "*.gen -diff\n" });
  project.git("switch", "-c", "side");
  project.write({ "src/日本 語.js": "// eval(a)\neval(b);\n" }).commit("WIP");
  project.write({ "schema.sql": "a\n" }).commit("Schema");
  project.git("switch", "main");
  project.write({ "lib/a.js": "// Copyright\none\n", "a.gen": "ok\ndebugger\n" }).commit("Library");
  project.git("merge", "--no-ff", "side");
  project
    .write({ "lib/a.js": "// Copyright\ntwo\n", "lib/b.js": "b\n", "src/root.js": "debugger;\r\n" })
    .commit("More");
  project.write({ "huge.txt": "debugger\n".repeat(2_400_000) }).commit("Huge");
  project.git("switch", "-c", "work");
  project.write({ [`${SPACE}/memory/phases/operation.md`]: rules.join("\n"), "src/new.js": "debugger;\n" }).commit();

  const replayed = project.json("rules", "replay").checks;
  expect(
    replayed.map(({ commits, fired, hits }) => [
      commits,
      fired,
      ...hits.map(({ file, line, subject }) => (file ? `${file}:${line}` : subject)),
    ]),
  ).toEqual([
    [4, 2, "a.gen:2", "src/root.js:1"],
    [4, 1, "src/日本 語.js:2"],
    [5, 1, "lib/b.js:1"],
    [5, 1, "schema.sql:undefined"],
    [6, 1, "WIP"],
    [0, 0],
    [0, 0],
  ]);
  expect([0, 5, 6].map((index) => replayed[index].why)).toEqual(
    [/over 20 MiB/, /no command/, /no trace/].map((why) => expect.stringMatching(why)),
  );
  expect([project.has("ran"), project.git("status", "--short")]).toEqual([false, ""]);
  expect(project.json("rules", "replay", "--commits", "2").checks[2]).toMatchObject({ commits: 2, fired: 1 });
  expect(project.json("rules", "replay", "--commits", "0").code).toBe("USAGE");

  // The oldest commit of a shallow clone seems to add every file, and a partial clone lacks old content.
  project.git("config", "uploadpack.allowFilter", "true");
  const cloned = (...flags) => {
    const clone = new Project();
    clone.git("clone", ...flags, "--no-single-branch", `file://${project.root}`, ".");
    return clone.json("rules", "replay");
  };
  const shallow = cloned("--depth=3");
  expect([shallow.shallow, shallow.checks[2]]).toMatchObject([true, { commits: 3, fired: 1 }]);
  expect(cloned("--filter=blob:none").checks[2]).toMatchObject({ fired: 1, why: expect.stringMatching(/lacks/) });

  project.write({
    "docs/adr/0001-storage.md": record("Accepted", `No Mongo.\n\n${block("forbid: mongo\ngood: [mongoose]")}`),
  });
  const failing = [`${SPACE}/memory/phases/operation.md:46`, "docs/adr/0001-storage.md:17"];
  for (const command of ["test", "lint"]) {
    const { ok, findings } = project.json("rules", command);
    const places = findings.flatMap(({ code, file, line }) => (code === "EXAMPLE_FAILED" ? `${file}:${line}` : []));
    expect([ok, places]).toEqual([false, failing]);
  }
  expect(heldIn(project)).toMatchObject({ "Not npm": "check", "Lint.": "check", "No Mongo.": "check" });
});

test("a check's examples reach no model", () => {
  const rules = `## Money\n\n- No floats.\n\n${block("bad:\n  - SAMPLE parseFloat(a)\nforbid: parseFloat\ngood: [SAMPLE]\nin: src/**")}`;
  const decision = record("Accepted", `No Mongo.\n\n${block("forbid: mongo\nbad: [SAMPLE mongo]")}`);
  const project = tempProject({ ...TWO_STAGES, [PROJECT_RULES]: rules, "docs/adr/0001-storage.md": decision });
  const session = new Session(project);
  const sent = `## Money\n\n- No floats.\n\n${block("forbid: parseFloat\nin: src/**")}`;
  const told = [session.hook("SessionStart", { source: "startup" }).stdout, session.edit("src/a.js").stdout];
  expect(rulesIn(session.begin("two").steering)[PROJECT_RULES]).toBe(sent);
  told.push(session.dispatch("Help").stdout, project.cli(["adr", "show", "1"]).stdout);
  for (const text of told) {
    expect(text).toContain("forbid: ");
    expect(text).not.toContain("SAMPLE");
  }
  const { layers } = project.json("rules", "explain", "sketch");
  expect(layers.find(({ path }) => path === PROJECT_RULES).bytes).toBe(sent.length);

  // Rules that are too long for a session's start are read from a copy.
  session.call("abandon");
  const advice = "- Be brief.\n".repeat(1000);
  project.write({ [PROJECT_RULES]: advice + rules });
  const { context } = new Session(project, "session-2", "200").hook("SessionStart", { source: "startup" });
  expect(project.read(/read in full: (\S+)\./.exec(context)[1])).toBe(advice + sent);

  // So is a section that is too long to come before a write.
  project.write({ [PROJECT_RULES]: rules.replace("- No", `${advice}- No`) });
  const { denied } = Session.started(project, "session-3", "300").edit("src/a.js");
  expect(project.read(/Read (\S+), and/.exec(denied)[1]).trim()).toBe(sent.replace("- No", `${advice}- No`).trim());
});
