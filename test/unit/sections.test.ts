import fc from "fast-check";
import { expect, test } from "vitest";
import { anchorsOf, sectionsOf } from "../../core/text/sections.ts";
import { decode } from "../../knowledge/decode.ts";
import { SHIFT_JIS } from "../support/documents.ts";

test.each([
  ["markdown", "Intro\r\n\r\n# A\r\n```\r\n# no\r\n```\r\n\r\nB\r\n---\r\ntext\r\n", ["0  1,1", "1 A 3,6", "2 B 8,10"]],
  ["rst", "===\nA\n===\n\ntext\n\nB\n~~~~\n\nC\n~~~~\ntext", ["1 A 1,5", "2 B 7,8", "2 C 10,12"]],
  ["asciidoc", "= A\n\n== B\ntext\n", ["1 A 1,1", "2 B 3,4"]],
  ["plain", "# a comment\nkey: 1\n", ["0  1,2"]],
])("finds the sections of %s", (markup, text, expected) => {
  expect(sectionsOf(text, markup).map(({ level, heading, lines }) => `${level} ${heading} ${lines}`)).toEqual(expected);
});

test("every line that is not blank lies in exactly one section", () => {
  const line = fc.constantFrom("", "text", "# a", "== b", "===", "---", "```", "<!--", "-->", "- item");
  const markup = fc.constantFrom("markdown", "rst", "asciidoc");
  const property = fc.property(fc.array(line, { maxLength: 14 }), markup, (lines, kind) => {
    const sections = sectionsOf(lines.join("\n"), kind);
    lines.forEach((text, at) => {
      const holders = sections.filter(({ lines: [first, last] }) => first <= at + 1 && at + 1 <= last);
      if (text) expect(holders).toHaveLength(1);
    });
  });
  fc.assert(property, { seed: 4, numRuns: 1000 });
});

test("anchors are those of GitHub", () => {
  expect(anchorsOf(["Retries & `back-off`", "設定 (旧)", "Use", "Use"])).toEqual([
    "retries--back-off",
    "設定-旧",
    "use",
    "use-1",
  ]);
});

const ENGLISH = "Most of this page is in English.\n".repeat(10_000);

test.each([
  [Buffer.from("\uFEFFplain"), { text: "plain" }],
  [Buffer.from("No mark\n", "utf16le"), { text: "No mark\n", encoding: "UTF-16LE" }],
  [Buffer.from("\uFEFF請求書", "utf16le").swap16(), { text: "請求書", encoding: "UTF-16" }],
  [SHIFT_JIS, { text: "# 請求\n\n消費税は切り捨てる。\n", encoding: "Shift_JIS" }],
  [Buffer.from("c0c1b5e1a4cf", "hex"), { text: "請求は", encoding: "EUC-JP" }],
  [Buffer.from("Gr\xf6\xdfe \x93caf\xe9\x94", "latin1"), { text: "Größe “café”", encoding: "Windows-1252" }],
  [Buffer.from("# Caf\xe9 menu\n", "latin1"), { text: "# Café menu\n", encoding: "Windows-1252" }],
  [Buffer.from("\x1b$B@A5a$O\x1b(B"), { text: "請求は", encoding: "ISO-2022-JP" }],
  [
    Buffer.concat([Buffer.from(ENGLISH), SHIFT_JIS]),
    { text: `${ENGLISH}# 請求\n\n消費税は切り捨てる。\n`, encoding: "Shift_JIS" },
  ],
  [Buffer.from("cff0e8e2e5f22c20ece8f0", "hex"), { text: "Привет, мир", encoding: "Windows-1251" }],
  [Buffer.concat([Buffer.from("請求は切り捨てる。消費税も同じ。"), Buffer.from([0xe9])]), "unknown"],
  [Buffer.from("89504e470d0a1a0a0000000d49484452", "hex"), "binary"],
])("tells the encoding of sample %#", (bytes, expected) => {
  expect(decode(bytes)).toEqual(expected);
});
