// TAP, with subtests.
import { Parser, type Result } from "tap-parser";
import type { TestResult } from "../../../core/model/results.ts";

export interface TapCase extends Pick<TestResult, "outcome"> {
  titles: string[];
  said?: string;
}

export interface TapReport {
  cases: TapCase[];
  /** The reason, if the run gave up. */
  bailOut?: string;
}

/** Nothing if there is no plan, or the tests do not match it. */
export function parseTap(pieces: Iterable<string>): TapReport | undefined {
  const parser = new Parser();
  const cases = collect(parser);
  for (const piece of pieces) parser.write(piece.replaceAll("\r", ""));
  parser.end();
  if (parser.bailedOut) return { cases, bailOut: parser.bailedOut === true ? "" : parser.bailedOut };
  const hasPlan = parser.planStart >= 0 && !parser.syntheticPlan;
  return hasPlan && parser.count === parser.planEnd - parser.planStart + 1 ? { cases } : undefined;
}

/** The list fills as the parser reads. A group's own line follows its subtests, and gives them its title. */
function collect(parser: Parser): TapCase[] {
  const cases: TapCase[] = [];
  let subtests: TapCase[] = [];
  parser.on("child", (child: Parser) => {
    subtests = collect(child);
  });
  parser.on("assert", ({ ok, name, skip, todo, diag }: Result) => {
    const outcome = skip || todo ? "skipped" : ok ? "passed" : "failed";
    for (const subtest of subtests) cases.push({ ...subtest, titles: [name, ...subtest.titles] });
    const isTold = subtests.some((subtest) => outcome !== "failed" || subtest.outcome === "failed");
    const said = outcome === "failed" ? String(diag?.message ?? diag?.error ?? "") : undefined;
    if (!isTold) cases.push({ titles: [name], outcome, said });
    subtests = [];
  });
  return cases;
}
