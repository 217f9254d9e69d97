// One run of one command, in a process of its own that outlives the `aidlc report` that started it.
import { spawn } from "node:child_process";
import { join } from "node:path";
import * as z from "zod/mini";
import { failureLines, failuresIn, headlineOf } from "../../core/checks/failures.ts";
import { removeCopy } from "../../core/files/commit-copy.ts";
import { packageRoot } from "../../core/files/root.ts";
import { writeFile } from "../../core/files/write.ts";
import { withoutColours } from "../../core/text/colours.ts";
import { oneLine, printable } from "../../core/text/phrases.ts";
import { Output } from "./output.ts";

export const Job = z.object({
  root: z.string(),
  command: z.string(),
  /** The code to run it on: the project, or a copy of its base in `scratch`. */
  tree: z.string(),
  scratch: z.optional(z.string()),
  env: z.optional(z.record(z.string(), z.string())),
  folder: z.string(),
  seconds: z.number(),
  resultFile: z.string(),
  logFile: z.string(),
});
export type Job = z.infer<typeof Job>;

export const Outcome = z.object({
  /** Null if it was stopped at its time limit. */
  exitCode: z.nullable(z.number()),
  excerpt: z.string(),
  headline: z.optional(z.string()),
  failures: z.array(z.string()),
  logFile: z.string(),
});
export type Outcome = z.infer<typeof Outcome>;

/** In the environment and not in a file, so that nothing in a repository can be taken for a job. */
const JOB_VARIABLE = "AIDLC_JOB";
const CANNOT_START = 127;

/** Returns the id of the process that runs it. */
export function launch(job: Job): number {
  const env = { ...process.env, [JOB_VARIABLE]: JSON.stringify(job) };
  const child = spawn(process.execPath, [join(packageRoot(), "bin/aidlc"), "run-job"], {
    env,
    detached: true,
    stdio: "ignore",
    windowsHide: true,
  });
  child.unref();
  return child.pid ?? 0;
}

export async function runLaunchedJob(): Promise<void> {
  const { [JOB_VARIABLE]: given = "", ...inherited } = process.env;
  const job = Job.parse(JSON.parse(given));
  const { exitCode, raw } = await execute(job, { ...inherited, ...job.env });
  const output = printable(withoutColours(raw).replace(/\r(?!\n)/g, "\n")).replaceAll(job.tree, ".");
  if (job.scratch) removeCopy({ scratch: job.scratch });
  writeFile(job.root, job.logFile, output);
  const outcome: Outcome = {
    exitCode,
    excerpt: excerptOf(output),
    headline: headlineOf(output),
    failures: failuresIn(output),
    logFile: job.logFile,
  };
  writeFile(job.root, job.resultFile, JSON.stringify(outcome));
}

function execute({ command, tree, folder, seconds }: Job, inherited: NodeJS.ProcessEnv) {
  return new Promise<{ exitCode: number | null; raw: string }>((resolve) => {
    // `CI` keeps test runners out of their watch mode. A group of its own lets the time limit reach its children.
    const env = { CI: "true", NO_COLOR: "1", ...inherited };
    const detached = process.platform !== "win32";
    const output = new Output();
    const child = spawn(command, {
      cwd: join(tree, folder),
      env,
      shell: true,
      detached,
      stdio: ["ignore", output.descriptor, output.descriptor],
    });
    let [trouble, timedOut] = ["", false];
    const stop = () => {
      try {
        if (child.pid) process.kill(detached ? -child.pid : child.pid, "SIGKILL");
      } catch {
        // Nothing of it is left.
      }
    };
    const limit = setTimeout(() => {
      timedOut = true;
      stop();
    }, seconds * 1000);
    child.on("error", (error) => {
      trouble = error.message;
    });
    child.on("exit", stop);
    child.on("close", (code) => {
      clearTimeout(limit);
      const raw = output.end() + trouble;
      resolve({ exitCode: timedOut ? null : code !== null && code < 0 ? CANNOT_START : (code ?? 1), raw });
    });
  });
}

const TAIL_LINES = 14;
const EARLIER_FAILURES = 8;
/** They would push what went wrong out of the excerpt. */
const RUNTIME_FRAME = /\bnode:[\w/]+:\d+:\d+/;

/** The first lines that report a failure, then the end, where tools sum up. */
function excerptOf(output: string): string {
  const lines = output.split("\n").filter((line) => line.trim() && !RUNTIME_FRAME.test(line));
  const earlier = lines.slice(0, -TAIL_LINES);
  const gap = earlier.length > 0 ? [...failureLines(earlier.join("\n")).slice(0, EARLIER_FAILURES), "…"] : [];
  return [...gap, ...lines.slice(-TAIL_LINES)].map((line) => oneLine(line.slice(0, 400), 140)).join("\n");
}
