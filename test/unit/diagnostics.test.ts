import { expect, test } from "vitest";
import { diagnosticsIn } from "../../engine/checks/runners/diagnostics.ts";
import { Tree } from "../../engine/checks/runners/tree.ts";
import { Project } from "../support/project.ts";

function read(output) {
  const { root } = new Project().write({ "src/a b.x": "" });
  const { diagnostics, gaps } = diagnosticsIn(output.replaceAll("FILE", "src/a b.x"), root, new Tree(root));
  return {
    found: diagnostics.map(({ file, line, message }) => `${file === "src/a b.x" ? line : file} ${message}`),
    gaps,
  };
}

test.each([
  ["mypy", "FILE:3: error: Bad  [misc]\r\nFILE:3: note: See\r\nFound 1 error in 1 file\r\n", "3 error: Bad [misc]"],
  ["go vet", "# m\nvet: ./FILE:4:2: undefined: a\n", "4 undefined: a"],
  ["clippy", "warning: unused\n --> FILE:1:1\nerror: no\n  --> FILE:5:9\nnote: here\n --> FILE:2:1\n", "5 error: no"],
  [
    "biome",
    "FILE:6:1 lint/style/useConst  FIXABLE  ━━━━\n\n  × Use const.\n\nFound 1 error.\n",
    "6 lint/style/useConst Use const.",
  ],
  [
    "oxlint",
    "  x eslint(no-debugger): No\n   ,-[FILE:7:1]\nFound 0 warnings and 1 error.\n",
    "7 eslint(no-debugger): No",
  ],
  [
    "eslint with a limit on warnings",
    "FILE\n  8:1  warning  Empty  no-empty\nESLint found too many warnings",
    "8 Empty no-empty",
  ],
])("reads %s", (_, output, found) => {
  expect(read(output)).toEqual({ found: [found], gaps: [] });
});

test("a stack frame, and a file that is not in the tree, are no diagnostics", () => {
  const output =
    "    at run (FILE:1:2)\n    at FILE:1:2\nFILE:3: in test_a\nFILE:4: AssertionError\nother.x:1: bad\n/etc/hosts:1: bad\n";
  expect(read(output)).toEqual({ found: [], gaps: [] });
});

test.each([
  ["a total that disagrees", "FILE:1: error: a\nFound 2 errors in 1 file"],
  ["a list that was cut", "FILE:1:1: a\nFILE:1:1: too many errors"],
  ["a syntax error, which ends tsc's checks", "FILE(1,1): error TS1005: ';' expected."],
  ["an error outside the tree", "FILE(1,1): error TS2322: a\n../b.ts(1,1): error TS2322: b"],
])("%s is a gap", (_, output) => {
  expect(read(output).gaps).toHaveLength(1);
});
