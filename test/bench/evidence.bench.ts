import { formatBytes, MIB } from "../../core/limits.ts";
import { peakMemory, time } from "./measure.ts";
import { atMost } from "./rows.ts";
import { scratchProject } from "./scratch.ts";

const FAILING = 100;

function junit(tests) {
  const cases = Array.from({ length: tests }, (_, n) => {
    const failure = n < FAILING ? '<failure message="expected 1 to be 2">at total (src/total.js:1:1)</failure>' : "";
    return `<testcase classname="orders.Suite${n % 500}" file="spec/suite${n % 500}_spec.rb" name="adds up the order number ${n}" time="0.01">${failure}</testcase>`;
  });
  return `<testsuites><testsuite name="all" tests="${tests}">\n${cases.join("\n")}\n</testsuite></testsuites>\n`;
}

/** Each call reads the report afresh, and compares it with the base's results, of which the first call took note. */
function checking(tests) {
  const checks = { test: "cp written.xml report.xml; false", test_report: "report.xml" };
  const project = scratchProject({
    ".gitignore": "report.xml\n",
    "written.xml": junit(tests),
    "aidlc/config.yaml": JSON.stringify({ checks }),
  });
  project.write({ Gemfile: "# changed\n" });
  const prints = new RegExp(`before this work: test[^]*${FAILING} failed \\(on the base: ${tests - FAILING} passed`);
  return { project, args: ["check", "--trust", "--rerun"], prints };
}

export default () => {
  const [many, few] = [checking(50_000), checking(FAILING + 1)];
  const [whole, least] = [time(many, 7).ms, time(few, 7).ms];
  const inMilliseconds = (ms) => `${Math.round(ms)} ms`;
  return [
    atMost("Added to `check` by reading and comparing 50,000 results", whole - least, 1000, inMilliseconds),
    { what: "The whole of that `check`", measured: inMilliseconds(whole) },
    atMost("Peak memory of the process that compares", peakMemory(many), 200 * MIB, formatBytes),
  ];
};
