import { setTimeout as pause } from "node:timers/promises";
import * as z from "zod/mini";
import { digestOf } from "../../core/digest.ts";
import { orNothing, WorkflowError } from "../../core/errors.ts";
import { Cache } from "../../core/files/cache.ts";
import { removeCopy } from "../../core/files/commit-copy.ts";
import { withLock } from "../../core/files/lock.ts";
import { readJson } from "../../core/files/read.ts";
import { checkoutId, randomHex } from "../../core/files/secrets.ts";
import { type Snapshot, snapshotOf } from "../../core/files/snapshot.ts";
import { remove, writeFile } from "../../core/files/write.ts";
import { LOCAL } from "../../core/layout.ts";
import type { TestRequest } from "../../core/model/results.ts";
import { type Base, type BaseCopy, copyBase, environmentOf, ignoredSettingsOf } from "./base-copy.ts";
import { launch, Outcome } from "./job.ts";
import { SameCode } from "./same-code.ts";
import { StillRunning } from "./still-running.ts";

export interface Runnable {
  command: string;
  folder: string;
  seconds: number;
  /** Present for a test command. */
  tests?: TestRequest;
}

/** `lacking` is what the project has and the copy of the base had not. */
const Run = z.object({ key: z.string(), outcome: Outcome, lacking: z.array(z.string()), at: z.number() });
export type Run = z.infer<typeof Run>;

const Running = z.object({
  command: z.string(),
  slot: z.string(),
  key: z.string(),
  pid: z.number(),
  startedAt: z.number(),
  seconds: z.number(),
  resultFile: z.string(),
  isTest: z.boolean(),
  /** For a run on the working tree. */
  before: z.optional(z.object({ digest: z.string(), loose: z.record(z.string(), z.string()) })),
  settingsBefore: z.optional(z.string()),
  /** For a run on a copy of the base. */
  copy: z.optional(z.object({ home: z.string(), lacking: z.array(z.string()) })),
});
type Running = z.infer<typeof Running>;

/** A run to look for or to start. A slot keeps only its latest run, which counts while its key is the same. */
interface Order {
  runnable: Runnable;
  slot: unknown[];
  key(): unknown;
  base?: Base & { overlay?: readonly string[] };
}

export interface RunOptions {
  /** How many seconds to wait in all, given how long the command has run. By default, to its end. */
  patience?(elapsed: number): number;
  /** Ends what is running on the working tree, and forgets what has run there. */
  afresh?: boolean;
  onStart?(runnable: Runnable, isOnBase: boolean): void;
}

const FOLDER = `${LOCAL}/checks`;
const RUNNING_FILE = `${FOLDER}/running.json`;
const ROUND_FILE = `${FOLDER}/round.json`;
const MOST_TRIES = 3;
const CODE = /\.(?:[cm]?[jt]sx?|py|go|rs|java|kts?|rb|php|cs|swift|c|cc|cpp|h|sh|vue|svelte)$/;

/** Runs commands one at a time per checkout, and never twice on the same code. */
export class Runs {
  private readonly sameCode: SameCode;
  private readonly startedHere = new Set<string>();
  private readonly finished = new Map<string, Run>();
  private readonly createdAt = Date.now();
  /** It is in a file, so that a call that comes back after a `wait` goes on with the same fresh start. */
  private readonly round: string;
  private snapshot?: Snapshot;
  private settingsDigest?: string;

  constructor(
    private readonly root: string,
    private readonly options: RunOptions = {},
  ) {
    this.sameCode = new SameCode(root);
    if (options.afresh) writeFile(root, ROUND_FILE, JSON.stringify(randomHex(8)));
    this.round = readJson(root, ROUND_FILE, z.string()) ?? "";
  }

  /** The digest of the tree as it is now. */
  get tree(): string {
    this.snapshot ??= snapshotOf(this.root);
    return this.snapshot.digest;
  }

  /** The same, less what the commands themselves have written. */
  get code(): string {
    return this.sameCode.original(this.tree);
  }

  private get settings(): string {
    this.settingsDigest ??= ignoredSettingsOf(this.root);
    return this.settingsDigest;
  }

  async onWorkingTree(runnable: Runnable, attempt: "first" | "retry" = "first"): Promise<Outcome> {
    const only = runnable.tests?.only;
    const key = () => [this.round, this.code, this.sameCode.original(this.settings), only];
    return (await this.runOf({ runnable, slot: [attempt, Boolean(only)], key })).outcome;
  }

  /** The whole command on the base, which is run once for each commit and shared by the units' worktrees. */
  async onBase(runnable: Runnable, base: Base): Promise<Run> {
    const environment = environmentOf(base.home);
    const run = await this.runOf({ runnable, slot: [base.commit], key: () => environment, base });
    const hasResult = run.outcome.exitCode !== null && !run.outcome.results.trouble;
    // What kept it from running may be the very thing that a fresh start follows the mending of.
    if (hasResult || !this.round || this.startedHere.has(run.key)) return run;
    return this.runOf({ runnable, slot: [base.commit, "again"], key: () => [environment, this.round], base });
  }

  /** Some tests on the base, with the working tree's `overlay` files laid over it. */
  partlyOnBase(runnable: Runnable, base: Base, overlay: readonly string[] = []): Promise<Run> {
    const key = () => [this.round, this.code, base.commit, runnable.tests?.only, overlay];
    return this.runOf({ runnable, slot: ["partly", overlay.length > 0], key, base: { ...base, overlay } });
  }

  /** Ends the run that this process started, if it is still going. */
  stop(): void {
    const running = readJson(this.root, RUNNING_FILE, Running);
    if (running && this.startedHere.has(running.key)) end(running);
  }

