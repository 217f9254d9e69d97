// `aidlc report`: the agent says that a stage is done, and the engine checks its outputs and runs its checks.
import { isShared } from "../../core/files/root.ts";
import { UNITS_STAGE } from "../../core/layout.ts";
import type { Directive } from "../../core/model/directives.ts";
import type { Stage } from "../../core/model/graph.ts";
import type { Report } from "../../core/model/session.ts";
import { hasUnitsInWorktrees } from "../../core/workflow/units.ts";
import { dropReport, holdReport } from "../../memory/sessions/session.ts";
import type { IntentRecord } from "../records/record.ts";
import { askInSession, type Call } from "./call.ts";
import { proposeWaiver, prove, refusal, waitFor } from "./proof.ts";
import { checkDelta } from "./stage-spec.ts";
import { openWork, StageWork } from "./stage-work.ts";
import { currentStep, stageQuestion } from "./step.ts";

/** While it waits for a command or a person, the report stays in the session, and `aidlc next` takes it up again. */
export async function report(
  call: Call,
  record: IntentRecord | undefined,
  { token, waive, afresh }: Report,
): Promise<Directive> {
  dropReport(call.session);
  if (record && isShared(call.root)) await (await import("../records/turns.ts")).takeTurn(record, "reports");
  if (record && hasUnitsInWorktrees(record.intent)) {
    const { mergeUnit, unitReportedBy } = await import("./units/merge.ts");
    const unit = await unitReportedBy(call, record, token);
    if (unit) return (await mergeUnit(call, record, unit, { token, waive, afresh })) ?? currentStep(call, record);
  }
  if (record?.position.at === "review") {
    await (await import("./review.ts")).reportReview(call, record, record.position, token);
    return currentStep(call, record);
  }
  const work = new StageWork(call, ...openWork(record));
  const { stage } = work;
  const command = await work.reportCommand(token);
  // After a compaction the agent has worked without the rules, so they are sent again before the report counts.
  if (call.session.lostRules) return currentStep(call, work.record);
  const question = await stageQuestion(call, work.record);
  if (question) return question;
  work.record.dryRun(command);
  if (stage.slug === UNITS_STAGE) await (await import("../units/plan.ts")).slicesOf(work.record);
  const accounts = await work.checkDocuments();
  const delta = await checkDelta(call, work.record, stage);

  try {
    const proof = await prove(work.record, stage, work.bundle, {
      unattended: call.session.unattended,
      afresh,
      retired: delta?.retired,
    });
    if ("kind" in proof) {
      holdReport(call.session, { token, waive });
      return askInSession(call, proof);
    }
    if (proof.findings.length === 0) {
      await delta?.note();
      await work.record.commit({ ...command, checks: proof.results, patchId: proof.patchId, accounts });
      return (await afterStage(call, work.record, stage)) ?? currentStep(call, work.record);
    }
    if (!waive || call.session.unattended) throw refusal(work, proof.findings, token, call.session.unattended);
    await proposeWaiver(work.record, proof.findings, waive);
    holdReport(call.session, { token });
    return currentStep(call, work.record);
  } catch (error) {
    const wait = waitFor(error);
    holdReport(call.session, { token, waive });
    return wait;
  }
}

/** What some stages produce beyond their documents: the plan of units, notes on the code, or proposed rules. */
async function afterStage(call: Call, record: IntentRecord, stage: Stage): Promise<Directive | undefined> {
  if (stage.slug === UNITS_STAGE && !record.intent.units) await (await import("../units/plan.ts")).planUnits(record);
  if (stage.unit) await (await import("./units/wave.ts")).noteUnitsCode(record, stage);
  if (stage.codebase) (await import("../method/survey.ts")).stampNotes(call.root, record.ref.space);
  if (!stage.proposes_rules || call.session.unattended) return undefined;
  const ask = (await import("../method/proposed-rules.ts")).askProposedRules(record, stage);
  return ask && askInSession(call, ask);
}
