// What became of one stage, as one piece of work or unit by unit.
import { intentDir } from "../../core/layout.ts";
import type { Stage } from "../../core/model/graph.ts";
import type { ImportedProgress, ImportedStage, Written } from "../../core/model/imported.ts";
import type { Documents } from "../../core/workflow/intent.ts";
import { stepSlug } from "../../core/workflow/steps.ts";
import { notesOnCode, type Shelf, shelvesOf } from "./artifacts.ts";
import type { StageHistory } from "./history.ts";
import type { OldIntent } from "./old-intent.ts";
import type { Outcome } from "./trail-summary.ts";
import type { UnitProgress } from "./unit-progress.ts";

interface Source {
  root: string;
  old: OldIntent;
  documents: Documents;
}

interface Taken {
  listed: ImportedStage;
  progress: ImportedProgress[];
}

const GO_ON = "AI-DLC v2 began this stage. Go on from the files that it left, and ask nothing that they answer.";

/** `ours` is the stage as today's method has it, unless it is skipped. */
export function takeStage(
  source: Source,
  stage: StageHistory,
  ours: Stage | undefined,
  { units, done, current }: UnitProgress,
): Taken {
  const { root, old, documents } = source;
  const { slug, phase, mark } = stage;
  const listed = { slug, phase, current: slug === current || undefined };
  if (!ours) return { listed, progress: [] };
  if (ours.mode === "engine") {
    // For work that goes on, the engine describes the project afresh.
    const written = old.history.current ? undefined : { outputs: [] };
    return { listed: { ...listed, written }, progress: [{ stage: slug, status: "done", files: [] }] };
  }
  const shelves = shelvesOf(root, old.ref, stage, documents);
  // Code goes to its gate only by way of its checks.
  const canWait = (shelf?: Shelf) => !ours.edits_code && (shelf?.documents.length ?? 0) > 0;

  if (!ours.per_unit || units.length === 0) {
    const main = shelves.find((shelf) => shelf.documents.length > 0);
    const notes = ours.codebase && mark !== "pending" ? notesOnCode(root, old, documents) : [];
    const status = mark === "done" ? mark : mark === "waiting" && canWait(main) ? "waiting" : "pending";
    const others = [...shelves.filter((shelf) => shelf !== main).flatMap((shelf) => pathsOn(source, shelf)), ...notes];
    const { written, progress } = takeStep(source, stage, slug, status, main, others);
    return { listed: { ...listed, written }, progress };
  }

  const shelfOf = (unit: string) => shelves.find((shelf) => shelf.unit === unit);
  const isDone = (unit: string) => done.get(slug)?.includes(unit);
  const outcomeOf = (unit: string): Outcome => (stage.approval ? stage : (stage.units?.get(unit) ?? stage));
  // With every unit done only the stage's gate is left, and the last unit stands at it for them all.
  const last = listed.current && units.every(isDone) && units.findLast((unit) => !outcomeOf(unit).approval);
  const steps = units.map((unit) => {
    const atLast = canWait(shelfOf(unit)) ? "waiting" : "pending";
    const status = unit === last ? atLast : isDone(unit) ? "done" : "pending";
    return { unit, ...takeStep(source, outcomeOf(unit), stepSlug(slug, unit), status, shelfOf(unit), []) };
  });
  const written = steps.flatMap(({ unit, written }) => (written ? [[unit, written] as const] : []));
  const files = shelves.filter(({ unit = "" }) => !units.includes(unit)).flatMap((shelf) => pathsOn(source, shelf));
  return {
    listed: { ...listed, units: written.length > 0 ? Object.fromEntries(written) : undefined },
    progress: [
      ...(files.length > 0 ? [{ stage: slug, status: "pending" as const, files }] : []),
      ...steps.flatMap(({ progress }) => progress),
    ],
  };
}

const pathsOn = ({ old }: Source, shelf?: Shelf, names = [...(shelf?.questions ?? []), ...(shelf?.documents ?? [])]) =>
  names.map((name) => `${intentDir(old.ref)}/${shelf?.folder}/${name}`);

function takeStep(
  source: Source,
  { mark, note, approval }: Outcome,
  step: string,
  status: ImportedProgress["status"],
  shelf: Shelf | undefined,
  others: string[],
): { written?: Written; progress: ImportedProgress[] } {
  if (status === "pending") {
    const files = [...others, ...pathsOn(source, shelf)];
    const wishes = mark === "revising" && note && `The person asks: ${note}`;
    const revision = [files.length > 0 && GO_ON, wishes].filter(Boolean).join(" ");
    return { progress: revision ? [{ stage: step, status, files, revision }] : [] };
  }
  const outputs = shelf?.documents ?? [];
  const documents = pathsOn(source, shelf, outputs).map((path) => ({ path, digest: source.documents(path) ?? "" }));
  const files = [...others, ...pathsOn(source, shelf, shelf?.questions ?? [])];
  return {
    written: {
      outputs: approval && outputs.length === 0 && source.old.history.current ? undefined : outputs,
      folder: shelf?.folder,
      ungated: (status === "done" && !approval) || undefined,
      waiting: status === "waiting" || undefined,
    },
    progress: [{ stage: step, status, files, approval: approval && { ...approval, documents } }],
  };
}
