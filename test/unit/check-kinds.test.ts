import { expect, test } from "vitest";
import { problemOf } from "../../core/errors.ts";
import { describeFindings, error, warning } from "../../core/findings.ts";
import { parseChecks } from "../../memory/rules/checks.ts";
import { failedExamples } from "../../memory/rules/examples.ts";
import { addedFile, judgeFiles } from "../../memory/rules/judge.ts";
import { digestOfCheck, isJudgedOnWrite } from "../../memory/rules/kinds.ts";

// Logs and waivers store these digests, so a change to one would outdate every result of that check.
test.each([
  ["forbid", "35bd2867abc4", true],
  ["require", "96f5d31732c2", false],
  ["run", "8ee636c8c459", false],
])("a %s check keeps its digest, and a hook judges it only if one write can break it", async (kind, digest, inHook) => {
  const checks = await parseChecks("rules.md", `\`\`\`check\n${kind}: make\nin: src/**\n\`\`\`\n`);
  expect(checks.map((check) => [digestOfCheck(check), isJudgedOnWrite(check)])).toEqual([[digest, inHook]]);
});

const checksOf = (block) => parseChecks("rules.md", `## Rule\n\`\`\`check\n${block}\n\`\`\`\n`);

test("a check holds the list item or paragraph above it, or else its heading", async () => {
  const fence = (indent = "") => ["```check", "deny: npm", "```\n"].map((line) => indent + line).join("\n");
  const text = `## Tools\n${fence()}- Be kind.\n- Use pnpm,\n  never npm.\n${fence("  ")}\nIn: src/**\n${fence()}`;
  expect((await parseChecks("rules.md", text)).map(({ words, wordsLine }) => [words, wordsLine])).toEqual([
    ["Tools", 1],
    ["Use pnpm, never npm.", 6],
    ["Use pnpm, never npm.", 6],
  ]);
});

test("a check inside a list item is named for that item, and one that closes a section quotes all of it", async () => {
  const text = "## A\n- One.\n  ```check\n  deny: a\n  ```\n- Two.\n## B\n- Three.\n- Four.\n```check\ndeny: b\n```\n";
  expect(await parseChecks("rules.md", text)).toMatchObject([
    { rule: "A: One.", words: "One." },
    { rule: "B", words: "Three. Four." },
  ]);
});

test("a question or a piece of advice needs no quotes", async () => {
  expect(await checksOf("judge: Is it so: always?\ninstead: `pnpm add`, as in: pnpm add zod")).toMatchObject([
    { value: "Is it so: always?", instead: "`pnpm add`, as in: pnpm add zod" },
  ]);
});

test("the run of a before is no check of its own, and is part of what identifies it", async () => {
  const [first, second] = await Promise.all(["a", "b"].map((run) => checksOf(`before: git commit\nrun: ${run}`)));
  expect(first).toMatchObject([{ kind: "before", value: "git commit", command: "a" }]);
  expect(digestOfCheck(first[0])).not.toBe(digestOfCheck(second[0]));
});

test.each([
  ["before: git commit", 3, "run: npm test"],
  ["deny: curl | sh", 3, "a|b"],
  ["deny: '!git status'", 3, "only exceptions"],
  ["deny: []", 3, "must not be empty"],
  ["deny: npm\nin: web/**", 4, "means nothing"],
  ["forbid: a\nby: make", 4, "protect"],
  ["forbid: a\non: commit-message\nin: src/**", 3, "in no file"],
  ["forbid: a\non: push", 4, "commit-message"],
  ["forbid: a\ndeny: b\nbad: a", 5, "several checks"],
  ["instead: pnpm", 2, "needs one of"],
  ["in: a\nalso: ../b", 2, "outside"],
  ["forbid_syntax: puts $A\nin: '*.{ts,rb}'", 2, '".rb"'],
  ["forbid_syntax: puts $A\nlanguage: ruby", 3, '"ruby"'],
  ["forbid_syntax: {language: cobol, rule: {kind: a}}", 3, '"cobol"'],
  ["forbid_syntax: console.log($$$", 2, "bracket"],
  ["forbid_syntax: a; b\nin: '*.ts'", 2, "Multiple AST nodes"],
  ["forbid_syntax: {kind: no_such_kind}", 2, "no_such_kind"],
  ["forbid_syntax: print($A)\nlanguage: python\nin: '*.go'", 2, "names no file"],
])("%j is refused with its line and its cause", async (block, line, words) => {
  const refusal = await checksOf(block).catch((thrown) => problemOf(thrown));
  expect(refusal).toMatchObject({ code: "BAD_CHECK", file: "rules.md", line });
  expect(`${refusal.message} ${refusal.fix}`).toContain(words);
});

