// The rules that one stage gets: their sections, sizes and checks, and which win.

import { SOURCE_CHECKS } from "../../core/layout.ts";
import type { RuleLayer, Stage } from "../../core/model/graph.ts";
import { foldName } from "../../core/text/phrases.ts";
import { layersOfStage, readBundle } from "../../memory/rules/bundle.ts";
import { parseChecks } from "../../memory/rules/checks.ts";
import { withoutExamples } from "../../memory/rules/delivered.ts";
import { describeCheck } from "../../memory/rules/kinds.ts";
import { type LayerText, phaseOfFile } from "../../memory/rules/layers.ts";
import { checksOf, ruleSections, textOf } from "../../memory/rules/sections.ts";
import { sizeOf } from "../../memory/rules/size.ts";
import { asSent } from "../../memory/rules/sources/sending.ts";

export async function explainRules(root: string, stage: Stage) {
  const listed = layersOfStage(root, stage);
  const { files } = readBundle(root, listed);
  const layers = listed.map((layer) => {
    const { text = "", source } = files.find(({ path }) => path === layer.path) ?? {};
    return { ...layer, text, source };
  });
  const outlines = await Promise.all(layers.map(outlineOf));
  const sum = (unit: "bytes" | "tokens") => outlines.reduce((total, outline) => total + outline[unit], 0);
  return {
    bytes: sum("bytes"),
    tokens: sum("tokens"),
    layers: outlines,
    overrides: overridesIn(layers.filter(({ path }) => path !== SOURCE_CHECKS)),
  };
}

export type LayerOutline = Awaited<ReturnType<typeof outlineOf>>;

async function outlineOf(layer: LayerText) {
  const { path, scope, text, source } = layer;
  const sent = asSent(layer)[0]?.text ?? "";
  const checks = await parseChecks(path, text);
  const sections = ruleSections(text).map((section) => ({
    heading: section.heading,
    line: section.line,
    ...sizeOf(withoutExamples(textOf(section.lines))),
    applies_to: [...(source?.globs ?? []), ...section.globs],
    checks: checksOf(section, checks).map(describeCheck),
  }));
  return { path, scope, delivered: sent !== "", ...sizeOf(withoutExamples(sent)), sections };
}

interface Place extends RuleLayer {
  line: number;
}

export interface Override {
  section: string;
  winner: Place;
  loser: Place;
}

/** The files of two phases never meet in a stage. */
export const arriveTogether = (a: RuleLayer, b: RuleLayer): boolean =>
  a.scope !== "phase" || b.scope !== "phase" || phaseOfFile(a.path) === phaseOfFile(b.path);

/** Finds sections with the same name in two layers. `layers` go from general to specific, and the later one wins. */
export function overridesIn(layers: readonly (RuleLayer & { text: string })[]): Override[] {
  const seen = new Map<string, Place[]>();
  return layers.flatMap(({ path, scope, text }) =>
    ruleSections(text).flatMap(({ heading, line, lines }) => {
      if (!heading || !lines.some(({ kind }) => kind === "text" || kind === "code")) return [];
      const [winner, earlier] = [{ path, scope, line }, seen.get(foldName(heading)) ?? []];
      if (earlier.at(-1)?.path === path) return [];
      seen.set(foldName(heading), [...earlier, winner]);
      return earlier
        .filter((loser) => arriveTogether(loser, winner))
        .map((loser) => ({ section: heading, winner, loser }));
    }),
  );
}
