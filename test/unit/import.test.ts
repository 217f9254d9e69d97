import { expect, test } from "vitest";
import { historyOf, parseTrail } from "../../engine/import/old-intent.ts";
import { unitProgressOf } from "../../engine/import/stage.ts";
import { parseStateFile } from "../../engine/import/state-file.ts";
import { approved, auditShard, stateFile } from "../support/v2-workspace.ts";

const [A, B, C] = ["requirements-analysis", "code-generation", "build-and-test"];

const read = (state, ...shards) => historyOf(parseStateFile("state.md", state), parseTrail(shards), () => undefined);
const stateWith = (boxes, fields = {}) => stateFile({ marks: { [A]: boxes[0], [B]: boxes[1], [C]: boxes[2] }, fields });

/** The three stages' marks, with `+` for an approval, and where it resumes. */
function outcome({ stages, current, standing }) {
  const marks = [A, B, C].map((slug) => stages.find((stage) => stage.slug === slug));
  const where = current ? `${standing} at ${"ABC"[[A, B, C].indexOf(current)]}` : "finished";
  return `${marks.map(({ mark, approval }) => `${mark}${approval ? "+" : ""}`).join(" ")}: ${where}`;
}

const jump = (Direction, Target) => ["STAGE_JUMPED", { Direction, Target }];
const started = (stage) => ["STAGE_STARTED", stage];

test.each([
  ["no trail", "x? ", { "Current Stage": B }, [], "done waiting pending: active at B"],
  ["an approval that the state missed", "-  ", {}, approved(A), "done+ pending pending: active at B"],
  [
    "ticks that the trail contradicts",
    "xxx",
    { Status: "Completed" },
    [started(A), ["GATE_REJECTED", A]],
    "revising pending pending: active at A",
  ],
  ["ticks that the trail is silent on", "xx-", {}, approved(A), "done+ done running: active at C"],
  ["a completed workflow", "x-x", {}, [...approved(A, B, C), ["WORKFLOW_COMPLETED"]], "done+ done+ done+: finished"],
  ["a lost shard", "xx-", {}, [started(A), started(C)], "done done running: active at C"],
  [
    "a jump back",
    "xxx",
    {},
    [...approved(A, B, C), ["WORKFLOW_COMPLETED"], jump("BACKWARD", B)],
    "done+ pending pending: active at B",
  ],
  [
    "a jump ahead",
    "-  ",
    {},
    [started(A), ["STAGE_SKIPPED", A], jump("FORWARD", C)],
    "skipped skipped pending: active at C",
  ],
  [
    "a stage run alone",
    "-  ",
    {},
    [started(A), ["STAGE_COMPLETED", { Stage: B, Workflow: `single-stage:${B}` }]],
    "running pending pending: active at A",
  ],
  [
    "one unit's approval",
    "x- ",
    {},
    [...approved(A), started(B), ["GATE_APPROVED", { Stage: B, Unit: "cart" }]],
    "done+ running pending: active at B",
  ],
  [
    "a change of plan",
    "-  ",
    {},
    [["RECOMPOSED", { "Stages skipped": `${B}, ${C}` }], started(A)],
    "running skipped skipped: active at A",
  ],
  [
    "gates that the autonomous mode passed",
    "xxx",
    {},
    [
      ["AUTONOMY_MODE_SET", { Mode: "autonomous" }],
      ["GATE_APPROVED", { Stage: A, "User Input": "Approve" }],
      ["GATE_APPROVED", B],
      ["GATE_APPROVED", { Stage: C, "User Input": "auto（一任）" }],
    ],
    "done+ done done: finished",
  ],
  ["parking", "-  ", {}, [started(A), ["WORKFLOW_PARKED", A]], "running pending pending: parked at A"],
  [
    "a park mark left behind",
    "x- ",
    { Parked: "2026-03-04", "Parked At Stage": A },
    [],
    "done running pending: active at B",
  ],
  ["archiving", "-  ", {}, [started(A), ["WORKFLOW_ARCHIVED", A]], "running pending pending: abandoned at A"],
])("%s", (_, boxes, fields, events, expected) => {
  expect(outcome(read(stateWith(boxes, fields), auditShard(events)))).toBe(expected);
});

test("shards are merged by time, whatever their names", () => {
  const [later, earlier] = [auditShard(approved(A), 5), auditShard([started(A), ["GATE_REJECTED", A]], 2)];
  expect(outcome(read(stateWith("R  "), later, earlier))).toBe("done+ pending pending: active at B");
});

