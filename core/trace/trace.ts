// The chain from each requirement to its tests, and where it breaks.
import { posix } from "node:path";
import { DirectedGraph } from "graphology";
import type { Verdict } from "../model/events.ts";
import { oneLine } from "../text/phrases.ts";
import type { Definition } from "./catalogue.ts";
import { keyOf, type Mention, mentionsIn, mentionsInTest } from "./ids.ts";
import type { Reading } from "./reading.ts";

export interface Traced extends Record<Layer, Link[]> {
  id: string;
  title: string;
  path: string;
  line: number;
}

export interface Gap {
  /** A key that survives edits elsewhere, so that a person's acceptance of the gap does too. */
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

export interface TraceExpectations {
  /** The layers that must cite every requirement by now, each with the stage that is responsible for it. */
  due: Partial<Record<Layer, string>>;
  /** The stages in run order. A layer need not cite a requirement that a later stage added. */
  stages: readonly string[];
  /** The request. An id in it, such as a ticket's, refers to something outside the documents. */
  request: string;
}

export function buildTrace(reading: Reading, tests: readonly TestLine[], wanted: TraceExpectations): Trace {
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
  const layers = LAYERS.filter((layer) => citing(layer) > 0 || (layer === "tests" && wanted.due.tests));
  const order = new Map(documents.map(({ path, stage }) => [path, wanted.stages.indexOf(stage)]));
  const droppedBy = (layer: Layer, stage = wanted.due[layer]): Gap[] =>
    [...required].flatMap(([{ key, constraint }, { id, path, line, [layer]: links }]) => {
      const isDropped =
        stage &&
        (!constraint || layer === "tests") &&
        links.length === 0 &&
        (order.get(path) ?? 0) <= wanted.stages.indexOf(stage);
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
      leaves.length > 0 ? [...layers.flatMap((layer) => droppedBy(layer)), ...danglingIn(reading, graph, wanted)] : [],
    without_ids: expected.filter((document) => leaves.length === 0 || !hasIds(document)).map(({ path }) => path),
    coverage: {
      requirements: requirements.length,
      ...Object.fromEntries(layers.map((layer) => [layer, citing(layer)])),
    },
  };
}

function danglingIn({ catalogue }: Reading, { citations }: TraceGraph, { request, due }: TraceExpectations): Gap[] {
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

// Links each id to whatever cites it. A story both cites requirements and is cited itself.

export const LAYERS = ["stories", "design", "units", "tests"] as const;
export type Layer = (typeof LAYERS)[number];

export interface TestLine {
  path: string;
  line: number;
  text: string;
}

export interface Link {
  path: string;
  line: number;
  /** The story's id, the unit's name, the document's name or the test's line. */
  label: string;
  stage?: string;
  unit?: string;
  /** The story that is cited, if the requirement is not cited directly. */
  via?: string;
}

interface Citation extends Link {
  layer?: Layer;
  mention: Mention;
}

type Links = DirectedGraph<{ layer?: Layer; link?: Link; story?: Definition }>;

class TraceGraph {
  readonly citations: Citation[] = [];
  private made?: Links;

  constructor(
    private readonly reading: Reading,
    tests: readonly TestLine[],
  ) {
    for (const { key } of reading.catalogue.definitions.values()) this.graph.addNode(key);
    for (const { path, stage, role, lines } of reading.documents) {
      const layer = LAYERS.find((known) => known === role);
      const name = posix.basename(path);
      for (const { line, definition, unit, mentions } of lines) {
        const story = definition?.kind === "story" ? definition : undefined;
        const label = story?.written ?? ((layer === "units" && unit) || name);
        const link = { path, line: line.number, label, stage, unit };
        for (const mention of mentions) this.cite(mention, story ? "stories" : layer, link, story);
      }
    }
    for (const { path, line, text } of tests) {
      for (const mention of mentionsInTest(text))
        this.cite(mention, "tests", { path, line, label: oneLine(text, 120) });
    }
  }

  /** Made on first use, so that work without ids never loads the library. */
  private get graph(): Links {
    this.made ??= new DirectedGraph();
    return this.made;
  }

  /** The places that cite the id in a layer or, if there are none, those that cite one of its stories. */
  linksOf({ key }: Definition, layer: Layer): Link[] {
    const linksFrom = (id: string) =>
      this.graph.mapOutNeighbors(id, (_, node) => node).flatMap((node) => (node.layer === layer && node.link) || []);
    const direct = linksFrom(key);
    if (direct.length > 0) return direct;
    return this.graph
      .mapOutNeighbors(key, (_, { story }) => story)
      .flatMap((story) => (story ? linksFrom(story.key).map((link) => ({ ...link, via: story.written })) : []));
  }

  private cite(mention: Mention, layer: Layer | undefined, link: Link, story?: Definition): void {
    this.citations.push({ ...link, layer, mention });
    if (!layer) return;
    for (const cited of this.reading.catalogue.resolve(mention)) {
      if (story && cited.kind === "story") continue;
      // One link per story, unit or document, at its first citation; every test is its own.
      const citer = `${cited.key} ${link.path} ${layer === "tests" ? link.line : `${link.label} ${link.unit}`}`;
      if (this.graph.hasNode(citer)) continue;
      this.graph.addEdge(cited.key, this.graph.addNode(citer, { layer, link, story }));
    }
  }
}
