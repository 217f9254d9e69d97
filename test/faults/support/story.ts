// One whole workflow, played once. Each of its processes is kept with the folder as it was before, and with its writes.

import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, expect } from "vitest";
import { allowingHookCrashes } from "../../support/hook-crashes.ts";
import { Project } from "../../support/project.ts";
import { Session } from "../../support/session.ts";
import { eventsOf } from "./checks.ts";
import { changedFiles, restore, snapshotOf } from "./snapshot.ts";

const PRELOAD = fileURLToPath(new URL("preload.cjs", import.meta.url));

export abstract class Story extends Project {
  readonly session = new Session(this);
  readonly steps = [];
  /** The last moment at which the work stood at a milestone and nobody had acted on it. */
  readonly moments: Record<string, { before; known; directive }> = {};
  /** What the preload is to do to every process from now on. */
  fault;
  /** The milestone that has been acknowledged, the questions that the person has answered, and the work that was done. */
  known = { reached: "", answered: [], written: [] };
  /** What the project had come to when the story ended undisturbed. */
  ending;
  /** The states from which a recovery has reached that ending. */
  readonly finishedFrom = new Set<string>();
  protected isRecording = false;
  /** Files that no gate shows. `verify` rightly names them in a recovery that never comes to commit them. */
  protected readonly notTheIntents: string[] = [];

  /** Where `aidlc next` stands, in order. */
  abstract readonly milestones: string[];
  /** What a willing conductor and a willing person do about a directive. Returns the one after it. */
  abstract act(directive);
  protected abstract tell(): void;

  milestoneOf({ kind, topic, stage, code, message }) {
    const names = {
      print: "idle",
      done: "done",
      "run-stage": stage,
      ask: topic === "gate" ? `gate ${stage}` : topic,
    };
    return names[kind] ?? `${code ?? kind}: ${message}`;
  }

  /** Where `aidlc next` may stand after a fault, if the work has not moved on from `milestone`. */
  repeatable(milestone) {
    return [milestone];
  }

  following(milestone) {
    const at = this.milestones.indexOf(milestone);
    return this.milestones.slice(at + 1, at + 2);
  }

  /** What a team is left with: the code, the files at its last gate, what git holds, and what `aidlc verify` makes of the records. */
  get result() {
    const code = [...snapshotOf(this.path("src"))].flatMap(([path, { bytes }]) => (bytes ? `${path}: ${bytes}` : []));
    const refs = this.git("for-each-ref", "--format=%(refname) by %(authorname)");
    const worktrees = this.git("worktree", "list", "--porcelain").match(/^worktree .*/gm);
    const staged = this.git("diff", "--cached", "--name-only");
    const verdict = this.json("verify");
    const findings = verdict.findings.filter(({ file }) => !this.notTheIntents.includes(file));
    const ok = verdict.ok || (findings.length === 0 && verdict.findings.length > 0);
    const gate = eventsOf(this, "GateOpened")
      .sort((a, b) => a.seq - b.seq)
      .at(-1);
    const shown = gate.subject.code.files.map(({ path }) => path);
    return { code, shown, refs, worktrees, staged, ok, findings: findings.map(({ code }) => code) };
  }

  play() {
    this.tell();
    this.isRecording = false;
    this.ending = this.result;
    expect(this.ending).toMatchObject({ worktrees: [expect.any(String)], staged: "", ok: true, findings: [] });
    expect(this.ending.refs).not.toContain("aidlc");
  }

  run(program, args, options: { cwd?: string; env?: object; input?: string } = {}) {
    if (program === "git") return super.run(program, args, options);
    if (this.isRecording) return this.record(program, args, options);
    return this.runWith(this.fault, program, args, options);
  }

  returnTo({ before, known }) {
    restore(this.root, before);
    Object.assign(this, { known: structuredClone(known), fault: undefined });
  }

  protected arrive(directive, milestone, name = milestone) {
    expect(this.milestoneOf(directive)).toBe(milestone);
    this.known.reached = milestone;
    this.moments[name] = { ...this.now, directive };
    return directive;
  }

  private get now() {
    return { before: snapshotOf(this.root), known: structuredClone(this.known) };
  }

  /** A hook may crash while a fault makes its writes fail, but not afterwards, and not because of the clock. */
  private runWith(fault, program, args, options) {
    const run = () => super.run(program, args, fault ? this.withPreload(options, fault) : options);
    return fault?.kind ? allowingHookCrashes(run).result : run();
  }

  private withPreload(options, fault) {
    const FAULT = JSON.stringify({ root: this.root, ...fault });
    return { ...options, env: { ...options.env, FAULT, NODE_OPTIONS: `--require ${JSON.stringify(PRELOAD)}` } };
  }

  private record(program, args, options) {
    const [moment, trace] = [this.now, `${this.root}.trace`];
    writeFileSync(trace, "");
    const result = super.run(program, args, this.withPreload(options, { trace }));
    const lines = readFileSync(trace, "utf8").split("\n").filter(Boolean);
    rmSync(trace);
    const traced = lines.map((line) => JSON.parse(line));
    const hook = options.input ? JSON.parse(options.input) : undefined;
    this.steps.push({
      name: `${this.steps.length} ${hook ? `${hook.hook_event_name} ${hook.tool_name ?? hook.prompt ?? ""}` : args[1]}`,
      hook,
      ...moment,
      stdout: result.stdout,
      changed: changedFiles(moment.before, snapshotOf(this.root)),
      writes: traced.filter(({ call }) => call),
      gitWrites: traced.filter(({ git }) => git),
      run: (fault?) => this.runWith(fault, program, args, options),
    });
    return result;
  }
}

/** For all the tests of one file. */
export function played<Told extends Story>(Told: new (root: string) => Told) {
  const story = new Told(realpathSync(mkdtempSync(join(tmpdir(), "aidlc faults "))));
  beforeAll(() => story.play());
  afterAll(() => rmSync(story.root, { recursive: true, force: true }));
  return story;
}
