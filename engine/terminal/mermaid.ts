import type { Stage } from "../../core/model/graph.ts";
import { oneLine } from "../../core/text/phrases.ts";
import type { Summary } from "../../core/workflow/summary.ts";

const STYLES: Record<string, string> = {
  done: "fill:#d3f3da,stroke:#1a7f37,color:#111",
  running: "fill:#d6e9ff,stroke:#0969da,color:#111",
  waiting: "fill:#fff1bd,stroke:#9a6700,color:#111",
  stale: "fill:#ffdcd7,stroke:#cf222e,color:#111",
  failed: "fill:#ffdcd7,stroke:#cf222e,color:#111",
  skipped: "stroke-dasharray:4 4",
};

interface Node {
  id: string;
  group: string;
  name: string;
  gate?: boolean;
  state?: string;
}

/** A name is a label and never an id, so none can be taken for Mermaid's own syntax. */
const label = (text: string) => `"${oneLine(text).replace(/["#&<>`%\\]/g, (sign) => `#${sign.charCodeAt(0)};`)}"`;

function shapeOf({ id, name, gate, state }: Node): string {
  const text = label(state && state !== "pending" ? `${name} (${state})` : name);
  return `${id}${gate ? `{{${text}}}` : `[${text}]`}${state && state in STYLES ? `:::${state}` : ""}`;
}

/** Leaves out a requirement that another one implies, or a long route would be a tangle. `stages` are in run order. */
function nearestRequirements(stages: readonly Stage[]): Map<string, string[]> {
  const below = new Map<string, string[]>();
  const nearest = new Map<string, string[]>();
  for (const { slug, requires } of stages) {
    const implied = new Set(requires.flatMap((required) => below.get(required) ?? []));
    below.set(slug, [...new Set([...requires, ...implied])]);
    const direct = requires.filter((required) => !implied.has(required));
    nearest.set(slug, direct);
  }
  return nearest;
}

/**
 * A flowchart by phase, with the states and units of `summary` if there is one. A hexagon ends at a gate. A solid
 * arrow leads to what is built on a stage; a dotted one to a stage that is built on none and just runs next.
 */
export function stagesAsMermaid(stages: readonly Stage[], summary?: Pick<Summary, "stages" | "units">): string {
  const rows: readonly { slug: string; phase: string; gate: boolean; state?: string }[] = summary?.stages ?? stages;
  const units = summary?.units ?? [];
  const stageId = (slug: string) => `s${rows.findIndex((row) => row.slug === slug)}`;
  const unitId = (name: string) => `u${units.findIndex((unit) => unit.name === name)}`;
  const nodes: Node[] = [
    ...rows.map(({ slug, phase, gate, state }) => ({ id: stageId(slug), group: phase, name: slug, gate, state })),
    ...units.map(({ name, state }) => ({ id: unitId(name), group: "units", name, state })),
  ];

  const groups = [...new Set(nodes.map(({ group }) => group))].flatMap((group) => [
    `subgraph ${group}`,
    ...nodes.filter((node) => node.group === group).map((node) => `  ${shapeOf(node)}`),
    "end",
  ]);
  const arrows = [...nearestRequirements(stages)].flatMap(([slug, required], index) => {
    const before = stages[index - 1]?.slug;
    if (required.length === 0 && before) return `${stageId(before)} -.-> ${stageId(slug)}`;
    return required.map((each) => `${stageId(each)} --> ${stageId(slug)}`);
  });
  const unitArrows = units.flatMap(({ name, depends_on }) =>
    depends_on.map((on) => `${unitId(on)} --> ${unitId(name)}`),
  );
  const styles = Object.entries(STYLES).flatMap(([state, style]) =>
    nodes.some((node) => node.state === state) ? `classDef ${state} ${style}` : [],
  );
  return ["flowchart TD", ...groups, ...arrows, ...unitArrows, ...styles].join("\n  ");
}
