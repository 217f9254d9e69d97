// What must hold after any fault.
import { expect } from "vitest";
import { SPACE } from "../../support/project.ts";
import { shapeOf, snapshotOf } from "./snapshot.ts";

const INTENTS = `${SPACE}/intents`;

/** The whole lines of every log, the journal's too. */
const recordsIn = (snapshot) =>
  [...snapshot]
    .filter(([path]) => path.startsWith(SPACE) && path.endsWith(".jsonl"))
    .flatMap(([, { bytes }]) => String(bytes).match(/^\{.*"hash":"\w+"\}$/gm) ?? []);

export const eventsOf = (story, type) =>
  recordsIn(snapshotOf(story.root))
    .map((line) => JSON.parse(line))
    .filter((event) => event.type === type);

export function expectSoundRecords(story, before) {
  const now = snapshotOf(story.root);
  expect(recordsIn(now), "nothing that was written is lost").toEqual(expect.arrayContaining(recordsIn(before)));
  const events = recordsIn(now).map((line) => JSON.parse(line));
  const approvals = events.filter(({ type }) => type === "GateApproved");
  const notGiven = approvals.filter(({ id }) => !story.known.answered.includes(id));
  expect(notGiven, "every approval is the person's").toEqual([]);
  const approved = approvals.map(({ stage }) => stage);
  expect(approved, "no approval counts twice").toEqual([...new Set(approved)]);
  const started = events.filter(({ type }) => type === "IntentStarted").length;
  expect(started, "one request is one intent").toBeLessThan(2);
  const graphs = [...now.keys()].filter((path) => path.startsWith(INTENTS) && path.endsWith("/graph.json"));
  expect(graphs, "the intent has its graph").toHaveLength(started);
  expect(story.git("ls-files", "--others", "--exclude-standard"), "git sees no key and no draft").not.toMatch(
    /\.local|\.tmp/,
  );
}

const MOST_TURNS_AT_A_MILESTONE = 4;

/**
 * `aidlc next` stands where it stood or one step on, and leads through every later milestone to the story's own result.
 * With `mayJoin`, it is enough to come to a state from which an earlier recovery has got there.
 */
export function expectToFinish(story, before, { mayJoin = false, mostMilestones = Number.POSITIVE_INFINITY } = {}) {
  let directive = story.session.next();
  expectSoundRecords(story, before);
  const { reached } = story.known;
  expect([...story.repeatable(reached), ...story.following(reached)]).toContain(story.milestoneOf(directive));

  const passed = [];
  for (;;) {
    const milestone = story.milestoneOf(directive);
    const state = `${milestone} ${directive.kind} ${shapeOf(snapshotOf(story.root))}`;
    if (mayJoin && story.finishedFrom.has(state)) break;
    if (passed.length === mostMilestones) return expectSoundRecords(story, before);
    passed.push(state);
    if (milestone === "done") {
      expect(story.result).toEqual(story.ending);
      break;
    }
    const following = story.following(milestone);
    for (let turn = 0; turn < MOST_TURNS_AT_A_MILESTONE && story.milestoneOf(directive) === milestone; turn++)
      directive = story.act(directive);
    expect(following, `after ${milestone} came ${JSON.stringify(directive)}`).toContain(story.milestoneOf(directive));
  }
  expectSoundRecords(story, before);
  for (const state of passed) story.finishedFrom.add(state);
}
