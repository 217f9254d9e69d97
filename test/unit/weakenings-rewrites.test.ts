import { describe, expect, it } from "vitest";
import type { FileVersions } from "../../core/model/test-changes.ts";
import { compareTests } from "../../engine/checks/syntax/compare.ts";

const named = async (...files: FileVersions[]) =>
  (await compareTests(files)).weakenings.map(({ kind, test }) => `${kind}: ${test}`);

const inJs = (before: string, after: string) => named({ path: "a.test.js", before, after });

const order = (title: string, open = "openShop()", step = 'add("tea", 2)', check = "expect(cart.total()).toBe(8);") =>
  `it("${title}", () => {
    const cart = ${open}.newCart();
    cart.${step};
    cart.close();
    ${check}
  });`;

const ORDER = order("sums an order");

describe("a test with a new title and a new body", () => {
  it("is shown old beside new if only its scaffolding changed", async () => {
    const after = order("gives the sum of an order", "fixture()");
    expect(await compareTests([{ path: "a.test.js", before: ORDER, after }])).toMatchObject({
      weakenings: [],
      added: [],
      expectations: [
        {
          before: expect.stringContaining("sums an order: const cart = openShop()"),
          after: expect.stringContaining("gives the sum of an order: const cart = fixture()"),
        },
      ],
    });
  });

  it("is still judged assertion by assertion", async () => {
    const after = order("gives the sum of an order", "fixture()", undefined, "if (cart) expect(cart.total()).toBe(8);");
    expect(await inJs(ORDER, after)).toEqual(["assertion-unreachable: gives the sum of an order"]);
  });

  it("may expect another outcome of the very same steps", async () => {
    const before = 'it("gives null for a blank date", () => { expect(parse(" ")).toBeNull(); });';
    const after = 'it("throws for a blank date", () => { expect(() => parse(" ")).toThrow(RangeError); });';
    expect(await inJs(before, after)).toEqual([]);
  });

  it.each([
    ["another input", order("sums a big order", "fixture()", 'add("tea", 20)')],
    ["one more option", order("sums an order too", "openShop({ tax: false })")],
    ["set-up that its title names", order("sums a sale order", "openShop().onSale()")],
    ["another step that its title names", order("sums a gift order", undefined, 'gift("tea", 2)')],
    ["another function for its input", order("sums an order again", undefined, 'put("tea", 2)')],
    ["another subject", order("sums an order up", undefined, undefined, "expect(cart.weight()).toBe(8);")],
    ["another result", order("sums an order up", "fixture()", undefined, "expect(cart.total()).toBe(9);")],
    ["another number in its title", order("sums an order 2", "fixture()")],
    ["an unrelated title", order("charges nothing for shipping", "fixture()")],
  ])("is another test if it has %s", async (_, after) => {
    expect(await inJs(ORDER, after)).toEqual(["removed: sums an order"]);
  });

  it.each([
    ["an empty page", "page([]).length, 0", "starts with the first", "page([7, 8])[0], 7"],
    ["a page holds one", "page([1]).length, 1", "a page holds two", "page([1, 2]).length, 2"],
    ["a page holds one", "page([1]).length, 1", "a page holds two", "page([1, 1]).length, 2"],
    ["a page holds one", "page([1]).length, 1", "a page holds only one", "page(sorted([1])).length, 1"],
  ])("does not let %s (%s) hide behind %s (%s)", async (title, args, newTitle, newArgs) => {
    const before = `test("${title}", () => assert.equal(${args}));`;
    const after = `test("${newTitle}", () => assert.equal(${newArgs}));`;
    expect(await inJs(before, after)).toEqual([`removed: ${title}`]);
    expect(await named({ path: "a.test.js", before }, { path: "b.test.js", after })).toEqual([`removed: ${title}`]);
  });

  it("is another test if it no longer calls what its title names", async () => {
    const after = order("sums on close at last").replace("close()", "finish()");
    expect(await inJs(order("sums on close"), after)).toEqual(["removed: sums on close"]);
  });

  it("may be merged with another, but not lost in it", async () => {
    const [total, count] = ["expect(cart.total()).toBe(8);", "expect(cart.count()).toBe(2);"];
    const before = `${ORDER}\n${order("counts an order", undefined, undefined, count)}`;
    const merged = (checks: string) => order("sums and counts an order", "fixture()", undefined, checks);
    expect(await inJs(before, merged(total + count))).toEqual([]);
    expect(await inJs(before, merged(total))).toEqual(["removed: counts an order"]);
  });

  it("may move into a suite with a table", async () => {
    const after = `describe.each([{ name: "web" }, { name: "till" }])("$name", () => { ${order("works")} });`;
    expect(await inJs(ORDER, after)).toEqual([]);
  });

  it.each([
    ["deprecates", "#[deprecated]\npub fn secs(n: u8) -> u8 { seconds(n) }", []],
    ["deletes", "// This was once secs.", []],
    ["keeps", "pub fn secs(n: u8) -> u8 { n }", ["removed: secs_of_two"]],
  ])("follows a new function only if the change %s the old one", async (_, old, findings) => {
    const test = (name: string) => `#[test]\nfn ${name}_of_two() { assert_eq!(Clock::${name}(2), 120); }`;
    const before = `pub fn secs(n: u8) -> u8 { n }\n${test("secs")}`;
    const after = `${old}\npub fn seconds(n: u8) -> u8 { n }\n${test("seconds")}`;
    expect(await named({ path: "src/lib.rs", before, after })).toEqual(findings);
  });
});

