// The rest of the faults of units.test.ts. They are in a file of their own so that two cores can share the work.
import { test } from "vitest";
import { AROUND_GIT, survivesAll } from "./support/interruptions.ts";
import { survivesMishaps } from "./support/mishaps.ts";
import { ParallelUnits } from "./support/parallel-units.ts";
import { played } from "./support/story.ts";

const story = played(ParallelUnits);

test.each(AROUND_GIT)("both units are merged after the fault '%s' anywhere", (kind) => survivesAll(story, kind, 1));

test("both units are merged after a mishap at any milestone", () => survivesMishaps(story, 1));
