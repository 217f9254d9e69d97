import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { attempt } from "../../core/errors.ts";
import { Names, testsAt } from "../../core/specs/citations.ts";
import { baseLine, changesOf, parseDelta, withIdsApart } from "../../core/specs/delta.ts";
import { asRequirements, requirementsOfForeign } from "../../core/specs/foreign.ts";
import { editSpec, findRequirement, parseSpec, wordingOf } from "../../core/specs/format.ts";
import { merge } from "../../core/specs/merge.ts";
import { seeded } from "../support/seeded.ts";
import { coupon, renaming, requirement, section, specFile } from "../support/specs.ts";

/** Merges into `current` a delta that was written against `base`. */
function apply(base: string, delta: string, current = base) {
  const versions = [base, current].map((text) => parseSpec("spec.md", text));
  const changes = changesOf([parseDelta("delta.md", delta).operations], {
    of: (_, name) => versions.map((version) => findRequirement(version, name)),
    namesIn: () => versions[1].map(({ name }) => name),
  });
  const { edits, clashes } = merge(versions[1], changes);
  return { clashes, text: clashes.length > 0 ? current : editSpec("spec.md", current, edits) };
}

const namesIn = (text) =>
  parseSpec("spec.md", text).map(({ name, scenarios }) => [name, ...scenarios.map((each) => each.name)]);
const SHIPPING = requirement("Free shipping", "Orders over 50 SHALL ship free.");
const BASE = specFile("checkout", coupon(10), SHIPPING);
const modified = (...blocks) => section("MODIFIED", "", ...blocks);

describe("a merge", () => {
  test("keeps the bytes of all that it does not touch, and the file's line ends", () => {
    const odd = requirement("送料", "50を超える注文は無料とする。  ", { 通常: "無料\n\n\n* 離島を除く" });
    const before =
      `Intro  \n\n## Requirements\n\n\n${coupon(10)}\n\n---\n\n### Notes\nKept.\n\n${odd}\n\n\n## After\ntext`.replaceAll(
        "\n",
        "\r\n",
      );
    const { text } = apply(before, modified(coupon(20)) + section("ADDED", "", SHIPPING));
    const added = `\n\n${SHIPPING}`.replaceAll("\n", "\r\n");
    expect(text).toBe(
      before.replace("10%", "20%").replace("becomes 90", "becomes 80").replace("離島を除く", `離島を除く${added}`),
    );
  });

  test("takes headings inside code fences for text", () => {
    const fenced = requirement(
      "Export",
      "It SHALL print:\n\n````md\n```\n## REMOVED Requirements\n### Requirement: Export\n#### Scenario: x\n````",
    );
    const { text } = apply(BASE, section("ADDED", "", fenced));
    expect(namesIn(text).at(-1)).toEqual(["Export", "Usual"]);
    expect(text).toBe(`${BASE}\n${fenced}\n`);
  });

  test("keeps the scenarios that two changes add, and follows a rename", () => {
    const first = apply(
      BASE,
      section("RENAMED", "", renaming("Coupon discount", "Vouchers")) +
        modified(coupon(10, "Vouchers", { Expired: "no" })),
    );
    const both = apply(BASE, modified(coupon(10, undefined, { Twice: "once" })), first.text);
    expect(namesIn(both.text)[0]).toEqual(["Vouchers", "One coupon", "Expired", "Twice"]);
  });

  test("removes a scenario that its author saw and left out, and changes nothing the second time", () => {
    const base = specFile("checkout", coupon(10, undefined, { Expired: "no" }), SHIPPING);
    const delta = modified(coupon(10)) + section("REMOVED", "", "- `### Requirement: Free shipping`");
    expect(apply(base, delta).text).toBe(specFile("checkout", coupon(10)));
    expect(apply(base, delta, specFile("checkout", coupon(10)))).toEqual({
      clashes: [],
      text: specFile("checkout", coupon(10)),
    });
  });

  test("stops at a true clash, until the delta records that it has seen the other side", () => {
    const current = specFile("checkout", coupon(15), SHIPPING);
    expect(apply(BASE, modified(coupon(20)), current).clashes[0]).toMatchObject({
      name: "Coupon discount",
      now: expect.stringContaining("15%"),
      wanted: expect.stringContaining("20%"),
    });
    expect(apply(BASE, section("REMOVED", "", "### Requirement: Coupon discount"), current).clashes).toHaveLength(1);
    const rebased = coupon(20).replace("\n", `\n${baseLine(parseSpec("", current)[0])}\n`);
    expect(apply(BASE, modified(rebased), current).text).toBe(specFile("checkout", coupon(20), SHIPPING));
  });

  test("of two deltas gives the same requirements, or the same clash, in either order", () => {
    const version = fc.constantFrom(0, 0, 0, 1, 2);
    const scenarios = fc.dictionary(fc.constantFrom("a", "b", "c", "d"), version, { minKeys: 1 });
    const edit = fc.record({
      kind: fc.constantFrom("keep", "keep", "keep", "modify", "modify", "extend", "extend", "remove", "rename", "both"),
      to: fc.constantFrom("X", "Y", "Z"),
      statement: version,
      scenarios,
    });
    const delta = fc.tuple(edit, edit, edit, fc.option(edit, { freq: 2 }));
    const block = (name, of, statement, versions) =>
      requirement(
        name,
        `${of} SHALL be ${statement}.`,
        Object.fromEntries(Object.entries(versions).map(([key, n]) => [key, `${of} ${n}`])),
      );
    const start = { a: 0, b: 0 };
    const base = specFile("x", ...["A", "B", "C"].map((name) => block(name, name, 0, start)));
    const write = (edits) =>
      edits
        .map((one, index) => {
          const name = "ABC"[index];
          if (!one || (name && one.kind === "keep")) return "";
          if (!name) return section("ADDED", "", block(one.to, "new", one.statement, one.scenarios));
          if (one.kind === "remove") return section("REMOVED", "", `### Requirement: ${name}`);
          if (one.kind === "extend") return modified(block(name, name, 0, { ...one.scenarios, ...start }));
          const renamed = one.kind === "modify" ? "" : section("RENAMED", "", renaming(name, one.to));
          return (
            renamed +
            (one.kind === "rename" ? "" : modified(block(renamed ? one.to : name, name, one.statement, one.scenarios)))
          );
        })
        .join("");
    const outcomeOf = (first, second) => {
      const { text, clashes } = apply(base, second, apply(base, first).text);
      if (clashes.length > 0) return { clashes: clashes.map(({ name, about }) => `${name}: ${about}`).sort() };
      const parts = parseSpec("", text).map(({ name, statement, scenarios }) => [
        name,
        statement.text,
        ...scenarios.map((each) => wordingOf(each.text)).sort(),
      ]);
      return { requirements: parts.sort() };
    };
    const seen = { clashes: 0, requirements: 0 };
    fc.assert(
      fc.property(delta.map(write), delta.map(write), (one, other) => {
        fc.pre([one, other].every((each) => !attempt(() => apply(base, each)).problem));
        const outcome = outcomeOf(one, other);
        expect(outcomeOf(other, one)).toEqual(outcome);
        seen[Object.keys(outcome)[0]]++;
        // Nothing is lost: a line that either delta brings is in the result.
        const brought = `${one}${other}`.match(/(?:\w+ SHALL be [12]\.|\*\*THEN\*\* \w+ [12])/g) ?? [];
        if (outcome.requirements) for (const line of brought) expect(outcome.requirements.join()).toContain(line);
      }),
      seeded(2000),
    );
    expect(Math.min(seen.clashes, seen.requirements)).toBeGreaterThan(400);
  });
});

