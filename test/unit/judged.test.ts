import { expect, test } from "vitest";
import { parsePatch } from "../../core/changes/patch.ts";
import { answersIn, briefOf, lineQuotedBy } from "../../core/checks/judged.ts";

test.each([
  ["## 1\nNo breach.", []],
  ["\uFEFF# Review\r\n### Q1: errors\r\n**No breach found.** I read it all.\r\n- checked `save`", []],
  ["## 質問１\n- [ ] No breach", []],
  ["## 1\nNo breach.\n- [ ] a\n  b\n* [ ] c", ["a\n  b", "c"]],
  ["## 1. Errors\n1. [ ] a\n```\n## 2\n- [ ] b\n```", ["a\n```\n## 2\n- [ ] b\n```"]],
  ["No breach.", undefined],
  ["## 1\n", undefined],
  ["## 1\nYes.", undefined],
  ["## 1\nNo breach except in save().", undefined],
  ["## 1\n- src/a.js hides an error", undefined],
  ["## 1\nNo breach.\n- [x] src/a.js hides an error", undefined],
  ["## 1\n```\nNo breach.\n```", undefined],
  ["## 12\nNo breach.", undefined],
])("the answer in %j", (text, answer) => {
  expect(answersIn(text).get(1)).toEqual(answer);
});

const fileWith = (path, ...lines) => `diff --git a/${path} b/${path}\nindex 1..2\n@@ -1 +1 @@\n${lines.join("\n")}\n`;
const PATCHES = parsePatch(
  fileWith(
    "a.js",
    " const kept = old();",
    "-  checkAccess(user);",
    "+  const total = parseFloat(price) * count;",
    "+}",
  ) + fileWith("b.js", "+}", "+log(`合計は次のとおり`);", "+} catch {", "+}"),
);

test.each([
  ["`const total = parseFloat(price) * count;` is a float", "a.js:2"],
  ["`+  const  total = parseFloat(price) * count;`", "a.js:2"],
  ["`total = parseFloat(price)` is a float", "a.js:2"],
  ["a float:\n```js\nconst total = parseFloat(price) * count;\n```", "a.js:2"],
  ["the check is gone:\n> -checkAccess(user);", "a.js:2"],
  ["b.js: `log(`合計は次のとおり`);` leaks", "b.js:2"],
  ["`} catch {}` hides the error", "b.js:3"],
  ["`} catch { return 1; }` is invented", undefined],
  ["this is invented:\n```js\nif (ready) {\n  go();\n}\n```", undefined],
  ["`const kept = old();` was there before", undefined],
  ["`const sum = parseFloat(cost);` is invented, and calls `parseFloat`", undefined],
  ["a.js:2 uses a float", undefined],
  ["`` and ` `\n\n", undefined],
])("the line that %j quotes", (finding, place) => {
  const quoted = lineQuotedBy(finding, PATCHES);
  expect(quoted && `${quoted.file}:${quoted.line}`).toBe(place);
});

test("a question that several rules share is asked once, with the words of each", () => {
  const checks = ["Log errors.", "Hide none."].map((words) => ({
    value: "Logged?",
    words,
    file: "a.md",
    line: 1,
    in: [],
  }));
  expect(briefOf([checks], { diff: "d", answers: "a" })).toMatch(/Question: Logged\?\n.*Log errors.\n.*Hide none.\n$/);
});
