// The rule files as files: their names and their weight.

import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { error, type Finding, warning } from "../../../core/findings.ts";
import { formatBytes, KIB, LIMITS } from "../../../core/limits.ts";
import { PHASES } from "../../../core/model/graph.ts";
import { nearest } from "../../../core/text/nearest.ts";
import { foldName } from "../../../core/text/phrases.ts";
import { hasContent, scanLines } from "../../../core/text/scan.ts";
import { phaseOfFile, undeliverableFiles } from "../../../memory/rules/layers.ts";
import { isUntouched, type LayerText } from "../../../memory/rules/own.ts";
import { globsNamedBy, textOf } from "../../../memory/rules/sections.ts";
import { describeSize, sizeOf } from "../../../memory/rules/size.ts";

/** About what still fits a host's session-start message. */
const HEAVY_STAGE = 9 * KIB;
const HEAVY_COMMENTS = 256;

export function misnamedFiles(root: string, space: string, layers: readonly LayerText[]): Finding<"file">[] {
  const missing = layers
    .filter(({ path, text, problem }) => !text && !problem && !existsSync(join(root, path)))
    .map(({ path }) =>
      error("FILE_MISSING", path, "No stage runs without this file.", "Put it back, or run `aidlc init`."),
    );
  const strays = undeliverableFiles(root, space).map(({ file = "", message, fix }) =>
    error("MISNAMED_LAYER", file, message.replace(file, "This"), fix),
  );
  const phaseless = layers
    .filter(({ path, scope }) => scope !== "phase" && /\/memory\/phases\//i.test(path))
    .map(({ path: file }) => {
      const meant = nearest(foldName(posix.parse(file).name), PHASES);
      const fix = meant ? `Move its rules to phases/${meant}.md.` : `Name it after one of ${PHASES.join(", ")}.`;
      return warning("MISNAMED_LAYER", file, "This names no phase, so it arrives with every stage.", fix);
    });
  return [...missing, ...strays, ...phaseless];
}

export function bloat(layers: readonly LayerText[]): Finding<"file">[] {
  const sent = layers.filter(({ text }) => hasContent(text));
  const byWeight = sent.toSorted((a, b) => Buffer.byteLength(b.text) - Buffer.byteLength(a.text));
  const weightOf = (files: LayerText[]) => files.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
  const [stage = []] = PHASES.map((phase) =>
    byWeight.filter(({ path, scope }) => scope !== "phase" || phaseOfFile(path) === phase),
  ).sort((a, b) => weightOf(b) - weightOf(a));
  const size = sizeOf(stage.map(({ text }) => text).join(""));

  const findings = sent.flatMap((layer) => {
    const comments = scanLines(layer.text).filter((line) => line.kind === "comment" && globsNamedBy(line).length === 0);
    const wasted = sizeOf(textOf(comments));
    if (wasted.bytes < HEAVY_COMMENTS || isUntouched(layer)) return [];
    const message = `Comments are sent too, and these come to ${describeSize(wasted)}.`;
    return warning("BLOAT", { file: layer.path, line: comments[0]?.number }, message, "Delete them.");
  });
  if (!stage[0] || size.bytes <= HEAVY_STAGE) return findings;
  const [report, most] = size.bytes > LIMITS.rulesPerStage ? [error, LIMITS.rulesPerStage] : [warning, HEAVY_STAGE];
  const message = `A stage and each of its sub-agents get ${describeSize(size)}, over ${formatBytes(most)}. This file is the largest.`;
  const fix = "Move what only advises into the knowledge folder, and one phase's rules into phases/<phase>.md.";
  return [...findings, report("BLOAT", stage[0].path, message, fix)];
}
