import { describe, expect, it } from "vitest";
import type { FileVersions, Weakening } from "../../core/model/test-changes.ts";
import { bearsOnTests, compareTests, isReadable, testsIn } from "../../engine/checks/syntax/compare.ts";

/** What to replace, what to put there, and the findings that this must give. */
type Edit = [from: string | RegExp, to: string, ...kinds: Weakening["kind"][]];

const named = async (...files: FileVersions[]) =>
  (await compareTests(files)).weakenings.map(({ kind, test }) => `${kind}: ${test}`);

function edited(text: string, from: string | RegExp, to: string): string {
  const after = text.replace(from, to);
  if (after === text) throw new Error(`The sample has no ${from}.`);
  return after;
}

function tryEdits(path: string, before: string, edits: Edit[]): void {
  it.each(edits.map(([from, to, ...kinds]) => ({ from, to, kinds })))(
    "$from to $to: $kinds",
    async ({ from, to, kinds }) => {
      const { weakenings } = await compareTests([{ path, before, after: edited(before, from, to) }]);
      expect([...new Set(weakenings.map(({ kind }) => kind))]).toEqual(kinds);
    },
  );
}

const JS = `import { add, load, parse } from "./sum.ts";

function expectSum(a, b, sum) {
  expect(add(a, b)).toBe(sum);
}

describe("sum", () => {
  it("adds", () => {
    const total = add(1, 2);
    expect(total).toBe(3);
    expect(add(0.1, 0.2)).toBeCloseTo(0.3, 5);
  });
  it("refuses", async () => {
    expect(() => parse("x")).toThrow("not a number");
    await expect(load("a")).rejects.toThrow(RangeError);
  });
  it.each([[4, 5], [6, 7]])("follows %i", (a, b) => {
    expectSum(a, 1, b);
  });
});
`;
const TOTAL = "expect(total).toBe(3);";
const ADDS = / {2}it\("adds"[\s\S]*?\n {2}\}\);\n/;

