// A rebase or an edited check leaves the work as it was, and its claims outdated. That needs no turn of the agent's.
import { summarizeCode } from "../../core/changes/ownership.ts";
import type { FilePatch } from "../../core/changes/patch.ts";
import { areChecksAwaited, type CurrentState, claimsOf } from "../../core/checks/claims.ts";
import { attempt } from "../../core/errors.ts";
import { KIB } from "../../core/limits.ts";
import type { Ask } from "../../core/model/directives.ts";
import type { Stage } from "../../core/model/graph.ts";
import { clip } from "../../core/text/wire.ts";
import { progressOf } from "../../core/workflow/intent.ts";
import type { GatePosition } from "../../core/workflow/position.ts";
import { rulesOfStage } from "../../memory/rules/bundle.ts";
import { digestOfCheck } from "../../memory/rules/kinds.ts";
import { checksInForce } from "../checks/in-force.ts";
import type { StageOptions } from "../checks/stage-checks.ts";
import type { IntentRecord } from "../records/record.ts";

export async function needsRerun(
  { root, intent }: IntentRecord,
  stage: Stage,
  patches: FilePatch[] | undefined,
  present: CurrentState,
): Promise<boolean> {
  const { report } = progressOf(intent, stage.slug);
  if (!report || !areChecksAwaited(intent, stage)) return false;
  // An edit to the work itself sends the stage back to the agent.
  if (patches && report.patch_id && report.patch_id !== summarizeCode(patches).patch_id) return false;
  const claims = claimsOf(intent, [stage], present);
  if (claims.some(({ state }) => state === "outdated")) return true;

  // A rule file that cannot be read is for the next stage to refuse. It must not keep a person from deciding.
  const rules = attempt(() => rulesOfStage(root, stage)).value?.files ?? [];
  const checks = await checksInForce(root, rules, { thorough: false }).catch(() => []);
  return checks.some(
    (each) =>
      !claims.some(({ rule_file, check }) => rule_file === each.file && (!check || check === digestOfCheck(each))),
  );
}

/** Returns the question that has to be answered first, if there is one. Checks that now fail reopen the stage. */
export async function rerunChecks(
  record: IntentRecord,
  { stage, attempt }: GatePosition,
  options: StageOptions,
): Promise<Ask | undefined> {
  const { prove } = await import("./proof.ts");
  const proof = await prove(record, stage, rulesOfStage(record.root, stage), options);
  if ("kind" in proof) return proof;
  const cause = clip(proof.findings.map(({ message }) => message).join(" "), KIB);
  const outcome = cause ? { cause } : { checks: proof.results, patchId: proof.patchId };
  await record.commit({ type: "Recheck", stage: stage.slug, attempt, ...outcome });
  return undefined;
}