  private async runOf(order: Order): Promise<Run> {
    const { command, folder, seconds, tests } = order.runnable;
    const home = order.base?.home ?? this.root;
    const slot = digestOf([command, folder, Boolean(tests), order.slot], 32);
    for (let tries = 0; tries <= MOST_TRIES; tries++) {
      await this.finishRunning();
      // The checkout's random id keeps a result that someone committed from counting.
      const key = digestOf([checkoutId(home), slot, seconds, tests?.report, order.key()]);
      const known = this.finished.get(key) ?? runsIn(home).get(slot);
      if (known?.key === key) return known;
      if (tries < MOST_TRIES) this.start(order, slot, key);
    }
    const message = `\`${command}\` gave no result: its process was ended or could not write each time, or other runs kept coming first.`;
    throw new WorkflowError({ code: "LOCKED", message, fix: "Check the free space, then run the command again." });
  }

  private start({ runnable, base }: Order, slot: string, key: string): void {
    const { root } = this;
    const { command, folder, seconds, tests } = runnable;
    const copy: BaseCopy | undefined = base && copyBase(base, folder, { from: root, paths: base.overlay ?? [] });
    const { lacking = [], ...place } = copy ?? { tree: root };
    const isStarted = withLock(root, "checks", () => {
      if (readJson(root, RUNNING_FILE, Running)) return false;
      const files = { resultFile: `${FOLDER}/${randomHex(8)}.json`, logFile: `${FOLDER}/${slot.slice(0, 8)}.log` };
      const running: Running = {
        command,
        slot,
        key,
        pid: launch({ root, command, folder, seconds, tests, ...files, ...place }),
        startedAt: Date.now(),
        seconds,
        resultFile: files.resultFile,
        isTest: tests !== undefined,
        ...(base ? { copy: { home: base.home, lacking } } : { before: this.snapshot, settingsBefore: this.settings }),
      };
      writeFile(root, RUNNING_FILE, JSON.stringify(running));
      this.startedHere.add(key);
      return true;
    });
    if (isStarted) this.options.onStart?.(runnable, base !== undefined);
    else if (copy) removeCopy(copy);
  }

  private async finishRunning(): Promise<void> {
    const running = readJson(this.root, RUNNING_FILE, Running);
    if (!running) return;
    const { patience = () => Number.POSITIVE_INFINITY } = this.options;
    const deadline = this.createdAt + 1000 * patience((this.createdAt - running.startedAt) / 1000);
    const result = () => readJson(this.root, running.resultFile, Outcome);
    let outcome = result();
    if (!outcome && isAlive(running) && this.isSuperseded(running)) end(running);
    while (!outcome && isAlive(running)) {
      if (Date.now() > deadline) throw new StillRunning(running.command);
      await pause(20);
      outcome = result();
    }
    outcome ??= result();
    if (running.before) this.snapshot = undefined;
    if (outcome) this.keep(running, outcome);
    withLock(this.root, "checks", () => {
      if (readJson(this.root, RUNNING_FILE, Running)?.pid === running.pid) remove(this.root, RUNNING_FILE);
    });
    remove(this.root, running.resultFile);
  }

  /**
   * Whether no one waits for a run any more. Tests that hang must not hold up the code that mends them. Other commands
   * are left to end, since a formatter or a build may be halfway through a file.
   */
  private isSuperseded({ key, before, command, isTest, startedAt }: Running): boolean {
    if (!before || this.startedHere.has(key)) return false;
    if (this.options.afresh && startedAt < this.createdAt) return true;
    const edited = touchedBetween(before, snapshotOf(this.root)).filter((path) => CODE.test(path));
    if (!isTest || edited.length === 0) return false;
    // A test command that generates code would be ended for ever, so the same files are a cause only once.
    const causes = new Cache(this.root, "superseded", z.string());
    const isRepeated = causes.get(digestOf(command)) === digestOf(edited);
    causes.put(digestOf(command), digestOf(edited));
    return !isRepeated;
  }

  private keep({ slot, key, before, settingsBefore, copy, command }: Running, outcome: Outcome): void {
    const run = { key, outcome, lacking: copy?.lacking ?? [], at: Date.now() };
    this.finished.set(key, runsIn(copy?.home ?? this.root).put(slot, run));
    if (!before) return;
    // A command that writes a `.env` of its own would otherwise be run for ever.
    this.settingsDigest = undefined;
    if (settingsBefore) this.sameCode.noteOwnDoing(settingsBefore, this.settings);
    this.snapshot = snapshotOf(this.root);
    const touched = touchedBetween(before, this.snapshot);
    // Even while this process waits, a person may save a source file. That must not inherit the result.
    const isPlainlyOwn = this.startedHere.has(key) && !touched.some((path) => CODE.test(path));
    this.sameCode.noteRun(command, before.digest, this.snapshot.digest, touched, isPlainlyOwn);
  }
}

const runsIn = (root: string) => new Cache(root, "runs", Run);

const touchedBetween = (before: Snapshot, after: Snapshot): string[] =>
  Object.keys({ ...before.loose, ...after.loose })
    .filter((path) => before.loose[path] !== after.loose[path])
    .sort();

/** The job ends its command's whole group, and leaves no result. */
const end = ({ pid }: Running) => orNothing(() => process.kill(pid, "SIGTERM"));

/** Past its time limit, or before its start by a clock that was set back, a live process id belongs to someone else. */
function isAlive({ pid, startedAt, seconds }: Running): boolean {
  const isInTime = Math.abs(Date.now() - startedAt) < (seconds + 30) * 1000;
  return pid > 0 && isInTime && orNothing(() => process.kill(pid, 0)) === true;
}
