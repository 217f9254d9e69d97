// The probe for node:test. Node has read its options before any code runs, so the process is started again with ours.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { valuesOf, withoutFlags, withoutOptions } from "./arguments.ts";
import { removeProbes } from "./environment.ts";
import { addToReport, isScript, noteStart, type ReportLine, requestIn } from "./exchange.ts";
import { ENDINGS_FILE, type Ending } from "./node-test-file.ts";

/** True also for a test file that is run as a plain script, unless that calls `run()` itself. */
export function isNodeTest(): boolean {
  if (process.execArgv.includes("--test")) return true;
  const script = process.argv[1] ?? "";
  if (!isScript(script) || !/test|spec/.test(basename(script)) || !existsSync(script)) return false;
  const source = readFileSync(script, "utf8");
  return /(?:from |require\()["']node:test["']/.test(source) && !/\brun\(/.test(source);
}

export function runNodeTest(scratch: string): never {
  removeProbes(process.env);
  const [folder, { only, cover }] = [noteStart(scratch, "node:test"), requestIn(scratch)];
  const fileProbe = join(folder, "file-probe.cjs");
  const literal = JSON.stringify;
  const watching = `watchFile(__filename, ${literal(only)})`;
  writeFileSync(fileProbe, `require(${literal(join(import.meta.dirname, "node-test-file.cjs"))}).${watching};\n`);

  const own = withoutOptions(withoutFlags(process.execArgv, "--watch"), "--watch-path");
  const thresholds = only ? ["lines", "branches", "functions"].map((kind) => `--test-coverage-${kind}`) : [];
  const options = [`--require=${fileProbe}`, ...withoutOptions(own, ...thresholds), ...reporterOptions(own, folder)];
  // If a tool such as c8 is already collecting coverage, read its files.
  const coverage = process.env.NODE_V8_COVERAGE || (cover.some(isScript) ? join(folder, "coverage") : undefined);
  const { status } = spawnSync(process.execPath, [...options, ...process.argv.slice(1)], {
    env: { ...process.env, NODE_V8_COVERAGE: coverage },
    stdio: "inherit",
  });
  addToReport(folder, [...earlyEndings(folder), ...(coverage ? v8Coverage(coverage, cover) : [])]);
  process.exit(status ?? 1);
}

/** With more than one reporter, Node wants a destination for each. */
function reporterOptions(own: readonly string[], folder: string): string[] {
  const given = [...(process.env.NODE_OPTIONS ?? "").split(" "), ...own];
  const reporter = join(folder, "reporter.cjs");
  const shipped = JSON.stringify(join(import.meta.dirname, "node-test-reporter.cjs"));
  writeFileSync(reporter, `module.exports = require(${shipped}).reporterInto(__dirname);\n`);
  return [
    ...(valuesOf(given, "--test-reporter").length === 0 ? ["--test-reporter=spec"] : []),
    ...(valuesOf(given, "--test-reporter-destination").length === 0 ? ["--test-reporter-destination=stdout"] : []),
    `--test-reporter=${pathToFileURL(reporter)}`,
    `--test-reporter-destination=${join(folder, "unused")}`,
  ];
}

/** Node counts a file that exits early with 0 as passed, and does not report a crash that follows a failed test. */
function earlyEndings(folder: string): ReportLine[] {
  const path = join(folder, ENDINGS_FILE);
  const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n").filter(Boolean) : [];
  const endings = new Map(lines.map((line): [string, Ending] => JSON.parse(line)));
  return [...endings].flatMap(([file, ending]): ReportLine[] => {
    if (ending === "whole") return [];
    const message = ending === "exit" ? "process.exit() was called" : "its process crashed";
    return [
      { test: { file, name: "", outcome: "broken", message } },
      { gap: `${file} ended early, since ${message}, so some of its tests may not have run` },
    ];
  });
}

// Reads the raw coverage that Node writes for each process. Node's own summary can fail a run, so it is not used.

interface Range {
  startOffset: number;
  endOffset: number;
  count: number;
}

interface Script {
  url: string;
  functions: { ranges: Range[] }[];
}

function v8Coverage(folder: string, cover: readonly string[]): ReportLine[] {
  const wanted = new Map(cover.filter((file) => existsSync(file)).map((file) => [pathToFileURL(file).href, file]));
  if (wanted.size === 0 || !existsSync(folder)) return [];
  return readdirSync(folder).flatMap((name) =>
    scriptsIn(join(folder, name)).flatMap(({ url, functions }) => {
      const file = wanted.get(url);
      const ranges = functions.flatMap((each) => each.ranges);
      const unreached = file && unreachedLines(readFileSync(file, "utf8"), ranges);
      return file && unreached ? { covered: file, unreached } : [];
    }),
  );
}

function scriptsIn(file: string): Script[] {
  try {
    return JSON.parse(readFileSync(file, "utf8")).result ?? [];
  } catch {
    // A process that was killed leaves half a file.
    return [];
  }
}

/** Undefined if a loader changed the code, since the offsets then do not match the file. */
function unreachedLines(source: string, ranges: Range[]): number[] | undefined {
  if (ranges[0]?.endOffset !== source.length) return undefined;
  const ran = new Uint8Array(source.length);
  // An inner range overrules the one around it.
  const outerFirst = ranges.sort((a, b) => a.startOffset - b.startOffset || b.endOffset - a.endOffset);
  for (const { startOffset, endOffset, count } of outerFirst) ran.fill(Math.min(count, 1), startOffset, endOffset);
  let offset = 0;
  return source.split("\n").flatMap((line, index) => {
    const code = ran.subarray(offset + line.length - line.trimStart().length, offset + line.trimEnd().length);
    offset += line.length + 1;
    return code.length > 0 && !code.includes(1) ? index + 1 : [];
  });
}