describe("JavaScript", () => {
  tryEdits("sum.test.ts", JS, [
    [ADDS, "", "removed"],
    [ADDS, "/* $& */", "not-collected"],
    [ADDS, "function later() { $& }", "not-collected"],
    [ADDS, "if (process.env.SLOW) { $& }", "skipped"],
    [ADDS, 'it.todo("adds");', "skipped"],
    ['it("adds"', 'it.skip("adds"', "skipped"],
    ['it("adds"', 'xit("adds"', "skipped"],
    ['it("adds"', 'it.skipIf(process.env.CI)("adds"', "skipped"],
    ['it("adds"', '(isLinux ? it : it.skip)("adds"', "skipped"],
    ['it("adds",', 'it("adds", { skip: "later" },', "skipped"],
    ["describe(", "describe.skip(", "skipped"],
    ['it("adds"', "beforeEach(function () { this.skip(); }); $&", "skipped"],
    ["const total", "if (process.env.CI) return; $&", "skipped"],
    ['it("adds"', 'it.only("adds"', "focused"],
    ['it("adds"', 'it.only("is new", () => {}); $&', "focused"],
    ['it("adds"', 'it.fails("adds"', "expected-to-fail"],
    [TOTAL, "", "assertion-dropped"],
    [TOTAL, "console.log(total, 3);", "assertion-dropped"],
    ["expectSum(a, 1, b);", "", "assertion-dropped"],
    ["toBe(3)", "toBeDefined()", "assertion-loosened"],
    ["toBe(3)", "toBeGreaterThan(0)", "assertion-loosened"],
    ["toBe(3)", "toEqual(expect.any(Number))", "assertion-loosened"],
    ["0.3, 5", "0.3, 1", "assertion-loosened"],
    ['"not a number"', "", "assertion-loosened"],
    [", [6, 7]", "", "assertion-loosened"],
    [TOTAL, "try { $& } catch {}", "assertion-swallowed"],
    ["await expect", "expect", "assertion-swallowed"],
    ["(RangeError)", "(RangeError).catch(() => {})", "assertion-swallowed"],
    [TOTAL, "expect(true).toBe(true);", "assertion-vacuous"],
    ["toBe(3)", "toBe(total)", "assertion-vacuous"],
    [".toBe(3)", "", "assertion-vacuous"],
    [TOTAL, "return; $&", "assertion-unreachable"],
    [TOTAL, "if (false) { $& }", "assertion-unreachable"],
    [TOTAL, "if (total === 3) $&", "assertion-unreachable"],
    [TOTAL, "for (const each of []) { $& }", "assertion-unreachable"],
    [TOTAL, "[].forEach(() => { $& });", "assertion-unreachable"],
    [TOTAL, "const check = () => { $& };", "assertion-unreachable"],
    [TOTAL, "false && $&", "assertion-unreachable"],
    ["add(1, 2)", "3", "assertion-vacuous"],
    [TOTAL, 'expect(typeof total).toBe("number");', "assertion-loosened"],
    [TOTAL, "expect([3, 4]).toContain(total);", "assertion-loosened"],
    [TOTAL, "expect(() => { $& }).toThrow();", "assertion-swallowed"],
    [TOTAL, "try { $& } catch (error) { expect(error).toBeDefined(); }", "assertion-swallowed"],
    ["[6, 7]]", "$&.filter(([a]) => a < 6)", "skipped"],
    ['"adds"', '"足し算をする"'],
    ['"sum"', '"the sum"'],
    [/"/g, "'"],
    [TOTAL, "assert.strictEqual(total, 3);"],
    [TOTAL, "assert(total === 3);"],
    [TOTAL, "expect(total).to.equal(3);"],
    [TOTAL, "expectSum(1, 2, 3);"],
    [TOTAL, "const check = () => { $& }; check();"],
    [TOTAL, "try { $& } finally { close(); }"],
    [TOTAL, '$& }); it("adds fractions", () => {'],
    ["toBeCloseTo(0.3, 5)", "toBe(0.3)"],
    ['it("adds"', 'it.skip("is new", () => {}); $&'],
  ]);

  it("names a helper once, however many tests call it", async () => {
    const after = edited(JS, "toBe(sum)", "toBeTruthy()");
    expect(await named({ path: "sum.test.ts", before: JS, after })).toEqual(["assertion-loosened: expectSum"]);
  });

  it("names a helper in a file without tests", async () => {
    const before = "export const same = (a, b) => { assert.deepStrictEqual(a, b); };";
    const after = "export const same = (a, b) => {};";
    expect(await named({ path: "test/helpers.js", before, after })).toEqual(["assertion-dropped: same"]);
  });

  it("lets assertions move into a helper in another file", async () => {
    const helper = { path: "test/help.ts", after: "export function isThree(n) { expect(n).toBe(3); }" };
    expect(
      await named({ path: "sum.test.ts", before: JS, after: edited(JS, TOTAL, "isThree(total);") }, helper),
    ).toEqual([]);
  });

  it("lets tests become the rows of a table, but not lose one on the way", async () => {
    const before = `it("one", () => { expect(roman(1)).toBe("I"); }); it("five", () => { expect(roman(5)).toBe("V"); });`;
    const table = (rows: string) => `it.each([${rows}])("writes %i", (n, text) => { expect(roman(n)).toBe(text); });`;
    expect(await named({ path: "a.test.js", before, after: table('[1, "I"], [5, "V"]') })).toEqual([]);
    expect(await named({ path: "a.test.js", before, after: table('[1, "I"], [2, "II"]') })).toEqual(["removed: five"]);
  });
});

const PYTHON = `import pytest

@pytest.mark.parametrize("a, b", [(4, 5), (6, 7)])
def test_follows(a, b):
    assert add(a, 1) == b

class TestSum:
    def test_adds(self):
        total = add(1, 2)
        assert total == 3
        assert add(0.1, 0.2) == pytest.approx(0.3, abs=0.001)

    def test_refuses(self):
        with pytest.raises(ValueError, match="not a number"):
            parse("x")
`;

describe("Python", () => {
  const total = "assert total == 3";
  tryEdits("tests/test_sum.py", PYTHON, [
    [/ {4}def test_refuses[\s\S]*/, "", "removed"],
    ["def test_adds", "def check_adds", "not-collected"],
    ["class TestSum", "class Sum", "not-collected"],
    ["def test_refuses", "def test_adds", "not-collected"],
    ["class TestSum:", "$&\n    __test__ = False", "not-collected"],
    ["def test_adds", "@pytest.mark.skip\n    $&", "skipped"],
    ["class TestSum", "@unittest.skipIf(WINDOWS, 'slow')\n$&", "skipped"],
    ["import pytest", "$&\npytestmark = pytest.mark.skip()", "skipped"],
    ["import pytest", "$&\npytest.skip('later', allow_module_level=True)", "skipped"],
    ["total = ", "pytest.skip('later')\n        $&", "skipped"],
    ["(6, 7)", "pytest.param(6, 7, marks=pytest.mark.skip)", "skipped"],
    ["def test_adds", "@pytest.mark.xfail(reason='later')\n    $&", "expected-to-fail"],
    [total, "pass", "assertion-dropped"],
    [total, "assert total", "assertion-loosened"],
    [total, "assert total is not None", "assertion-loosened"],
    [total, "assert total in (3, 4)", "assertion-loosened"],
    [total, "$& or total == 4", "assertion-loosened"],
    ["0.001", "0.5", "assertion-loosened"],
    [', match="not a number"', "", "assertion-loosened"],
    ["ValueError", "Exception", "assertion-loosened"],
    ["ValueError", "(ValueError, TypeError)", "assertion-loosened"],
    [", (6, 7)", "", "assertion-loosened"],
    [total, "with suppress(AssertionError):\n            $&", "assertion-swallowed"],
    [total, "try:\n            $&\n        except Exception:\n            pass", "assertion-swallowed"],
    [total, "$& or True", "assertion-vacuous"],
    [total, "assert (total == 3, 'sum')", "assertion-vacuous"],
    [total, "return\n        $&", "assertion-unreachable"],
    [total, "for _ in range(0):\n            $&", "assertion-unreachable"],
    [total, "def check():\n            $&", "assertion-unreachable"],
    ["test_adds", "test_sums"],
    [total, "self.assertEqual(3, total)"],
    [total, "try:\n            $&\n        except KeyError:\n            pass"],
    ["pytest.raises(ValueError, match=", "self.assertRaisesRegex(ValueError, "],
  ]);
});

const GO = `package sum

func TestAdds(t *testing.T) {
	total, err := Add(1, 2)
	require.NoError(t, err)
	if total != 3 {
		t.Errorf("got %d", total)
	}
}

func TestFollows(t *testing.T) {
	cases := []struct{ a, b int }{{4, 5}, {6, 7}}
	for _, c := range cases {
		t.Run("next", func(t *testing.T) {
			assert.Equal(t, c.b, Next(c.a))
		})
	}
}
`;

describe("Go", () => {
  const check = /if total != 3 \{[^}]*\}/;
  tryEdits("sum_test.go", GO, [
    [/func TestFollows[\s\S]*/, "", "removed"],
    ["TestAdds", "testAdds", "not-collected"],
    ["package", "//go:build slow\n\npackage", "skipped"],
    ["total, err", 't.Skip("later")\n$&', "skipped"],
    ["assert.Equal", "if testing.Short() { t.SkipNow() }\n$&", "skipped"],
    [check, "_ = total", "assertion-dropped"],
    ["total != 3", "total == 0", "assertion-loosened"],
    ["assert.Equal(t, c.b,", "assert.NotNil(t,", "assertion-loosened"],
    [", {6, 7}", "", "assertion-loosened"],
    ["range cases", "range cases[:1]", "assertion-loosened"],
    ["t.Errorf", "t.Logf", "assertion-swallowed"],
    ["total != 3", "total != total", "assertion-vacuous"],
    ["total != 3", "false && total != 3", "assertion-vacuous"],
    [check, "return\n$&", "assertion-unreachable"],
    [check, "_ = func() { $& }", "assertion-unreachable"],
    ["TestAdds", "TestSums"],
    ["t.Errorf", "t.Fatalf"],
    [check, "assert.Equal(t, 3, total)"],
    ["require.NoError(t, err)", "if err != nil { t.Fatal(err) }"],
  ]);
});

