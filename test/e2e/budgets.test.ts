import { expect, test } from "vitest";
import { byteRows, changeRows } from "../bench/byte-budgets.ts";
import { Project } from "../support/project.ts";

test("a bug fix under the default rules keeps to every byte budget", () => {
  const rows = byteRows(new Project());
  expect(rows.filter(({ holds }) => holds === false)).toEqual([]);
  expect(rows.filter(({ holds }) => holds)).toHaveLength(4);
  // A source that is no longer counted would make the budgets look better than they are.
  expect(rows.filter(({ measured }) => Number.parseFloat(measured) > 0)).toEqual(rows);
});

test("a change keeps to its bytes, and asks the person once", () => {
  expect(changeRows(new Project())).toMatchObject([{ holds: true }, { holds: true, measured: "1" }]);
});