test.each([
  ["NOT_FOUND", 3, 'Did you mean "Coupon discount"', modified(coupon(20, "Coupon discounts"))],
  ["NOT_FOUND", 3, "Use one of", section("REMOVED", "", "### Requirement: Gift wrap")],
  [
    "NOT_FOUND",
    8,
    '"Vouchers"',
    section("RENAMED", "", renaming("Coupon discount", "Vouchers")) + modified(coupon(20)),
  ],
  ["DUPLICATE", 3, "MODIFIED", section("ADDED", "", coupon(20, "coupon  DISCOUNT"))],
  ["DUPLICATE", 10, "Keep one", modified(coupon(20), coupon(30))],
  ["DUPLICATE", 3, "another name", section("RENAMED", "", renaming("Coupon discount", "Free shipping"))],
  ["BAD_SPEC", 3, "FROM", section("RENAMED", "", "- FROM: `### Requirement: Free shipping`")],
  ["BAD_SPEC", 3, "#### Scenario:", section("ADDED", "", "### Requirement: Bare\nIt SHALL be.")],
  ["BAD_SPEC", 3, "### Requirement:", section("ADDED", "", coupon(5, "New").replace("Requirement:", "Requirment"))],
  ["BAD_SPEC", 3, "### Requirement:", section("ADDED", "", `#${coupon(5, "New")}`)],
  ["BAD_SPEC", 1, "## ADDED", coupon(5, "New")],
  ["BAD_SPEC", 4, "Close it", section("ADDED", "", requirement("New", "```js\nopen"))],
])("a faulty delta gets %s at line %i, and a fix with %s", (code, line, fix, delta) => {
  expect(attempt(() => apply(BASE, delta)).problem).toMatchObject({
    code,
    file: "delta.md",
    line,
    fix: expect.stringContaining(fix),
  });
});

