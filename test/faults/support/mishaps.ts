// Faults that strike between two commands: what is lost or left over, and the clock.
import { utimesSync } from "node:fs";
import { expectToFinish } from "./checks.ts";
import { filesIn, snapshotOf } from "./snapshot.ts";
import { sweep } from "./sweep.ts";

const LOCAL = "aidlc/.local";
const YEAR = 365 * 24 * 3_600_000;
const NO_PROCESS = 2 ** 22 + 1;

function leaveLocks(story, holder, age = 0) {
  const written = story.steps.flatMap(({ writes }) => writes.map(({ path }) => path));
  for (const path of new Set(written.filter((each) => /\/locks\//.test(each)))) {
    story.write({ [path]: holder, [`${path}.breaking`]: holder });
    const time = new Date(Date.now() - age);
    for (const each of [path, `${path}.breaking`]) utimesSync(story.path(each), time, time);
  }
}

const overwrite = (story, pattern, text) =>
  story.write(Object.fromEntries(filesIn(snapshotOf(story.root), pattern).map((path) => [path, text])));

/** The question of the scope and the question of trust are local, and are put again. */
function forgetQuestions({ known }) {
  known.reached = { scope: "idle", trust: "build" }[known.reached] ?? known.reached;
}

const MISHAPS = {
  "a lost key": (story) => story.remove(`${LOCAL}/key`),
  "half a key": (story) => story.write({ [`${LOCAL}/key`]: "0123abcd" }),
  "a deleted cache": (story) => story.remove(`${LOCAL}/cache`),
  "a cache full of rubbish": (story) => overwrite(story, /\.local\/cache\//, '{"half'),
  "local files emptied by a power cut": (story) =>
    forgetQuestions(overwrite(story, /\.local\/(?!worktrees\/[^/]+\/)/, "")),
  "git clean -X": (story) => [story.git("clean", "-fdX"), forgetQuestions(story)],
  "locks of a dead process": (story) => leaveLocks(story, `${NO_PROCESS}\n`),
  "old locks of a process id that is in use again": (story) => leaveLocks(story, `${process.pid}\n`, 60_000),
  "locks from the future": (story) => leaveLocks(story, `${process.pid}\n`, -YEAR),
  "git's lock on each index": (story) => {
    for (const index of filesIn(snapshotOf(story.root), /^\.git\/.*\bindex$/)) story.write({ [`${index}.lock`]: "" });
  },
  "a clock set back by a minute": (story) => Object.assign(story, { fault: { clockBack: 60_000 } }),
  "a clock set back by a year": (story) => Object.assign(story, { fault: { clockBack: YEAR } }),
};

export function survivesMishaps(story, count) {
  const underWay = Object.entries<{ before }>(story.moments).filter(([milestone]) => milestone !== "done");
  const cases = underWay.flatMap(([milestone, moment]) =>
    Object.entries(MISHAPS).map(([name, strike]) => ({ label: `${name} at ${milestone}`, moment, strike })),
  );
  return sweep(story, "mishaps", cases, count, ({ moment, strike }) => {
    story.returnTo(moment);
    strike(story);
    expectToFinish(story, moment.before);
  });
}
