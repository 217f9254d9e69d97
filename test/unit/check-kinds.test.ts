import { expect, test } from "vitest";
import { describeFindings, error, warning } from "../../core/findings.ts";
import { parseChecks } from "../../memory/rules/checks.ts";
import { digestOfCheck, isJudgedOnWrite } from "../../memory/rules/kinds.ts";

// Logs and waivers store these digests, so a change to one would outdate every result of that check.
test.each([
  ["forbid", "35bd2867abc4", true],
  ["require", "96f5d31732c2", false],
  ["run", "8ee636c8c459", false],
])("a %s check keeps its digest, and a hook judges it only if one write can break it", async (kind, digest, inHook) => {
  const checks = await parseChecks("rules.md", `\`\`\`check\n${kind}: make\nin: src/**\n\`\`\`\n`);
  expect(checks.map((check) => [digestOfCheck(check), isJudgedOnWrite(check)])).toEqual([[digest, inHook]]);
});

test("a finding is printed with its place once, and a flood of one code hides no other", () => {
  const flood = Array.from({ length: 52 }, () => error("FORBIDDEN", { file: "a.js", line: 3 }, "a.js:3 breaks it."));
  const lines = describeFindings([...flood, warning("DEAD_PATH", { file: "b.md", line: 1 }, "Gone.", "Correct it.")]);
  expect(lines.slice(49)).toEqual([
    "error FORBIDDEN: a.js:3 breaks it.",
    "b.md:1: warning DEAD_PATH: Gone.\n  Correct it.",
    "… and 2 more; --json lists all.",
  ]);
});
