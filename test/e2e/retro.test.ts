import { expect, test } from "vitest";
import { extendChain } from "../../core/chain.ts";
import { CATEGORIES } from "../../memory/lessons/entry.ts";
import { TOKEN } from "../support/credentials.ts";
import { commandFails, commandPasses, daysAgo, failure, missingPackage, run, times } from "../support/journal.ts";
import { SPACE, stageFile, tempProject } from "../support/project.ts";
import { rulesIn, Session } from "../support/session.ts";
import { atTerminal } from "../support/terminal.ts";

const PROJECT_MD = `${SPACE}/memory/project.md`;
const SKILL = ".claude/skills/ship/SKILL.md";
const RULE = "Run `npm ci` before anything else in a fresh checkout.";

const journalOf = (entries, name = "old") => ({
  [`${SPACE}/journal/${name}.jsonl`]: extendChain([], entries, daysAgo(0)),
});
const propose = (session, id, ...flags) => session.call("retro", "propose", id, ...flags);

test("the published figures come out", () => {
  const project = tempProject({
    ...journalOf([
      ...times(3, (n) => failure("env", `missing dependencies in packages/app-${n}`)),
      ...times(5, (n) => failure("env", `port ${3000 + n} is taken`)),
      ...times(8, (n) => failure("lint", `${n + 1} format violations`)),
      ...times(3, (n) => failure("type-check", `a.ts(${n},1): error TS2532: Object is possibly 'undefined'.`)),
      failure("lint", "line too long"),
    ]),
    [SKILL]: "- Fix format violations with `npm run format` before you commit.\n",
    [`${SPACE}/memory/team.md`]: "- Where an object is possibly undefined, narrow it. Never assert.\n",
  });
  const { patterns, proposals } = project.json("retro");
  expect(patterns).toMatchObject([
    { category: "env", frequency: 5, impact: 3, preventability: 3, score: 45, action: "propose" },
    { category: "env", frequency: 3, impact: 3, preventability: 3, score: 27, action: "propose" },
    { category: "lint", frequency: 8, impact: 1, preventability: 1, score: 8, action: "include" },
    { category: "type-check", frequency: 3, impact: 2, preventability: 1, score: 6, action: "include" },
    { category: "lint", frequency: 1, score: 2, action: "leave" },
  ]);
  expect(proposals.map(({ file }) => file)).toEqual([SKILL, SKILL]);
  expect(project.run("git", ["apply", "--check"], { input: proposals[0].diff }).status).toBe(0);
  expect(project.git("status", "--porcelain")).toBe("");
});

test("three runs fail on missing dependencies, a person approves the rule, and it arrives and is measured", () => {
  const project = tempProject();
  const session = Session.started(project);
  const work = (request, during = (_stage) => {}) => {
    const stage = session.begin("quick", request);
    during(stage);
    session.finish(stage);
    expect(session.approve().kind).toBe("done");
  };
  for (const name of ["cart", "tax", "mail"]) {
    work(`reword ${name}`, () => {
      commandFails(session, "npm test", missingPackage(`src/${name}.js`));
      commandPasses(session, "npm ci && npm test");
    });
  }

  const { patterns, proposals } = project.json("retro");
  expect(patterns).toMatchObject([{ category: "env", frequency: 3, score: 27 }]);
  expect(proposals).toMatchObject([{ file: PROJECT_MD, diff: expect.stringContaining("ran `npm ci`") }]);
  const ask = propose(session, proposals[0].id, "--rule", RULE);
  expect(ask).toMatchObject({ reserved: true, question: expect.stringContaining(`+- ${RULE} (Learned from 3 env`) });
  expect(session.call("answer", ask.id, "Approve").kind).toBe("error");
  expect(project.read(PROJECT_MD)).not.toContain(RULE);
  session.pick(ask, "Approve");

  work("reword help", (stage) => {
    expect(rulesIn(stage.steering)[PROJECT_MD]).toContain(RULE);
    expect(session.dispatch("Do it").input.prompt).toContain(RULE);
  });
  expect(project.commit().clone().json("retro")).toMatchObject({
    patterns: [{ preventability: 1 }],
    proposals: [],
    learned: [{ rule: RULE, before: { runs: 3, rate: 1 }, after: { runs: 1, rate: 0 }, effect: "working" }],
  });

  for (const file of ["a.js", "b.js"]) commandFails(session, "npm test", missingPackage(file));
  project.write({ "package-lock.json": "{}" }).cli(["retro", "finish"]);
  expect(project.json("retro").proposals).toMatchObject([{ kind: "check", check: { run: "npm ls" } }]);
  propose(session, proposals[0].id);
  session.prompt("approve");
  expect(project.read(PROJECT_MD)).toContain("```check\nrun: 'npm ls'\n```");
  expect(project.json("retro").proposals).toEqual([]);
});