test("an intent's ids are no part of a name", () => {
  const text = section(
    "ADDED",
    "checkout",
    coupon(5, "Coupons (R1, R2)"),
    coupon(6, "FR-3: S3 export (UTF-8)"),
    coupon(7, "クーポン（R4）"),
  );
  const read = parseDelta("", text).operations.map(withIdsApart);
  expect(
    read.map(({ capability, requirement, ids }) => [
      capability,
      requirement.heading.text,
      ...ids.map(({ written }) => written),
    ]),
  ).toEqual([
    ["checkout", "### Requirement: Coupons", "R1", "R2"],
    ["checkout", "### Requirement: S3 export (UTF-8)", "FR-3"],
    ["checkout", "### Requirement: クーポン", "R4"],
  ]);
});

test.each([
  ["title", "Coupon discount: rounds down", "cart/Coupon discount"],
  ["title", "test_coupon_discount_rounds_down", "cart/Coupon discount"],
  ["title", "TestCouponDiscountLimit", "cart/Coupon discount limit"],
  ["title", "rounds down [coupon discount]", "cart/Coupon discount"],
  ["title", "クーポン割引は一割", "cart/クーポン割引"],
  ["title", "Login", "auth/Login"],
  ["title", "admin/Export: is a CSV", "admin/Export"],
  ["comment", "// Requirements: Login, Coupon discount", "auth/Login cart/Coupon discount"],
  ["title", "ships without a coupon discount", ""],
  ["title", "login page has a title", ""],
  ["title", "Export", ""],
  ["comment", "// Login", ""],
  ["comment", "// Coupon discount is not tested here", ""],
] as const)("the %s %j cites %j", (form, text, cited) => {
  const all = [
    "cart/Coupon discount",
    "cart/Coupon discount limit",
    "cart/クーポン割引",
    "auth/Login",
    "admin/Export",
    "cart/Export",
  ];
  const names = new Names(
    all.map((label) => ({ label, capability: label.split("/")[0], names: [label.split("/")[1]] })),
  );
  expect(
    names
      .citedIn(text, form, "test/a.test.js")
      .map(({ label }) => label)
      .join(" "),
  ).toBe(cited);
});

test("a comment speaks of the test or suite below it, or of the test around it", () => {
  const lines = [
    "import x;",
    "// a",
    "describe('s', () => {",
    "  // b",
    "  it('one', () => {",
    "    // c",
    "    go();",
    "  });",
    "  it('two', go);",
    "});",
    "// d",
    "const y = 1;",
  ];
  const declared = [5, 9].map((line) => ({ file: "", title: `${line}`, suites: ["s"], line, digest: "" }));
  expect(
    [2, 4, 6, 11].map((line) =>
      testsAt(line, lines, declared)
        .map(({ title }) => title)
        .join(),
    ),
  ).toEqual(["5,9", "5", "5", ""]);
});

test("spec-kit's and Kiro's documents give every requirement, with its criteria as scenarios", () => {
  const read = (text) => namesIn(asRequirements(requirementsOfForeign(text), "x.md", () => []).join("\n\n"));
  const specKit = `# Feature\n## User Scenarios & Testing\n### User Story 1 - Pay by card (Priority: P1)\nA buyer pays.\n\n**Acceptance Scenarios**:\n\n1. **Given** a cart, **Then** it is paid\n\n---\n## Requirements\n### Functional Requirements\n- **FR-001**: System MUST take cards:\n  - Visa\n- **FR-002a**: Users MUST get a receipt.\n\n| FR-003 | 返金できること |\n#### Checklists\n- **FR-004**: Lists MUST be ticked.\n### Key Entities\n- **Card**: a card\n## Notes\nFR-001 and FR-003 come first.\n`;
  expect(read(specKit)).toEqual([
    ["Pay by card", "Given a cart, Then it is paid"],
    ["Take cards", "As stated"],
    ["Users MUST get a receipt", "As stated"],
    ["返金できること", "As stated"],
    ["Lists MUST be ticked", "As stated"],
  ]);
  const kiro = `# Requirements Document\n## Requirements\n### Requirement 1\n**User Story:** As a buyer, I want to save my cart, so that I can return.\n#### Acceptance Criteria\n1. WHEN I leave THEN it SHALL stay\n2. WHEN I pay THEN it SHALL go\n### 要件2: 検索\n探したい。\n#### 受け入れ基準\n1. 見つかること\n## Non-Functional Requirements\n### Speed\n- Pages load in a second\n`;
  expect(read(kiro)).toEqual([
    ["Save my cart", "WHEN I leave THEN it SHALL stay", "WHEN I pay THEN it SHALL go"],
    ["検索", "見つかること"],
    ["Speed", "Pages load in a second"],
  ]);
});
