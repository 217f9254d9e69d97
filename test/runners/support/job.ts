// Runs one command as the engine does, in a job of its own.
import { Outcome } from "../../../engine/checks/validators.ts";
import { AIDLC, Project, tempFolder } from "../../support/project.ts";
import { TOOLS_ENV, withPackages } from "./tools.ts";

export const projectWith = (files) => new Project().write(files);

export const nodeProject = (files, scripts = {}) =>
  withPackages(projectWith({ "package.json": JSON.stringify({ name: "sample", scripts }), ...files }));

/** The log and the outcome go to another folder, so that a test can see that nothing was written into the project. */
export function jobFor(project: Project, command: string, more = {}) {
  const files = { resultFile: "outcome.json", logFile: "output.log" };
  return { root: tempFolder(), tree: project.root, folder: "", seconds: 120, command, ...files, ...more };
}

export function runCommand(project: Project, command: string, more = {}, env = {}) {
  const job = jobFor(project, command, more);
  const { stdout, stderr } = project.run(AIDLC, ["run-job"], {
    env: { ...TOOLS_ENV, ...env, AIDLC_JOB: JSON.stringify(job) },
  });
  const home = new Project(job.root);
  if (!home.has(job.resultFile)) throw new Error(`The job left no outcome: ${stdout}${stderr}`);
  const { results, ...outcome } = Outcome.parse(JSON.parse(home.read(job.resultFile)));
  return {
    ...outcome,
    ...results,
    log: home.read(job.logFile),
    /** Each test on one line, for comparing. */
    lines: results.tests.map(({ file, name, outcome: state }) => `${state} ${file}: ${name}`.trim()),
    places: results.diagnostics.map(({ file, line }) => `${file}:${line}`),
  };
}

export const runTests = (project: Project, command: string, tests = {}, env = {}) =>
  runCommand(project, command, { tests }, env);