test.each<[string, (text: string) => string]>([
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["hyphens for dashes", (text) => text.replaceAll("—", "-")],
  ["no gap at the dash", (text) => text.replaceAll(" — ", "—")],
  [
    "odd spacing",
    (text) => text.replaceAll("- [", "  *   [").replaceAll("**: ", "** :\u3000").replaceAll("\n", " \n\n"),
  ],
  ["colons inside the emphasis", (text) => text.replaceAll("**: ", ":** ")],
  ["full-width marks", (text) => text.replaceAll("**: ", "**：").replaceAll("[x]", "［Ｘ］")],
  ["emphasis", (text) => text.replace(/\] ([a-z-]+) /g, "] **$1** ").replace(/(Stage\*\*: )(.+)/g, "$1`$2`")],
  ["translated notes", (text) => text.replace(/(EXECUTE|SKIP|\*\*: feature)$/gm, "$1（承認済み、skip ではない）")],
  ["translated headings", (text) => text.replace(/^(##) .*/gm, "$1 進捗")],
  ["a to-do list", (text) => `${text}\n- [ ] ask the team about tests\n- [x] skip the demo\n`],
])("%s read like a clean file", (_, drift) => {
  const files = [stateWith("x-S"), auditShard([...approved(A), started(B)])];
  const [state, shard] = files.map(drift);
  expect(read(state, shard)).toEqual(read(files[0], files[1]));
});

test("a stage that is listed for each unit is done only when all are", () => {
  const rows = (unit, box) => `Per unit: ${unit}\n- [x] functional-design — EXECUTE\n- [${box}] ${B} — EXECUTE\n`;
  const { stages, current } = read(`### CONSTRUCTION PHASE\n${rows("Cart", "x")}${rows("pay", " ")}`);
  expect(stages.map(({ mark }) => mark)).toEqual(["done", "running"]);
  expect([current, stages[1].units]).toEqual([B, new Map([["cart", { mark: "done" }]])]);
});

test.each([
  [stateFile({ version: 6 }), "has state version 6"],
  ["# Notes\n\nNothing here.\n", "lists no stage"],
  [`<<<<<<< HEAD\n${stateFile({})}`, "merge conflict"],
])("a state file that cannot be trusted is refused (%#)", (text, cause) => {
  expect(() => read(text)).toThrow(cause);
});

test("a unit's gate answers for each stage that it names, until the unit is sent back", () => {
  const gate = { Stage: B, Unit: "Cart", "Gate Stages": `functional-design,${B}` };
  const trail = [
    ["GATE_APPROVED", gate],
    ["GATE_REJECTED", { Stage: B, Unit: "Cart", Feedback: "use cents" }],
  ];
  const { stages } = read(stateFile({ marks: { "functional-design": "-", [B]: " " } }), auditShard(trail));
  expect(stages.flatMap(({ units }) => units?.get("cart") ?? [])).toMatchObject([
    { mark: "done", approval: { at: "2026-03-04T01:00:00.000Z" } },
    { mark: "revising", note: "use cents" },
  ]);
});

const ROW = ["functional-design", "nfr-requirements", B];
const finished = (Unit, ...stages) => stages.map((Stage) => ["UNIT_COMPLETED", { Stage, Unit }]);

test.each([
  [
    "one unit is through, and the next is at its code",
    [...finished("cart", ...ROW), ...finished("pay", ROW[0], ROW[1])],
    {},
    [B, "cart pay", "cart pay", "cart"],
  ],
  [
    "a stage is reopened behind finished code",
    [...finished("cart", ...ROW), ...finished("pay", ...ROW), ["GATE_REJECTED", { Stage: ROW[1], Unit: "pay" }]],
    {},
    [ROW[1], "cart pay", "cart", "cart"],
  ],
  [
    "only documents tell, and one kind of unit writes fewer",
    [],
    { [ROW[0]]: "business-rules.md", [ROW[1]]: "tech-stack-decisions.md" },
    [ROW[0], "cart", "cart", ""],
  ],
])("unit by unit: %s", (_, events, written, expected) => {
  const state = stateFile({ marks: { [ROW[0]]: "-", [ROW[1]]: " ", [B]: " " } });
  const { stages, current } = read(state, auditShard([started(ROW[0]), ...events]));
  const row = stages
    .filter(({ slug }) => ROW.includes(slug))
    .map((stage) => {
      const documents = written[stage.slug] ? [written[stage.slug]] : [];
      return { stage, folders: [{ unit: "cart", folder: "", documents, questions: [] }] };
    });
  const progress = unitProgressOf(row, ["cart", "pay"], current);
  expect([progress.current, ...[...progress.done.values()].map((units) => units.join(" "))]).toEqual(expected);
});
