// Every stage with every hook fired is a thousand processes, so this runs apart from `npm test`.
import { expect, test } from "vitest";
import { lifecycleRows } from "../bench/byte-budgets.ts";
import { Project } from "../support/project.ts";

test("the whole lifecycle keeps to its byte budget", () => {
  expect(lifecycleRows(new Project())).toMatchObject([{ holds: true }, { holds: true }]);
});