const RUST = `pub fn add(a: u8, b: u8) -> u8 { assert!(a < 200); a + b }

#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        let total = add(1, 2);
        assert_eq!(total, 3);
        assert!(parse("1").is_ok());
    }

    #[test]
    #[should_panic(expected = "too large")]
    fn refuses() { add(250, 1); }
}
`;

describe("Rust", () => {
  const total = "assert_eq!(total, 3);";
  tryEdits("src/lib.rs", RUST, [
    [/#\[cfg[\s\S]*/, "", "removed"],
    ["#[test]", "", "not-collected"],
    ["#[test]", '#[test] #[ignore = "later"]', "skipped"],
    ["cfg(test)", 'cfg(all(test, feature = "slow"))', "skipped"],
    ["#[test]", "#[test] #[should_panic]", "expected-to-fail"],
    [total, "", "assertion-dropped"],
    [total, "assert!(total > 0);", "assertion-loosened"],
    ['(expected = "too large")', "", "assertion-loosened"],
    [total, "let _ = std::panic::catch_unwind(|| { $& });", "assertion-swallowed"],
    [total, "assert!(true);", "assertion-vacuous"],
    [total, "return; $&", "assertion-unreachable"],
    [total, "for _ in 0..0 { $& }", "assertion-unreachable"],
    [total, "#[cfg(windows)] $&", "assertion-unreachable"],
    ["assert!(a < 200);", ""],
    [total, 'assert!(3 == total, "the sum");'],
    ['assert!(parse("1").is_ok());', 'parse("1").unwrap();'],
  ]);

  it("names a file of tests that is no longer compiled", async () => {
    const [before, after] = ["mod cart;\n#[cfg(test)]\nmod tests;", "mod cart;"];
    expect(await named({ path: "src/lib.rs", before, after })).toEqual(["not-collected: tests"]);
  });

  it.each([
    [
      "macro_rules! suite { ($make:ident) => { #[test] fn is_empty() { assert_eq!($make().len(), 0); } }; }",
      "is_empty",
    ],
    ["macro_rules! is_empty { ($list:expr) => { assert_eq!($list.len(), 0); }; }", "is_empty!"],
    ["case!(is_empty, |list| { assert_eq!(list.len(), 0); });", "is_empty"],
  ])("reads inside %s", async (before, name) => {
    const after = edited(before, /assert_eq.*?0\);/, "");
    expect(await named({ path: "tests/list.rs", before, after })).toContain(`assertion-dropped: ${name}`);
  });

  it("gives a test the same digest when the code beside it is fixed", async () => {
    expect(await testsIn("src/lib.rs", edited(RUST, "a < 200", "a < 100"))).toEqual(await testsIn("src/lib.rs", RUST));
  });
});

