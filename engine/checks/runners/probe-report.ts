// Reads the report of a probe that ran inside its runner.
import { join } from "node:path";
import { orNothing } from "../../../core/errors.ts";
import type { TestResult } from "../../../core/model/results.ts";
import { REPORT_FILE, type ReportLine } from "./probes/exchange.ts";
import { crashed, linesOf, type Reading, type Start } from "./reading.ts";
import type { Tree } from "./tree.ts";

export function readProbeReport(start: Start, tree: Tree): Reading {
  const [tests, gaps, unreached]: [TestResult[], string[], [string, number[]][]] = [[], [], []];
  const unloaded = new Set<string>();
  let [hasEnd, isTorn] = [false, false];
  for (const line of linesOf(join(start.folder, REPORT_FILE))) {
    const entry = orNothing((): ReportLine => JSON.parse(line));
    if (!entry) isTorn = true;
    else if ("end" in entry) hasEnd = true;
    else if ("gap" in entry) gaps.push(`${tree.message(entry.gap).replace(/\.$/, "")}.`);
    else if ("covered" in entry) unreached.push([tree.pathOf(entry.covered), entry.unreached]);
    else {
      const { name, outcome, message } = entry.test;
      const file = tree.pathOf(entry.test.file);
      // Both the runner and its probe may tell that a file broke.
      if (name === "" && outcome === "broken" && unloaded.size === unloaded.add(file).size) continue;
      tests.push(message ? { file, name, outcome, message: tree.message(message) } : { file, name, outcome });
    }
  }
  return { tests, gaps, unreached, ...((!hasEnd || isTorn) && crashed(start)) };
}
