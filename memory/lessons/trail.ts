// A session's trail: the stage and the skill that it is running, and the failures that it has not yet recovered from.
import { statSync } from "node:fs";
import { basename } from "node:path";
import { withLock } from "../../core/files/lock.ts";
import { readJson } from "../../core/files/read.ts";
import { writeFile } from "../../core/files/write.ts";
import type { Transcripts } from "../../core/model/transcript.ts";
import { stageOfStep } from "../../core/workflow/steps.ts";
import { isFromWorkflow, type Outcome } from "./entry.ts";
import type { JournalEntry } from "./schema.ts";
import { trailFile } from "./trail-summary.ts";
import { type OpenFailure, type Run, Trail } from "./validators.ts";

const MOST_OPEN = 20;

export const readTrail = (root: string, session: string): Trail =>
  readJson(root, trailFile(session), Trail) ?? Trail.parse({});

export function changeTrail<T>(root: string, session: string, change: (trail: Trail) => T): T {
  return withLock(root, basename(trailFile(session), ".json"), () => {
    const trail = readTrail(root, session);
    const result = change(trail);
    writeFile(root, trailFile(session), JSON.stringify({ ...trail, open: trail.open.slice(-MOST_OPEN) }));
    return result;
  });
}

export const markOf = (transcript: string | undefined): number | undefined =>
  transcript ? (statSync(transcript, { throwIfNoEntry: false })?.size ?? 0) : undefined;

/** Counts assistant messages. Without a transcript there is no count, rather than a wrong one. */
export class TurnCounter {
  private readonly counted = new Map<number, number>();

  constructor(
    private readonly transcripts: Transcripts,
    private readonly path: string | undefined,
  ) {}

  readonly mark = (): number | undefined => markOf(this.path);

  since(from: number | undefined): number | undefined {
    if (!this.path || from === undefined || !this.mark()) return undefined;
    if (!this.counted.has(from)) {
      const { records } = this.transcripts.read(this.path, { kind: "assistant", from });
      // The host may not have written the current message yet, but there is one.
      this.counted.set(from, Math.max(1, new Set(records.map(({ message }) => message)).size));
    }
    return this.counted.get(from);
  }
}

const MOST_IN_OUTBOX = 200;

/** An entry replaces the one that waits under its id. */
export function addToOutbox(trail: Trail, entries: readonly JournalEntry[]): void {
  const others = trail.outbox.filter(({ id }) => !entries.some((entry) => entry.id === id));
  trail.outbox = [...others, ...entries.filter(isFromWorkflow)].slice(-MOST_IN_OUTBOX);
}

export function openFailure(trail: Trail, failure: Omit<OpenFailure, "steps">): void {
  trail.open.push({ ...failure, steps: [] });
  for (const run of [trail.stage, trail.skill]) if (run) run.stumbled = true;
}

/** Takes the failures that `isOver` picks off the trail, and returns their entries with the recovery. */
export function recover(trail: Trail, turns: TurnCounter, isOver: (failure: OpenFailure) => boolean): JournalEntry[] {
  const over = trail.open.filter(isOver);
  trail.open = trail.open.filter((failure) => !over.includes(failure));
  return over.map(({ entry, steps, mark }) => ({
    ...entry,
    recovery: { action: steps.join(", ") || undefined, successful: true, turns_spent: turns.since(mark) },
  }));
}

/** A stray command that is never tried again, such as `cat` of a wrong name, does not fail its run. */
export function outcomeOf(run: Run, { open }: Trail): Outcome {
  const isLeftBroken = open.some(({ entry, vital }) => vital && entry.timestamp >= run.timestamp);
  if (run.refused || isLeftBroken) return "failure";
  return run.stumbled ? "partial" : "success";
}

export function entryOf(kind: "stage" | "skill", run: Run, outcome: Outcome, turns: TurnCounter): JournalEntry {
  const { id, skill, timestamp, context, mark } = run;
  return { kind, id, timestamp, skill: stageOfStep(skill), outcome, duration_turns: turns.since(mark), context };
}
