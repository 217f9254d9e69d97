// Everything reserved for a person is an `ask`, and every way of hearing the person ends here.
import { areChecksAwaited } from "../../core/checks/claims.ts";
import { WorkflowError } from "../../core/errors.ts";
import type { IntentRef } from "../../core/layout.ts";
import { isConsent } from "../../core/model/ask.ts";
import type { Ask } from "../../core/model/directives.ts";
import type { Verdict } from "../../core/model/events.ts";
import { type Intent, progressOf } from "../../core/workflow/intent.ts";
import { notAsked } from "../../core/workflow/refusals.ts";
import { stepSlug } from "../../core/workflow/steps.ts";
import { hasReachedUnits } from "../../core/workflow/units.ts";
import { IntentRecord } from "../records/record.ts";
import { activityAt } from "./activity.ts";

/** False once it is answered, set aside or off this branch, so that a reply meant for something else is left alone. */
export async function awaitsAnswer(root: string, ref: IntentRef | undefined, ask: Ask): Promise<boolean> {
  if (isConsent(ask))
    return (await import("../records/consents.ts")).openConsents(root).some(({ id }) => id === ask.id);
  const intent = ref && new IntentRecord(root, ref).salvaged;
  return intent?.standing === "active" && !isAnswered(intent, ask);
}

/** At a terminal or in the dashboard, while the session that asked still waits. */
function isAnswered(intent: Intent, { id, topic, stage = "", unit }: Ask): boolean {
  if (topic !== "gate") return intent.proposal?.id !== id;
  const { approval, shown, status } = progressOf(intent, stepSlug(stage, unit));
  // By the latest showing, since an edit at the gate gives it another id.
  return (status === "done" && approval !== undefined && approval.id === shown?.id) || status === "pending";
}

export async function settleAsk(
  root: string,
  ref: IntentRef | undefined,
  ask: Ask,
  accepted: boolean,
  verdict: Verdict,
): Promise<void> {
  if (isConsent(ask)) return (await import("./consent.ts")).settleConsent(root, ask.id, accepted, verdict);
  if (!ref) throw new WorkflowError(notAsked(ask.id));
  const record = new IntentRecord(root, ref);
  const message = accepted && (await changeSinceAsked(record, ask));
  if (message) throw new WorkflowError({ ...notAsked(ask.id), message });
  await record.commit({ type: "Settle", id: ask.id, accepted, verdict });
  await keepOwnEdits(record, ask);
  await strikeUnits(record);
}

/** At once, since a terminal or the dashboard may go on to a unit's gate with no step of the agent's between. */
async function strikeUnits(record: IntentRecord): Promise<void> {
  const { intent, documents } = record;
  const isEdited = intent.units?.sources.some(({ path, digest }) => (documents(path) ?? "") !== digest);
  if (!isEdited || !hasReachedUnits(intent, record.openSteps)) return;
  try {
    await (await import("../units/plan.ts")).planUnits(record);
  } catch (error) {
    // The answer is on record. A faulty `units:` block is for the next step to tell.
    if (!(error instanceof WorkflowError)) throw error;
  }
}

/** The gate kept the texts that it showed. What the person then changed is kept too, to compare a later edit with. */
async function keepOwnEdits({ root, intent }: IntentRecord, ask: Ask): Promise<void> {
  const { approval, shown } = Object.values(intent.progress).find((each) => each.approval?.id === ask.id) ?? {};
  const edited = approval?.documents.filter(
    ({ digest }) => !shown?.subject.documents.some((each) => each.digest === digest),
  );
  if (edited?.length) (await import("../trace/versions.ts")).keepTexts(root, edited);
}

/** With no check's pass to void and no agent's call since the showing, an approval costs the hook no look at git. */
async function changeSinceAsked(record: IntentRecord, ask: Ask): Promise<string | undefined> {
  const { root, ref, intent, position } = record;
  const checked = position.at === "gate" && areChecksAwaited(intent, position.stage) ? position.stage : undefined;
  const checkedPatch = checked && progressOf(intent, checked.slug).report?.patch_id;
  const shownCode = progressOf(intent, stepSlug(ask.stage ?? "", ask.unit)).shown?.subject.code;
  const patchId = checkedPatch ?? (shownCode && activityAt(root, ref, ask.id) ? shownCode.patch_id : undefined);
  if (!patchId) return undefined;

  const { comparisonOf } = await import("../../core/files/changes.ts");
  const { summarizeCode } = await import("../../core/changes/ownership.ts");
  const { patches, look } = (await comparisonOf(root, intent)) ?? {};
  if (patches && summarizeCode(patches).patch_id !== patchId)
    return `The code has changed since ${checkedPatch ? "its checks ran" : "it was shown"}.`;
  if (!checked) return undefined;
  const claims = await (await import("../checks/present.ts")).claimsNow(record, [checked], look);
  const isOutdated = claims.some(
    ({ state, was }) => state === "outdated" && was !== "not-applicable" && was !== "did-not-run",
  );
  return isOutdated ? "The code around this work, or a check, has changed since its checks ran." : undefined;
}