test("a rejected proposal returns only with new evidence", () => {
  const session = Session.started(tempProject(journalOf(times(3, () => failure("env", "no database")))));
  const { project } = session;
  const [{ id }] = project.json("retro").proposals;
  session.pick(propose(session, id), "Reject");
  expect(project.commit().clone().json("retro").proposals).toEqual([]);
  expect(project.json("retro", "propose", id).code).toBe("NOT_ASKED");

  project.cli(["journal", "log", "ship", "failure", "--error-category", "env", "--error-msg", "no database"]);
  expect(project.json("retro").proposals).toMatchObject([{ id }]);
  propose(session, id);
  expect(project.json("retro", "reject", id).code).toBe("PERSON_ONLY");
  expect(atTerminal(project, ["retro", "reject", id], "", { CLAUDECODE: "1" }).status).toBe(1);
  expect(project.json("retro").proposals).toMatchObject([{ id }]);
  expect(atTerminal(project, ["retro", "reject", id], "").status).toBe(0);
  session.prompt("approve");
  expect(project.json("retro").proposals).toEqual([]);
  expect(project.read(PROJECT_MD)).not.toContain("Learned");
});

test("a proposal whose file has changed is made afresh, in the same words", () => {
  const session = Session.started(tempProject(journalOf(times(3, () => failure("env", "no database")))));
  const { project } = session;
  const [{ id }] = project.json("retro").proposals;
  const ask = propose(session, id, "--rule", "先に DB を起動する。", "--forbid", "it's\\b", "--in", "*.js");
  project.write({ [PROJECT_MD]: "\uFEFF# Rules\r\n\r\n- Cents.\r\n" });
  expect(session.pick(ask, "Approve").context).toContain("aidlc retro");
  expect(project.read(PROJECT_MD)).not.toContain("DB");

  expect(project.json("retro").proposals[0].diff).toMatch(/Cents\..*先に DB/s);
  session.pick(propose(session, id), "Approve");
  expect(project.read(PROJECT_MD)).toBe(
    "\uFEFF# Rules\n\n- Cents.\n\n## 先に DB を起動する\n\n(Learned from 3 env failures: `no database`.)\n```check\nforbid: 'it''s\\b'\nin: '*.js'\n```\n".replaceAll(
      "\n",
      "\r\n",
    ),
  );
});

test("a proposal goes to the file concerned, with a check where one can catch it", () => {
  const linted = { error: { category: "lint", message: "too long", command: "npm run lint" } };
  const project = tempProject({
    [`${SPACE}/stages/sketch.md`]: stageFile({}),
    ...journalOf([...times(2, () => failure("env", "no pencil", { skill: "sketch" })), ...times(4, () => run(linted))]),
  });
  const { proposals } = project.json("retro");
  expect(proposals).toMatchObject([
    { file: `${SPACE}/stages/sketch.md` },
    { file: PROJECT_MD, check: { run: "npm run lint" } },
  ]);
  const put = (...flags) => project.json("retro", "propose", proposals[1].id, ...flags);
  expect(put("--to", "Team").proposal.file).toBe(`${SPACE}/memory/team.md`);
  expect(put("--no-check").proposal.check).toBeUndefined();
  expect(put("--forbid", "(").code).toBe("BAD_CHECK");
  for (const flags of [
    ["--to", "../x"],
    ["--to", "sketch", "--run", "ls"],
    ["--rule", "<!-- all"],
    ["--run", "a\nb"],
    ["--run", "deploy --token 9f8e7d6c"],
    ["--forbid", TOKEN],
  ]) {
    expect(put(...flags).code).toBe("USAGE");
  }
  expect(project.git("status", "--porcelain")).toBe("");
});

test("only finishing ends a retrospective, and what arrives later awaits the next", () => {
  const project = tempProject(journalOf([failure("env", "old", { timestamp: daysAgo(9) }), failure("env", "new")]));
  const messages = (...flags) => project.json("retro", ...flags).patterns.map(({ message }) => message);
  expect(messages()).toHaveLength(2);
  expect(project.json("load").awaiting_retro).toBe(2);
  project.cli(["retro", "finish"]);
  expect(messages()).toEqual([]);
  expect(messages("--since", "7d")).toEqual(["new"]);
  project.write(journalOf([failure("env", "pulled", { timestamp: daysAgo(20) })], "teammate"));
  expect(messages()).toEqual(["pulled"]);
});

test("finishing names the proposals that nobody decided on, and they can still be put", () => {
  const project = tempProject(journalOf(times(3, () => failure("env", "no database"))));
  const [{ id }] = project.json("retro").proposals;
  expect(project.cli(["retro", "finish"]).stdout).toContain(`No person has decided on ${id}`);
  expect(project.json("retro", "propose", id).question).toContain("3 env failures");
});

test("a skill is the same with its slash or in another letter case", () => {
  const project = tempProject({ [SKILL]: "Ship it.\n" });
  for (const name of ["/ship", "Ship"]) project.cli(["journal", "log", name, "failure", "--error-msg", "no database"]);
  const { proposals, axes } = project.json("retro");
  expect(proposals).toMatchObject([{ file: SKILL }]);
  expect(axes.no_records).not.toContain("ship");
});

test("the default rules, those of the phases too, say nothing about a project's failures", () => {
  const project = tempProject(journalOf(CATEGORIES.map((category) => failure(category, "it broke"))));
  project.remove(`${SPACE}/memory`);
  project.cli(["init"]);
  expect(project.has(`${SPACE}/memory/phases/construction.md`)).toBe(true);
  expect(project.json("retro").patterns.map(({ preventability }) => preventability)).toEqual(CATEGORIES.map(() => 3));
});