test.each([
  ["forbid: 'TODO'\nin: src/**", "// TODO", "// done"],
  ["require: '^// MIT'", "code", "code\n// MIT"],
  ["require: '^(feat|fix): '\non: commit-message", "stuff", "fix: stuff"],
  ["deny: [npm, yarn]", "cd a && yarn", "pnpm i"],
  ["before: git commit\nrun: make", "git commit -m x", "git status"],
  ["protect: [*.lock, gen/**]", "gen/a.ts", "src/gen.ts"],
  ["protect: gen/**, !gen/index.ts\nby: make", "./gen/a.ts", "gen/index.ts"],
  ["in: db/schema.sql\nalso: db/migrations/**", "db/schema.sql, a.ts", ["db/schema.sql", "db/migrations/2.sql"]],
  ["forbid_syntax: console.log($$$)", "console\n  .log(1)", "// console.log(1)\nf('console.log(1)')"],
  ["forbid_syntax: {kind: predefined_type, regex: ^any$}", "let a: any[]", "let any: string"],
  ["forbid_syntax:\n  any:\n    - {pattern: eval($A)}\n    - pattern: $A as any", "a as any", "evaluate(a)"],
  [
    "forbid_syntax:\n  rule: {pattern: 'f($A)'}\n  constraints: {A: {kind: string}}\nlanguage: TypeScript",
    "f('a')",
    "f(1)",
  ],
  ["forbid_syntax: [print($$$), breakpoint()]\nin: '*.py'", "breakpoint()", "pprint(a)"],
  [
    "forbid_syntax: fmt.Println($A)\nin: '**/*.go'",
    "package a\nfunc f() { fmt.Println(1) }",
    "func f() { log.Println(1) }",
  ],
  ["forbid_syntax: $A.unwrap()\nlanguage: rust", "let a = b.unwrap();", "b.unwrap_or(1)"],
  ["forbid_syntax: System.out.println($$$)\nin: '*.java'", 'System.out.println("a");', 'log.info("a");'],
])("%j refuses its bad example and lets its good one by, and fails with the two swapped", async (block, bad, good) => {
  const failuresWith = async (first, second) => {
    const [check] = await checksOf(`${block}\nbad: ${JSON.stringify([first])}\ngood:\n  - ${JSON.stringify(second)}`);
    return (await failedExamples(check)).map(({ code, line }) => [code, line - block.split("\n").length]);
  };
  expect(await failuresWith(bad, good)).toEqual([]);
  expect(await failuresWith(good, bad)).toEqual([
    ["EXAMPLE_FAILED", 3],
    ["EXAMPLE_FAILED", 5],
  ]);
});

test("old code breaks no forbid_syntax, unless a line that is added inside it makes the match", async () => {
  const [check] = await checksOf("forbid_syntax: run($$$, shell=True)\nin: '*.py'");
  const file = addedFile("a.py", "run(\n  a,\n  b,\n  shell=True\n)\n");
  const linesFoundWith = async (...numbers) => {
    const added = file.added.filter(({ number }) => numbers.includes(number));
    return (await judgeFiles(check, [{ ...file, added }], 1000)).map(({ line }) => line);
  };
  expect([await linesFoundWith(), await linesFoundWith(3), await linesFoundWith(4)]).toEqual([[], [], [1]]);
});

test("a line that is only moved or indented breaks no forbid_syntax, but a second copy of it does", async () => {
  const [check] = await checksOf("forbid_syntax: $A as any\nin: src/**");
  const linesFoundIfTakenFrom = async (path) => {
    const source = { path, added: [], removed: ["f(a as any, b as any);"], text: () => "" };
    const target = addedFile("src/b.ts", "  f(a as any, b as any);\n  f(a as any, b as any);\n");
    return (await judgeFiles(check, [source, target], 1000)).map(({ line }) => line);
  };
  expect(await linesFoundIfTakenFrom("src/a.ts")).toEqual([2, 2]);
  expect(await linesFoundIfTakenFrom("test/a.ts")).toEqual([1, 1, 2, 2]);
});

test("a finding is printed with its place once, and a flood of one code hides no other", () => {
  const flood = Array.from({ length: 52 }, () => error("FORBIDDEN", { file: "a.js", line: 3 }, "a.js:3 breaks it."));
  const lines = describeFindings([...flood, warning("DEAD_PATH", { file: "b.md", line: 1 }, "Gone.", "Correct it.")]);
  expect(lines.slice(49)).toEqual([
    "error FORBIDDEN: a.js:3 breaks it.",
    "b.md:1: warning DEAD_PATH: Gone.\n  Correct it.",
    "… and 2 more; --json lists all.",
  ]);
});
