// The faults of writes.test.ts, while worktrees are made, committed, merged and removed.
import { test } from "vitest";
import { AT_WRITES, expectEveryWriteTraced, survivesAll } from "./support/interruptions.ts";
import { ParallelUnits } from "./support/parallel-units.ts";
import { played } from "./support/story.ts";

const story = played(ParallelUnits);

test("the preload sees every file that changes", () => expectEveryWriteTraced(story));

test.each(AT_WRITES)("both units are merged after the fault '%s' anywhere", (kind) => survivesAll(story, kind, 1));
