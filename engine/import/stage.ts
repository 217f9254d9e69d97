// Converts the files and the progress that AI-DLC v2 left for each stage.
import { attempt } from "../../core/errors.ts";
import { listFolder } from "../../core/files/read.ts";
import { foldersAmong } from "../../core/files/walk.ts";
import { type IntentRef, intentDir, spaceDir } from "../../core/layout.ts";
import type { Stage } from "../../core/model/graph.ts";
import type { ImportedProgress, ImportedStage, Written } from "../../core/model/imported.ts";
import { foldName } from "../../core/text/phrases.ts";
import type { Documents } from "../../core/workflow/intent.ts";
import { stepSlug } from "../../core/workflow/steps.ts";
import type { OldIntent, Outcome, StageHistory } from "./old-intent.ts";

/** One folder of a stage's files: its own, or that of a unit. */
interface StageFolder {
  unit: string | undefined;
  /** The folder, relative to the intent's folder. */
  folder: string;
  documents: string[];
  /** The files that hold the questions asked and their answers. */
  questions: string[];
}

/** Leaves out the agent's diary and the old tool's bookkeeping: JSON files and lists of reviewed files. */
const isDocument = (name: string) =>
  !/^\.|^memory\.md$|-timestamp\.md$|^reviewed-source-|\.json$|[\\:\p{Cc}]/iu.test(name);
const isQuestions = (name: string) => /(?:^|-)questions\.md$/i.test(name);

const foldersIn = (root: string, folder: string) => foldersAmong(listFolder(root, folder));

const filesIn = (root: string, folder: string, documents: Documents) =>
  listFolder(root, folder)
    .map(({ name }) => name)
    .filter((name) => isDocument(name) && attempt(() => documents(`${folder}/${name}`)).value !== undefined);

export function foldersOf(
  root: string,
  ref: IntentRef,
  { slug, phase }: StageHistory,
  documents: Documents,
): StageFolder[] {
  const units = phase === "construction" ? foldersIn(root, `${intentDir(ref)}/${phase}`) : [];
  return [undefined, ...units].flatMap((unit) => {
    const folder = [phase, unit, slug].filter(Boolean).join("/");
    const names = filesIn(root, `${intentDir(ref)}/${folder}`, documents);
    if (names.length === 0) return [];
    const [questions, written] = [names.filter(isQuestions), names.filter((name) => !isQuestions(name))];
    return { unit: unit && foldName(unit), folder, documents: written, questions };
  });
}

/** The notes that the reverse-engineering stage wrote, which AI-DLC v2 keeps for the whole space. */
function notesOnCode(root: string, { ref, repos }: OldIntent, documents: Documents): string[] {
  const codekb = `${spaceDir(ref.space)}/codekb`;
  const all = foldersIn(root, codekb);
  const named = all.filter((repo) => repos?.includes(repo));
  return (named.length > 0 ? named : all).flatMap((repo) =>
    filesIn(root, `${codekb}/${repo}`, documents).map((name) => `${codekb}/${repo}/${name}`),
  );
}

// How far each unit got through the stages that run per unit.

interface UnitProgress {
  units: string[];
  /** By stage, the units that have finished it. */
  done: Map<string, string[]>;
  /** The stage to resume at. */
  current: string | undefined;
}

/** Older releases log nothing for a unit, and count it as done once these, its last documents, are there. */
const CLOSING_DOCUMENTS = [
  "business-logic-model.md",
  "functional-spec.md",
  "tech-stack-decisions.md",
  "logical-components.md",
  "cicd-pipeline.md",
  "code-summary.md",
];

interface StageFiles {
  stage: StageHistory;
  folders: StageFolder[];
}

/** `row` lists the stages that run per unit, in order. */
export function unitProgressOf(row: StageFiles[], units: string[], current: string | undefined): UnitProgress {
  const reach = new Map(units.map((unit) => [unit, stagesFinished(row, unit)]));
  const finishers = row.map(({ stage }, index) =>
    units.filter((unit) => stage.mark === "done" || index < (reach.get(unit) ?? 0)),
  );
  // If it builds one unit at a time, AI-DLC v2 calls the first of these stages current until the last unit is built.
  let at = row.findIndex(({ stage }) => stage.slug === current);
  while (finishers[at]?.length === units.length && finishers[at + 1]?.length) at++;
  return {
    units,
    done: new Map(row.map(({ stage }, index) => [stage.slug, finishers[index] ?? []])),
    current: row[at]?.stage.slug ?? current,
  };
}

/** How many stages in a row the unit has finished. Whatever follows a reopened stage must be done again. */
function stagesFinished(row: StageFiles[], unit: string): number {
  const documentsOf = ({ folders }: StageFiles) => folders.find((folder) => folder.unit === unit)?.documents ?? [];
  const isClosed = (each: StageFiles) => {
    const { mark, units } = each.stage;
    if (mark === "done" || mark === "waiting") return true;
    if (units) return units.get(unit)?.mark === "done";
    return documentsOf(each).some((name) => CLOSING_DOCUMENTS.includes(name));
  };
  // Some kinds of unit write only part of a stage's documents, or none, and still go on to the next stage.
  const wasPassed = (each: StageFiles, index: number) => {
    const { units } = each.stage;
    const isSilent = !units || (!units.has(unit) && documentsOf(each).length === 0);
    return isSilent && row.slice(index + 1).some(isClosed);
  };
  const open = row.findIndex((each, index) => !isClosed(each) && !wasPassed(each, index));
  return open < 0 ? row.length : open;
}

