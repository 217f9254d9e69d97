// What the walks work on: a team's own routes, a small one with a review and a go-ahead and two with units, and
// shipped ones.
import { basename } from "node:path";
import { checkRule, PROJECT_RULES } from "../support/checks.ts";
import { SPACE, scopeFile, stageFile } from "../support/project.ts";
import { LARGE_WORK, REQUIREMENTS, unitsDocument } from "../support/units.ts";

export const CONFIG = "aidlc/config.yaml";
export const REQUEST = "a shop";

export const FILES = {
  ...LARGE_WORK,
  [`${SPACE}/stages/design.md`]: stageFile({
    inputs: ["requirements.md"],
    outputs: ["design.md"],
    reviewer: "aidlc-architecture-reviewer-agent",
    gate: true,
  }),
  [`${SPACE}/stages/code.md`]: stageFile({
    phase: "construction",
    optional_inputs: ["design.md"],
    outputs: ["code.md"],
    edits_code: true,
    gate: true,
  }),
  [`${SPACE}/stages/deploy.md`]: stageFile({ phase: "operation", outputs: ["deploy.md"], go_ahead: "It goes live." }),
  [`${SPACE}/scopes/small.md`]: scopeFile(["require", "design", "code", "deploy"]),
  [PROJECT_RULES]: checkRule("Nothing is left broken", "forbid: BROKEN", "in: src/**"),
  [CONFIG]: "checks:\n  test: test -d src\n",
};

/** Rules of this size are sent once to a context, so that a stage may then start with no `load-steering` before it. */
export const LONG_RULES = { [`${SPACE}/memory/team.md`]: `## Names\n${"Name things for what they do.\n".repeat(150)}` };

const CUSTOM = {
  files: FILES,
  configs: [FILES[CONFIG], "checks: {}\n", "checks: {}\n"],
  /** The scopes that a walk may change to, and the one that a second request takes. */
  scopes: ["small", "large", "larger"],
  second: "small",
  gated: ["design", "code", "units-generation", "build", "ship"],
};

/** The tests fail while this file says RED. */
export const BUG = "src/bug.js";
const PINNED = `checks:\n  test: "! grep -s RED ${BUG}"\n`;

const SHIPPED = {
  files: { [PROJECT_RULES]: FILES[PROJECT_RULES], [CONFIG]: PINNED },
  configs: [PINNED],
  scopes: ["bugfix", "quick", "express"],
  second: "bugfix",
  gated: ["diagnose", "fix"],
};

const UNITS = ["catalog", "cart", "search"];
const UNITS_STARTS = ["gate", "unit-gates", "invoke-swarm", "invoke-swarm"];

/** For each scope, the names that a move may use, and the directives at which the disturbance may begin. */
export const ROUTES = {
  small: { ...CUSTOM, stages: ["require", "design", "code", "deploy"], starts: ["review", "gate"] },
  large: { ...CUSTOM, stages: ["require", "units-generation", "build", ...UNITS], starts: UNITS_STARTS },
  larger: {
    ...CUSTOM,
    stages: ["require", "units-generation", "plan", "build", "ship", ...UNITS, "plan@cart"],
    starts: UNITS_STARTS,
  },
  bugfix: { ...SHIPPED, stages: ["diagnose", "fix", "requirements-analysis"], starts: ["run-stage", "gate"] },
  mvp: {
    ...SHIPPED,
    scopes: ["mvp", "classic"],
    stages: [
      "requirements-analysis",
      "units-generation",
      "code-generation",
      "build-and-test",
      ...UNITS,
      "nfr-design@cart",
    ],
    starts: ["unit-gates", "invoke-swarm"],
  },
};

/** What a careful writer would put in a file. */
export function soundText(path, files = {}) {
  if (basename(path) === "requirements.md") return REQUIREMENTS;
  if (basename(path) === "unit-of-work.md") return unitsDocument();
  return files[path] ?? "This covers R1, R2 and R3.\n";
}

/** Where the stage of this name, or with this output, is defined. */
export const stageFileOf = (name) =>
  Object.keys(FILES).find(
    (path) => path === `${SPACE}/stages/${name}.md` || FILES[path].includes(`outputs: ["${name}"]`),
  );
