// The largest inputs that are allowed take too long for a test: `npm run bench -- limits` tries those.

import { expect, test } from "vitest";
import { expectingHookCrash } from "../support/hook-crashes.ts";
import { callAt, STATED_LIMITS } from "../support/limits.ts";
import { SPACE, tempProject } from "../support/project.ts";

test("just past each stated limit, the input is refused or passed over as the docs say", () => {
  const project = tempProject();
  // The runaway pattern is in checks.test.ts, and would cost its two seconds again.
  for (const limit of STATED_LIMITS.filter(({ tooMuch }) => !tooMuch)) {
    const { args, ...options } = callAt(project, limit, limit.most + 1);
    const run = () => project.cli(args, options);
    const { stdout, stderr, status } = limit.crash ? expectingHookCrash(limit.crash, run) : run();
    expect.soft(stdout + stderr, limit.name).toMatch(limit.past);
    expect([0, 1], limit.name).toContain(status);
  }

  project.write({ "half.pdf": Buffer.concat([Buffer.from("%PDF-1.4\n"), Buffer.alloc(6 * 1024 * 1024)]) });
  expect(project.cli(["knowledge", "add", "half.pdf", "--json"]).stdout).toContain("half.pdf is cut short");
  project.write({ [`${SPACE}/knowledge/aidlc-shared/a.md`]: `# Zebras\n${"\n".repeat(499_998)}a\n` });
  expect(project.cli(["knowledge", "list"]).stdout).toMatch(/\) Zebras/);
});
