// The most numerous fault of writes.test.ts. It is in a file of its own so that two cores can share the work.
import { test } from "vitest";
import { survivesAll } from "./support/interruptions.ts";
import { played } from "./support/story.ts";
import { TwoStages } from "./support/two-stages.ts";

const story = played(TwoStages);

test("the work is finished after a crash anywhere", () => survivesAll(story, "crash", 1));
