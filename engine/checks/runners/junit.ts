// Parses JUnit XML, in the dialects of Surefire, Gradle and the many runners that copy them.
import { SaxesParser } from "saxes";
import { orNothing } from "../../../core/errors.ts";
import type { TestResult } from "../../../core/model/results.ts";

export interface JUnitCase extends Pick<TestResult, "name" | "outcome"> {
  className: string;
  /** The names of the suites around it, the outermost first. */
  suites: string[];
  file?: string;
  /** For a failure: its message, then its text, which is mostly a stack. */
  output?: string;
}

const LONGEST_TEXT = 20_000;

/** Undefined if the XML is cut short or is no report. A suite that counts unnamed failures yields a broken case. */
export function parseJUnit(pieces: Iterable<string>): JUnitCase[] | undefined {
  const cases: JUnitCase[] = [];
  const suites: { name: string; file?: string; firstCase: number; failing: number }[] = [];
  let current: JUnitCase | undefined;
  let [isReport, isSound, isInFailure] = [false, true, false];

  const parser = new SaxesParser();
  // Tolerate control characters, which runners copy into the report from a test's output.
  parser.on("error", ({ message }) => {
    isSound &&= /disallowed character|malformed character entity/.test(message);
  });
  parser.on("opentag", ({ name: tag, attributes }) => {
    const { name = "", classname = "", file, message, failures, errors } = attributes;
    isReport ||= tag === "testsuite" || tag === "testsuites";
    if (tag === "testsuite") {
      const failing = Number(failures ?? 0) + Number(errors ?? 0);
      suites.push({ name, file: file ?? suites.at(-1)?.file, firstCase: cases.length, failing });
    } else if (tag === "testcase") {
      const around = suites.map((suite) => suite.name);
      current = { name, className: classname, suites: around, file: file ?? suites.at(-1)?.file, outcome: "passed" };
      cases.push(current);
    } else if (current?.outcome === "passed" && tag === "skipped") current.outcome = "skipped";
    else if (current && current.output === undefined && (tag === "failure" || tag === "error")) {
      current.outcome = tag === "failure" ? "failed" : "broken";
      current.output = message ? `${message}\n` : "";
      isInFailure = true;
    }
  });
  const addText = (text: string) => {
    if (current && isInFailure) current.output = (current.output + text).slice(0, LONGEST_TEXT);
  };
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.on("closetag", ({ name: tag }) => {
    isInFailure = false;
    if (tag === "testcase") current = undefined;
    const suite = tag === "testsuite" ? suites.pop() : undefined;
    if (suite?.failing && cases.slice(suite.firstCase).every(({ output }) => output === undefined)) {
      cases.push({ name: "", className: suite.name, suites: [], file: suite.file, outcome: "broken", output: "" });
    }
  });
  // At half a surrogate pair the parser throws instead of reporting an error.
  return orNothing(() => {
    for (const piece of pieces) if (isSound) parser.write(piece);
    parser.close();
    return isReport && isSound ? cases : undefined;
  });
}
