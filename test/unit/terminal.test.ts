import fc from "fast-check";
import { expect, test } from "vitest";
import { COMMANDS } from "../../core/commands.ts";
import { intentLanguage, languageNamed, languageWritten, localeLanguage } from "../../core/language.ts";
import { readArguments } from "../../engine/cli/arguments.ts";
import { stagesAsMermaid } from "../../engine/terminal/mermaid.ts";
import { screenOf } from "../../engine/terminal/screen.ts";
import { table } from "../../engine/terminal/table.ts";
import { shortened, widthOf, wrapped } from "../../engine/terminal/width.ts";
import { methodTextIn } from "../../protocols/japanese.ts";
import { loadMethod } from "../../protocols/load.ts";
import { tempFolder } from "../support/project.ts";

test.each([
  ["/aidlc --scope bugfix ログインを直して", "ja"],
  ["ﾛｸﾞｲﾝ修正", "ja"],
  ["TypeError: x is not a function\n  at app.js:1\nこれを直して", "ja"],
  ["Rename the ログイン button to Sign in", "en"],
  ['translate "こんにちは" for our users', "en"],
  ["fix the import\nエラー: 不正な値", "en"],
  ["ok", undefined],
  ["/aidlc PROJ-123 --scope quick", undefined],
])("%j is written in %s", (text, language) => {
  expect(languageWritten(text)).toBe(language);
});

test("the config comes before the request, and the locale follows POSIX", () => {
  expect(["Japanese", "日本語", "ja-JP", "Javanese", "German"].map(languageNamed)).toEqual([
    "ja",
    "ja",
    "ja",
    "en",
    "en",
  ]);
  expect(intentLanguage({ request: "ログインを直して", plan: { settings: { language: "English" } } })).toBe("en");
  expect(localeLanguage({ LC_ALL: "", LANG: "ja_JP.UTF-8" })).toBe("ja");
  expect(localeLanguage({ LC_ALL: "C", LANG: "ja_JP.UTF-8" })).toBe("en");
});

test("every shipped sentence that a question shows has its Japanese", () => {
  const { stages, scopes } = loadMethod(tempFolder(), "default");
  const shown = [
    ...[...scopes.values()].map(({ header }) => header.description),
    ...[...stages.values()].flatMap(({ header }) => (header.go_ahead ? [header.go_ahead, header.skip_when] : [])),
  ];
  expect(shown.length).toBeGreaterThan(12);
  expect(shown.filter((text) => methodTextIn("ja", text) === text)).toEqual([]);
});

test("every command has examples, and each is one that it accepts", () => {
  expect([...COMMANDS].filter(([, { examples }]) => examples.length === 0)).toEqual([]);
  for (const [name, command] of COMMANDS) {
    for (const example of command.examples) {
      expect(() => readArguments(name, command, example.match(/"[^"]*"|\S+/g) ?? []), example).not.toThrow();
    }
  }
});

test("a command inherits its permission exactly when a host's rule for its first word allows it", () => {
  for (const [name, { permission }] of COMMANDS) {
    const isCovered = name.includes(" ") && COMMANDS.get(name.split(" ")[0])?.permission === "allow";
    expect(permission === "inherit", name).toBe(isCovered);
  }
});

test("text is measured, cut and wrapped by columns, and nothing is lost", () => {
  expect(["日本語", "ｱｲ", "e\u0301", "\x1b[31mred\x1b[39m", "👩‍💻"].map(widthOf)).toEqual([6, 2, 1, 3, 2]);
  expect(shortened("請求書を出力する", 9)).toBe("請求書…");
  expect(wrapped("あいう。えお", 6)).toEqual(["あい", "う。え", "お"]);
  expect(wrapped("Run `aidlc status --all` on docs/請求書.md", 8)).toEqual([
    "Run",
    "`aidlc status --all`",
    "on",
    "docs/請求書.md",
  ]);

  const pieces = fc.array(fc.constantFrom("word ", "a ", "日本", "語。", "「承認」", "ユーザ"), { maxLength: 40 });
  const holds = fc.property(pieces, fc.integer({ min: 10, max: 60 }), (words, width) => {
    const lines = wrapped(words.join(""), width);
    expect(lines.join("").replaceAll(" ", "")).toBe(words.join("").replaceAll(" ", ""));
    expect(Math.max(...lines.map(widthOf))).toBeLessThanOrEqual(width);
  });
  fc.assert(holds, { seed: 11 });

  const rows = [
    ["請求書", "one two three four five six seven"],
    ["id", "x"],
  ];
  const at = (columns) => table(rows, "", { ...screenOf(), columns }).split("\n");
  expect(at(80)).toEqual(["請求書  one two three four five six seven", "id      x"]);
  expect(at(32)).toEqual(["請求書  one two three four five", "        six seven", "id      x"]);
  expect(at(20)).toEqual(["請求書  one two", "    three four five", "    six seven", "id  x"]);
});

test("Mermaid draws only the nearest requirements, and names stay labels", () => {
  const stage = (slug, requires) => ({ slug, requires, phase: "inception", gate: slug === "end" }) as never;
  const stages = [stage("a", []), stage("b", ["a"]), stage("end", ["a", "b"]), stage("d", [])];
  const unit = (name, depends_on) => ({ name, depends_on, state: "done" }) as never;
  const chart = stagesAsMermaid(stages, { stages, units: [unit('x"]<b>', []), unit("y", ['x"]<b>'])] });
  expect(chart.match(/\w+ -.*> \w+/g)).toEqual(["s0 --> s1", "s1 --> s2", "s2 -.-> s3", "u0 --> u1"]);
  expect(chart).toContain('s2{{"end"}}');
  expect(chart).toContain('u0["x#34;]#60;b#62; (done)"]:::done');
});
