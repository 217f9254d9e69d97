// Compares the journal's failures with the rules that are written and the lessons that were approved.

import { attempt, type Problem } from "../../core/errors.ts";
import { readText } from "../../core/files/read.ts";
import { type Group, lastOf } from "../../core/groups.ts";
import { DEFAULT_SPACE } from "../../core/layout.ts";
import { type Failure, isRun } from "../../memory/lessons/entry.ts";
import { readJournal } from "../../memory/lessons/journal.ts";
import { type Effect, effectOf, firstSentenceOf, type Lesson, readLessons } from "../../memory/lessons/lesson.ts";
import {
  byScore,
  describePattern,
  type FailureGroups,
  groupFailures,
  type Pattern,
} from "../../memory/lessons/patterns.ts";
import { countFailures, finishReview, sinceLastReview } from "../../memory/lessons/review.ts";
import type { JournalEntry } from "../../memory/lessons/schema.ts";
import { listSpaces } from "../records/spaces.ts";
import { type Guidance, guidanceIn } from "./guidance.ts";

export type Learned = Lesson & Effect;

/** A pattern that calls for a change. Its kind is `check` if it has a rule already and keeps failing. */
export interface Candidate {
  kind: "rule" | "check";
  pattern: Pattern;
  failures: Group<Failure>;
  space: string;
}

export class Retrospective {
  readonly history: JournalEntry[];
  readonly damaged: Problem[];
  /** The entries under review, and from when. */
  readonly entries: JournalEntry[];
  readonly since: string | undefined;
  readonly groups: FailureGroups;
  /** The approved rules that are still in their files. */
  readonly learned: Learned[];
  /** Highest first. */
  readonly patterns: Pattern[];
  readonly spaces: string[];
  private readonly allGroups: FailureGroups;
  private readonly lessons: Lesson[];
  private readonly guidance = new Map<string, Guidance>();

  constructor(
    readonly root: string,
    since?: string,
  ) {
    ({ entries: this.history, damaged: this.damaged } = readJournal(root));
    const period = since
      ? { at: since, entries: this.history.filter(({ timestamp }) => timestamp >= since) }
      : sinceLastReview(root, this.history);
    [this.since, this.entries] = [period.at, period.entries];
    this.spaces = listSpaces(root);
    this.allGroups = groupFailures(this.history);
    this.groups = this.entries.length === this.history.length ? this.allGroups : groupFailures(this.entries);
    const { lessons, damaged } = readLessons(root);
    this.lessons = lessons;
    this.damaged.push(...damaged);
    const runs = this.history.filter(isRun);
    this.learned = this.lessons
      .filter((lesson) => lesson.accepted && this.isInForce(lesson))
      .map((lesson) => ({
        ...lesson,
        ...effectOf(lesson.at, this.allGroups.get(lesson.pattern) ?? [], runs, Date.now()),
      }));
    this.patterns = [...this.groups].map(([id, failures]) => this.describe(id, failures)).sort(byScore);
  }

  guidanceOf(space: string): Guidance {
    const guidance = this.guidance.get(space) ?? guidanceIn(this.root, space);
    this.guidance.set(space, guidance);
    return guidance;
  }

  /** What is to be proposed now: rules that keep failing, then patterns by score. */
  candidates(): Candidate[] {
    const failing = this.learned.filter(({ effect }) => effect === "keeps failing").map(({ pattern }) => pattern);
    const scoring = this.patterns.filter(({ action }) => action === "propose").map(({ id }) => id);
    return [...new Set([...failing, ...scoring])]
      .flatMap((id) => this.candidateFor(id) ?? [])
      .filter((candidate) => !this.isAnswered(candidate) && !this.isRejected(candidate));
  }

  candidateFor(id: string): Candidate | undefined {
    const effect = this.learned.findLast(({ pattern }) => pattern === id)?.effect;
    const kind = effect === "keeps failing" ? "check" : "rule";
    const failures = (kind === "rule" && this.groups.get(id)) || this.allGroups.get(id);
    return failures && { kind, pattern: this.describe(id, failures), failures, space: this.spaceOf(failures) };
  }

  /** Whether a learned rule already does all that this would. */
  isAnswered({ kind, pattern }: Candidate): boolean {
    const learned = this.learned.findLast((lesson) => lesson.pattern === pattern.id);
    return learned !== undefined && (kind === "rule" || learned.checked);
  }

  /** A rejection stands until the failure happens again. */
  isRejected({ pattern, failures }: Candidate): boolean {
    const lesson = this.lessons.findLast((each) => each.pattern === pattern.id);
    return lesson?.accepted === false && lesson.at >= lastOf(failures).timestamp;
  }

  private describe(id: string, failures: Group<Failure>): Pattern {
    const { category, message } = lastOf(failures).error;
    const learned = this.learned.findLast(({ pattern }) => pattern === id);
    const coverage = learned
      ? ({ preventability: 1, written: learned.file } as const)
      : this.guidanceOf(this.spaceOf(failures)).writings.coverageOf(category, message);
    return describePattern(id, failures, coverage);
  }

  private spaceOf(failures: Group<Failure>): string {
    const named = lastOf(failures).context?.space;
    return (
      [named, DEFAULT_SPACE, ...this.spaces].find((space) => space && this.spaces.includes(space)) ?? DEFAULT_SPACE
    );
  }

  /** People reword and rewrap rules, so any rule that still mentions the failure counts too. */
  private isInForce({ file, rule, pattern }: Lesson): boolean {
    const read = attempt(() => readText(this.root, file));
    if (!read.problem && read.value?.replace(/\s+/g, " ").includes(firstSentenceOf(rule))) return true;
    const failures = this.allGroups.get(pattern);
    if (!failures) return false;
    const { category, message } = lastOf(failures).error;
    return this.guidanceOf(this.spaceOf(failures)).writings.coverageOf(category, message).preventability === 1;
  }
}

/** `unsettled` are the proposed rules that no person has decided on. */
export function finishRetrospective(root: string) {
  const retro = new Retrospective(root);
  const { entries } = retro;
  const unsettled = retro.candidates().flatMap(({ kind, pattern }) => (kind === "rule" ? pattern.id : []));
  finishReview(root, entries);
  return { entries: entries.length, failures: countFailures(entries), unsettled };
}
