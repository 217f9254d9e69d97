// The probe for node:test. Node has read its options before any code runs, so the process is started again with ours.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { valuesOf, withoutFlags, withoutOptions } from "./arguments.ts";
import { removeProbes } from "./environment.ts";
import { addToReport, isScript, noteStart, type ReportLine, requestIn } from "./exchange.ts";
import { ENDINGS_FILE, type Ending } from "./node-test-file.ts";
import { v8Coverage } from "./v8-coverage.ts";

/** Also a test file that is run as a plain script, unless it starts a run of its own with `run()`. */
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
  // A tool such as c8 may be collecting already, and then its files serve.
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

/** Node takes a file that exits with 0 for passed, and says nothing of a crash that follows a failed test. */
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
