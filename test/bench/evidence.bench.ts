import { formatBytes, MIB } from "../../core/limits.ts";
import { peakMemory, time } from "./measure.ts";
import { atMost } from "./rows.ts";
import { scratchProject } from "./scratch.ts";

const TESTS = 50_000;

/** The first `failing` tests fail. */
function junit(failing) {
  const cases = Array.from({ length: TESTS }, (_, n) => {
    const failure = n < failing ? '<failure message="expected 1 to be 2">at total (src/total.js:1:1)</failure>' : "";
    return `<testcase classname="orders.Suite${n % 500}" file="spec/suite${n % 500}_spec.rb" name="adds up the order number ${n}" time="0.01">${failure}</testcase>`;
  });
  return `<testsuites><testsuite name="all" tests="${TESTS}">\n${cases.join("\n")}\n</testsuite></testsuites>\n`;
}

export default () => {
  const checks = { test: "cp written.xml report.xml; false", test_report: "report.xml" };
  const project = scratchProject({
    ".gitignore": "report.xml\n",
    "written.xml": junit(100),
    "aidlc/config.yaml": JSON.stringify({ checks }),
  });
  project.write({ Gemfile: "# changed\n" });
  const prints = /before this work: test[\s\S]*49900 passed, 100 failed \(on the base: 49900 passed/;
  const call = { project, args: ["check", "--trust", "--rerun"], prints };
  return [
    atMost(
      "`check`: a report of 50,000 results read, and compared with the base's",
      time(call, 7).ms,
      1000,
      (ms) => `${Math.round(ms)} ms`,
    ),
    atMost("The same, peak memory of the process that compares", peakMemory(call), 200 * MIB, formatBytes),
  ];
};
