import { expect, test } from "vitest";
import { statusByFolder } from "../../memory/decisions/status.ts";
import { parseChecks } from "../../memory/rules/checks.ts";
import { filesUnder, judgeFiles } from "../../memory/rules/judge.ts";
import { headerOf } from "../../memory/rules/sources/header.ts";

const fenced = (body) => `\`\`\`check\n${body}\n\`\`\`\n`;
const checkOf = async (body) => (await parseChecks("r.md", fenced(body)))[0];

async function findingsOn(body, text) {
  const file = { path: "a.js", added: [{ text, number: 1 }], text: () => text };
  return judgeFiles(await checkOf(body), [file], 10_000);
}

test.each([
  ["/parseFloat/", "parseFloat(a)", "parseInt(a)"],
  ["'/parsefloat\\(/gi'", "parseFloat(a)", "parseFloat"],
  ["/api/v1/", "get('/api/v1/a')", "api/v1"],
  ["/static/img", "'/static/img'", "static"],
  ["'\\/tmp\\/'", "'/tmp/a'", "tmpName"],
  ["‘parseFloat\\(’", "parseFloat(a)", "parseFloat"],
  ["”parseFloat” # money", "parseFloat(a)", "parseInt(a)"],
  ["‘parseFloat'", "parseFloat(a)", "parseInt(a)"],
  ["'parseFloat’", "parseFloat(a)", "parseInt(a)"],
  ["„from ‘lodash’“", "import a from 'lodash'", "lodash"],
  ["'[“”]'", "“a”", '"a"'],
  ["“|”", "“a”", '"a"'],
  ["|\n  parseFloat", "parseFloat(a)", "parseInt(a)"],
  ["1.10", "v1.10", "v1.1"],
  ["!important", "color: red !important", "important"],
])("forbid: %s refuses %s and lets %s by", async (pattern, bad, good) => {
  expect(await findingsOn(`forbid: ${pattern}\nin: a.js`, bad)).toHaveLength(1);
  expect(await findingsOn(`forbid: ${pattern}\nin: a.js`, good)).toEqual([]);
});

test("a finding says how to write slashes that were meant as text", async () => {
  expect((await findingsOn("forbid: /tmp/", "tmpName"))[0].message).toContain("written \\/tmp\\/");
});

test.each([
  ["app/[...slug]/**", ["app/[...slug]/page.tsx"], ["app/shop/page.tsx"]],
  ["app/(shop)/[[...all]]/*.{ts, tsx}", ["app/(shop)/[[...all]]/page.tsx"], ["app/shop/a/page.tsx"]],
  ["app/@modal/(..)photo/[user-id]", ["app/@modal/(..)photo/[user-id]/a.ts"], ["app/a.ts"]],
  ["'*.[ch]'", ["a.c", "src/a.h"], ["a.o"]],
  ["lib/** src/**", ["lib/a.js", "src/a.js"], ["test/a.js"]],
  ["'lib/** and src/** !src/gen/**'", ["lib/a.js", "src/a.js"], ["src/gen/a.js", "and"]],
  ["lib src/app", ["lib/a.js", "src/app/a.js"], ["src/a.js"]],
  ["docs/My Notes/**", ["docs/My Notes/a.md"], ["docs/a.md"]],
  ["'test data/**'", ["test data/a"], ["test/a", "data/a"]],
  ["[‘lib/**’, “src/**”]", ["lib/a.js", "src/a.js"], ["test/a.js"]],
])("in: %s covers %j and not %j", async (globs, inside, outside) => {
  const files = [...inside, ...outside].map((path) => ({ path }));
  expect(filesUnder(await checkOf(`forbid: x\nin: ${globs}`), files).map(({ path }) => path)).toEqual(inside);
});

test("a command judges a file that was moved out of its reach", async () => {
  const moved = [{ path: "old/schema.sql", oldPath: "db/schema.sql" }];
  expect(filesUnder(await checkOf("run: make\nin: db/**"), moved)).toEqual(moved);
});

const CHECK = fenced("forbid: x");

test.each([
  [`# A\n\`\`\`js\ncode\n\n${CHECK}`, 2, "code block is not closed"],
  [`~~~\ncode\n\n${CHECK}`, 1, "code block is not closed"],
  [`A\n\n<!-- a note\n\n${CHECK}\n<!-- another -->\n`, 3, "comment is not closed"],
  [`A\n\n${CHECK.replace(/^/gm, "    ")}`, 3, "indented"],
  [fenced("forbid: $scope"), 1, "can never match"],
  [fenced("run: make\nin: ../other/**"), 1, "can never match"],
])("a check that could not fire is refused: %j", async (text, line, cause) => {
  const problem = { code: "BAD_CHECK", line, message: expect.stringContaining(cause) };
  await expect(parseChecks("r.md", text)).rejects.toMatchObject({ problem });
});

test.each([`\`\`\`\`md\n${CHECK}\`\`\`\`\n`, `~~~\n${CHECK}~~~\n`, `<!--\n${CHECK}-->\n<!-- a note -->\n`])(
  "an example, or a check in a comment, is none: %j",
  async (text) => expect(await parseChecks("r.md", text)).toEqual([]),
);

test.each([
  'paths:\n  - "a/**"\n\n  # the rest\n  - "*.{b,c}"',
  "paths:\n- a/**\n\n- *.{b,c}",
  "description: Rules: all of them\nglobs: a/**,*.{b,c}\nalwaysApply: false",
  "globs: [a/**,\n  *.{b,c}] # two",
  "inclusion: fileMatch\nfileMatchPattern: ['a/**', \"*.{b,c}\"]",
  "# Ours\napplyTo: >-\n  a/**,\n  *.{b,c}",
])("another tool's front matter names its files with %j", (yaml) => {
  expect(headerOf(`---\n${yaml}\n---\nA rule.\n`).globs).toEqual(["a/**", "*.{b,c}"]);
});

test("a glob that takes files out is no YAML tag, and prose between two rules is no front matter", () => {
  expect(headerOf("---\npaths:\n  - a/**\n  - !a/gen/**\n---\n").globs).toEqual(["a/**", "!a/gen/**"]);
  expect(headerOf("# Title\n\n---\nNote: never guess.\n\n---\n").lines).toEqual([]);
});

test.each([
  ["docs/adr/Deprecated/0001-a.md", "accepted", "deprecated"],
  ["docs/adr/_superseded/2021/0001-a.md", "unstated", "superseded"],
  ["docs/adr/archive/0001-a.md", "rejected", "rejected"],
  ["docs/adr/drafts/0001-a.md", "unstated", "proposed"],
  ["docs/adr/drafts/0001-a.md", "accepted", "accepted"],
  ["services/archive/docs/adr/0001-a.md", "accepted", "accepted"],
] as const)("%s, which says %s, is %s", (path, stated, status) => {
  expect(statusByFolder(path, stated)).toBe(status);
});
