// One checkout with its agent and its person. Everything that they do passes here, where the invariants are held.
import { existsSync, readdirSync } from "node:fs";
import { expect } from "vitest";
import { Directive } from "../../core/model/directives.ts";
import { PROJECT_RULES } from "../support/checks.ts";
import { type Project, SPACE } from "../support/project.ts";
import { rulesIn, Session } from "../support/session.ts";

/** What every checkout of one walk shares. */
export class Story {
  /** All that happened, to be shown when a walk fails. */
  readonly lines: string[] = [];
  /** The questions that a person has answered, and those that were not reserved for one. */
  readonly answered = new Set<string>();
  readonly open = new Set<string>();
  calls = 0;
  moves = 0;
}

export class Seat {
  session: Session;
  /** The newest directive, and the command that printed it. */
  directive;
  command = ["next"];
  /** Every directive so far, whose tokens and ids a confused agent may use again. */
  readonly past = [];
  /** The question that this session last put to the person. */
  shown;
  /** The parts of the latest delivery, and the text of each rule file that this context has had. */
  private steering = [];
  private received = {};
  private sessions = 1;

  constructor(
    readonly project: Project,
    readonly story: Story,
    readonly name: string,
  ) {
    this.session = Session.started(project, name);
  }

  note(line) {
    this.story.lines.push(`${this.name}: ${line}`);
  }

  /** Runs one of the conductor's commands. */
  call(...args) {
    const { stdout, stderr, status } = this.session.cli(args);
    this.story.calls++;
    expect(stdout, stderr).toMatch(/^\{.*\}\n$/);
    const directive = JSON.parse(stdout);
    const { kind, code, topic, stage, unit, message, fix } = directive;
    this.note(
      `  aidlc ${args.join(" ")} → ${[code ?? topic ?? kind, stage, unit, message, fix].filter(Boolean).join(" ")}`,
    );
    Directive.parse(directive);
    expect(code).not.toBe("INTERNAL");
    expect(status).toBe(kind !== "error" ? 0 : code === "USAGE" ? 2 : 1);
    expect(Buffer.byteLength(stdout)).toBeLessThanOrEqual(kind === "error" ? 8000 : 28_672);

    if (kind === "load-steering") {
      this.steering = directive.part === 1 ? [directive] : [...this.steering, directive];
      Object.assign(this.received, rulesIn(this.steering));
    }
    if (kind === "run-stage") this.expectRulesReceived();
    if (kind === "ask" && directive.reserved) this.shown = directive;
    if (kind === "ask" && !directive.reserved) this.story.open.add(directive.id);
    this.past.push(directive);
    [this.directive, this.command] = [directive, args];
    return directive;
  }

  /** The person really decides the question that they were shown. */
  decide(option, how = "picker") {
    this.note(`  the person answers "${option}" (${how})`);
    if (this.shown) this.story.answered.add(this.shown.id);
    const { context } = how === "picker" ? this.session.pick(this.shown, option) : this.session.prompt(option);
    if (context) this.note(`  ${context}`);
  }

  /** The host starts a context: `compact` and `resume` keep the session, and the others begin a new one. */
  restart(source, unattended = false) {
    if (source === "clear" || source === "startup") {
      this.session = new Session(this.project, `${this.name}-${++this.sessions}`);
      this.shown = undefined;
    }
    this.received = {};
    this.session.hook("SessionStart", { source }, unattended ? { AIDLC_UNATTENDED: "1" } : {});
  }

  get intents() {
    const folder = this.project.path(`${SPACE}/intents`);
    const ids = existsSync(folder) ? readdirSync(folder) : [];
    return ids.filter((id) => existsSync(`${folder}/${id}/events`)).sort();
  }

  /** A line that a hand edit has spoilt is no event. */
  eventsOf(intent) {
    const lines = this.project.logFiles(intent).flatMap((file) => this.project.read(file).split("\n"));
    return lines.filter((line) => /^\{.*\}$/.test(line)).map((line) => JSON.parse(line));
  }

  expectNoApprovalThatNobodyGave() {
    const { answered, open } = this.story;
    const isGiven = ({ type, id, accepted, verdict }) => {
      if (verdict.via !== "agent") return answered.has(id);
      // The agent may leave things as they are. For stale work that means doing it again.
      return type === "ProposalSettled" && (open.has(id) || accepted === id.startsWith("stale-"));
    };
    const verdicts = this.intents
      .flatMap((intent) => this.eventsOf(intent))
      .filter(({ type }) => type === "GateApproved" || type === "ProposalSettled");
    expect(verdicts.filter((event) => !isGiven(event))).toEqual([]);
  }

  private expectRulesReceived() {
    const received = this.received[PROJECT_RULES];
    const text = this.project.read(PROJECT_RULES);
    if (text.includes("```check")) expect(received, "a stage starts only with its rules as they read now").toBe(text);
  }
}
