import { expect, test } from "vitest";
import { SOURCE_CHECKS } from "../../core/layout.ts";
import { parseChecks } from "../../memory/rules/checks.ts";
import { ownLinesIn } from "../../memory/rules/sources/places.ts";
import { looseChecks, rulesStatedIn, withCheckAttached } from "../../memory/rules/sources/ties.ts";

const rulesOf = (text, folder = "") => {
  const source = { folder, globs: folder ? [`${folder}/**`] : [] };
  return rulesStatedIn([{ path: folder ? `${folder}/AGENTS.md` : "AGENTS.md", text, source }]);
};
const checksOf = (text) => parseChecks(SOURCE_CHECKS, text);

test.each([
  ["- Use *tabs* here.", "# Moved\n\n3. Use _tabs_\r\n   here", true],
  ["金額は整数で扱うこと。", "金額は整数で\n扱うこと。", true],
  ["> Keep it short and plain.", "> Keep it short\n> and plain.", true],
  [`Never use ghp_${"a1B2c3D4e".repeat(4)} again.`, `Never use ghp_${"a1B2c3D4e".repeat(4)}\nagain.`, true],
  ["- Use tabs.", "- Never use tabs.", false],
  ["- Keep n >= 1.", "- Keep n = 1.", false],
  ["- Use tabs.", "<!-- Use tabs. -->", false],
])("the tie from %j to %j", async (before, after, isKept) => {
  const text = await withCheckAttached("", rulesOf(before)[0], "forbid: x");
  expect(text).not.toContain("a1B2c3D4e");
  expect(looseChecks(await checksOf(text), rulesOf(after)).length === 0).toBe(isKept);
});

test("a nested file's check keeps to its folder, and holds no rule of the same words elsewhere", async () => {
  const [rule] = rulesOf("- Use tabs.", "api");
  const attached = async (block) => checksOf(await withCheckAttached("", rule, block));
  expect((await attached("forbid: x"))[0].in).toEqual(["api/**"]);
  expect((await attached("in:\n  - '*.ts'\n  - api/db/**\nforbid: x"))[0].in).toEqual(["api/**/*.ts", "api/db/**"]);
  expect((await attached("deny: npm"))[0].in).toEqual([]);
  expect(looseChecks(await attached("forbid: x"), rulesOf("- Use tabs.", "web"))).toHaveLength(1);
});

test("a block that has lost its end hides no rule", () => {
  expect(
    new Set(ownLinesIn(["<!-- aidlc: begin -->", "a", "<!-- aidlc: begin -->", "b", "<!-- aidlc: end -->", "c"])),
  ).toEqual(new Set([1, 3, 4, 5]));
});
