// Units that are built side by side, each in a worktree of its own.
import { expect } from "vitest";
import { trusting } from "./checks.ts";
import { tempProject } from "./project.ts";
import { Session } from "./session.ts";
import { cutIntoUnits, LARGE_WORK, unitsDocument } from "./units.ts";

/** A directive in a few words, such as "gate build cart". */
export const label = ({ kind, topic, stage, unit }) => [topic ?? kind, stage, unit].filter(Boolean).join(" ");

const CHECK = `import { readdirSync, readFileSync } from "node:fs";
const texts = readdirSync("src").map((name) => readFileSync("src/" + name, "utf8"));
if (texts.some((text) => text.includes("BROKEN"))) { console.log("not ok 1 - broken"); process.exit(1); }
if (texts.filter((text) => text.includes("PORT")).length > 1) { console.log("not ok 2 - port in use"); process.exit(1); }
`;

/** A shop whose first slice is approved and committed, with the other units just sent out. */
export function swarmOf(needs, { gates = "One gate for all", setup = "", test = "node check.mjs", files = {} } = {}) {
  const project = tempProject({
    ...LARGE_WORK,
    ".gitignore": "installed\n",
    "check.mjs": CHECK,
    "aidlc/config.yaml": `checks:\n  test: ${test}\n  setup: ${setup}\n`,
    ...files,
  });
  const session = Session.started(project);
  const slice = cutIntoUnits(session, "large", unitsDocument(needs));
  project.write({ "src/catalog.js": "// catalog\n" });
  trusting(session, session.finish(slice));
  const choice = session.approve();
  expect(choice.context_warnings).toEqual([expect.stringContaining("commit")]);
  project.git("add", "src");
  project.git("commit", "-m", "Slice");
  session.pick(choice, gates);
  const swarm = session.next();
  const build = ({ worktree, outputs }, files) =>
    project.write({
      ...Object.fromEntries(Object.entries(files).map(([path, text]) => [`${worktree}/${path}`, text])),
      [outputs[0]]: "Built.\n",
    });
  const report = ({ report_token }) => session.follow(session.call("report", report_token));
  return { project, session, swarm, build, report };
}
