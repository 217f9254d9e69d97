import { digestOf } from "../../core/digest.ts";
import { WorkflowError } from "../../core/errors.ts";
import { signingKey } from "../../core/files/secrets.ts";
import type { Account } from "../../core/model/forge.ts";
import type { Stage } from "../../core/model/graph.ts";
import { type Claims, isTokenFor, signToken } from "../../core/token.ts";
import type { CommandOf } from "../../core/workflow/command.ts";
import { answersThreads, progressOf } from "../../core/workflow/intent.ts";
import type { WorkPosition } from "../../core/workflow/position.ts";
import { BAD_TOKEN, inactive } from "../../core/workflow/refusals.ts";
import { type Bundle, rulesOfStage } from "../../memory/rules/bundle.ts";
import type { IntentRecord } from "../records/record.ts";
import type { Call } from "./call.ts";

/** The stage that is open for work. A command that brings a token is refused if there is none. */
export function openWork(record: IntentRecord | undefined): [IntentRecord, WorkPosition] {
  if (record && record.intent.standing !== "active") throw new WorkflowError(inactive(record.intent));
  const position = record?.position;
  if (!record || position?.at !== "work") throw new WorkflowError(BAD_TOKEN);
  return [record, position];
}

/** The stage that is open for work, with its rules as they read now. */
export class StageWork {
  readonly bundle: Bundle;
  protected readonly key: Uint8Array;

  constructor(
    protected readonly call: Call,
    readonly record: IntentRecord,
    protected readonly position: WorkPosition,
  ) {
    this.bundle = rulesOfStage(call.root, position.stage);
    this.key = signingKey(call.root);
  }

  get stage(): Stage {
    return this.position.stage;
  }

  /** The command that a report token stands for. */
  async reportCommand(token: string): Promise<CommandOf<"Report">> {
    await this.check(token, this.reportClaims());
    return { type: "Report", ...this.attempt };
  }

  /** Refuses documents that break the stage's schemas or leave a review thread out. Returns the account of each thread. */
  async checkDocuments(): Promise<Account[] | undefined> {
    const { record, stage } = this;
    if (stage.schemas)
      await (await import("../method/output-schemas.ts")).checkOutputSchemas(record.root, record.ref, stage);
    return answersThreads(record.intent, stage) ? (await import("./threads.ts")).requireAccounts(record) : undefined;
  }

  accepts(reportToken: string): Promise<boolean> {
    return isTokenFor(this.key, this.reportClaims(), reportToken);
  }

  protected async check(token: string, claims: Claims): Promise<void> {
    if (!(await isTokenFor(this.key, claims, token))) throw new WorkflowError(BAD_TOKEN);
  }

  /** Call this before printing the directive, so that a crash never leaves the agent with one that the log lacks. */
  logDelivery({ apart }: { apart?: boolean } = {}): Promise<void> {
    const rules = this.bundle.files.map(({ path, digest }) => ({ path, digest }));
    return this.record.commit({ type: "Deliver", ...this.attempt, rules, apart });
  }

  reportToken(): Promise<string> {
    return signToken(this.key, this.reportClaims());
  }

  private get attempt() {
    return { stage: this.position.stage.slug, attempt: this.position.attempt, bundle: this.bundle.digest };
  }

  protected reportClaims(): Claims {
    const { intent } = this.record;
    const round = this.position.started ? progressOf(intent, this.stage.slug).review?.round : undefined;
    return { intent: intent.ref.id, ...this.attempt, state: "running", route: digestOf([intent.plan, round]) };
  }
}