// Converts the progress of one stage, as a whole or unit by unit.

interface Source {
  root: string;
  old: OldIntent;
  documents: Documents;
}

interface ConvertedStage {
  listed: ImportedStage;
  progress: ImportedProgress[];
}

const GO_ON = "AI-DLC v2 began this stage. Go on from the files that it left, and ask nothing that they answer.";

/** `ours` is the stage in the current method. It is undefined if the stage is skipped. */
export function convertStage(
  source: Source,
  stage: StageHistory,
  ours: Stage | undefined,
  { units, done, current }: UnitProgress,
): ConvertedStage {
  const { root, old, documents } = source;
  const { slug, phase, mark } = stage;
  const listed = { slug, phase, current: slug === current || undefined };
  if (!ours) return { listed, progress: [] };
  if (ours.mode === "engine") {
    // For work that goes on, the engine describes the project afresh.
    const written = old.history.current ? undefined : { outputs: [] };
    return { listed: { ...listed, written }, progress: [{ stage: slug, status: "done", files: [] }] };
  }
  const folders = foldersOf(root, old.ref, stage, documents);
  // A stage that edits code cannot be imported as waiting, because its checks must run before its gate.
  const canWait = (folder?: StageFolder) => !ours.edits_code && (folder?.documents.length ?? 0) > 0;

  if (!ours.per_unit || units.length === 0) {
    const main = folders.find((folder) => folder.documents.length > 0);
    const notes = ours.codebase && mark !== "pending" ? notesOnCode(root, old, documents) : [];
    const status = mark === "done" ? mark : mark === "waiting" && canWait(main) ? "waiting" : "pending";
    const others = [...folders.flatMap((folder) => (folder === main ? [] : pathsIn(source, folder))), ...notes];
    const { written, progress } = convertStep(source, stage, slug, status, main, others);
    return { listed: { ...listed, written }, progress };
  }

  const folderOf = (unit: string) => folders.find((folder) => folder.unit === unit);
  const isDone = (unit: string) => done.get(slug)?.includes(unit);
  const outcomeOf = (unit: string): Outcome => (stage.approval ? stage : (stage.units?.get(unit) ?? stage));
  // If every unit is done, only the stage's gate is left, and the last unit waits at it on behalf of all.
  const last = listed.current && units.every(isDone) && units.findLast((unit) => !outcomeOf(unit).approval);
  const steps = units.map((unit) => {
    const atLast = canWait(folderOf(unit)) ? "waiting" : "pending";
    const status = unit === last ? atLast : isDone(unit) ? "done" : "pending";
    return { unit, ...convertStep(source, outcomeOf(unit), stepSlug(slug, unit), status, folderOf(unit), []) };
  });
  const written = steps.flatMap(({ unit, written }) => (written ? [[unit, written] as const] : []));
  const files = folders.filter(({ unit = "" }) => !units.includes(unit)).flatMap((folder) => pathsIn(source, folder));
  return {
    listed: { ...listed, units: written.length > 0 ? Object.fromEntries(written) : undefined },
    progress: [
      ...(files.length > 0 ? [{ stage: slug, status: "pending" as const, files }] : []),
      ...steps.flatMap(({ progress }) => progress),
    ],
  };
}

const pathsIn = ({ old }: Source, at?: StageFolder, names = [...(at?.questions ?? []), ...(at?.documents ?? [])]) =>
  names.map((name) => `${intentDir(old.ref)}/${at?.folder}/${name}`);

function convertStep(
  source: Source,
  { mark, note, approval }: Outcome,
  step: string,
  status: ImportedProgress["status"],
  folder: StageFolder | undefined,
  others: string[],
): { written?: Written; progress: ImportedProgress[] } {
  if (status === "pending") {
    const files = [...others, ...pathsIn(source, folder)];
    const feedback = mark === "revising" && note && `The person asks: ${note}`;
    const revision = [files.length > 0 && GO_ON, feedback].filter(Boolean).join(" ");
    return { progress: revision ? [{ stage: step, status, files, revision }] : [] };
  }
  const outputs = folder?.documents ?? [];
  const documents = pathsIn(source, folder, outputs).map((path) => ({ path, digest: source.documents(path) ?? "" }));
  const files = [...others, ...pathsIn(source, folder, folder?.questions ?? [])];
  return {
    written: {
      outputs: approval && outputs.length === 0 && source.old.history.current ? undefined : outputs,
      folder: folder?.folder,
      ungated: (status === "done" && !approval) || undefined,
      waiting: status === "waiting" || undefined,
    },
    progress: [{ stage: step, status, files, approval: approval && { ...approval, documents } }],
  };
}