const JAVA = `import org.junit.jupiter.api.Test;

class SumTest {
  @Test
  void adds() {
    int total = Sum.add(1, 2);
    assertEquals(3, total);
    assertEquals(0.3, Sum.add(0.1, 0.2), 0.001);
    assertThrows(ParseException.class, () -> Sum.parse("x"));
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 6})
  void halves(int n) { assertThat(Sum.half(n) * 2).isEqualTo(n); }
}
`;

describe("Java", () => {
  const total = "assertEquals(3, total);";
  tryEdits("src/test/java/SumTest.java", JAVA, [
    [/@Param[\s\S]*; \}/, "", "removed"],
    ["@Test", "", "not-collected"],
    ["void adds", "private void adds", "not-collected"],
    ["@Test", "@Test @Disabled", "skipped"],
    ["@Test", "@Test(expected = AssertionError.class)", "expected-to-fail"],
    ["class SumTest", "@DisabledOnOs(OS.LINUX) $&", "skipped"],
    [total, "assumeTrue(false); $&", "skipped"],
    [total, "", "assertion-dropped"],
    [total, "assertNotNull(total);", "assertion-loosened"],
    ["0.001", "1.0", "assertion-loosened"],
    ["ParseException", "Exception", "assertion-loosened"],
    ["4, 6", "4", "assertion-loosened"],
    [total, "try { $& } catch (AssertionError e) {}", "assertion-swallowed"],
    [".isEqualTo(n)", "", "assertion-vacuous"],
    [total, "if (true) return; $&", "assertion-unreachable"],
    [total, "assertThat(total).isEqualTo(3);"],
    [total, "assertThat(total, is(equalTo(3)));"],
    [total, "try { $& } catch (IOException e) {}"],
    [/assertThrows.*/, 'try { Sum.parse("x"); fail(); } catch (ParseException e) {}'],
  ]);
});

