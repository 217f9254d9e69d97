// The same faults while worktrees are made, committed, merged and removed.
import { test } from "vitest";
import { AROUND_GIT, AT_WRITES, expectEveryWriteTraced, survivesAll } from "./support/interruptions.ts";
import { survivesMishaps } from "./support/mishaps.ts";
import { ParallelUnits } from "./support/parallel-units.ts";
import { played } from "./support/story.ts";
import { IS_SAMPLE } from "./support/sweep.ts";

const story = played(ParallelUnits);

test("the preload sees every file that changes", () => expectEveryWriteTraced(story));

// `npm test` takes its sample of the other kinds from the shorter story.
test.each(IS_SAMPLE ? AROUND_GIT : [...AROUND_GIT, ...AT_WRITES])(
  "both units are merged after the fault '%s' anywhere",
  (kind) => survivesAll(story, kind, 1),
);

test("both units are merged after a mishap at any milestone", () => survivesMishaps(story, 1));
