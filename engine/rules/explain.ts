// The rules that one stage gets: their sections, sizes and checks, and which win.

import type { RuleLayer, Stage } from "../../core/model/graph.ts";
import { rulesOfStage } from "../../memory/rules/bundle.ts";
import { parseChecks } from "../../memory/rules/checks.ts";
import { describeCheck } from "../../memory/rules/kinds.ts";
import { checksOf, ruleSections, textOf } from "../../memory/rules/sections.ts";
import { sizeOf } from "../../memory/rules/size.ts";
import { overridesIn } from "./overrides.ts";

export async function explainRules(root: string, stage: Stage) {
  const { files } = rulesOfStage(root, stage);
  const layers = stage.rules_in_context.map((layer) => ({
    ...layer,
    text: files.find(({ path }) => path === layer.path)?.text ?? "",
  }));
  const outlines = await Promise.all(layers.map(outlineOf));
  const sum = (unit: "bytes" | "tokens") => outlines.reduce((total, outline) => total + outline[unit], 0);
  return { bytes: sum("bytes"), tokens: sum("tokens"), layers: outlines, overrides: overridesIn(layers) };
}

export type LayerOutline = Awaited<ReturnType<typeof outlineOf>>;

async function outlineOf({ path, scope, text }: RuleLayer & { text: string }) {
  const checks = await parseChecks(path, text);
  const sections = ruleSections(text).map((section) => ({
    heading: section.heading,
    line: section.line,
    ...sizeOf(textOf(section.lines)),
    applies_to: section.globs,
    checks: checksOf(section, checks).map(describeCheck),
  }));
  return { path, scope, delivered: text !== "", ...sizeOf(text), sections };
}