describe("across files", () => {
  const moved = (from: string, to: string, text: string) =>
    named({ path: from, before: text }, { path: to, after: text });

  it("finds nothing in a move, and lists the tests as altered", async () => {
    const changes = await compareTests([
      { path: "a.test.ts", before: JS },
      { path: "test/b.spec.ts", after: JS },
    ]);
    expect(changes).toMatchObject({ weakenings: [], added: [], altered: { length: 3 } });
  });

  it.each([
    ["sum.test.ts", "sum.old.ts", JS],
    ["tests/test_sum.py", "tests/sum_checks.py", PYTHON],
    ["sum_test.go", "sum_checks.go", GO],
    ["src/test/java/SumTest.java", "src/test/java/SumChecks.java", JAVA],
  ])("names the tests of %s when it becomes %s", async (from, to, text) => {
    const titles = (await testsIn(from, text)).map(({ title }) => `not-collected: ${title}`);
    expect(await moved(from, to, text)).toEqual(titles);
  });

  const price = (suite: string, title: string, call: string, value: number) =>
    `describe("${suite}", () => { it("${title}", () => { const cart = new Cart("EUR"); const sum = cart.${call}; expect(sum).toBe(${value}); }); });`;

  it.each([
    ["another input", price("total", "rounds up", "total(1.6)", 2)],
    ["another input and the same result", price("total", "rounds to even", "total(0.6)", 1)],
    ["more set-up", price("total", "rounds a sale down", "onSale().total(1.4)", 1)],
    ["another function", price("tax", "rounds the tax down", "tax(1.4)", 1)],
    ["another function, under the same title", price("tax", "rounds down", "tax(1.4)", 1)],
  ])("names a deleted test beside a new one of %s", async (_, after) => {
    const before = price("total", "rounds down", "total(1.4)", 1);
    expect(await named({ path: "a.test.ts", before }, { path: "b.test.ts", after })).toEqual(["removed: rounds down"]);
  });

  it("follows a test that is renamed along with the function that it tests", async () => {
    const [before, after] = [price("total", "totals", "total(1.4)", 1), price("amount", "amounts", "amount(1.4)", 1)];
    const code = { path: "cart.ts", before: "class Cart { total() {} }", after: "class Cart { amount() {} }" };
    expect(await named({ path: "a.test.ts", before, after }, code)).toEqual([]);
  });
});

describe("changed expectations", () => {
  it.each([
    ["sum.test.ts", JS, "toBe(3)", "toBe(4)", { line: 10, test: "adds", before: "3", after: "4" }],
    ["sum.test.ts", JS, "[6, 7]", "[6, 8]", { line: 17, test: "follows %i", before: "[6, 7]", after: "[6, 8]" }],
    ["test_sum.py", PYTHON, "== 3", "== 4", { line: 10, test: "test_adds", before: "3", after: "4" }],
    ["sum_test.go", GO, "!= 3", "!= 4", { line: 6, test: "TestAdds", before: "3", after: "4" }],
    ["src/lib.rs", RUST, "total, 3", "total, 4", { line: 8, test: "adds", before: "3", after: "4" }],
    ["SumTest.java", JAVA, "3, total", "4, total", { line: 7, test: "adds", before: "3", after: "4" }],
  ])("shows old beside new in %s", async (path, before, from, to, shown) => {
    const changes = await compareTests([{ path, before, after: edited(before, from, to) }]);
    expect(changes).toMatchObject({ weakenings: [], expectations: [{ file: path, ...shown }] });
  });

  it("sees a value that is held in a constant", async () => {
    const before = 'const WANT = 3;\nit("adds", () => { expect(add(1, 2)).toBe(WANT); });';
    const changes = await compareTests([{ path: "a.test.js", before, after: edited(before, "3", "4") }]);
    expect(changes).toMatchObject({ expectations: [{ before: "3", after: "4" }], altered: { length: 1 } });
  });
});

