import { basename } from "node:path/posix";
import type { Language } from "../../../core/language/language.ts";
import { LAYERS, type Layer, type Link } from "../../../core/trace/graph.ts";
import type { Trace } from "../../../core/trace/trace.ts";
import { describeGaps, describeWithoutIds } from "../../trace/wording.ts";
import type { TraceTable } from "../model/views.ts";

const MOST_LINKS = 4;
const MOST_STRAYS = 50;

const nameIn = (layer: Layer, { label, path, line, unit }: Link) =>
  layer === "tests" ? `${basename(path)}:${line}` : (layer === "units" && unit) || label;

export function traceTable(
  { requirements, gaps, coverage, without_ids }: Trace,
  language: Language,
): TraceTable | undefined {
  if (requirements.length === 0) return undefined;
  const columns = LAYERS.filter((layer) => coverage[layer] !== undefined);
  const rows = requirements.map((requirement) => ({
    id: requirement.id,
    text: requirement.title,
    cells: columns.map((layer) => {
      const names = [...new Set(requirement[layer].map((link) => nameIn(layer, link)))];
      const gap = gaps.find((each) => each.layer === layer && each.id === requirement.id);
      const links =
        names.length > MOST_LINKS ? [...names.slice(0, MOST_LINKS - 1), `+${names.length - MOST_LINKS + 1}`] : names;
      return { links, gap: gap && (gap.accepted ? ("accepted" as const) : ("open" as const)) };
    }),
  }));
  const dangling = gaps.filter(({ kind }) => kind === "dangling");
  return {
    columns,
    rows,
    gaps: gaps.length,
    strays: describeGaps(dangling, language, MOST_STRAYS),
    notes: describeWithoutIds(without_ids, language),
  };
}
