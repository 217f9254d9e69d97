import { expect, test } from "vitest";
import { scanLines } from "../../core/text/scan.ts";
import { selectionIn } from "../../core/workflow/reply.ts";
import { withChecksUnder } from "../../engine/enforce/edits.ts";
import { lineSwitchingOn } from "../../engine/enforce/linters.ts";
import { parseChecks } from "../../memory/rules/checks.ts";
import { withoutExamples } from "../../memory/rules/delivered.ts";
import { statementsIn, wordsOf } from "../../memory/rules/statements.ts";

test.each([
  ["approve 1,3-5", [1, 3, 4, 5], false],
  ["Accept only 2 and 4.", [2, 4], false],
  ["/aidlc approve all but 2", [2], true],
  ["approve all", [], true],
  ["１、３を承認", [1, 3], false],
  ["2以外を承認します", [2], true],
])("%s is a selection", (reply, numbers, isExcept) => {
  expect(selectionIn(reply, false)).toEqual({ numbers, isExcept });
});

test("what could mean something else is no selection", () => {
  const doubtful = [
    "2",
    "not 3",
    "approve 3?",
    "approve 1 but change 2",
    "reject 3",
    "don't approve 3",
    "approve 5-3",
    "approve -3",
    "3は承認しない",
    "",
  ];
  expect(doubtful.filter((reply) => selectionIn(reply, true))).toEqual([]);
  expect([selectionIn("1, 3", true)?.numbers, selectionIn("1, 3", false)]).toEqual([[1, 3], undefined]);
});

const RULES = `# Title
A paragraph
over two lines:
- tight
  - nested, and
lazily continued
\t- after a tab
-\twith a tab
- [ ] a task

  its second paragraph
10. numbered
    \`\`\`sh
    its own code
    \`\`\`
11)    wide

> quoted
> - item

| a | b |
|---|---|
| c | d |
## Next
last, with no line end`;

test.each(["\n", "\r\n"])("a check is written under any kind of rule, and holds that rule alone (%j)", async (eol) => {
  const text = RULES.replaceAll("\n", eol);
  const rules = statementsIn(scanLines(text));
  const block = "forbid: a\nbad:\n  - |\n    a\n\n    ```";
  const edited = withChecksUnder(
    text,
    rules.map((rule) => ({ rule, block })),
  );
  expect(statementsIn(scanLines(edited)).map(wordsOf)).toEqual(rules.map(wordsOf));
  const checks = await parseChecks("rules.md", edited);
  expect(checks.map(({ words, bad }) => [words, bad[0].text])).toEqual(
    rules.map((rule) => [wordsOf(rule), "a\n\n```\n"]),
  );
  expect(edited.replaceAll(eol, "")).not.toMatch(/[\r\n]/);
});

test("only the examples of check blocks are left out of a rule file", () => {
  const kept =
    "bad: a word in prose\r\n```yaml\r\nbad: x\r\n```\r\n- Rule\r\n  ```Check\r\n  run: |\r\n    good: y\r\n";
  const examples = "  Bad：\r\n  - 'in: a'\r\n  - |\r\n    run: b\r\n\r\n  good: [\r\n    c\r\n  ]\r\n";
  const rest = "  in: src\r\n  ```\r\ngood: prose again";
  expect(withoutExamples(kept + examples + rest)).toBe(kept + rest);
});

test.each([
  ["no-console", `rules: {\n  'no-console': ['error', { allow: ['warn'] }],\n}`, 2],
  ["no-explicit-any", `"@typescript-eslint/no-explicit-any": "error"`, 1],
  ["T201", `[tool.ruff.lint]\r\nignore = ["E501"]\r\nselect = [\r\n  "T201",\r\n]`, 4],
  ["gofumpt", "linters:\n  disable-all: true\n  enable:\n  - gofumpt", 4],
  ["T201", "ruff check --ignore E501 --select T201", 1],
  ["unwrap_used", "cargo clippy -- -D clippy::unwrap_used", 1],
  ["no-var", "{ ignores: ['dist'], rules: { 'no-var': 2 } }", 1],
  ["noImplicitAny", "tsc --noImplicitAny", 1],
  ["no-console", `"no-console": 0`, undefined],
  ["no-console", `// 'no-console': 'error'`, undefined],
  ["no-var", `"no-var-requires": "error"`, undefined],
  ["noVar", `"noVar": {\n  "level": "off"\n}`, undefined],
  ["T201", `select = ["E"]\nignore = [\n  # Scripts print.\n  "T201",\n]`, undefined],
  ["T201", `[tool.ruff.lint.per-file-ignores]\n"a.py" = ["E1"]\n"b.py" = ["T201"]`, undefined],
  ["gofumpt", "linters:\n  enable:\n  - vet\n  disable:\n  - lll\n  - gofumpt", undefined],
  ["Style/For", "Style/For:\n  Enabled: false", undefined],
  ["T201", "ruff check --ignore T201", undefined],
  ["unwrap_used", "cargo clippy -- -A clippy::unwrap_used", undefined],
])("the linter's rule %s in %j is switched on at line %s", (rule, text, line) => {
  expect(lineSwitchingOn(text, rule)).toBe(line);
});