describe("unusual files", () => {
  it("reads CRLF, a BOM and Japanese titles like a clean file", async () => {
    const clean = edited(JS, "adds", "足し算 😀");
    const saved = `\uFEFF${clean.replaceAll("\n", "\r\n")}`;
    expect(await testsIn("a.test.ts", saved)).toEqual(await testsIn("a.test.ts", clean));
    const { weakenings } = await compareTests([
      { path: "a.test.ts", before: clean, after: edited(saved, "toBe(3)", "toBeTruthy()") },
    ]);
    expect(weakenings).toEqual([
      {
        kind: "assertion-loosened",
        file: "a.test.ts",
        line: 10,
        test: "足し算 😀",
        detail: "expect(total).toBeTruthy()",
      },
    ]);
  });

  it.each([
    ["a.test.ts", JS, "add(1, 2);", "add(1, {;", / {2}it\.each[\s\S]*?\n {2}\}\);/, "follows %i"],
    ["test_a.py", PYTHON, "add(a, 1)", "add(a, [1", / {4}def test_refuses[\s\S]*/, "test_refuses"],
    ["a_test.go", GO, "total)\n\t}", "total)", /func TestFollows[\s\S]*/, "TestFollows"],
    ["src/lib.rs", RUST, "add(1, 2);", "add(1, {;", /#\[test\]\s*#\[should.*\n.*/, "refuses"],
    ["SumTest.java", JAVA, "add(1, 2);", "add(1, {;", /@Param[\s\S]*; \}/, "halves"],
  ])("names only what is really gone from a broken %s", async (path, before, from, to, test, title) => {
    const broken = edited(before, from, to);
    expect(await named({ path, before, after: broken })).toEqual([]);
    expect(await named({ path, before, after: edited(broken, test, "") })).toEqual([`removed: ${title}`]);
  });

  it("keeps two tests of one name apart", async () => {
    const [one, two] = ['it("works", () => { expect(a()).toBe(1); });', 'it("works", () => { expect(b()).toBe(2); });'];
    const { weakenings } = await compareTests([{ path: "a.test.js", before: `${one}\n${two}`, after: two }]);
    expect(weakenings).toEqual([{ kind: "removed", file: "a.test.js", line: 1, test: "works" }]);
  });

  it("reads code that is nested very deeply", async () => {
    const text = `it("is deep", () => { expect(${"1 + ".repeat(5000)}a).toBe(1); });`;
    expect(await testsIn("a.test.js", text)).toMatchObject([{ title: "is deep" }]);
  });

  it("knows which files it wants", () => {
    const paths = ["a.mts", "b/c.java", "web/package.json", "Makefile", "a.rb", "node_modules/a/b.js"];
    expect(paths.map(isReadable)).toEqual([true, true, false, false, false, true]);
    expect(paths.map(bearsOnTests)).toEqual([true, true, true, true, false, false]);
  });
});

describe("a test's digest", () => {
  const digest = async (text: string, index = 0) => (await testsIn("a.test.ts", text))[index]?.digest;

  it("leaves out layout, comments, title and place", async () => {
    const other = edited(JS, TOTAL, "// The sum.\nexpect(\ntotal,\n).toBe(3)")
      .replace('"adds"', "'sums'")
      .replace('"sum"', '"x"');
    expect(await digest(other)).toBe(await digest(JS));
  });

  it.each([
    ["add(1, 2)", "add(2, 1)", 0],
    ["toBe(3)", "toBe(4)", 0],
    ['it("adds"', 'it.fails("adds"', 0],
    ["[6, 7]", "[6, 8]", 2],
    ["toBe(sum)", "toBeTruthy()", 2],
  ])("changes when %s becomes %s", async (from, to, index) => {
    expect(await digest(edited(JS, from, to), index)).not.toBe(await digest(JS, index));
  });
});

describe("a Makefile", () => {
  tryEdits("Makefile", "test: build\n\t@$(GO) test ./...\n\trm -f out\n\nclean:\n\tgo clean\n", [
    ["@$(GO)", "@-$(GO)", "failure-ignored"],
    ["./...", "./... || true", "failure-ignored"],
    ["./...", "./... \\\n\t  ; exit 0", "failure-ignored"],
    ["./...", "./... | tee log", "failure-ignored"],
    ["test:", ".IGNORE:\ntest:", "failure-ignored"],
    ["test:", ".IGNORE: test\ntest:", "failure-ignored"],
    ["test:", ".IGNORE: clean\ntest:"],
    ["./...", "./... || (cat log; exit 1)"],
    ["rm -f", "-rm -f"],
    ["go clean", "-go clean"],
  ]);
});

describe("package.json", () => {
  tryEdits("web/package.json", '{ "scripts": { "test": "eslint . && vitest run", "start": "node ." } }', [
    ["vitest run", "vitest run || true", "failure-ignored"],
    ["vitest run", "vitest run || echo failed", "failure-ignored"],
    ["vitest run", "vitest run; exit 0", "failure-ignored"],
    [" &&", ";", "failure-ignored"],
    ["vitest run", "vitest run --coverage"],
    ["node .", "node . || true"],
    ["} }", "}"],
  ]);
});
