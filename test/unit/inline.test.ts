import { expect, test } from "vitest";
import { inlinesOf } from "../../core/text/inline.ts";

const found = (markdown) =>
  inlinesOf(markdown.split("\n").map((text, at) => ({ number: at + 1, text }))).map(
    ({ kind, line, text }) => `${line} ${kind} ${text}`,
  );

test.each([
  ["See [a](a%20b.md#top) and `src/a.js`.", ["1 link a b.md", "1 code src/a.js"]],
  ["- One\n    - A [long\n      name](a.md)", ["3 link a.md"]],
  ["| a | [b](b.md) |", ["1 link b.md"]],
  ["[a]: docs/a.md\n\n[Note]: later\n\n[^1]: e.g.", ["1 link docs/a.md"]],
  ["[a](https://example.com/a.md) and [b](#here)", []],
  ["An escaped \\[a\\](a.md) is no link.", []],
  ["Write ``[a](a.md)`` for a link.", ["1 code [a](a.md)"]],
])("the links and code spans of %j", (markdown, expected) => {
  expect(found(markdown)).toEqual(expected);
});
