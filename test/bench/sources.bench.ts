// What rule files that are read in place add to a step, and to the start of a session.
import { Session } from "../support/session.ts";
import { commandCall, hookCall, time, timeRow } from "./measure.ts";
import { scratchProject } from "./scratch.ts";

const rules = (name, count) =>
  Array.from({ length: count }, (_, n) => `- Rule ${n} of ${name}: keep it plain and short.\n`).join("");
const many = (count, fileOf) => Object.fromEntries(Array.from({ length: count }, (_, n) => fileOf(n)));

const ONE = { "AGENTS.md": rules("the root", 250), "CLAUDE.md": "@AGENTS.md\n" };
const MANY = {
  ...ONE,
  ...many(10, (n) => [`packages/p${n}/AGENTS.md`, rules(`p${n}`, 5)]),
  ...many(10, (n) => [`.cursor/rules/r${n}.mdc`, `---\nglobs: src/m${n}/**\n---\n${rules(`m${n}`, 5)}`]),
};

export default function* sources() {
  for (const [what, files] of Object.entries({ "A 12 KB AGENTS.md": ONE, "With 20 nested and Cursor files": MANY })) {
    const project = scratchProject(files);
    project.cli(["rules", "import", "--in-place"]);
    const session = Session.started(project.commit());
    yield timeRow(`${what}, session start`, time(hookCall(session, "SessionStart", { source: "startup" })), 2.5);
    session.begin("bugfix");
    yield timeRow(`${what}, next`, time(commandCall(session, ["next"], /"kind":"(?:load-steering|run-stage)"/)), 3);
  }
}