it("lets one of two copies of a test go, but not both", async () => {
  expect(await inJs(`${ORDER}\n${ORDER}`, ORDER)).toEqual([]);
  expect(await inJs(`${ORDER}\n${ORDER}`, "")).toHaveLength(2);
});

describe("an assertion or a skip in other words", () => {
  const python = (body: string, above = "") => `${above}\ndef test_it(text):\n    ${body}\n`;
  const raises = (text: string) => `with pytest.raises(ValueError):\n        parse(${text})\n    `;
  const table = (rows: string) => `@pytest.mark.parametrize("text", [${rows}])`;
  const java = (body: string) => `class ATest { @Test void parses() throws Exception { ${body} } }`;
  const go = (body: string) => `package a\nfunc TestIt(t *testing.T) {\n${body}\nassert.Equal(t, 1, One())\n}`;
  const rust = (copy: string) => `#[test]\nfn equals() { let a = id(); let b = ${copy}; assert!(a == b); }`;
  const caught = java('try { parse("1"); } catch (ParseException e) { fail("refused"); }');
  const twice = python(raises('"a"') + raises('"b"'));
  const pieces = python('assert "name" in text\n    assert "Ada" in text');

  it.each([
    ["code as a string", "test_a.py", python(`pytest.raises(ValueError, "parse('a')")`), python(raises("'a'")), []],
    ["any warning", "test_a.py", python("with pytest.warns(None): f()"), python("with pytest.warns(): f()"), []],
    ["a row for each error", "test_a.py", twice, python(raises("text"), table('"a", "b"')), []],
    ["too few rows", "test_a.py", twice, python(raises("text"), table('"a"')), ["assertion-dropped"]],
    ["pieces as one text", "test_a.py", pieces, python('assert "name: Ada" in text'), []],
    ["a piece left out", "test_a.py", pieces, python('assert "name: " in text'), ["assertion-dropped"]],
    [
      "the mark of a row",
      "test_a.py",
      python("assert f(text)", table('"a", pytest.mark.skipif(OLD)("b")')),
      python("assert f(text)", table('"a", pytest.param("b", marks=pytest.mark.skipif(OLD))')),
      [],
    ],
    ["an error left uncaught", "ATest.java", caught, java('parse("1");'), []],
    ["an error now ignored", "ATest.java", caught, caught.replace('fail("refused");', ""), ["assertion-dropped"]],
    ["a return as a skip", "a_test.go", go("if slow { return }"), go("if slow { t.Skip() }"), []],
    ["a skip on another condition", "a_test.go", go("if slow { return }"), go("if linux { t.Skip() }"), ["skipped"]],
    ["a clone as a copy", "src/lib.rs", rust("a.clone()"), rust("a"), []],
  ])("%s", async (_, path, before, after, kinds) => {
    const { weakenings } = await compareTests([{ path, before, after }]);
    expect(weakenings.map(({ kind }) => kind)).toEqual(kinds);
  });
});
