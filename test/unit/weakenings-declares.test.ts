import { expect, it } from "vitest";
import { declares } from "../../engine/checks/syntax/declares.ts";

const JAVA = "app/src/test/java/shop/SumTest.java";

it.each<[file: string, declared: string[], reportedFile: string, name: string, is: boolean]>([
  ["a.test.ts", ["sum", "adds"], "a.test.ts", "sum > adds", true],
  ["a.test.ts", ["sum", "adds"], "b.test.ts", "sum > adds", false],
  ["a.test.ts", ["sum", "adds"], "a.test.ts", "sum > adds more", false],
  ["a.test.ts", ["sum", "adds"], "a.test.ts", "other > adds", false],
  ["a.test.ts", ["sum", "adds"], "a.test.ts", "", false],
  ["a.test.ts", ["adds"], "a.test.ts", "adds > a subtest", true],
  ["a.test.ts", ["adds %i to %s (100%%)"], "a.test.ts", "adds 1 to a (100%)", true],
  ["a.test.ts", ["adds %i to %s"], "a.test.ts", "takes 1 from a", false],
  ["a.test.ts", ["in ${unit}", "$a.b を足す"], "a.test.ts", "in cm > 1 を足す", true],
  ["a.test.ts", ["splits at \\n"], "a.test.ts", "splits at \n", true],
  ["test_a.py", ["TestSum", "test_x"], "test_a.py", "TestSum > test_x[a > b]", true],
  ["test_a.py", ["TestSum", "test_x"], "test_a.py", "TestSum > test_xy", false],
  ["sum/a_test.go", ["TestX"], "sum", "TestX > sub_case", true],
  ["a_test.go", ["TestX"], ".", "TestX", true],
  ["sum/a_test.go", ["TestX"], ".", "TestX", false],
  ["sum/a_test.go", ["Suite", "TestX"], "sum", "TestSuite > TestX", true],
  ["src/cart/mod.rs", ["tests", "adds"], "src/lib.rs", "cart > tests > adds", true],
  ["src/cart.rs", ["tests", "adds"], "src/lib.rs", "tax > tests > adds", false],
  ["src/lib.rs", ["tests", "adds"], ".", "tests > adds > case_1", true],
  ["tests/cart.rs", ["adds"], "tests/cart.rs", "adds", true],
  [JAVA, ["SumTest", "adds"], JAVA, "SumTest > adds(String)[1]", true],
  [JAVA, ["SumTest", "Small", "adds"], "shop.SumTest", "shop.SumTest$Small > adds()", true],
  [JAVA, ["SumTest", "adds"], "app", "TaxTest > adds", false],
])("%s declares %j; %s reports %j: %s", (file, path, reportedFile, name, is) => {
  const declared = { file, suites: path.slice(0, -1), title: path.at(-1) ?? "", line: 1, digest: "" };
  expect(declares(declared, { file: reportedFile, name })).toBe(is);
});
