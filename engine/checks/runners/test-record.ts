// Keeps track of the runners that a command started: what each reported, and which step of the command it was.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import { orNothing } from "../../../core/errors.ts";
import { byCodeUnit } from "../../../core/text/phrases.ts";
import type { Ran } from "./chain.ts";
import { EXIT_FILE, OUTPUT_FILE, START_FILE, STARTS_FOLDER } from "./probes/exchange.ts";
import { isFailing, type Reading, type Start } from "./reading.ts";
import type { Step } from "./steps.ts";
import { RUNNERS } from "./table.ts";
import type { Tree } from "./tree.ts";

export class TestRecord {
  /** The steps that are known to have run tests, and whether those failed. */
  readonly tested = new Map<Step, boolean>();
  /** Whether a runner was started by something that the steps do not show, such as a program of the project. */
  hasStrays = false;
  private readonly read = new Map<string, { start: Start; reading: Reading }>();

  constructor(
    private readonly tree: Tree,
    private readonly scratch: string,
  ) {}

  /** By folder first, since the packages of a workspace start in any order. */
  get readings(): Reading[] {
    const all = [...this.read.values()].sort((a, b) => byCodeUnit(a.start.cwd, b.start.cwd));
    return all.map(({ reading }) => reading);
  }

  /** Reads the reports of the runners that `steps` have just started. */
  noteStarts(steps: readonly Step[], ran: Ran): void {
    const folder = join(this.scratch, STARTS_FOLDER);
    for (const name of orNothing(() => readdirSync(folder).sort()) ?? []) {
      const start = this.read.has(join(folder, name)) ? undefined : startIn(join(folder, name));
      if (start) this.add(start, steps);
    }
    // A Makefile or a script may call `./gradlew` where no probe gets around it. Its reports are there all the same.
    for (const step of steps) {
      const runner = step.role.kind === "tests" ? step.role.runner : undefined;
      if (!runner || !RUNNERS[runner].reportsInTree || this.tested.has(step)) continue;
      if (ran.exitCode !== 0 && !/BUILD (?:SUCCESS|FAIL)|Tests run:/.test(ran.output)) continue;
      // Run again with a probe around it, Gradle will not spare itself the tests.
      if (step.surround && ran.exitCode === 0 && /:test\w* (?:UP-TO-DATE|FROM-CACHE)/.test(ran.output)) continue;
      const own = join(this.scratch, `unwatched-${this.read.size}`);
      mkdirSync(own);
      writeFileSync(join(own, OUTPUT_FILE), ran.output);
      const exitCode =
        /BUILD SUCCESS/.test(ran.output) && !/BUILD FAIL/.test(ran.output) ? 0 : (ran.exitCode ?? undefined);
      this.add({ runner, cwd: step.cwd, folder: own, exitCode }, [step]);
    }
  }

  /** With a report that the config names, its being written is the only sign that the tests ran. */
  noteReport(steps: readonly Step[], hasFailed: boolean): void {
    const step =
      steps.findLast(({ role }) => role.kind === "tests") ?? steps.findLast(({ role }) => role.kind !== "checker");
    if (step && this.tested.size === 0) this.tested.set(step, hasFailed);
  }

  private add(start: Start, steps: readonly Step[]): void {
    const { runner, exitCode } = start;
    const own = RUNNERS[runner].read(start, this.tree);
    const { tests = [], gaps = [], trouble } = own;
    const isTold = exitCode === 0 || trouble || tests.length === 0 || gaps.length > 0 || tests.some(isFailing);
    const untold = isTold
      ? []
      : [`${runner} ${exitCode === undefined ? "was ended" : `exited with ${exitCode}`}, though no test failed.`];
    // A second call finds the reports of the first again.
    for (const earlier of RUNNERS[runner].reportsInTree ? this.read.values() : []) {
      if (earlier.start.runner === runner) earlier.reading.tests = earlier.reading.tests?.filter(({ name }) => !name);
    }
    this.read.set(start.folder, { start, reading: { ...own, runners: [runner], gaps: [...gaps, ...untold] } });

    const free = steps.filter((step) => !this.tested.has(step));
    const named = free.filter(({ role }) => role.kind === "tests" && role.runner === runner);
    const step =
      named.find(({ cwd }) => cwd === start.cwd) ??
      named.find(({ cwd }) => start.cwd.startsWith(cwd + sep)) ??
      // A test file that is run as a plain script.
      free.find(
        ({ text, cwd }) =>
          runner === "node:test" && cwd === start.cwd && /^(?:node|tsx) .*\.(?:test|spec)\.\w+$/.test(text),
      );
    if (step) this.tested.set(step, exitCode !== 0);
    else this.hasStrays = true;
  }
}

function startIn(folder: string): Start | undefined {
  const textOf = (name: string) => orNothing(() => readFileSync(join(folder, name), "utf8"));
  const noted = orNothing((): Pick<Start, "runner" | "cwd"> => JSON.parse(textOf(START_FILE) ?? ""));
  const exit = textOf(EXIT_FILE);
  return noted && { ...noted, folder, exitCode: exit ? Number(exit) : undefined };
}
