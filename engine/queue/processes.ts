// Keeps track of all the processes that work on a ticket, so that none outlives its time limit or its runner. A host
// starts its shells in process groups of their own, so they are known by a variable that they inherit: their mark.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { orNothing } from "../../core/errors.ts";
import { packageRoot } from "../../core/files/root.ts";
import { MIB } from "../../core/limits.ts";

export const MARK_VARIABLE = "AIDLC_RUN";

interface Process {
  pid: number;
  parent: number;
  /** When it started, in the system's own words. */
  started: string;
  environment(): string;
}

function fromProc(pid: string): Process[] {
  const read = (name: string) => orNothing(() => readFileSync(`/proc/${pid}/${name}`, "latin1")) ?? "";
  // The fields are counted from the end of the program's name, which may hold spaces and brackets.
  const [state, parent, ...rest] = read("stat")
    .replace(/^.*\) /s, "")
    .split(" ");
  const started = rest[17];
  return started && state !== "Z"
    ? [{ pid: Number(pid), parent: Number(parent), started, environment: () => read("environ") }]
    : [];
}

function fromPs(only?: number): Process[] {
  const args = ["-Eww", "-o", "pid=,ppid=,state=,lstart=,command=", ...(only ? ["-p", String(only)] : ["-ax"])];
  const env = { ...process.env, LC_ALL: "C", TZ: "UTC" };
  const { stdout } = spawnSync("ps", args, { env, encoding: "latin1", maxBuffer: 256 * MIB });
  return [...(stdout ?? "").matchAll(/^ *(\d+) +(\d+) +[^Z\s]\S* +(.{24})(.*)/gm)].map(
    ([, pid, parent, started = "", rest = ""]) => ({
      pid: Number(pid),
      parent: Number(parent),
      started,
      environment: () => rest,
    }),
  );
}

/** All that are alive, or only one. */
function processes(only?: number): Process[] {
  if (process.platform !== "linux") return fromPs(only);
  return (only ? [String(only)] : readdirSync("/proc").filter((name) => /^\d+$/.test(name))).flatMap(fromProc);
}

type Identity = Pick<Process, "pid" | "started">;

export const ownIdentity = (): Identity => ({ pid: process.pid, started: processes(process.pid)[0]?.started ?? "" });

export const isAlive = (identity: Identity | undefined): boolean =>
  identity !== undefined && processes(identity.pid)[0]?.started === identity.started;

/** A host gets this long to save its transcript and end its own children. */
const GRACE_MS = 3000;
const GIVE_UP_MS = 10_000;

/** Ends every process that has the mark, and whatever descends from one, even if that has cleared its environment. */
export async function endMarked(mark: string): Promise<void> {
  // A process is remembered once it is found, since its parent may be gone by the next look.
  const [found, began] = [new Set<string>(), Date.now()];
  const idOf = ({ pid, started }: Process) => `${pid} ${started}`;
  while (Date.now() - began < GIVE_UP_MS) {
    const all = processes().filter(({ pid }) => pid !== process.pid);
    const ours = new Set(
      all.filter((each) => found.has(idOf(each)) || each.environment().includes(`${MARK_VARIABLE}=${mark}`)),
    );
    for (const { pid } of ours) for (const each of all) if (each.parent === pid) ours.add(each);
    if (ours.size === 0) return;
    const isLate = Date.now() - began > GRACE_MS;
    for (const each of ours) {
      if (isLate || !found.has(idOf(each))) orNothing(() => process.kill(each.pid, isLate ? "SIGKILL" : "SIGTERM"));
      found.add(idOf(each));
    }
    await pause(100);
  }
}

/**
 * Runs `action`, and ends all marked processes when it is over, when the time is up, or when this process dies. A
 * watchdog does the last two, since this process may be busy, suspended or killed.
 */
export async function watched<T>(mark: string, seconds: number, action: () => Promise<T>): Promise<T> {
  const watchdog = spawn(process.execPath, [join(packageRoot(), "bin/aidlc"), "run-watchdog", mark, String(seconds)], {
    env: { ...process.env, [MARK_VARIABLE]: undefined },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // The work must not go on unwatched if the watchdog itself is killed.
  const ended = once(watchdog, "exit").finally(() => endMarked(mark));
  try {
    return await action();
  } finally {
    watchdog.stdin.destroy();
    await ended;
  }
}

/** The watchdog's own process. Its input ends when the runner closes it, or dies. With 0 seconds there is no limit. */
export async function runWatchdog([mark = "", seconds = "0"]: string[]): Promise<void> {
  if (!/^[0-9a-f]{16}$/.test(mark)) return;
  const limit = Number(seconds) > 0 ? [pause(Number(seconds) * 1000)] : [];
  await Promise.race([once(process.stdin.resume(), "end"), ...limit]);
  await endMarked(mark);
  process.exit();
}
