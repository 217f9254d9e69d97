// A probe is code of ours that runs inside a test runner, or around it. This is what a job and its probes leave for each
// other in the job's scratch folder. `aidlc_pytest.py` follows the same layout.
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { RunnerName, TestResult } from "../../../../core/model/results.ts";

export const REQUEST_FILE = "request.json";
/** Holds a folder for each start of a runner, with the files below. */
export const STARTS_FOLDER = "starts";
export const START_FILE = "start.json";
export const EXIT_FILE = "exit";
export const REPORT_FILE = "report.jsonl";
/** The runner's output, written by a probe that wraps the runner. */
export const OUTPUT_FILE = "output";

/** Every path in the exchange is absolute. */
export interface Request {
  /** The test files to run. If absent, all are run. */
  only?: string[];
  cover: string[];
}

/** A line of a report. A report without the `end` line was cut short. */
export type ReportLine =
  { test: TestResult } | { gap: string } | { covered: string; unreached: number[] } | { end: true };

export const requestIn = (scratch: string): Request => JSON.parse(readFileSync(join(scratch, REQUEST_FILE), "utf8"));

/** Notes that a runner starts in this process, and later how the process ends. Returns the folder for its report. */
export function noteStart(scratch: string, runner: RunnerName): string {
  const folder = join(scratch, STARTS_FOLDER, `${Date.now()}-${process.pid}`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, START_FILE), JSON.stringify({ runner, cwd: process.cwd() }));
  process.on("exit", (code) => writeFileSync(join(folder, EXIT_FILE), String(process.exitCode ?? code)));
  return folder;
}

export const asLine = (entry: ReportLine): string => `${JSON.stringify(entry)}\n`;

export const addToReport = (folder: string, entries: readonly ReportLine[]): void =>
  appendFileSync(join(folder, REPORT_FILE), entries.map(asLine).join(""));

/** The start of a message, long enough to still say something once colours and paths are removed. */
export const truncated = (message: unknown): string => String(message ?? "").slice(0, 2000);

export const isScript = (file: string): boolean => /\.(?:[cm]?[jt]sx?|vue|svelte)$/.test(file);

/** Coverage as the istanbul library holds it, which jest and vitest both use. */
export interface CoverageMap {
  files(): string[];
  fileCoverageFor(file: string): { getUncoveredLines(): (string | number)[] };
}

export const coverageEntries = (map: CoverageMap, { cover }: Request): ReportLine[] =>
  map
    .files()
    .filter((file) => cover.includes(join(file)))
    .map((file) => ({ covered: file, unreached: map.fileCoverageFor(file).getUncoveredLines().map(Number) }));
