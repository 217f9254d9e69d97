// The intent's documents, and the part that each plays in the trace.
import { posix } from "node:path";
import { listFolder, peekText } from "../../core/files/read.ts";
import { outputsOf, stageDir, UNITS_STAGE } from "../../core/layout.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Stage } from "../../core/model/graph.ts";
import { kindDefinedIn } from "../../core/trace/catalogue.ts";
import { type Reading, readSources, type Source } from "../../core/trace/reading.ts";
import { type Intent, stagesOf } from "../../core/workflow/intent.ts";
import { stageOfStep } from "../../core/workflow/steps.ts";

const REVIEW = /^review-\d+\.\d+\.md$/;

function roleOf({ slug, phase, edits_code }: Stage, name: string): Source["role"] {
  if (edits_code || (phase !== "inception" && phase !== "construction")) return "other";
  if (slug === UNITS_STAGE) return "units";
  const isDesign = /design|architect|component|mockup|spec\b|設計/i.test(`${stageOfStep(slug)} ${name}`);
  const kind = kindDefinedIn(name);
  if (kind) return kind === "story" ? "stories" : "requirements";
  return isDesign ? "design" : "other";
}

/** With the further documents that a stage writes at comprehensive depth. */
function pathsOf(root: string, { ref }: Intent, stage: Stage): string[] {
  const folder = stageDir(ref, stage);
  const beside = listFolder(root, folder).filter(({ name }) => /\.md$/i.test(name) && !REVIEW.test(name));
  return [...new Set([...outputsOf(ref, stage), ...beside.map(({ name }) => `${folder}/${name}`)])];
}

export function sourcesOf(root: string, intent: Intent): Source[] {
  // The notes on the code come before any id is given, and may quote those of earlier work.
  const stages = stagesOf(intent).filter(({ mode, codebase }) => mode !== "engine" && !codebase);
  return stages.flatMap((stage) =>
    pathsOf(root, intent, stage).flatMap((path) => {
      const text = peekText(root, path, LIMITS.document);
      const role = roleOf(stage, posix.basename(path));
      return text === undefined ? [] : { path, text, stage: stage.slug, role, unit: stage.unit };
    }),
  );
}

export const readingOf = (intent: Intent, sources: readonly Source[]): Reading =>
  readSources(sources, { intent: intent.ref.id, units: intent.units?.units.map(({ name }) => name) ?? [] });
