// OpenSpec, from npm at the version that package.json here pins, as a peer in the same run.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { installLockedPackages } from "../../../scripts/locked-packages.mjs";
import { Project } from "../../support/project.ts";
import type { Call } from "../measure.ts";
import { scratchFolder } from "../scratch.ts";

const HERE = fileURLToPath(new URL(".", import.meta.url));
const PACKAGE = "@fission-ai/openspec";
const version = JSON.parse(readFileSync(join(HERE, "package.json"), "utf8")).devDependencies[PACKAGE];

export const OPENSPEC_STATUS = `OpenSpec ${version}: status`;

/** Runs it with telemetry and the update check off. `load` gives one of its own modules. */
export function openSpec() {
  installLockedPackages(HERE);
  const program = join(HERE, "node_modules", PACKAGE, "bin/openspec.js");
  const env = { HOME: scratchFolder(), OPENSPEC_TELEMETRY: "0", DO_NOT_TRACK: "1", OPENSPEC_NO_UPDATE_CHECK: "1" };
  const run = (project: Project, ...args: string[]) => project.run(process.execPath, [program, ...args], { env });
  return { program, env, run, load: (path: string) => import(join(HERE, "node_modules", PACKAGE, path)) };
}

/** The status of a project's only change. */
export function openSpecStatus(): Call {
  const { program, env, run } = openSpec();
  const project = new Project(scratchFolder());
  project.git("init", "--initial-branch=main");
  for (const command of ["init --tools none", "new change fix-first-page"]) {
    const { status, stderr } = run(project, ...command.split(" "));
    if (status !== 0) throw new Error(`openspec ${command} failed: ${stderr}`);
  }
  return { project, program, env, args: ["status", "--change", "fix-first-page"], prints: /proposal/ };
}
