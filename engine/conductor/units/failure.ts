// The question about a unit that could not be merged. It is asked once no other unit can go on.

import { digestOf } from "../../../core/digest.ts";
import { WorkflowError } from "../../../core/errors.ts";
import { intentLanguage, listIn, wording } from "../../../core/language.ts";
import type { Ask } from "../../../core/model/directives.ts";
import { progressOf } from "../../../core/workflow/intent.ts";
import { notAsked } from "../../../core/workflow/refusals.ts";
import { planWithout } from "../../../core/workflow/replan.ts";
import { namesOf, skippedUnits, stepSlug } from "../../../core/workflow/steps.ts";
import { dropQuestion } from "../../../memory/sessions/session.ts";
import type { IntentRecord } from "../../records/record.ts";
import { askInSession, type Call } from "../call.ts";
import { StageWork } from "../stage-work.ts";
import { type UnitStep, unitsInWorktrees } from "./wave.ts";

const WORDS = wording(
  {
    ask: (blocked: string) => `${blocked && `Waiting for it: ${blocked}. `}What should become of it?`,
    retry: "A sub-agent goes on from its work so far, and is told what went wrong.",
    takeOver: (path: string) => `The person finishes it in ${path}.`,
    skip: "It is left out, with the units that depend on it, once the person confirms. Its worktree stays.",
    yours: (unit: string, path: string) =>
      `"${unit}" is yours to finish in ${path}. Then go on with the workflow, which checks and merges it.`,
    reason: "it could not be merged",
  },
  {
    ask: (blocked) => `${blocked && `これを待っているユニット: ${blocked}。`}どうしますか？`,
    retry: "サブエージェントが、失敗の内容をふまえて作業の続きをします。",
    takeOver: (path) => `${path} で、人が仕上げます。`,
    skip: "確認のうえで、依存するユニットとともに省きます。worktree は残ります。",
    yours: (unit, path) =>
      `「${unit}」を ${path} で仕上げてください。そのあとワークフローを再開すると、チェックしてマージします。`,
    reason: "マージできなかったため",
  },
);

const MOST_RETRIES = 2;

const without = ({ intent }: IntentRecord, unit: string) =>
  planWithout(intent.plan, stepSlug("", unit), WORDS[intentLanguage(intent)].reason);

export function askAboutFailure(call: Call, record: IntentRecord, { position, worktree }: UnitStep): Ask {
  const { intent } = record;
  const { failure, retries = 0 } = progressOf(intent, position.stage.slug);
  const language = intentLanguage(intent);
  const words = WORDS[language];
  const units = intent.units?.units ?? [];
  const gone = skippedUnits(intent.plan, units);
  const blocked = [...skippedUnits(without(record, worktree.unit), units).keys()].filter(
    (name) => name !== worktree.unit && !gone.has(name),
  );
  return askInSession(call, {
    kind: "ask",
    id: `unit-failed-${digestOf([position.stage.slug, position.attempt, retries, failure], 6)}`,
    topic: "unit-failed",
    question: `${failure}\n${words.ask(listIn(language, blocked, 10))}`,
    // An unattended run takes the first option, so after a few retries that must be something else.
    options: retries < MOST_RETRIES ? ["retry", "take over", "skip"] : ["take over", "retry", "skip"],
    details: { retry: words.retry, "take over": words.takeOver(worktree.path), skip: words.skip },
    reserved: false,
    ...namesOf(position.stage),
  });
}

/** Gives nothing if the caller is to go on with the current step. */
export async function answerFailure(call: Call, record: IntentRecord, ask: Ask, option: string) {
  const stage = stepSlug(ask.stage ?? "", ask.unit);
  const unitStep = unitsInWorktrees(record).find(({ position }) => position.stage.slug === stage);
  if (!unitStep) throw new WorkflowError(notAsked(ask.id));
  const { position, worktree } = unitStep;
  if (option === "take over") {
    worktree.create();
    worktree.note({ report: { token: await new StageWork(call, record, position).reportToken() } });
    dropQuestion(call.session);
    return {
      kind: "print" as const,
      message: WORDS[intentLanguage(record.intent)].yours(worktree.unit, worktree.path),
    };
  }
  await record.commit(
    option === "retry"
      ? { type: "RetryUnit", stage }
      : { type: "Propose", proposal: { topic: "replan", plan: without(record, worktree.unit) } },
  );
  return undefined;
}
