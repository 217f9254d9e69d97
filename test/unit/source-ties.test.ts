import { expect, test } from "vitest";
import { SOURCE_CHECKS } from "../../core/layout.ts";
import { parseChecks } from "../../memory/rules/checks.ts";
import { folderOf, ownLinesIn } from "../../memory/rules/sources/places.ts";
import { looseChecks, rulesHeldBy, rulesStatedIn, withCheckAttached } from "../../memory/rules/sources/ties.ts";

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

test.each([
  ["api/AGENTS.md", "in: ['*.ts', '!*.test.ts']", "api/AGENTS.md"],
  ["js.mdc", "", "js.mdc"],
  ["AGENTS.md", "in: src/**", "AGENTS.md CLAUDE.md"],
  ["AGENTS.md", "in: '*.py'", "AGENTS.md CLAUDE.md api/AGENTS.md web/AGENTS.md py.mdc"],
])("of rules with the same words, the check for %s (%s) holds %s", async (path, scope, held) => {
  const globs = {
    "AGENTS.md": "",
    "CLAUDE.md": "",
    "api/AGENTS.md": "api/**",
    "web/AGENTS.md": "web/**",
    "js.mdc": "*.js",
    "py.mdc": "*.py",
  };
  const rules = rulesStatedIn(
    Object.entries(globs).map(([path, glob]) => ({
      path,
      text: "- Use tabs.",
      source: { folder: folderOf(path), globs: glob ? [glob] : [] },
    })),
  );
  const rule = rules.find((each) => each.path === path);
  const [check] = await checksOf(await withCheckAttached("", rule, `forbid: x\n${scope}`));
  expect(
    rulesHeldBy(check, rules)
      .map((each) => each.path)
      .join(" "),
  ).toBe(held);
});

test("a rule that moves from a folder to the root is about more than its check", async () => {
  const checks = await checksOf(await withCheckAttached("", rulesOf("- Use tabs.", "api")[0], "forbid: x"));
  expect(looseChecks(checks, rulesOf("- Use tabs."))).toHaveLength(1);
});

test("a block that has lost its end hides no rule", () => {
  expect(
    new Set(ownLinesIn(["<!-- aidlc: begin -->", "a", "<!-- aidlc: begin -->", "b", "<!-- aidlc: end -->", "c"])),
  ).toEqual(new Set([1, 3, 4, 5]));
});
