import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const MINUTE = 60_000;

/** Timeouts only end a hung test: one test may start dozens of processes on a busy machine. */
const suite = (name: string, timeout: number) => ({
  name,
  include: [`test/${name}/**/*.test.ts`],
  testTimeout: timeout,
  hookTimeout: timeout,
  // Only unit tests replace modules. The others drive processes, and can share what they have imported.
  isolate: name === "unit",
});

export default defineConfig({
  test: {
    // Tests mostly wait for the processes that they start, so the default leaves a core idle.
    maxWorkers: availableParallelism() + 1,
    projects: [
      { test: suite("unit", 2 * MINUTE) },
      { test: suite("e2e", 10 * MINUTE) },
      { test: suite("model", 10 * MINUTE) },
      { test: suite("faults", 60 * MINUTE) },
      { test: suite("lifecycle", 10 * MINUTE) },
      { test: suite("package", 15 * MINUTE) },
      { test: suite("browser", 5 * MINUTE) },
      { test: { ...suite("host", 10 * MINUTE), globalSetup: "test/host/support/install-host.ts" } },
    ],
  },
});
