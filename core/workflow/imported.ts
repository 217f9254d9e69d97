// How what an intent brought from AI-DLC v2 becomes its state.
import type { Plan } from "../model/events.ts";
import type { Stage } from "../model/graph.ts";
import type { Imported, ImportedProgress, Written } from "../model/imported.ts";
import type { Intent, Progress } from "./intent.ts";
import { stageOfStep } from "./steps.ts";

/** The imported state comes from an intent's first event only, so that no later event can bring in an approval. */
export function stateAtImport(imported: Imported): Pick<Intent, "imported" | "progress" | "unitGates"> {
  const progress = Object.fromEntries(imported.progress.map((each) => [each.stage, progressFrom(each)]));
  const isPastFirstSlice = imported.progress.some(({ stage, status }) => stage.includes("@") && status !== "pending");
  return { imported, progress, unitGates: isPastFirstSlice ? "each" : undefined };
}

function progressFrom({ stage, status, revision, approval }: ImportedProgress): Progress {
  if (status === "pending") return { status, attempt: 0, revision };
  return {
    status,
    attempt: 1,
    approval: approval && {
      type: "GateApproved",
      stage,
      attempt: 1,
      id: `imported-${stage}`,
      documents: approval.documents,
      patch_id: null,
      verdict: { via: "imported", by: approval.by },
    },
  };
}

export const withImportedOutputs = (stage: Stage, { outputs = stage.outputs, folder, ungated }: Written): Stage => ({
  ...stage,
  outputs,
  folder,
  gate: !ungated && stage.mode !== "engine",
});

/**
 * AI-DLC v2 takes a stage through every unit and then asks once, where we take a unit through every stage. So the
 * steps that it finished come first, then the rest of its current stage, whose first gate shows what no one approved.
 */
export function inImportedOrder({ route: { imported } }: Plan, steps: Stage[]): Stage[] {
  if (!imported?.some(({ units }) => units)) return steps;
  let row = 0;
  const ranked = steps.map((step) => {
    if (step.unit === undefined) return { step, row: ++row, rank: 0 };
    const { units = {}, current } = imported.find(({ slug }) => slug === stageOfStep(step.slug)) ?? {};
    const written = Object.hasOwn(units, step.unit) ? units[step.unit] : undefined;
    const rank = written?.ungated ? 2 : written && !written.waiting ? 1 : current ? 3 : 4;
    return { step: written ? withImportedOutputs(step, written) : step, row, rank };
  });
  return ranked
    .sort((a, b) => a.row - b.row || a.rank - b.rank)
    .map(({ step, rank }, index) =>
      rank > 2 && ranked[index - 1]?.rank === 2 ? { ...step, gate: true, gatesAll: true } : step,
    );
}

/** What AI-DLC v2 left for a step, beside its outputs. */
export const filesLeftFor = ({ imported }: Intent, { slug }: Stage): string[] =>
  imported?.progress.flatMap(({ stage, files }) => (stage === slug || stage === stageOfStep(slug) ? files : [])) ?? [];

export const importedApprovals = ({ progress }: Intent): string[] =>
  Object.keys(progress).filter((slug) => progress[slug]?.approval?.verdict.via === "imported");
