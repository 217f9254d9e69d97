// Each process of a whole workflow is stopped at each of its writes, and the work has to be finished all the same.
import { test } from "vitest";
import { AROUND_GIT, AT_WRITES, expectEveryWriteTraced, survivesAll } from "./support/interruptions.ts";
import { played } from "./support/story.ts";
import { TwoStages } from "./support/two-stages.ts";

const story = played(TwoStages);

test("the preload sees every file that changes", () => expectEveryWriteTraced(story));

test.each([...AT_WRITES.filter((kind) => kind !== "crash"), ...AROUND_GIT])(
  "the work is finished after the fault '%s' anywhere",
  (kind) => survivesAll(story, kind, 1),
);
