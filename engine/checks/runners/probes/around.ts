// The probe for runners that cannot load code of ours. A shim starts this wrapper, which starts the runner.
import { spawn } from "node:child_process";
import { openSync, readSync, writeFileSync, writeSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { StringDecoder } from "node:string_decoder";
import type { RunnerName } from "../../../../core/model/results.ts";
import { runsTests } from "../names.ts";
import { valuesOf, withOptions, withoutFlags } from "./arguments.ts";
import { removeProbes } from "./environment.ts";
import { noteStart, OUTPUT_FILE, requestIn } from "./exchange.ts";
import { goTest } from "./go.ts";
import { CARGO_MANIFEST_FILE, type Call, type Launch, outputOf } from "./launch.ts";

/** Without this script Gradle would skip tests that it considers up to date, and leave an earlier run's reports. */
const GRADLE_SCRIPT = `allprojects {
  tasks.withType(Test) { task ->
    task.outputs.upToDateWhen { false }
    task.outputs.cacheIf { false }
  }
}
gradle.taskGraph.whenReady { graph ->
  graph.allTasks.findAll { it instanceof Test && it.hasProperty("failFast") }.each { it.failFast = false }
}
`;

const LAUNCHES = {
  go: goTest,
  cargo: ({ program, args, folder }) => {
    // Each of these would take the result lines away, or mix a test's own output into them.
    const plain = withoutFlags(args, "--no-fail-fast", "-q", "--quiet", "--nocapture", "--no-capture");
    const manifest = valuesOf(args, "--manifest-path").map((path) => `--manifest-path=${path}`);
    const top = outputOf(program, ["locate-project", "--workspace", "--message-format=plain", ...manifest]);
    if (top) writeFileSync(join(folder, CARGO_MANIFEST_FILE), top);
    return { args: withOptions(plain, "--no-fail-fast"), env: { CARGO_TERM_QUIET: "false", RUST_TEST_NOCAPTURE: "0" } };
  },
  maven: ({ args }) => {
    const own = withoutFlags(args, "-ff", "--fail-fast", "-fae", "--fail-at-end");
    return { args: ["--fail-at-end", ...own, "-Dsurefire.skipAfterFailureCount=0", "-DtrimStackTrace=false"] };
  },
  gradle: ({ args, folder }) => {
    const script = join(folder, "init.gradle");
    writeFileSync(script, GRADLE_SCRIPT);
    const own = withoutFlags(args, "--continue", "--fail-fast", "--continuous", "-t");
    return { args: ["--continue", "--init-script", script, ...own] };
  },
} satisfies Partial<Record<RunnerName, (call: Call) => Launch>>;

export function runAround(scratch: string, [runner, program = "", ...args]: [keyof typeof LAUNCHES, ...string[]]) {
  removeProbes(process.env);
  const folder = runsTests(runner, args) ? noteStart(scratch, runner) : undefined;
  const launch: Launch = folder ? LAUNCHES[runner]({ program, args, folder, request: requestIn(scratch) }) : { args };
  // Output goes to a file, because Node's pipes are sockets, which some sandboxes forbid.
  const output = folder ? openSync(join(folder, OUTPUT_FILE), "a+") : undefined;
  const child = spawn(program, launch.args, {
    env: { ...process.env, ...launch.env },
    stdio: ["inherit", output ?? "inherit", output ?? "inherit"],
  });
  const catchUp = output === undefined ? undefined : follower(output, launch.display);
  const following = setInterval(() => catchUp?.(false), 100);
  child.on("error", (error) => writeSync(2, `${program}: ${error.message}\n`));
  child.on("close", (code, signal) => {
    clearInterval(following);
    catchUp?.(true);
    launch.afterwards?.();
    if (signal) process.exitCode = 128 + constants.signals[signal];
    else process.exitCode = code === null || code < 0 ? 127 : code;
  });
}

/** Returns a function that prints the lines that were added to a file since its last call. */
function follower(descriptor: number, forPeople = (line: string) => line): (isLast: boolean) => void {
  const [buffer, decoder] = [Buffer.alloc(1 << 16), new StringDecoder()];
  let [offset, unfinished] = [0, ""];
  return (isLast) => {
    for (let size = 1; size > 0; offset += size) {
      size = readSync(descriptor, buffer, 0, buffer.length, offset);
      const lines = (unfinished + decoder.write(buffer.subarray(0, size))).split(/(?<=\n)/);
      unfinished = lines.at(-1)?.endsWith("\n") || (isLast && size === 0) ? "" : (lines.pop() ?? "");
      process.stdout.write(lines.map((line) => forPeople(line)).join(""));
    }
  };
}
