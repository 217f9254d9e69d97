import { expect, test } from "vitest";
import { costOfAll, costOfStages, spentBy } from "../../core/cost.ts";
import { describeCost } from "../../engine/cost/wording.ts";
import { usage as claude } from "../../protocols/hosts/claude-code/usage.ts";
import { usage as codex } from "../../protocols/hosts/codex/usage.ts";
import { usage as gemini } from "../../protocols/hosts/gemini/usage.ts";

const tokens = (output) => ({ input: 0, output, cache_read: 0, cache_write: 0 });
const mark = (second, stage?, more = {}) => ({ session: "a", host: "claude-code", at: second * 1000, stage, ...more });
const at = (second, kind) => ({ at: second * 1000, kind });
const reply = (second, output, id?) => ({ ...at(second, "reply"), id, tokens: tokens(output) });

const shares = (marks, activities) =>
  spentBy("a", marks, activities).map(({ stage, seconds, tokens }) => [stage, seconds, tokens?.output]);

test("a stage gets its turns from prompt to end, and nothing of the talk while its gate is open", () => {
  const activities = [
    ...[at(1, "prompt"), reply(2, 1000)],
    ...[at(10, "prompt"), reply(12, 1), reply(20, 2), reply(25, 4)],
    ...[at(100, "prompt"), reply(110, 2000)],
    ...[at(200, "prompt"), reply(202, 10), reply(210, 20)],
  ];
  const marks = [mark(13, "plan"), mark(21), mark(203, "build"), mark(211)];
  expect(shares(marks, activities)).toEqual([
    ["plan", 11, 7],
    ["build", 11, 30],
  ]);
});

test("waiting for a person is no time of the stage's: a prompt, a dialog, a picker or a long silence", () => {
  const waits = [
    ...[reply(2, 1), at(60, "prompt")],
    ...[reply(61, 1), at(120, "start"), at(125, "answer")],
    ...[reply(126, 1), at(300, "answer")],
    ...[reply(301, 1), at(9000, "result"), reply(9001, 1)],
  ];
  expect(shares([mark(1, "build")], waits)).toEqual([["build", 10, 5]]);
});

test("a reply that is written in parts counts once, and sub-agents that overlap do not multiply the time", () => {
  const activities = [reply(2, 1, "x"), reply(3, 50, "x"), reply(9, 7, "one"), reply(5, 7, "other")];
  expect(shares([mark(1, "build")], activities)).toEqual([["build", 8, 64]]);
});

test("what a session does for another intent, or after another has finished the stage, is left out", () => {
  const activities = [at(1, "prompt"), reply(2, 100), reply(6, 1), reply(20, 1000)];
  expect(shares([mark(5, "build", { since: 4000 }), mark(7, undefined, { leaves: true })], activities)).toEqual([
    ["build", 1, 1],
  ]);
  const takenOver = [mark(5, "build"), mark(8, "build", { session: "b" }), mark(10, undefined, { session: "b" })];
  expect(shares(takenOver, activities)).toEqual([["build", 5, 101]]);
});

test("what no host recorded is unknown, and makes every sum that holds it a lower bound", () => {
  const known = { id: "1", stage: "plan", host: "codex", seconds: 61, tokens: { ...tokens(1500), cache_read: 2e6 } };
  const cost = costOfStages(["plan", "build"], [known, { id: "2", stage: "build", host: "cursor" }]);
  expect(cost.stages[1]).toEqual({ stage: "build", seconds: null, tokens: null, complete: false });
  expect(describeCost(cost, "en")).toEqual({
    rows: [
      ["cost", "time", "tokens in", "from cache", "out"],
      ["plan", "1m 1s", "0", "2.0M", "1.5k"],
      ["build", "unknown", "unknown", "unknown", "unknown"],
      ["total", "1m 1s+", "0+", "2.0M+", "1.5k+"],
    ],
    note: expect.stringContaining("no record of tokens or time from Cursor"),
  });
  expect(costOfAll([costOfStages(["plan"], [known]), costOfStages(["plan"], [])]).stages).toEqual([
    { stage: "plan", seconds: 61, tokens: known.tokens, complete: false },
  ]);
  expect(describeCost(costOfStages(["plan"], [{ ...known, tokens: tokens(0) }]), "en").rows).toEqual([]);
});

const timestamp = "2026-01-01T00:00:00Z";
const read = (reader, record, path = "rollout-own.jsonl") =>
  reader.activitiesIn(JSON.stringify({ timestamp, ...record }), path).map(({ at, id, ...rest }) => rest);

test("each host's counts become the same four, with cached input apart and thinking in the output", () => {
  const expected = [{ kind: "reply", tokens: { input: 30, output: 12, cache_read: 70, cache_write: 0 } }];
  const usage = { input_tokens: 30, cache_read_input_tokens: 70, output_tokens: 12 };
  expect(read(claude, { type: "assistant", message: { usage } })).toEqual(expected);
  expect(read(gemini, { type: "gemini", tokens: { input: 100, cached: 70, output: 2, thoughts: 10 } })).toEqual(
    expected,
  );
  const payload = { thread_id: "own", usage: { input_tokens: 100, cached_input_tokens: 70, output_tokens: 12 } };
  expect(read(codex, { type: "token_usage_record", payload })).toEqual(expected);
  expect(read(codex, { type: "token_usage_record", payload }, "rollout-child.jsonl")).toEqual([]);
  expect(read(claude, { type: "assistant", message: { model: "<synthetic>", usage } })).toEqual([]);
});

test("a result for which Claude Code showed a dialog is told from one that a rule allowed", () => {
  const result = (permissionDecision) =>
    read(claude, { type: "user", message: { content: [{ type: "tool_result" }] }, permissionDecision })[0].kind;
  expect(result({ source: "user_temporary" })).toBe("answer");
  expect(result({ source: "user_permanent", reasonType: "rule" })).toBe("result");
});
