// What an audit trail says became of an intent, by itself.
import { nameIn, namesIn } from "./markdown.ts";
import type { Mark } from "./state-file.ts";
import type { TrailEvent } from "./trail.ts";

/** Of a stage, or of one unit's part in it. */
export interface Outcome {
  mark?: Mark;
  approval?: { at: string; by: string | null };
  /** Why it was skipped, or what the person wanted changed. */
  note?: string;
}

export interface StageSummary extends Outcome {
  /** Absent while the trail has said nothing that bears on its units. */
  units?: ReadonlyMap<string, Outcome>;
}

export interface AuditTrailSummary {
  request?: string;
  scope?: string;
  depth?: string;
  standing?: "active" | "parked" | "abandoned";
  completed: boolean;
  /** The stage that it speaks of last. */
  latest?: string;
  stages: Map<string, StageSummary>;
  /** The stages that a change of plan took in or out. */
  inScope: Map<string, boolean>;
}

/** `order` is the intent's stages, which tells what a jump back undoes. */
export function summarizeAuditTrail(trail: readonly TrailEvent[], order: readonly string[]): AuditTrailSummary {
  const summary: AuditTrailSummary = { completed: false, stages: new Map(), inScope: new Map() };
  for (const event of withoutSelfApprovals(trail)) {
    hearOfWorkflow(summary, event, order);
    const unit = nameIn(event.fields.get("unit") ?? event.fields.get("unit name"));
    if (unit) hearOfUnit(summary, event, unit);
    const slug = unit ? undefined : nameIn(event.fields.get("stage"));
    const after = slug && afterStageEvent(summary.stages.get(slug) ?? {}, event);
    if (!after) continue;
    summary.stages.set(slug, after);
    summary.latest = slug;
    if (after.mark === "done" || after.mark === "skipped") continue;
    summary.completed = false;
    summary.standing &&= "active";
  }
  return summary;
}

/** In its autonomous mode AI-DLC v2 passes gates by itself. The work is then done, but no person approved it. */
function withoutSelfApprovals(trail: readonly TrailEvent[]): TrailEvent[] {
  let isAutonomous = false;
  return trail.map((event) => {
    const { type, fields } = event;
    if (type === "autonomy_mode_set") isAutonomous = nameIn(fields.get("mode")) === "autonomous";
    if (type !== "gate_approved") return event;
    const reply = fields.get("user input");
    const isOwn =
      nameIn(fields.get("autonomous")) === "true" ||
      (reply ? /^auto(?:nomous|matic)?(?:ally|ly)?\b/i.test(reply) : isAutonomous);
    return isOwn ? { ...event, type: "stage_completed" } : event;
  });
}

const STANDINGS: Record<string, AuditTrailSummary["standing"]> = {
  workflow_parked: "parked",
  workflow_unparked: "active",
  workflow_archived: "abandoned",
  workflow_unarchived: "active",
};

function hearOfWorkflow(summary: AuditTrailSummary, { type, fields }: TrailEvent, order: readonly string[]): void {
  if (Object.hasOwn(STANDINGS, type)) summary.standing = STANDINGS[type];
  switch (type) {
    case "workflow_started":
      summary.request = fields.get("request");
      summary.scope = nameIn(fields.get("scope"));
      break;
    case "workflow_completed":
      summary.completed = true;
      break;
    case "scope_changed":
      summary.scope = nameIn(fields.get("new scope"));
      summary.depth = nameIn(fields.get("depth"));
      summary.inScope.clear();
      break;
    case "depth_changed":
      summary.depth = nameIn(fields.get("new depth"));
      break;
    case "recomposed":
      for (const slug of namesIn(fields.get("stages skipped"))) summary.inScope.set(slug, false);
      for (const slug of namesIn(fields.get("stages added"))) summary.inScope.set(slug, true);
      break;
    case "stage_jumped": {
      const [target = "", direction] = [nameIn(fields.get("target")), nameIn(fields.get("direction"))];
      if (!order.includes(target)) break;
      const undone =
        direction === "backward" ? order.slice(order.indexOf(target)) : direction === "redo" ? [target] : [];
      for (const slug of undone) {
        if (slug === target || summary.stages.has(slug))
          summary.stages.set(slug, { mark: "pending", units: new Map() });
      }
      summary.latest = target;
      summary.completed = false;
    }
  }
}

function afterStageEvent(before: StageSummary, { type, at, fields }: TrailEvent): StageSummary | undefined {
  const { units } = before;
  // A row that was filled in afterwards tells of the way to an approval, and undoes none.
  if (before.approval && nameIn(fields.get("recovered")) === "true" && type !== "gate_approved") return undefined;
  switch (type) {
    case "stage_started":
      return { mark: "running", units };
    case "stage_awaiting_approval":
      return { mark: "waiting", units };
    case "gate_rejected":
    case "stage_revising":
      return { mark: "revising", note: fields.get("feedback") || before.note, units: new Map() };
    case "gate_approved":
      return { mark: "done", units, approval: { at, by: fields.get("git name") || null } };
    case "stage_completed":
      return { mark: "done", units, approval: before.approval };
    case "stage_skipped":
      return { mark: "skipped", note: fields.get("reason") };
    default:
      return undefined;
  }
}

/** A unit's rows, by the row that says the same of a stage. */
const LIKE_A_STAGE = new Map([
  ["unit_started", "stage_started"],
  ["unit_completed", "stage_completed"],
  ["stage_completed", "stage_completed"],
  ["unit_skipped", "stage_completed"],
  ["swarm_unit_converged", "stage_completed"],
  ["gate_approved", "gate_approved"],
  ["gate_rejected", "gate_rejected"],
]);

function hearOfUnit({ stages }: AuditTrailSummary, event: TrailEvent, unit: string): void {
  const { fields } = event;
  const type = LIKE_A_STAGE.get(event.type);
  if (!type) return;
  // One gate may answer for several stages. Older releases name none for a swarm, which only writes code.
  for (const slug of namesIn(fields.get("gate stages") ?? fields.get("stage") ?? "code-generation")) {
    const { units, ...before } = stages.get(slug) ?? {};
    const after = afterStageEvent(units?.get(unit) ?? {}, { ...event, type });
    if (after) stages.set(slug, { ...before, units: new Map(units).set(unit, after) });
  }
}
