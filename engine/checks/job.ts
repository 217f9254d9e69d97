// One run of one command, in a process of its own that outlives the `aidlc report` that started it.
import { spawn } from "node:child_process";
import { join } from "node:path";
import * as z from "zod/mini";
import { packageRoot } from "../../core/files/root.ts";
import { KIB } from "../../core/limits.ts";
import type { Diagnostic, Results, TestRequest, TestResult } from "../../core/model/results.ts";

export const Job = z.object({
  root: z.string(),
  command: z.string(),
  /** The code to run it on: the project, or a copy of its base in `scratch`. */
  tree: z.string(),
  scratch: z.optional(z.string()),
  env: z.optional(z.record(z.string(), z.string())),
  /** What runs first, to build a copy of the base. Whether that worked shows in the command's own result. */
  prepare: z.optional(z.array(z.object({ command: z.string(), folder: z.string() }))),
  folder: z.string(),
  seconds: z.number(),
  resultFile: z.string(),
  logFile: z.string(),
  /** Present when the command is the project's test command. */
  tests: z.optional(z.custom<TestRequest>()),
});
export type Job = z.infer<typeof Job>;

/** Only the outline is checked: the engine wrote these itself, and there may be tens of thousands of them. */
const listOf = <Item>() => z.custom<Item[]>(Array.isArray);

const StoredResults: z.ZodMiniType<Results> = z.object({
  runners: z.array(z.string()),
  tests: listOf<TestResult>(),
  diagnostics: listOf<Diagnostic>(),
  gaps: z.array(z.string()),
  trouble: z.optional(z.object({ cause: z.string(), fix: z.string() })),
  unreached: z.optional(z.record(z.string(), listOf<number>())),
});

export const Outcome = z.object({
  /** Null if it was stopped at its time limit. */
  exitCode: z.nullable(z.number()),
  excerpt: z.string(),
  logFile: z.string(),
  /** The digest of the output with the tree's path left out. Empty if there was no output. */
  outputDigest: z.string(),
  results: StoredResults,
});
export type Outcome = z.infer<typeof Outcome>;

/** A job is passed in the environment, so that no file in a repository can be taken for one. */
const JOB_VARIABLE = "AIDLC_JOB";

/** Systems limit the size of a variable, so a longer list is dropped: all tests run, or no coverage is taken. */
const LARGEST_REQUEST = 60 * KIB;

/** Runners narrow by file, so one entry for each is enough. */
function withinLimit({ report, only, cover }: TestRequest): TestRequest {
  const files = only && [...new Set(only.map(({ file }) => file))].map((file) => ({ file, name: "" }));
  const ifItFits = <List>(list: List) =>
    Buffer.byteLength(JSON.stringify(list ?? [])) <= LARGEST_REQUEST ? list : undefined;
  return { report, only: ifItFits(files), cover: ifItFits(cover) };
}

/** Returns the id of the process that runs it. SIGTERM ends that process and its command, and leaves no result. */
export function launch(job: Job): number {
  const env = {
    ...process.env,
    [JOB_VARIABLE]: JSON.stringify({ ...job, tests: job.tests && withinLimit(job.tests) }),
  };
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
  // Every call of the engine imports this file for its schemas, and only the job's own process needs the rest.
  const { runJob } = await import("./runners/run-job.ts");
  await runJob(job, inherited);
}
