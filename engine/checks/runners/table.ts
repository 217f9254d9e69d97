// The test runners whose results are read.
import type { Results, RunnerName } from "../../../core/model/results.ts";
import { readCargo } from "./cargo.ts";
import { readGo } from "./go.ts";
import { readGradle, readMaven } from "./jvm.ts";
import { runsTests } from "./names.ts";
import { readProbeReport } from "./probe-report.ts";
import { hasOption } from "./probes/arguments.ts";
import type { Reading, Start } from "./reading.ts";
import type { Tree } from "./tree.ts";

interface Runner {
  /** Whether these words plainly make it run tests. */
  isStartedBy(program: string, args: readonly string[]): boolean;
  /** The programs to put a probe around. Without any, its probe gets inside through the environment. */
  around?: string[];
  /** Whether it leaves out the tests that were not asked for. */
  canNarrow: boolean;
  /** Whether it writes its reports into its build folders, with or without a probe. */
  reportsInTree?: true;
  read(start: Start, tree: Tree): Reading;
}

const onlyTells = (args: readonly string[]) =>
  hasOption(args, "--version", "--help", "-h", "--listTests", "--showConfig", "--clearCache", "--collect-only", "--co");

const buildTool = (name: RunnerName, around: string[]) => ({
  around,
  isStartedBy: (program: string, args: readonly string[]) => around.includes(program) && runsTests(name, args),
});

export const RUNNERS: Record<RunnerName, Runner> = {
  vitest: {
    isStartedBy: (program, args) => program === "vitest" && !onlyTells(args) && !/^(?:list|bench)$/.test(args[0] ?? ""),
    canNarrow: true,
    read: readProbeReport,
  },
  jest: {
    isStartedBy: (program, args) =>
      !onlyTells(args) &&
      (program === "jest" || (/^(?:react-scripts|craco|react-app-rewired)$/.test(program) && args[0] === "test")),
    canNarrow: true,
    read: readProbeReport,
  },
  "node:test": {
    isStartedBy: (program, args) => (program === "node" || program === "tsx") && args.includes("--test"),
    canNarrow: true,
    read: readProbeReport,
  },
  pytest: {
    isStartedBy: (program, args) => (program === "pytest" || program === "py.test") && !onlyTells(args),
    canNarrow: true,
    read: readProbeReport,
  },
  go: { ...buildTool("go", ["go"]), canNarrow: true, read: readGo },
  cargo: { ...buildTool("cargo", ["cargo"]), canNarrow: false, read: readCargo },
  maven: { ...buildTool("maven", ["mvn", "mvnw"]), canNarrow: false, reportsInTree: true, read: readMaven },
  gradle: { ...buildTool("gradle", ["gradle", "gradlew"]), canNarrow: false, reportsInTree: true, read: readGradle },
};

export const runnerNames = () => Object.keys(RUNNERS) as RunnerName[];

/** Whether asking the same command for `only` some tests would spare it the others. */
export const canNarrow = ({ runners }: Pick<Results, "runners">): boolean =>
  runners.length > 0 && runners.every((name) => Object.hasOwn(RUNNERS, name) && RUNNERS[name as RunnerName].canNarrow);
