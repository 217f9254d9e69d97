import { describe, expect, test } from "vitest";
import { projectWith, runCommand, runTests } from "./support/job.ts";
import { lacks } from "./support/tools.ts";

describe.skipIf(lacks("go"))("go", () => {
  const MODULE = { "go.mod": "module example.com/m\n\ngo 1.20\n" };
  const tests = (name, body) => `package ${name}\n\nimport "testing"\n\n${body}\n`;

  test("gives each test its file, and tells a panic and a package that does not build", () => {
    const project = projectWith({
      ...MODULE,
      "a/a_test.go": tests(
        "a",
        'func TestWrong(t *testing.T) { t.Run("one", func(t *testing.T) { t.Fatal("got 3") }) }',
      ),
      "a/b_test.go": tests("a", "func TestRight(t *testing.T) {}\nfunc TestLater(t *testing.T) { t.Skip() }"),
      "b/b_test.go": tests("b", "func TestB(t *testing.T) { missing() }"),
      "c/c_test.go": tests("c", 'func TestPanics(t *testing.T) { panic("no") }\nfunc TestHidden(t *testing.T) {}'),
    });
    const run = runTests(project, "go test -failfast ./...");
    expect(run.lines).toEqual([
      "failed a/a_test.go: TestWrong",
      "failed a/a_test.go: TestWrong > one",
      "passed a/b_test.go: TestRight",
      "skipped a/b_test.go: TestLater",
      "broken b:",
      "failed c/c_test.go: TestPanics",
    ]);
    expect(run).toMatchObject({
      runners: ["go"],
      places: ["b/b_test.go:5"],
      gaps: [expect.stringContaining("ended the tests of c")],
    });
    expect(run.tests[1]?.message).toBe("a_test.go:5: got 3");
    expect(run.log).toContain("--- FAIL: TestWrong");
    expect(run.log).not.toContain('"Action"');
    expect(runCommand(project, "go vet ./b").places).toEqual(["b/b_test.go:5"]);
  });

  test("narrows and covers", () => {
    const project = projectWith({
      ...MODULE,
      "sum.go": "package m\n\nfunc Sum(a int) int {\n\tif a < 0 {\n\t\treturn 0\n\t}\n\treturn a\n}\n",
      "a_test.go": tests("m", "func TestA(t *testing.T) { Sum(1) }"),
      "b_test.go": tests("m", "func TestB(t *testing.T) { t.Fail() }"),
    });
    const run = runTests(project, "go test ./...", { only: [{ file: "a_test.go", name: "TestA" }], cover: ["sum.go"] });
    expect(run).toMatchObject({ exitCode: 0, lines: ["passed a_test.go: TestA"], unreached: { "sum.go": [5] } });
  });
});

describe.skipIf(lacks("cargo"))("cargo", () => {
  const CRATE = {
    "Cargo.toml": '[workspace]\nmembers = ["my-calc"]\nresolver = "2"\n',
    "my-calc/Cargo.toml": '[package]\nname = "my-calc"\nversion = "0.1.0"\nedition = "2021"\n',
  };

  test("reports unit, integration and doc tests after a failure, and a binary that ends early", () => {
    const project = projectWith({
      ...CRATE,
      "my-calc/src/lib.rs":
        "mod sum;\n/// ```\n/// my_calc::one();\n/// ```\n/// ```\n/// missing();\n/// ```\npub fn one() {}\n",
      "my-calc/src/sum.rs": `#[cfg(test)] mod tests {
        #[test] fn a_wrong() { println!("test fake ... ok"); assert_eq!(1, 2); }
        #[test] #[ignore = "slow"] fn b_later() {}
        #[test] #[should_panic] fn c_panics() { panic!() } }`,
      "my-calc/tests/exits.rs": "#[test] fn exits() { std::process::exit(0) }",
    });
    const run = runTests(project, "cargo test -q -- --test-threads=1");
    expect(run.lines).toEqual([
      "failed my-calc/src/sum.rs: sum > tests > a_wrong",
      "skipped my-calc/src/sum.rs: sum > tests > b_later",
      "passed my-calc/src/sum.rs: sum > tests > c_panics",
      "broken my-calc/tests/exits.rs:",
      "passed my-calc/src/lib.rs: doc > one",
      "broken my-calc/src/lib.rs: doc > one",
    ]);
    expect(run.gaps).toEqual([expect.stringContaining("tests/exits.rs ended early")]);
    expect(run.trouble).toBeUndefined();
    expect(run.tests[0]?.message).toMatch(/^assertion `left == right` failed/);
  });

  test("calls code that does not compile broken", () => {
    const project = projectWith({ ...CRATE, "my-calc/src/lib.rs": "\n#[test] fn a() { missing() }\n" });
    expect(runTests(project, "cargo test")).toMatchObject({
      lines: ["broken my-calc/src/lib.rs:"],
      places: ["my-calc/src/lib.rs:2"],
      gaps: ["cargo ran no test, since the code did not compile."],
    });
  });
});
