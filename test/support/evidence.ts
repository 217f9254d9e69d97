import { trusting } from "./checks.ts";
import { Session } from "./session.ts";

/** An intent whose reports go through the question of trust and any `wait`, to what the engine makes of the work. */
export class Work {
  readonly session: Session;
  stage;

  constructor(
    readonly project,
    scope,
    request?,
  ) {
    this.session = Session.started(project);
    this.stage = this.session.begin(scope, request);
  }

  settled(directive) {
    if (directive.kind === "wait") return this.settled(this.session.next());
    return directive.topic === "trust" ? this.settled(trusting(this.session, directive)) : directive;
  }

  report(files = {}, text?) {
    this.project.write(files);
    return this.settled(this.session.finish(this.stage, text));
  }

  /** The agent asks for a waiver of what is open, and the person gives it. */
  waive(reason = "It is meant.") {
    const ask = this.settled(this.session.call("report", this.stage.report_token, "--waive", reason));
    this.session.pick(ask, "Approve");
    return this.settled(this.session.next());
  }

  approve() {
    this.stage = this.settled(this.session.approve());
    return this.stage;
  }

  revise(...args) {
    this.stage = this.session.follow(this.session.call("revise", "--note", "Again.", ...args));
    return this.stage;
  }
}

/** What a refusal, or `check --json`, finds. Anything else is shown whole, so that a failing test says what came. */
export const codesOf = (outcome) =>
  outcome.findings ? [...new Set(outcome.findings.map(({ code }) => code))] : outcome;
