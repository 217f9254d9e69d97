// Where an intent stands, from its state file and its audit trail. The trail wins wherever it speaks.
import type { Phase } from "../../core/model/graph.ts";
import { nameIn } from "./markdown.ts";
import type { Mark, StageRow, StateFile } from "./state-file.ts";
import type { TrailEvent } from "./trail.ts";
import { type AuditTrailSummary, type StageSummary, summarizeAuditTrail } from "./trail-summary.ts";

export interface StageHistory extends StageSummary {
  slug: string;
  phase: Phase;
  mark: Mark;
  inScope: boolean;
}

export interface History {
  scope: string | undefined;
  depth: string | undefined;
  request: string | undefined;
  standing: "active" | "parked" | "abandoned";
  stages: StageHistory[];
  /** The stage to resume at, unless it is finished. */
  current: string | undefined;
  /** What the state file said that the trail overruled. */
  overruled: string[];
}

const isOpen = ({ mark }: { mark: Mark }) => mark !== "done" && mark !== "skipped";

export function historyOf(state: StateFile, trail: readonly TrailEvent[], phaseOf: PhaseOf): History {
  const rows = withUnlisted(state.rows, trail, phaseOf);
  const summary = summarizeAuditTrail(
    trail,
    rows.map(({ slug }) => slug),
  );
  const told = rows.map((row) => asTold(row, summary));
  const at = resumePoint(told, state, summary);
  const isTrailOpen = told[at]?.slug === summary.latest;

  const stages = told.map((stage, index): StageHistory => {
    const row = rows[index] as StageRow;
    // The trail stops at an open stage, so it contradicts a tick further on.
    if (index > at && isTrailOpen && stage.mark === "done" && !summary.stages.get(stage.slug)?.mark)
      return { ...stage, mark: "pending" };
    if (index >= at || !isOpen(stage)) return stage;
    // The work went past it, and the row that closed it may be in a shard that was never committed.
    if (row.mark === "done" || stage.phase === "initialization") return { ...stage, mark: "done", note: undefined };
    return { ...stage, mark: "skipped", note: "the work went on without it" };
  });
  const current = stages[at]?.slug;
  const overruled = stages.flatMap(({ slug, mark, inScope }, index) => {
    const stated = rows[index]?.mark;
    return inScope && stated !== mark && summary.latest ? `${slug} is ${mark}, not ${stated}` : [];
  });
  return {
    scope: summary.scope ?? nameIn(state.fields.get("scope")),
    depth: summary.depth ?? nameIn(state.fields.get("depth")),
    request: summary.request,
    standing: current ? (summary.standing ?? statedStanding(state, current)) : "active",
    stages,
    current,
    overruled,
  };
}

type PhaseOf = (slug: string) => Phase | undefined;

/** The rows, each with a phase, and with any stage that ran although its row was lost. */
function withUnlisted(listed: StageRow[], trail: readonly TrailEvent[], phaseOf: PhaseOf) {
  const rows = [...listed];
  let previous = -1;
  for (const { type, fields } of trail) {
    const slug = nameIn(fields.get("stage"));
    if (!slug || !["stage_started", "stage_completed", "gate_approved"].includes(type)) continue;
    const index = rows.findIndex((row) => row.slug === slug);
    if (index >= 0) previous = index;
    else if (phaseOf(slug))
      rows.splice(++previous, 0, { slug, phase: undefined, mark: "pending", inScope: true, unitsDone: [] });
  }
  let phase: Phase = "ideation";
  return rows.map((row) => {
    phase = phaseOf(row.slug) ?? row.phase ?? (phase === "initialization" ? "ideation" : phase);
    return { ...row, phase };
  });
}

function asTold(row: StageRow & { phase: Phase }, summary: AuditTrailSummary): StageHistory {
  const { slug, phase, unitsDone } = row;
  const told = summary.stages.get(slug);
  const mark = told?.mark ?? row.mark;
  const isUnderWay = slug === summary.latest && mark !== "skipped";
  const inScope = mark === "done" || (summary.inScope.get(slug) ?? (row.inScope || isUnderWay));
  if (!inScope)
    return { slug, phase, inScope, mark: "skipped", note: told?.mark === "skipped" ? told.note : undefined };
  const ticked = unitsDone.length > 0 ? new Map(unitsDone.map((unit) => [unit, { mark: "done" as const }])) : undefined;
  return { ...told, slug, phase, inScope, mark, units: told?.units ?? ticked };
}

/** The index of the stage to resume at; past the last if there is none. */
function resumePoint(stages: StageHistory[], { fields }: StateFile, { completed, latest }: AuditTrailSummary): number {
  const indexOf = (slug: string | undefined) => stages.findIndex((stage) => stage.slug === slug);
  const last = stages[indexOf(latest)];
  if (completed || (nameIn(fields.get("status")) === "completed" && !(last && isOpen(last)))) return stages.length;
  const from = indexOf(last ? latest : nameIn(fields.get("current stage")));
  const canResume = (stage: StageHistory) => isOpen(stage) && stage.phase !== "initialization";
  const candidates = [
    stages.findIndex((stage, index) => index >= from && canResume(stage)),
    stages.findIndex(canResume),
  ];
  return candidates.find((index) => index >= 0) ?? stages.length;
}

function statedStanding({ fields }: StateFile, current: string): History["standing"] {
  if (nameIn(fields.get("status")) === "archived") return "abandoned";
  // The mark is often left behind when the work goes on.
  const isParked =
    /\d/.test(fields.get("parked") ?? "") && (nameIn(fields.get("parked at stage")) ?? current) === current;
  return isParked ? "parked" : "active";
}
