// The rule files as files: their names and their weight.

import { posix } from "node:path";
import { filesBelow } from "../../../../core/files/walk.ts";

import { formatBytes, KIB, LIMITS } from "../../../../core/limits.ts";
import { PHASES } from "../../../../core/model/graph.ts";
import { nearest } from "../../../../core/text/nearest.ts";
import { foldName } from "../../../../core/text/phrases.ts";
import { hasContent, scanLines } from "../../../../core/text/scan.ts";
import { LAYER_NAMES } from "../../../../memory/rules/append.ts";
import { isUntouched, type LayerText } from "../../../../memory/rules/own.ts";
import { globsNamedBy, textOf } from "../../../../memory/rules/sections.ts";
import { describeSize, sizeOf } from "../../../../memory/rules/size.ts";
import { error, type Remark, warning } from "./remark.ts";

/** About what still fits a host's session-start message. */
const HEAVY_STAGE = 9 * KIB;
const HEAVY_COMMENTS = 256;

const fileOf = (name: string) => `${PHASES.some((phase) => phase === name) ? "phases/" : ""}${name}.md`;

export function misnamedFiles(root: string, layers: readonly LayerText[]): Remark[] {
  const memory = posix.dirname(layers[0]?.path ?? "");
  const present = filesBelow(root, memory);
  const missing = layers
    .filter(({ path, text, problem }) => !text && !problem && !present.includes(path))
    .map(({ path }) =>
      error("FILE_MISSING", { file: path }, "No stage runs without this file.", "Put it back, or run `aidlc init`."),
    );
  const strays = present
    .filter(
      (file) => !layers.some(({ path }) => path === file) && !/\/readme\.\w+$|~$|\/memory\/templates\//i.test(file),
    )
    .map((file) => {
      const stem = foldName(posix.basename(file)).replace(/\..*/, "");
      const meant = LAYER_NAMES.find((name) => stem.startsWith(name)) ?? nearest(stem, LAYER_NAMES);
      const fix = `Move its rules to ${meant ? `${memory}/${fileOf(meant)}` : `one of ${LAYER_NAMES.map(fileOf).join(", ")}`}.`;
      return error("MISNAMED_LAYER", { file }, "This is no layer's file, so it is never delivered.", fix);
    });
  return [...missing, ...strays];
}

export function bloat(layers: readonly LayerText[]): Remark[] {
  const sent = layers.filter(({ text }) => hasContent(text));
  const byWeight = sent.toSorted((a, b) => Buffer.byteLength(b.text) - Buffer.byteLength(a.text));
  const heaviestPhase = byWeight.find(({ scope }) => scope === "phase");
  const stage = byWeight.filter((layer) => layer.scope !== "phase" || layer === heaviestPhase);
  const size = sizeOf(stage.map(({ text }) => text).join(""));

  const remarks = sent.flatMap((layer) => {
    const comments = scanLines(layer.text).filter((line) => line.kind === "comment" && globsNamedBy(line).length === 0);
    const wasted = sizeOf(textOf(comments));
    if (wasted.bytes < HEAVY_COMMENTS || isUntouched(layer)) return [];
    const message = `Comments are sent too, and these come to ${describeSize(wasted)}.`;
    return warning("BLOAT", { file: layer.path, line: comments[0]?.number }, message, "Delete them.");
  });
  if (!stage[0] || size.bytes <= HEAVY_STAGE) return remarks;
  const [remark, most] = size.bytes > LIMITS.rulesPerStage ? [error, LIMITS.rulesPerStage] : [warning, HEAVY_STAGE];
  const message = `A stage and each of its sub-agents get ${describeSize(size)}, over ${formatBytes(most)}. This file is the largest.`;
  const fix = "Move what only advises into the knowledge folder, and one phase's rules into phases/<phase>.md.";
  return [...remarks, remark("BLOAT", { file: stage[0].path }, message, fix)];
}
