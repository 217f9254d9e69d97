// Runs a command and works out its results.
import { resolve } from "node:path";
import type { Results, TestRequest } from "../../../core/model/results.ts";
import { finishChain, isSafe, missingProgram, quoted, type Ran, unseenSteps } from "./chain.ts";
import { installProbes, withProbesAround } from "./install-probes.ts";
import { mergeReadings } from "./merge.ts";
import { readNamedReport } from "./named-report.ts";
import { isCheckName } from "./names.ts";
import { isFailing, type Reading } from "./reading.ts";
import { type Step, stepsOf } from "./steps.ts";
import { TestRecord } from "./test-record.ts";
import type { Tree } from "./tree.ts";

export interface Observation {
  command: string;
  cwd: string;
  tree: Tree;
  tests?: TestRequest;
  /** An empty folder outside the project. */
  scratch: string;
  env: NodeJS.ProcessEnv;
  /** `heading` is for the log, and is given for each line after the first. */
  run(line: string, env: NodeJS.ProcessEnv, heading?: string): Promise<Ran>;
}

export async function observe(observation: Observation): Promise<{ exitCode: number | null; results: Results }> {
  const { command, cwd, tree, tests, scratch } = observation;
  const env = { ...observation.env };
  const hasProbes = tests !== undefined && !tests.report;
  if (hasProbes) {
    const absolute = (path: string) => resolve(tree.root, path);
    const only = tests.only && [...new Set(tests.only.map(({ file }) => absolute(file)))];
    installProbes(scratch, { only, cover: tests.cover?.map(absolute) ?? [] }, env);
  }
  const watched = (line: string) => (hasProbes ? withProbesAround(line, scratch) : line);

  const first = await observation.run(watched(command), env);
  const { exitCode } = first;
  if (exitCode === null) return { exitCode, results: mergeReadings([{ trouble: stopped(command) }], tree) };

  const steps = exitCode !== 0 || hasProbes ? stepsOf(command, cwd, tree, observation.env) : [];
  const record = new TestRecord(tree, scratch);
  let named: Reading[] = [];
  const note = (ranSteps: readonly Step[], ran: Ran) => {
    if (hasProbes) record.noteStarts(ranSteps, ran);
    if (!tests?.report) return;
    named = readNamedReport(tests.report, cwd, tree);
    if (named.some(({ runners }) => runners))
      record.noteReport(
        ranSteps,
        named.some((each) => each.tests?.some(isFailing)),
      );
  };
  note(steps, first);

  // The steps that were reached for certain, so that a runner among them must have started.
  const reached = new Set(exitCode === 0 || steps.length === 1 ? steps : []);
  const runAlone = async (step: Step) => {
    const line = step.surround?.(watched(step.text)) ?? "false";
    const ran = await observation.run(line, env, `Run by itself: ${step.text}`);
    reached.add(step);
    note([step], ran);
    return ran;
  };
  // Deep in a script, a runner that is called by its path may have slipped past the probes.
  for (const step of exitCode === 126 || exitCode === 127 || record.hasStrays ? [] : [...reached]) {
    // Any other kind of step may have been a condition for those after it.
    if (!isSafe(step)) break;
    const canWatch =
      step.role.kind === "tests" && step.surround && step.text !== command && watched(step.text) !== step.text;
    if (canWatch && !record.tested.has(step)) await runAlone(step);
  }
  let chain: Reading[] = [];
  if (exitCode === 126 || exitCode === 127) chain = [{ trouble: missingProgram({ text: command }, exitCode) }];
  else if (exitCode !== 0 && record.hasStrays) chain = [{ gaps: [unseenSteps({ text: command })] }];
  else if (exitCode !== 0) {
    chain = await finishChain({
      ...first,
      steps,
      tested: record.tested,
      isTestCommand: Boolean(tests),
      tree,
      runAlone,
    });
  }
  const silent = hasProbes && !record.hasStrays ? [...reached].filter((step) => !record.tested.has(step)) : [];
  const results = mergeReadings(
    [...record.readings, ...chain, ...named, ...silent.map(silentRunner)],
    tree,
    tests?.cover,
  );
  if (exitCode !== 0) results.gaps.push(...unaccounted(results, first, command));
  return { exitCode, results };
}

const stopped = (text: string) => ({
  cause: `${quoted({ text })} was stopped at its time limit.`,
  fix: "Mend what hangs, or give the command more time.",
});

function silentRunner(step: Step): Reading {
  if (step.role.kind !== "tests" || !step.role.runner) return {};
  return {
    trouble: {
      cause: `${quoted(step)} left no report: ${step.role.runner} did not start, or started where it cannot be watched.`,
      fix: "See in the output that it is installed and starts. If it does, have it write JUnit XML, and name that report in the config.",
    },
  };
}

/** How c8 and vitest, jest, pytest-cov and node:test say it. They exit as they do for a failing test. */
const BELOW_THRESHOLD =
  /ERROR: Coverage for .* does not meet|Jest: .*threshold|FAIL Required test coverage|coverage does not meet threshold/;

function unaccounted(
  { runners, tests, diagnostics, gaps, trouble }: Results,
  { exitCode, output }: Ran,
  text: string,
): string[] {
  const beside = BELOW_THRESHOLD.test(output) ? ["The coverage is below the project's threshold."] : [];
  // turbo also runs the tasks that a script depends on, which no step shows.
  for (const [task, name = ""] of /^ *Failed: +(.+)$/m.exec(output)?.[1]?.matchAll(/[^\s,#]+#([^\s,]+)/g) ?? []) {
    if (!isCheckName(name)) beside.push(`The task ${task} failed, so what depends on it did not run.`);
  }
  const foundNoTests = runners.length > 0 && tests.length === 0;
  const isTold =
    trouble || foundNoTests || tests.some(isFailing) || diagnostics.length + gaps.length + beside.length > 0;
  return isTold ? beside : [`${quoted({ text })} exited with ${exitCode}, and no test or diagnostic says why.`];
}
