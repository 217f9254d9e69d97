// The story behind a release's workspace: a shop, left in the middle of building its units.
import assert from "node:assert/strict";
import { checkRule, PROJECT_RULES } from "../support/checks.ts";
import { nygard } from "../support/decisions.ts";
import { Project, SPACE, stageFile } from "../support/project.ts";
import { Session } from "../support/session.ts";
import { REQUIREMENTS, unitsDocument } from "../support/units.ts";
import { BRANCH } from "./releases.ts";

const TEAM_FILES = {
  "README.md": "# Teh shop\n",
  "check.mjs":
    'import { readdirSync } from "node:fs";\nfor (const name of readdirSync("src")) await import(`./src/${name}`);\n',
  "src/app.mjs": "export const currency = 'EUR';\n",
  "docs/adr/0001-cents.md": nygard(1, "Keep prices in cents"),
  "aidlc/config.yaml": `trunk: main
approvers:
  "*": [test@example.com]
checks:
  test: node check.mjs
units:
  parallel: 2
journal:
  share: true
sessions:
  ignore_words: [shop]
`,
  [PROJECT_RULES]: checkRule("Money is never a float", "forbid: 'parseFloat\\('", "in: src/**"),
  [`${SPACE}/knowledge/aidlc-shared/billing.md`]: "# Billing\n\n## Refunds\n\nThe refund window is 30 days.\n",
  [`${SPACE}/stages/privacy-review.md`]: stageFile(
    { agent: "aidlc-compliance-agent", inputs: ["requirements.md"], outputs: ["personal-data.md"] },
    "List the personal data that the requirements touch.",
  ),
  [`${SPACE}/scopes/shop.md`]: `---
stages: [workspace-detection, requirements-analysis, privacy-review, units-generation, code-generation, build-and-test]
gates: stage
---
A feature of the shop.
`,
};

const UNITS = ["catalog", "cart", "search"];

/** A unit's code, and a test that cites its requirement. */
const codeOf = (unit, folder = ".") => ({
  [`${folder}/src/${unit}.mjs`]: `export const name = "${unit}";\n`,
  [`${folder}/test/${unit}.test.mjs`]: `// R${UNITS.indexOf(unit) + 1}\nimport "../src/${unit}.mjs";\n`,
});

const DOCUMENTS = { "requirements-analysis": REQUIREMENTS, "units-generation": unitsDocument() };

/** Does what one directive asks, as a willing conductor and a willing person would. Returns the next. */
function obey(session, directive) {
  const { kind, stage, unit, topic, options } = directive;
  if (kind === "review") return session.finish(directive, "- [x] It does what was asked.\n");
  if (kind === "run-stage") {
    if (unit) session.project.write(codeOf(unit));
    return session.finish(directive, DOCUMENTS[stage]);
  }
  if (kind === "invoke-swarm") {
    const [first] = directive.units;
    session.project.write(codeOf(first.unit, first.worktree));
    return session.finish(first);
  }
  if (kind === "wait") return session.next();
  assert.equal(kind, "ask", JSON.stringify(directive));
  if (!directive.reserved) return session.follow(session.call("answer", directive.id, options[0]));
  session.pick(directive, topic === "unit-gates" ? options[1] : options[0]);
  return session.next();
}

export function obeyUntil(session, first, isThere) {
  const seen = [first];
  while (!isThere(seen.at(-1))) {
    assert.ok(seen.length < 60, `The workflow does not get on: ${JSON.stringify(seen.at(-1))}`);
    seen.push(obey(session, seen.at(-1)));
  }
  return seen;
}

function succeeds(project, ...args) {
  const { status, stdout, stderr } = project.cli(args);
  assert.equal(status, 0, `aidlc ${args.join(" ")}: ${stderr}${stdout}`);
}

function setUp(folder) {
  const standards = new Project(`${folder}/standards`).write({ "org.md": "- Never log a card number.\n" });
  standards.git("init", "--initial-branch=main");
  standards.commit("Rules");

  const project = new Project(`${folder}/shop`).write({ ".claude/settings.json": '{ "model": "opus" }\n' });
  project.git("init", "--initial-branch=main");
  project.commit("Start");
  succeeds(project, "init");
  succeeds(project.write(TEAM_FILES), "rules", "sync", "../standards");
  return project.commit("Set up aidlc");
}

function learnALesson(session) {
  const { project } = session;
  const failure = ["--error-category", "env", "--error-msg", "Cannot find package 'zod'"];
  for (const _ of [1, 2]) succeeds(project, "journal", "log", "release", "failure", ...failure);
  const [{ id }] = project.json("retro").patterns;
  const proposal = ["retro", "propose", id, "--rule", "Install the packages before a release.", "--no-check", "--json"];
  assert.equal(session.cli(proposal).status, 0);
  session.prompt("approve");
}

export function buildShop(folder) {
  const project = setUp(folder);
  const session = Session.started(project);
  const until = (first, isThere) => obeyUntil(session, first, isThere).at(-1);

  const typo = session.begin("quick", "fix the typo in the README");
  project.write({ "README.md": "# The shop\n" });
  until(typo, ({ kind }) => kind === "done");
  learnALesson(session);
  project.commit("Fix a typo");

  // Work that the branch had before the intent is what baseline.json holds.
  project.git("switch", "-c", BRANCH);
  project.write({ "src/legacy.mjs": "export const rate = parseFloat('0.2');\n" }).commit("Add the rate");

  until(session.begin("shop", "build the shop"), ({ topic }) => topic === "gate");
  const revised = session.follow(session.call("revise", "--note", "Say what unit prices are in."));
  const choice = until(revised, ({ topic }) => topic === "unit-gates");
  project.commit("Build the first slice");

  const swarm = obey(session, choice);
  assert.equal(swarm.kind, "invoke-swarm");
  obey(session, swarm);
  return project.commit("Build the cart");
}
