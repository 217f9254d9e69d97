// The chain from each requirement to its tests, and where it breaks.
import { posix } from "node:path";
import type { Verdict } from "../model/events.ts";
import type { Definition } from "./catalogue.ts";
import { LAYERS, type Layer, type Link, type TestLine, TraceGraph } from "./graph.ts";
import { keyOf, mentionsIn } from "./ids.ts";
import type { Reading } from "./reading.ts";

export interface Traced extends Record<Layer, Link[]> {
  id: string;
  title: string;
  path: string;
  line: number;
}

export interface Gap {
  /** Outlives edits elsewhere, so that a person's acceptance does too. */
  key: string;
  kind: "dropped" | "dangling";
  id: string;
  /** The layer that dropped it. */
  layer?: Layer;
  /** Where a dropped requirement is defined, or a dangling id is cited. */
  path: string;
  line: number;
  /** The stage that would mend it. */
  stage?: string;
  accepted?: Verdict;
}

export interface Trace {
  requirements: Traced[];
  stories: Traced[];
  gaps: Gap[];
  /** Documents that were expected to hold ids, and have none at all. */
  without_ids: string[];
  /** How many requirements each layer cites. One that is not written yet, or has no ids, is absent. */
  coverage: { requirements: number } & Partial<Record<Layer, number>>;
}

export interface Demands {
  /** The layers that must cite every requirement by now, each with the stage that answers for it. */
  due: Partial<Record<Layer, string>>;
  /** In run order: a layer need not cite what was only required after it. */
  stages: readonly string[];
  /** An id in the request, such as a ticket's, points outside the documents. */
  request: string;
}

export function buildTrace(reading: Reading, tests: readonly TestLine[], demands: Demands): Trace {
  const { catalogue, documents } = reading;
  const graph = new TraceGraph(reading, tests);
  const leaves = [...catalogue.definitions.values()].filter((each) => catalogue.isLeaf(each));
  // Some teams write nothing but stories.
  const top = leaves.some(({ kind }) => kind === "requirement") ? "requirement" : "story";
  const traced = (definition: Definition): Traced => ({
    id: definition.written,
    title: definition.title,
    path: definition.path,
    line: definition.line,
    stories: graph.linksOf(definition, "stories"),
    design: graph.linksOf(definition, "design"),
    units: graph.linksOf(definition, "units"),
    tests: graph.linksOf(definition, "tests"),
  });
  const required = new Map(leaves.filter(({ kind }) => kind === top).map((each) => [each, traced(each)]));
  const requirements = [...required.values()];

  const citing = (layer: Layer) => requirements.filter((each) => each[layer].length > 0).length;
  const layers = LAYERS.filter((layer) => citing(layer) > 0 || (layer === "tests" && demands.due.tests));
  const order = new Map(documents.map(({ path, stage }) => [path, demands.stages.indexOf(stage)]));
  const droppedBy = (layer: Layer, stage = demands.due[layer]): Gap[] =>
    [...required].flatMap(([{ key, constraint }, { id, path, line, [layer]: links }]) => {
      const isDropped =
        stage &&
        (!constraint || layer === "tests") &&
        links.length === 0 &&
        (order.get(path) ?? 0) <= demands.stages.indexOf(stage);
      return isDropped ? { key: `${layer}:${key}`, kind: "dropped", id, layer, path, line, stage } : [];
    });

  const hasIds = ({ lines }: Reading["documents"][number]) =>
    lines.some(({ mentions }) =>
      mentions.some((each) => catalogue.resolve(each).length + catalogue.danglingIn(each).length),
    );
  const expected = documents.filter(({ role }) => role === "requirements" || (role !== "other" && leaves.length > 0));
  return {
    requirements,
    stories: leaves.filter(({ kind }) => kind !== top).map(traced),
    gaps:
      leaves.length > 0 ? [...layers.flatMap((layer) => droppedBy(layer)), ...danglingIn(reading, graph, demands)] : [],
    without_ids: expected.filter((document) => leaves.length === 0 || !hasIds(document)).map(({ path }) => path),
    coverage: {
      requirements: requirements.length,
      ...Object.fromEntries(layers.map((layer) => [layer, citing(layer)])),
    },
  };
}

function danglingIn({ catalogue }: Reading, { citations }: TraceGraph, { request, due }: Demands): Gap[] {
  const outside = new Set(mentionsIn(request).map(keyOf));
  const gaps = new Map<string, Gap>();
  for (const { mention, path, line, stage = due.tests } of citations) {
    for (const id of catalogue.danglingIn(mention)) {
      const key = `${posix.basename(path)}:${keyOf(id)}`;
      if (gaps.has(key + path) || outside.has(keyOf(id))) continue;
      gaps.set(key + path, { key, kind: "dangling", id: id.written, path, line, stage });
    }
  }
  return [...gaps.values()];
}
