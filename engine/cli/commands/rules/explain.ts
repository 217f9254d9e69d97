import { placeOf, WorkflowError } from "../../../../core/errors.ts";
import { requireRoot } from "../../../../core/files/root.ts";
import type { RuleLayer } from "../../../../core/model/graph.ts";
import { suggest } from "../../../../core/text/nearest.ts";
import { foldName, oneLine } from "../../../../core/text/phrases.ts";
import { PRECEDENCE, rulesOfStage } from "../../../../memory/rules/bundle.ts";
import { parseChecks } from "../../../../memory/rules/checks.ts";
import { describeCheck } from "../../../../memory/rules/kinds.ts";
import { checksOf, ruleSections, textOf } from "../../../../memory/rules/sections.ts";
import { describeSize, sizeOf } from "../../../../memory/rules/size.ts";
import { compileSpace } from "../../../method/plan.ts";
import { spaceNamed } from "../../../records/spaces.ts";
import { overridesIn } from "../../../rules/overrides.ts";
import { table } from "../../../terminal/table.ts";
import type { Invocation, Report } from "../../command.ts";

export async function explain({ cwd, words: [typed = ""], text }: Invocation): Promise<Report> {
  const root = requireRoot(cwd);
  const { stages } = compileSpace(root, spaceNamed(root, text("space")));
  const stage = stages.find(({ slug }) => slug === foldName(typed));
  if (!stage) {
    const slugs = stages.map(({ slug }) => slug);
    const message = `There is no stage "${oneLine(typed)}".`;
    throw new WorkflowError({ code: "UNKNOWN_STAGE", message, fix: suggest(typed, slugs) });
  }

  const { files } = rulesOfStage(root, stage);
  const layers = stage.rules_in_context.map((layer) => ({
    ...layer,
    text: files.find(({ path }) => path === layer.path)?.text ?? "",
  }));
  const outlines = await Promise.all(layers.map(outlineOf));
  const overrides = overridesIn(layers);
  const sum = (unit: "bytes" | "tokens") => outlines.reduce((total, outline) => total + outline[unit], 0);
  const size = { bytes: sum("bytes"), tokens: sum("tokens") };
  return {
    json: { stage: stage.slug, phase: stage.phase, ...size, layers: outlines, overrides },
    text: [
      `The stage "${stage.slug}" (${stage.phase}) gets ${describeSize(size)}, in this order.`,
      ...outlines.map(describeLayer),
      [
        PRECEDENCE,
        ...overrides.map(
          ({ section, winner, loser }) =>
            `  "${oneLine(section)}": ${placeOf(winner.path, winner.line)} wins over ${placeOf(loser.path, loser.line)}`,
        ),
      ].join("\n"),
    ].join("\n\n"),
  };
}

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

function describeLayer(layer: Awaited<ReturnType<typeof outlineOf>>): string {
  const title = `${layer.scope}: ${layer.path}`;
  if (!layer.delivered) return `${title} is left out, since it holds only headings and comments.`;
  const rows = layer.sections.map(({ heading, line, applies_to, checks, ...size }) => [
    `line ${line}`,
    describeSize(size),
    oneLine(heading, 80) || "(no heading)",
    oneLine([...(applies_to.length > 0 ? [`applies to ${applies_to.join(", ")}`] : []), ...checks].join("; "), 400),
  ]);
  return `${title} (${describeSize(layer)})\n${table(rows, "  ")}`;
}
