import { expect, test } from "vitest";
import { attempt } from "../../core/errors.ts";
import { Log } from "../../core/files/log.ts";
import { IntentEvent } from "../../core/model/events.ts";
import { Slices } from "../../core/units/slices.ts";
import { isSameSlice } from "../../core/workflow/units.ts";
import { Project } from "../support/project.ts";
import { REQUIREMENTS, unitsDocument } from "../support/units.ts";

const CONTRACTS = "# Contracts\n\n## Products\nProvider: catalog.\nlist()\n\n## Totals\nServes R2.\ntotal()\n";

const unitsIn = ({ units = unitsDocument(), requirements = REQUIREMENTS, contracts = CONTRACTS }) =>
  new Slices([
    { path: "requirements.md", text: requirements, written: "before" },
    { path: "unit-of-work.md", text: units, written: "with" },
    { path: "contract-summary.md", text: contracts, written: "after" },
  ]).units;

test("units come in build order, however their block was saved or typed", () => {
  const clean = unitsIn({});
  expect(clean.map(({ name, requirements }) => `${name} ${requirements}`)).toEqual([
    "catalog R1",
    "cart R2",
    "search R3",
  ]);
  expect(unitsIn({ units: unitsDocument().replaceAll("\n", "\r\n") })).toEqual(clean);
  const typed = "~~~\nUnits：\n- Name: Cart\n  Depends-On: 商品\n  kind: service\n- name: 商品\n  depends_on:\n~~~\n";
  expect(unitsIn({ units: typed })).toMatchObject([
    { name: "商品", depends_on: [] },
    { name: "cart", depends_on: ["商品"] },
  ]);
  expect(unitsIn({ units: "One piece.\n" })).toEqual([]);
});

test.each([
  ["UNKNOWN_UNIT", 8, unitsDocument({ a: [], b: ["c"] })],
  ["CYCLE", 6, unitsDocument({ a: ["a"] })],
  ["BAD_UNITS", 5, unitsDocument({ "../a": [] })],
  ["BAD_UNITS", 6, unitsDocument({ a: [] }).replace("depends_on", "depends")],
  ["DUPLICATE", 7, unitsDocument({ a: [], A: [] })],
])("a faulty block is refused with %s at line %i", (code, line, units) => {
  expect(attempt(() => unitsIn({ units })).problem).toMatchObject({ code, line, file: "unit-of-work.md" });
});

test.each([
  ["cart", { requirements: REQUIREMENTS.replace("adds up", "sums") }],
  ["", { requirements: REQUIREMENTS.replace("- R3", "- R9: No unit has this yet.\n- R3") }],
  ["catalog,cart,search", { requirements: REQUIREMENTS.replace("cents", "yen") }],
  ["catalog", { units: unitsDocument().replace("Delivers R1.", "Delivers R1. Owns src/.") }],
  ["catalog,cart,search", { contracts: CONTRACTS.replace("list()", "list(page)") }],
  ["cart", { contracts: CONTRACTS.replace("total()", "total(tax)") }],
])("an edit strikes just [%s]", (struck, edit) => {
  const before = unitsIn({});
  const changed = unitsIn(edit).filter(({ slices }, at) => slices.join() !== before[at].slices.join());
  expect(changed.map(({ name }) => name).join()).toBe(struck);
});

test("formatting strikes no unit, also beside an edit, and a slice that 0.1.0 logged still compares", () => {
  const before = unitsIn({}).map(({ slices }) => slices[0]);
  const struckBy = (requirements, logged = before) =>
    unitsIn({ requirements }).flatMap(({ name, slices }, at) => (isSameSlice(logged[at], slices[0]) ? [] : name));
  const edited = REQUIREMENTS.replace("adds up", "sums");
  expect(struckBy(edited.replaceAll("- R", "* R").replace(" cents", "\ncents"))).toEqual(["cart"]);
  const released = before.map((slice) => slice.split(" ")[0]);
  expect(struckBy(edited, released)).toEqual(["cart"]);
});

test("a constraint that no unit cites binds them all, and a story stands for its requirements", () => {
  const slicesOf = (requirements) =>
    new Slices([
      { path: "要件.md", text: requirements, written: "before" },
      { path: "stories.md", text: "## US-1 Pay\n\nCovers R2.\n", written: "before" },
      { path: "unit-of-work.md", text: unitsDocument().replace("R2", "US-1"), written: "with" },
    ]);
  const text = `${REQUIREMENTS}\n- NFR-1: No card number is logged.\n`;
  const struckBy = (from, to) =>
    slicesOf(text.replace(from, to)).units.flatMap(({ name, slices }, at) =>
      slices.join() === slicesOf(text).units[at].slices.join() ? [] : name,
    );
  expect(
    slicesOf(text)
      .cuts.textFor("cart", "要件.md")
      .match(/N?F?R-?\d/g),
  ).toEqual(["R2", "NFR-1"]);
  expect(struckBy("adds up", "sums")).toEqual(["cart"]);
  expect(struckBy("logged", "kept")).toEqual(["catalog", "cart", "search"]);
});

test("a log is read from a mark only while everything before the mark is intact", async () => {
  const project = new Project();
  const open = (mark?) => new Log(project.root, "events", IntentEvent, mark);
  const log = open();
  await log.append(() => [{ type: "IntentParked" }, { type: "IntentRestored" }]);
  log.read();
  const mark = log.mark();
  await open(mark).append(() => [{ type: "IntentAbandoned" }]);
  expect(
    open(mark)
      .read()
      .entries.map(({ seq }) => seq),
  ).toEqual([2, 3]);
  expect(
    open(mark)
      .readWhole()
      .entries.map(({ seq }) => seq),
  ).toEqual([1, 2, 3]);

  const [file] = log.files();
  project.write({ [file]: project.read(file).replace("IntentParked", "IntentPerked") });
  expect(open(mark).read().damage).toMatchObject({ code: "LOG_DAMAGED", line: 1 });
});
