import fc from "fast-check";
import { expect, test } from "vitest";
import { counterparts, unpaired } from "../../core/checks/compare.ts";
import { seeded } from "../support/seeded.ts";

const results = fc.array(fc.record({ file: fc.constantFrom("a", "b"), name: fc.constantFrom("x", "y", "z") }));

test("the nth test of a name in a file goes with the nth of that name in the other run", () => {
  const namesakes = (all, { file, name }) => all.filter((each) => each.file === file && each.name === name);
  const holds = fc.property(results, results, (now, before) => {
    const pairs = counterparts(now, before);
    for (const each of now) expect(pairs.get(each)).toBe(namesakes(before, each)[namesakes(now, each).indexOf(each)]);
    const { added, gone } = unpaired(now, before);
    expect(now.filter((each) => added.has(each) === pairs.has(each))).toEqual([]);
    expect(before.filter((each) => gone.has(each) === [...pairs.values()].includes(each))).toEqual([]);
  });
  fc.assert(holds, seeded(300));
});
