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
  expect(digest(WRITTEN)).toMatchInlineSnapshot(`"0da9d20308d616ff684e3b1a2c19857f7fc638129c6fe0c6b82c39d9c6c5b911"`);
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
