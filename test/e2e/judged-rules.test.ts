// `judge` checks, with the test playing the reviewer. test/unit/judged.test.ts has the forms that an answer may take.
import { expect, test } from "vitest";
import { checkRule, PROJECT_RULES, refusedFor } from "../support/checks.ts";
import { nygard } from "../support/decisions.ts";
import { SPACE, scopeFile, stageFile, TWO_STAGES, tempProject } from "../support/project.ts";
import { Session } from "../support/session.ts";
import { label, swarmOf } from "../support/swarm.ts";

const RULES = {
  [PROJECT_RULES]:
    checkRule("Errors", "judge: Is every caught error logged or rethrown?", "in: src/**") +
    checkRule("Queries", "judge: Is every query parameterised?", "in: db/**"),
};
const SWALLOWS = "try { save(); } catch { /* ignored */ }";
const FINDING = `## 1\n- [ ] src/app.js: \`${SWALLOWS}\` hides the error.\n`;
const CLEAN = "## 1\nNo breach.\n";
const stateIn = (report) => report.checks.find(({ rule }) => rule === "Errors").state;

test("one reviewer judges a gate's work, and only a finding that quotes a changed line sends it back", () => {
  const record = nygard(1, "Keep names plain", { more: "```check\njudge: Is every new name plain?\n```" });
  const project = tempProject({ ...TWO_STAGES, ...RULES, "docs/adr/0001-names.md": record });
  project.git("switch", "-c", "work");
  const session = Session.started(project);
  expect(session.finish(session.begin("two")).topic).toBe("gate");
  const stage = session.approve();
  project.write({ "src/app.js": `export const one = 1;\n${SWALLOWS}\n`, "notes.txt": "Elsewhere in the diff\n" });

  const review = session.finish(stage);
  expect(review).toMatchObject({ kind: "review", artifacts: [], agent: "aidlc-architecture-reviewer-agent" });
  expect(project.has(`.claude/agents/${review.agent}.md`)).toBe(true);
  expect(project.read(review.diff_file)).toMatch(/Elsewhere in the diff[\s\S]*ignored/);
  const brief = project.read(review.inline_context_paths[0]);
  expect(brief).toMatch(/## 1\nQuestion: Is every caught error[\s\S]*## 2\nQuestion: Is every new name plain/);
  expect(brief).not.toContain("parameterised");
  expect(stateIn(project.json("check"))).toBe("not-judged");

  expect(session.call("report", review.report_token).code).toBe("OUTPUT_MISSING");
  expect(session.finish(review, "Looks good to me.\n").code).toBe("OUTPUT_INVALID");
  expect(session.finish(review, CLEAN).message).toContain("does not answer question 2");
  const unchanged = "## 2\n- [ ] `export const one = 1;` is vague.\n- [ ] `const tmp2 = load();` is too.\n";
  const again = session.finish(review, FINDING + unchanged);
  expect(again).toMatchObject({ kind: "run-stage", revision: expect.stringContaining('src/app.js:2 breaks "Errors"') });
  expect(again.revision).not.toContain("vague");

  // The same code gets no second opinion.
  expect(session.finish(again)).toMatchObject(refusedFor("JUDGED_BREACH", { file: "src/app.js", line: 2 }));
  session.pick(session.call("report", again.report_token, "--waive", "Saving is optional."), "Approve");
  const gate = session.next();
  expect(gate.question).toContain("Waived: Errors (src/app.js:2: Saving is optional.)");
  expect(gate.question).toMatch(/Judged by a model's review, which is no proof: .*dropped 2 findings/);
  expect(gate.question).not.toMatch(/passed.*rule check/);

  project.write({ "src/app.js": "export const one = 1;\ntry { save(); } catch (error) { log(error); }\n" });
  expect(session.cli(["status"]).stdout).toMatch(/Outdated.*Errors/);
  const second = session.finish(session.next());
  expect(second.kind).toBe("review");
  // Answers to one diff do not count for another.
  project.write({ "notes.txt": "Edited during the review\n" });
  expect(session.finish(second, `${CLEAN}## 2\nNo breach.\n`).code).toBe("BAD_TOKEN");
  const third = session.next();
  expect(third.outputs).not.toEqual(second.outputs);
  const recheck = session.finish(third, `${CLEAN}## 2\nNo breach.\n`);
  expect(session.finish(recheck).question).toMatch(/no proof: Errors, Decision/);

  // A question that is added at the gate is put alone.
  project.write({ [`${SPACE}/memory/team.md`]: checkRule("Small", "judge: Is it one change?") });
  const added = session.next();
  expect(project.read(added.inline_context_paths[0])).not.toContain("caught error");
  expect(session.finish(added, CLEAN).topic).toBe("gate");
  expect(session.approve().kind).toBe("done");

  project.commit();
  expect(project.json("verify")).toMatchObject({ ok: true });
  expect(stateIn(project.json("verify"))).toBe("judged");
  project.write({ "src/app.js": `${SWALLOWS}\n` });
  expect(project.json("check")).toMatchObject({ ok: true });
  expect(project.cli(["check"]).stdout).toContain("Not judged: ");
});

test("a stage's own reviewer also judges, after the last edit before the gate, and an unattended run goes on", () => {
  const code = { phase: "construction", edits_code: true, reviewer: "aidlc-product-lead-agent" };
  const project = tempProject({
    ...RULES,
    [`${SPACE}/stages/draft.md`]: stageFile({ ...code, outputs: ["draft.md"] }),
    [`${SPACE}/stages/polish.md`]: stageFile({ ...code, requires: ["draft"], outputs: ["polish.md"], gate: true }),
    [`${SPACE}/scopes/both.md`]: scopeFile(["draft", "polish"]),
  });
  project.git("switch", "-c", "work");
  const session = new Session(project);
  session.hook("SessionStart", { source: "startup" }, { AIDLC_UNATTENDED: "1" });
  const draft = session.begin("both");
  project.write({ "src/app.js": `${SWALLOWS}\n` });
  const early = session.finish(draft);
  expect(early.outputs).toHaveLength(1);

  const review = session.finish(session.finish(early));
  expect(review).toMatchObject({ kind: "review", stage: "polish", agent: code.reviewer });
  project.write({ [review.outputs[0]]: "- [ ] It has no test.\n", [review.outputs[1]]: FINDING });
  const again = session.follow(session.call("report", review.report_token));
  expect(again.revision).toMatch(/Settle the open findings[\s\S]*hides the error[\s\S]*a person will see it/);
  const second = session.finish(again);
  expect(second).toMatchObject({ kind: "review", round: 2, outputs: [expect.stringContaining("review-1.2.md")] });
  expect(session.finish(second).kind).toBe("done");

  expect(Session.started(project, "person").next("--intent", draft.intent).question).toContain("Failed: Errors");
  expect(project.commit().json("verify").findings).toContainEqual(expect.objectContaining({ code: "JUDGED_BREACH" }));
});

test("units from worktrees are judged once, together, and a finding is mended in the project", () => {
  const files = {
    [PROJECT_RULES]: checkRule("Errors", "judge: Is every caught error logged?", "in: src/{cart,search}.js"),
  };
  const { project, session, swarm, build, report } = swarmOf(undefined, { gates: "A gate for each", files });
  const [cart, search] = swarm.units;
  build(cart, { "src/cart.js": "// cart\n" });
  build(search, { "src/search.js": `${SWALLOWS}\n` });
  expect(report(cart).units).toEqual([search]);
  const review = report(search);
  expect(project.read(review.diff_file)).toMatch(/src\/cart\.js[\s\S]*src\/search\.js/);

  const again = session.finish(review, FINDING);
  expect(again).toMatchObject({ kind: "run-stage", revision: expect.stringContaining("src/search.js:1") });
  expect(session.edit("src/search.js").denied).toBeUndefined();
  project.write({ "src/search.js": "// search\n" });
  const first = session.finish(session.finish(again), CLEAN);
  const second = session.approve();
  expect([first, second, session.approve()].map(label)).toEqual(["gate build cart", "gate build search", "done"]);
  for (const { question } of [first, second]) expect(question).toContain("no proof: Errors");
});
