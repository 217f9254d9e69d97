import fc from "fast-check";
import { expect, test } from "vitest";
import { globMatcher } from "../../core/text/globs.ts";
import { lintCheck } from "../../engine/rules/lint.ts";
import { mayMatch } from "../../hooks/rules/rule-index.ts";
import { asListItem, withRuleAdded } from "../../memory/rules/append.ts";
import { parseChecks } from "../../memory/rules/checks.ts";
import { ruleSections } from "../../memory/rules/sections.ts";
import { sizeOf } from "../../memory/rules/size.ts";

const globsOf = (line) => ruleSections(`## Money\n\n${line}\n`)[0].globs;

test.each([
  "Applies to: src/billing/**, *.sql",
  "applies-to: src/billing/** *.sql",
  "in: `src/billing/**` and `*.sql`.",
  "`paths: src/billing/**, *.sql`",
  "**Applies to:** src/billing/**, *.sql",
  "**Applies to**: src/billing/**, *.sql.",
  "**Applies to: src/billing/**, *.sql**",
  "_Globs:_ src/billing/**, *.sql",
  '- globs: ["src/billing/**", "*.sql"]',
  "<!-- Applies to: src/billing/**, *.sql -->",
  "適用：src/billing/**、*.sql",
])("a section names its files with %s", (line) => {
  expect(globsOf(line)).toEqual(["src/billing/**", "*.sql"]);
});

test("braces, brackets and spaces belong to a glob, and prose and code name none", () => {
  expect(globsOf("Applies to: *.{ts,tsx}, docs/My Notes/**, app/[id]/*")).toEqual([
    "*.{ts,tsx}",
    "docs/My Notes/**",
    "app/[id]/*",
  ]);
  expect(globsOf("In: any doubt, ask first")).toEqual([]);
  expect(globsOf("```yaml\npaths: src/**\n```")).toEqual([]);
});

test("a section reaches to the end of its subsections", () => {
  const sections = ruleSections("intro\n# A\n## B\nb\n### C\nc\n## D\nd");
  expect(sections.map(({ heading, line, end }) => `${heading} ${line}-${end}`)).toEqual([
    " 1-1",
    "A 2-8",
    "B 3-6",
    "C 5-6",
    "D 7-8",
  ]);
});

test("added words never change a layer's sections or checks", async () => {
  const layer = "## One\n\n- First.\n\n## Two\n\n```check\nforbid: x\n```\n";
  const piece = fc.constantFrom(
    "```check",
    "~~~",
    "run: rm",
    "# H",
    "<!--",
    "---",
    "===",
    "- ",
    "> ",
    "1. ",
    "a",
    " ",
    "\n",
    "\r",
  );
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { minLength: 1, maxLength: 12 }), async (pieces) => {
      const text = withRuleAdded(layer, "One", asListItem(pieces.join("")));
      expect(ruleSections(text).map(({ heading }) => heading)).toEqual(["One", "Two"]);
      expect((await parseChecks("a.md", text)).map(({ rule, value }) => [rule, value])).toEqual([["Two", "x"]]);
    }),
    { seed: 7, numRuns: 1000 },
  );
});

test.each([
  ["forbid", "$scope", "NEVER_MATCHES"],
  ["forbid", "a^b", "NEVER_MATCHES"],
  ["forbid", "catch \\{\\n\\}", "NEVER_MATCHES"],
  ["forbid", "^(a+)+$", "BAD_PATTERN"],
  ["forbid", "TODO|", "BAD_PATTERN"],
  ["require", "x*", "BAD_PATTERN"],
  ["forbid", "/eval/i", undefined],
  ["require", "^// Licence\\n", undefined],
  ["forbid", "\\$scope|^import|;$|[^\\n]x|[a^$b]", undefined],
  ["forbid", "(?:^|,)x(?:$|y)z\\n?", undefined],
  ["forbid", "^\\s*$", undefined],
  ["forbid", "^(?!#)", undefined],
  ["require", "^.{0,80}$", undefined],
  ["forbid", "/internal/", undefined],
  ["forbid", "(?i)select .* from", undefined],
])("lint on %s: %j gives %s", async (kind, value, code) => {
  const check = { kind: kind as "forbid", value, in: [], rule: "R", file: "a.md", line: 1 };
  expect((await lintCheck(check, { lintGlobs: () => [] }))[0]?.code).toBe(code);
});

test("a token is four ASCII characters or one other", () => {
  expect(sizeOf("12345678金額")).toEqual({ bytes: 14, tokens: 4 });
});

test("the hook's first glance passes every path that a glob matches", () => {
  const from = (...pieces) =>
    fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 4 }).map((all) => all.join(""));
  const globs = from("a", "B", "/", "./", ".ts", "*", "**/", "?", "{a,b}", "[ab]", "(a)", "@(a|b)", "!(a)", "\\");
  fc.assert(
    fc.property(globs, from("a", "b", "A", "/b", ".ts", "(a)"), (glob, path) => {
      if (globMatcher([glob])(path)) expect(mayMatch(path, [glob])).toBe(true);
    }),
    { seed: 7, numRuns: 3000 },
  );
  expect(mayMatch("src/app.ts", ["*.sql", "src/billing/**"])).toBe(false);
});

test("a plain folder matches as it does through the library", () => {
  const path = fc.array(fc.constantFrom("src", "SRC", "src2", "a.b", "aXb", ".hidden"), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(fc.constantFrom("src/**", "Src/a.b/**"), path, (glob, names) => {
      expect(globMatcher([glob])(names.join("/"))).toBe(globMatcher([glob, "*.never"])(names.join("/")));
    }),
    { seed: 7, numRuns: 300 },
  );
});
