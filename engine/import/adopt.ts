// Turns an intent of AI-DLC v2 into the start of a log of ours.

import { recordOrigin } from "../../core/files/changes.ts";
import { gitIdentity } from "../../core/files/git.ts";
import { commitOf } from "../../core/files/refs.ts";
import { repositoryOf } from "../../core/files/root.ts";
import { checkoutId } from "../../core/files/secrets.ts";
import { forkPoint } from "../../core/files/trunk.ts";
import { createFile } from "../../core/files/write.ts";
import { outputsOf } from "../../core/layout.ts";
import type { EventOf, IntentEvent, Origin } from "../../core/model/events.ts";
import { noteRulesAtStart } from "../checks/weakened.ts";
import { describeWorkspace, type Workspace } from "../method/workspace.ts";
import { IntentRecord } from "../records/record.ts";
import { type Adoption, unitsPlanned } from "./adoption.ts";
import type { OldIntent } from "./old-intent.ts";

const STANDING_EVENTS: Record<OldIntent["history"]["standing"], IntentEvent[]> = {
  active: [],
  parked: [{ type: "IntentParked" }],
  abandoned: [{ type: "IntentAbandoned" }],
};

export async function adopt(root: string, adoption: Adoption, workspace: () => Workspace): Promise<void> {
  const { old, plan, progress } = adoption;
  const { ref, request, version, history } = old;
  const mechanical = plan.graph.stages.filter(({ mode }) => mode === "engine");
  for (const path of mechanical.flatMap((stage) => outputsOf(ref, stage)))
    createFile(root, path, describeWorkspace(workspace()));
  const performed = (): IntentEvent => ({
    type: "StagesPerformed",
    stages: mechanical.map(({ slug }) => slug),
    facts: { packages: [...workspace().packages.keys()], provider: workspace().provider },
  });
  const started: EventOf<"IntentStarted"> = {
    type: "IntentStarted",
    request,
    plan,
    origin: await originOf(root, adoption),
    rules: noteRulesAtStart(root, plan.graph),
    by: gitIdentity(root),
    imported: { from: "AI-DLC v2", state_version: version, progress },
  };
  // Only now, since the description of the project is one of the documents that units rest on.
  const units = adoption.units.length > 0 && (await unitsPlanned(root, adoption));
  const rest = history.current ? [performed(), ...STANDING_EVENTS[history.standing]] : [];
  await new IntentRecord(root, ref).start([started, ...(units ? [units] : []), ...rest]);
}

/** Code that was begun and never approved must reach a gate, so it is not set aside as what differed at the start. */
async function originOf(root: string, { old, plan }: Adoption): Promise<Origin | null> {
  const { ref, history } = old;
  const repository = repositoryOf(root);
  if (!repository) return null;
  const hasUnseenCode = history.stages.some(
    ({ slug, mark, approval, units }) =>
      (mark !== "pending" || units) &&
      !approval &&
      plan.graph.stages.some((stage) => stage.slug === slug && stage.edits_code),
  );
  if (history.current && !hasUnseenCode) return recordOrigin(root, ref, plan.settings.trunk);
  const base = (await forkPoint(repository, plan.settings.trunk)) ?? (await commitOf(repository, "HEAD")) ?? null;
  return { base, baseline: null, checkout: checkoutId(root) };
}
