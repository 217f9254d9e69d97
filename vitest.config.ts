import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const MINUTE = 60_000;

/** Timeouts only end a hung test: one test may start dozens of processes on a busy machine. */
const suite = (name: string, timeout: number) => ({
  name,
  include: [`test/${name}/**/*.test.ts`],
  testTimeout: timeout,
  hookTimeout: timeout,
  // Files share what they have imported, which spares each of them half a second.
  isolate: false,
});

const REPLACING_MODULES = ["test/unit/quick-parse.test.ts", "test/unit/windows-paths.test.ts"];

export default defineConfig({
  test: {
    // Tests mostly wait for the processes that they start, so the default leaves a core idle.
    maxWorkers: availableParallelism() + 1,
    projects: [
      { test: { ...suite("unit", 2 * MINUTE), exclude: REPLACING_MODULES } },
      { test: { ...suite("unit-apart", 2 * MINUTE), include: REPLACING_MODULES, isolate: true } },
      { test: suite("e2e", 10 * MINUTE) },
      { test: suite("model", 10 * MINUTE) },
      { test: suite("faults", 60 * MINUTE) },
      { test: suite("long", 10 * MINUTE) },
      { test: { ...suite("runners", 5 * MINUTE), globalSetup: "test/runners/support/install-tools.ts" } },
      { test: suite("package", 15 * MINUTE) },
      { test: suite("browser", 5 * MINUTE) },
      { test: { ...suite("host", 10 * MINUTE), globalSetup: "test/host/support/install-host.ts" } },
    ],
  },
});
