// A hook that crashes prints nothing and exits with 0, so that its host can go on. That looks just like a hook with
// nothing to say. The only difference is a line in the project's record of failures, so every test reads that record.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { orNothing } from "../../core/errors.ts";
import { HOOK_FAILURES_FILE } from "../../memory/sessions/hook-failures.ts";

type Crash = { at: string; event: string; message: string };

/** The record outlasts the call that wrote it, and may be copied or restored, so each crash counts only once. */
const counted = new Set<string>();
/** Collects the crashes while a test allows them. */
let allowed: Crash[] | undefined;

/** Throws if a hook has crashed in the project at `root` since the last look. */
export function failOnHookCrash(root: string) {
  const file = join(root, HOOK_FAILURES_FILE);
  if (!existsSync(file)) return;
  // Some tests damage every local file on purpose, this one included.
  const record = orNothing(() => JSON.parse(readFileSync(file, "utf8")));
  const crashes = (Array.isArray(record) ? record : []).filter((crash) => !counted.has(JSON.stringify(crash)));
  for (const crash of crashes) counted.add(JSON.stringify(crash));
  if (allowed) allowed.push(...crashes);
  else if (crashes.length > 0)
    throw new Error(crashes.map(({ event, message }) => `A hook crashed on ${event}: ${message}`).join("\n"));
}

/** The same for every project below `folder`. This catches the hooks that a real host, a plugin or the demo ran. */
export function failOnHookCrashBelow(folder: string, depth = 3) {
  failOnHookCrash(folder);
  if (depth === 0) return;
  for (const entry of orNothing(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
    if (entry.isDirectory() && !/^(?:\..*|aidlc|node_modules)$/.test(entry.name))
      failOnHookCrashBelow(join(folder, entry.name), depth - 1);
  }
}

/** For an injected fault, which may or may not strike a hook. Returns what `act` returns, and the crashes. */
export function allowingHookCrashes<Result>(act: () => Result) {
  const [outer, crashes] = [allowed, [] as Crash[]];
  allowed = crashes;
  try {
    return { result: act(), crashes };
  } finally {
    allowed = outer;
  }
}

/** Runs `act`, in which a hook must crash, and only ever with a message that matches `reason`. */
export function expectingHookCrash<Result>(reason: RegExp, act: () => Result): Result {
  const { result, crashes } = allowingHookCrashes(act);
  const messages = crashes.map(({ message }) => message);
  if (messages.length === 0 || !messages.every((message) => reason.test(message)))
    throw new Error(`Expected a hook to crash with ${reason}, but the crashes were ${JSON.stringify(messages)}.`);
  return result;
}
