import { setTimeout as pause } from "node:timers/promises";
import * as z from "zod/mini";
import { digestOf } from "../../core/digest.ts";
import { WorkflowError } from "../../core/errors.ts";
import { Cache } from "../../core/files/cache.ts";
import { copyCommit } from "../../core/files/commit-copy.ts";
import { withLock } from "../../core/files/lock.ts";
import { readJson } from "../../core/files/read.ts";
import { checkoutId, randomHex } from "../../core/files/secrets.ts";
import { type Snapshot, snapshotOf } from "../../core/files/snapshot.ts";
import { remove, writeFile } from "../../core/files/write.ts";
import { LOCAL } from "../../core/layout.ts";
import { borrowDependencies } from "./dependencies.ts";
import { type Job, launch, Outcome } from "./job.ts";
import { StillRunning } from "./still-running.ts";

export interface Runnable {
  command: string;
  folder: string;
  seconds: number;
}

const Running = z.object({
  command: z.string(),
  key: z.string(),
  pid: z.number(),
  startedAt: z.number(),
  seconds: z.number(),
  resultFile: z.string(),
  /** Absent for a run on the base. */
  before: z.optional(z.object({ digest: z.string(), loose: z.record(z.string(), z.string()) })),
});
type Running = z.infer<typeof Running>;

const FOLDER = `${LOCAL}/checks`;
const RUNNING_FILE = `${FOLDER}/running.json`;
const MOST_TRIES = 3;

/** Runs commands one at a time per checkout, and never twice on the same code. */
export class Runs {
  private readonly outcomes: Cache<Outcome>;
  /** Code as a command left it, to the code as it was before: what a tool writes is no edit. */
  private readonly aliases: Cache<string>;
  private readonly startedHere = new Set<string>();
  private readonly createdAt = Date.now();
  private snapshot?: Snapshot;

  /** `patience` is how many seconds to wait in all, given how long the command has run. `afresh` ignores earlier runs. */
  constructor(
    private readonly root: string,
    private readonly patience: (elapsed: number) => number,
    private readonly afresh = false,
  ) {
    this.outcomes = new Cache(root, "runs", Outcome);
    this.aliases = new Cache(root, "same-code", z.string());
  }

  async onWorkingTree(runnable: Runnable): Promise<Outcome & { code: string }> {
    const outcome = await this.outcomeOf(
      runnable,
      () => this.code,
      () => ({ tree: this.root, before: this.snapshot }),
    );
    return { ...outcome, code: this.code };
  }

  onCommit(runnable: Runnable, commit: string): Promise<Outcome> {
    return this.outcomeOf(
      runnable,
      () => commit,
      () => {
        const { root: tree, scratch } = copyCommit(this.root, commit);
        return { tree, scratch, env: borrowDependencies(this.root, tree, runnable.folder) };
      },
    );
  }

  private get code(): string {
    this.snapshot ??= snapshotOf(this.root);
    return this.aliases.get(this.snapshot.digest) ?? this.snapshot.digest;
  }

  private async outcomeOf(
    { command, folder, seconds }: Runnable,
    codeOf: () => string,
    prepareTree: () => Pick<Job, "tree" | "scratch" | "env"> & { before?: Snapshot },
  ): Promise<Outcome> {
    for (let tries = 0; tries <= MOST_TRIES; tries++) {
      await this.finishRunning();
      // The checkout's random id keeps a result that someone committed from counting.
      const key = digestOf([checkoutId(this.root), command, folder, seconds, codeOf()]);
      const known = this.afresh && !this.startedHere.has(key) ? undefined : this.outcomes.get(key);
      if (known) return known;
      if (tries === MOST_TRIES) break;

      const { before, ...tree } = prepareTree();
      withLock(this.root, "checks", () => {
        if (readJson(this.root, RUNNING_FILE, Running)) return;
        const resultFile = `${FOLDER}/${randomHex(8)}.json`;
        const logFile = `${FOLDER}/${digestOf([command, folder, Boolean(before)], 8)}.log`;
        const pid = launch({ root: this.root, command, folder, seconds, resultFile, logFile, ...tree });
        const running: Running = { command, key, pid, startedAt: Date.now(), seconds, resultFile, before };
        writeFile(this.root, RUNNING_FILE, JSON.stringify(running));
        this.startedHere.add(key);
      });
    }
    const message = `\`${command}\` gave no result: its process was ended or could not write each time, or other runs kept coming first.`;
    throw new WorkflowError({ code: "LOCKED", message, fix: "Check the free space, then run the command again." });
  }

  private async finishRunning(): Promise<void> {
    const running = readJson(this.root, RUNNING_FILE, Running);
    if (!running) return;
    const deadline = this.createdAt + 1000 * this.patience((this.createdAt - running.startedAt) / 1000);
    const result = () => readJson(this.root, running.resultFile, Outcome);
    while (!result() && isAlive(running)) {
      if (Date.now() > deadline) throw new StillRunning(running.command);
      await pause(20);
    }
    const outcome = result();
    this.snapshot = undefined;
    if (outcome) this.keep(running, outcome);
    withLock(this.root, "checks", () => {
      if (readJson(this.root, RUNNING_FILE, Running)?.pid === running.pid) remove(this.root, RUNNING_FILE);
    });
    remove(this.root, running.resultFile);
  }

  /**
   * Files that changed during a run are the command's own doing if this process watched all of it. Otherwise the agent
   * may have edited meanwhile, and they count as the command's only once three runs in a row change the same ones.
   */
  private keep({ key, before, command }: Running, outcome: Outcome): void {
    this.outcomes.put(key, outcome);
    if (!before) return;
    const after = snapshotOf(this.root);
    this.snapshot = after;
    const paths = Object.keys({ ...before.loose, ...after.loose });
    const touched = digestOf(paths.filter((path) => before.loose[path] !== after.loose[path]).sort());
    const history = new Cache(this.root, "touched", z.array(z.string()));
    const recent = history.put(digestOf(command), [touched, ...(history.get(digestOf(command)) ?? [])].slice(0, 3));
    const isOwnDoing = this.startedHere.has(key) || recent.filter((each) => each === touched).length === 3;
    if (isOwnDoing && after.digest !== before.digest) {
      this.aliases.put(after.digest, this.aliases.get(before.digest) ?? before.digest);
    }
  }
}

/** Past its time limit, or before its start by a clock that was set back, a live process id belongs to someone else. */
function isAlive({ pid, startedAt, seconds }: Running): boolean {
  try {
    return pid > 0 && process.kill(pid, 0) && Math.abs(Date.now() - startedAt) < (seconds + 30) * 1000;
  } catch {
    return false;
  }
}
