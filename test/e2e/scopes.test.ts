import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { listShipped } from "../../core/files/shipped.ts";
import { compileSpace } from "../../engine/method/plan.ts";
import { loadMethod } from "../../protocols/load.ts";
import { METHOD_PAGE, scopeRows } from "../bench/scope-table.ts";
import { tempProject } from "../support/project.ts";
import { Session } from "../support/session.ts";

const SCOPES = listShipped("scopes").map((path) => /([^/]+)\.md$/.exec(path)[1]);

test("the method has its 33 stages and 14 agents, and no optional input comes after its reader", () => {
  const { root } = tempProject();
  const { stages } = compileSpace(root, "default", { scope: "enterprise" });
  expect([stages.length, loadMethod(root, "default").agents.size, SCOPES.length]).toEqual([33, 14, 14]);
  for (const [index, { optional_inputs = [] }] of stages.entries()) {
    expect(stages.slice(0, index).flatMap(({ outputs }) => outputs)).toEqual(expect.arrayContaining(optional_inputs));
  }
});

test("a request gets the smallest scope that fits, with its size", () => {
  const session = Session.started(tempProject());
  const requests = {
    "fix a typo in the README": "quick",
    "the total is wrong for empty carts": "bugfix",
    "add a CSV export": "express",
    "refactor the parser": "refactor",
    "patch CVE-2026-1234": "security-patch",
  };
  for (const [request, scope] of Object.entries(requests)) {
    expect(session.call("next", request).question).toMatch(
      new RegExp(`Recommended: ${scope} \\(\\d+ stages?, \\d+ gates?\\)`),
    );
  }
  expect(session.call("next", "家計簿アプリを作って").question).toMatch(/おすすめ: express（\d+ステージ、承認\d+回）/);
});

test("the docs' table of scopes agrees with the method", () => {
  for (const { start } of scopeRows(tempProject().root)) expect(readFileSync(METHOD_PAGE, "utf8")).toContain(start);
});
