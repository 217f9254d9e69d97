import { expect, test } from "vitest";
import { digestOfWording } from "../../core/unformatted.ts";

const WRITTEN = `---
title: 'Cart'
---
Requirements
============
* R1: The cart adds *every* price, as
  price * count, in __cents__.
    * [ ] It calls \`sum_of(a,  b)\`.
* R2: 価格は
  税込みです。

1) First
1) Second
***
Id|Most
-|-
R1|10
> Not on
Sundays.

~~~js
const total = items.map(item => ({ 'price': 1 }))
~~~
\`\`\`yaml
units:
- name: cart
  depends_on: [ catalog ]
\`\`\`
\`\`\`python
if late:
    refund()
\`\`\`
`;

const FORMATTED = `---
title: "Cart"
---

# Requirements

- R1: The cart adds _every_ price, as price \\* count, in **cents**.
  - [ ] It calls \`sum_of(a, b)\`.
- R2: 価格は税込みです。

1. First
2. Second

---

| Id  | Most |
| --- | ---- |
| R1  | 10   |

> Not on Sundays.

\`\`\`js
const total = items.map((item) => ({
  price: 1,
}));
\`\`\`

\`\`\`yaml
units:
  - name: cart
    depends_on: [catalog]
\`\`\`

\`\`\`python
if late:
    refund()
\`\`\`
`;

const digest = (text) => digestOfWording("a.md", text);

test("a formatter's layout leaves the digest as logs have stored it", () => {
  expect(digest(FORMATTED)).toBe(digest(WRITTEN));
  expect(digest(`\uFEFF${FORMATTED.replaceAll("\n", "\r\n")}`)).toBe(digest(WRITTEN));
  expect(digest(WRITTEN)).toMatchInlineSnapshot(`"5d0e4b0cb037284089fc0d686875c4fea4e0957e62c9335b71af870ec7e4a437"`);
});

test.each([
  ["adds", "drops"],
  ["Not on", "Noton"],
  ["_every_", "~~every~~"],
  ["\\* count", "- count"],
  ["[ ]", "[x]"],
  ["  - [ ]", "- [ ]"],
  ["# Req", "## Req"],
  ["1. First", "3. First"],
  ["sum_of", "sum*of"],
  ["| R1  | 10   |", "| R1 10 | |"],
  ["| R1  | 10   |", "| R1 | 10 |\n| - | - |"],
  ["> Not", "Not"],
  ["price: 1", 'price: "1"'],
  ["    depends_on", "depends_on"],
  ["    refund", "refund"],
  ['"Cart"', '"Cart "'],
])("%j changed to %j is a change", (before, after) => {
  expect(digest(FORMATTED.replace(before, after))).not.toBe(digest(FORMATTED));
});

const fenced = (language, code) => `\`\`\`${language}\n${code}\n\`\`\``;

// As an agent wrote it, as Prettier or `markdownlint --fix` left it, and with a change that must still count.
test.each([
  ["# Done!\n\n## Steps :\n\n## 手順：", "# Done\n\n## Steps\n\n## 手順", "# Done?\n\n## Steps\n\n## 手順"],
  ["#Plan\n\ntext", "# Plan\n\ntext", "Plan\n\ntext"],
  ["Go to www.example.com", "Go to <www.example.com>", "Go to <www.example.org>"],
  ["**Note: ** a * b * c", "**Note:** a *b* c", "**Note:** a b c"],
  ["`a ` and ``b`` and `` c`d ``", "`a` and `b` and ``c`d``", "`a` and b and ``c`d``"],
  ["[ a ]( <b.md> 'T') [c](#My-Part)", '[a](b.md "T") [c](#my-part)', '[a](B.md "T") [c](#my-part)'],
  ["1. a\n\ntext\n\n2. b\n3. c", "1. a\n\ntext\n\n1. b\n2. c", "1. a\n\ntext\n\n5. b\n6. c"],
  ["1. a\n  - b\n2. c", "1. a\n\n- b\n1. c", "1. a\n   - b\n2. c"],
  [fenced("sh", "$ make\n$ make test"), fenced("sh", "make\nmake test"), fenced("sh", "$ make\nmake test")],
  [fenced("go", "if a {\n\tb()\n}"), fenced("go", "if a {\n b()\n}"), fenced("go", "if a {\n}\nb()")],
  [fenced("ts", "type A = B | C"), fenced("ts", "type A =\n  | B\n  | C;"), fenced("ts", "type A = B & C")],
  [fenced("tsx", "a = <b>c</b>"), fenced("tsx", "a = (\n  <b>c</b>\n);"), fenced("tsx", "a = <b>d</b>")],
])("%j keeps its digest as %j", (written, formatted, changed) => {
  expect(digest(formatted)).toBe(digest(written));
  expect(digest(changed)).not.toBe(digest(written));
});
