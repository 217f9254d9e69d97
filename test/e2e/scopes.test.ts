import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { listShipped } from "../../core/files/shipped.ts";
import { isQuestion, rankScopes } from "../../core/recommend.ts";
import { compileSpace } from "../../engine/method/plan.ts";
import { loadMethod } from "../../protocols/load.ts";
import { METHOD_PAGE, scopeRows } from "../bench/scope-table.ts";
import { tempProject } from "../support/project.ts";

const SCOPES = listShipped("scopes").map((path) => /([^/]+)\.md$/.exec(path)[1]);

test("the method has its 33 stages and 14 agents, and no optional input comes after its reader", () => {
  const { root } = tempProject();
  const { stages } = compileSpace(root, "default", { scope: "enterprise" });
  expect([stages.length, loadMethod(root, "default").agents.size, SCOPES.length]).toEqual([33, 14, 15]);
  for (const [index, { optional_inputs = [] }] of stages.entries()) {
    expect(stages.slice(0, index).flatMap(({ outputs }) => outputs)).toEqual(expect.arrayContaining(optional_inputs));
  }
});

test("with no proposal, a request gets the smallest scope that its words suggest, and else change", () => {
  const { scopes } = loadMethod(tempProject().root, "default");
  const requests = {
    "fix a typo in the README": "quick",
    "the total is wrong for empty carts": "bugfix",
    "fix the off-by-one in pagination": "bugfix",
    "the cart crashes when I add or remove an item": "bugfix",
    "Login doesn’t work after the upgrade": "bugfix",
    "the last page is empty": "bugfix",
    商品を追加するとアプリが落ちます: "bugfix",
    画像をアップロードしても表示されない: "bugfix",
    "Please add error handling to the importer": "change",
    "split the fixtures": "change",
    "エラーログの出力を追加してください。": "change",
    失敗したら再試行するようにして: "change",
    "please review this": "review",
    "add a CSV export": "change",
    "upgrade zod": "change",
    "update the docs": "change",
    "show the review count in the Express app": "change",
    "review PR 12": "review",
    このブランチをレビューして: "review",
    "restructure the parser": "refactor",
    "patch CVE-2026-1234": "security-patch",
    家計簿アプリを作って: "express",
  };
  for (const [request, scope] of Object.entries(requests))
    expect(rankScopes(request, scopes.values())[0].name, request).toBe(scope);
  for (const question of ["how does the cache work?", "What is a slice", "なぜここでnullを返すのですか"])
    expect(isQuestion(question), question).toBe(true);
  for (const work of [
    "can you add a flag?",
    "when saving, it crashes",
    "why is it slow? Speed it up",
    "追加してもらえますか",
  ])
    expect(isQuestion(work), work).toBe(false);
});

test("the docs' table of scopes agrees with the method", () => {
  for (const { start } of scopeRows(tempProject().root)) expect(readFileSync(METHOD_PAGE, "utf8")).toContain(start);
});
