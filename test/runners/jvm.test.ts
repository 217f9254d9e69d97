// Maven and Gradle need a registry, so a wrapper script plays back what Surefire 2.22 and Gradle write and print.
import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { projectWith, runTests } from "./support/job.ts";

const SOURCE = "core/src/test/java/com/x/SumTest.java";
const REPORT = `<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="com.x.SumTest" time="0" tests="5" errors="2" skipped="1" failures="1">
  <testcase name="adds()" classname="com.x.SumTest" time="0"/>
  <testcase name="wrong" classname="com.x.SumTest$Negative" time="0">
    <failure message="expected:&lt;1&gt; but was:&lt;2&gt;" type="java.lang.AssertionError">java.lang.AssertionError
\tat com.x.SumTest$Negative.wrong(SumTest.java:1)</failure>
  </testcase>
  <testcase name="throws" classname="com.x.SumTest" time="0">
    <error type="java.lang.NullPointerException">java.lang.NullPointerException
\tat com.x.SumTest.throws(SumTest.java:1)</error>
  </testcase>
  <testcase name="needsData" classname="com.x.SumTest" time="0">
    <error message="db" type="java.lang.IllegalStateException">java.lang.IllegalStateException: db
\tat com.x.SumTest.open(SumTest.java:1)</error>
  </testcase>
  <testcase name="later" classname="com.x.SumTest" time="0"><skipped/></testcase>
</testsuite>`;
const LINES = [
  `passed ${SOURCE}: SumTest > adds`,
  `failed ${SOURCE}: SumTest > Negative > wrong`,
  `failed ${SOURCE}: SumTest > throws`,
  `broken ${SOURCE}: SumTest > needsData`,
  `skipped ${SOURCE}: SumTest > later`,
];
const SUREFIRE = "core/target/surefire-reports";
const GRADLE = "core/build/test-results/test";
const MAVEN_FAILS =
  "[ERROR] Failed to execute goal org.apache.maven.plugins:maven-surefire-plugin:2.22.3:test (default-test) on project core: There are test failures.";

function build(wrapper, script, files = {}) {
  const project = projectWith({
    [SOURCE]: "",
    recorded: REPORT,
    [wrapper]: `#!/bin/sh\necho "$@"\n${script}\n`,
    ...files,
  });
  chmodSync(project.path(wrapper), 0o755);
  return project;
}
const writing = (folder, filter = "cat") => `mkdir -p ${folder}; ${filter} recorded > ${folder}/TEST-com.x.SumTest.xml`;

test("Maven's fresh reports are read, and those of an earlier run are not", () => {
  const project = build("mvnw", `${writing(SUREFIRE)}; echo '${MAVEN_FAILS}'; exit 1`, {
    [`${SUREFIRE}/TEST-com.x.GoneTest.xml`]: REPORT,
  });
  const run = runTests(project, "./mvnw test");
  expect(run).toMatchObject({ runners: ["maven"], lines: LINES, gaps: [] });
  expect(run.log).toContain("--fail-at-end");
});

test("a module that Maven skips is a gap, and a test that does not compile is broken", () => {
  const output = [
    `[ERROR] $PWD/${SOURCE}:[7,3] cannot find symbol`,
    "[INFO] app ................................................ SKIPPED",
    "[ERROR] Failed to execute goal org.apache.maven.plugins:maven-compiler-plugin:3.10.1:testCompile (default-testCompile) on project core",
  ];
  expect(runTests(build("mvnw", `echo "${output.join("\n")}"; exit 1`), "./mvnw test")).toMatchObject({
    lines: [`broken ${SOURCE}:`],
    places: [`${SOURCE}:7`],
    gaps: ["Maven skipped the module app after a failure.", expect.stringContaining("testCompile failed")],
  });
});

test("a report that is cut or stale is trouble", () => {
  expect(runTests(build("mvnw", writing(SUREFIRE, "head -c 300")), "./mvnw test").trouble?.cause).toContain(
    "cut short",
  );
  const stale = build("gradlew", "echo '> Task :core:test UP-TO-DATE'", {
    [`${GRADLE}/TEST-com.x.SumTest.xml`]: REPORT,
  });
  expect(runTests(stale, "./gradlew test")).toMatchObject({
    tests: [],
    trouble: { cause: "gradle left reports of an earlier run." },
  });
});

test("a runner that a condition kept from starting is not started afterwards", () => {
  const project = build("gradlew", "touch started", { Makefile: "test:\n\t-test -f wanted && ./gradlew test\n" });
  expect(runTests(project, "make test").trouble?.cause).toBe("gradle wrote no report.");
  expect(project.has("started")).toBe(false);
});

test.each(["./gradlew test", "make test"])("Gradle is made to run tests that are up to date, under `%s`", (command) => {
  const script = `case "$*" in *--init-script*) ${writing(GRADLE)} ;; *) echo '> Task :core:test UP-TO-DATE' ;; esac`;
  const run = runTests(build("gradlew", script, { Makefile: "test:\n\t./gradlew test\n" }), command);
  expect(run).toMatchObject({ runners: ["gradle"], lines: LINES, gaps: [] });
  expect(run.trouble).toBeUndefined();
});
