import { expect, test } from "vitest";
import { parseUnits } from "../../core/units/slices.ts";

function unitsOf(needs: number[][]) {
  const entries = needs.map((own, n) => `  - { name: u${n}, depends_on: [${own.map((each) => `u${each}`)}] }`);
  const lines = ["units:", ...entries].map((text, index) => ({ text, number: index + 1 }));
  return parseUnits({ path: "units.md", lines } as never);
}

test("circles are looked for without walking every path", () => {
  // There are more paths through this ladder than could ever be walked.
  const ladder = Array.from({ length: 150 }, (_, n) => [n - 1, n - 2].filter((each) => each >= 0));
  expect(unitsOf(ladder)).toHaveLength(150);
  expect(() => unitsOf([[149], ...ladder.slice(1)])).toThrow(/in a circle: u149 → u148 → /);
  expect(() => unitsOf([[0]])).toThrow("in a circle: u0 → u0.");
});
