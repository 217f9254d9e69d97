// From each id to whatever cites it. A story is both: it cites requirements, and is cited in its turn.
import { posix } from "node:path";
import { DirectedGraph } from "graphology";
import { oneLine } from "../text/phrases.ts";
import type { Definition } from "./catalogue.ts";
import { type Mention, mentionsInTest } from "./ids.ts";
import type { Reading } from "./reading.ts";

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
  /** The story that it cites instead of the requirement itself. */
  via?: string;
}

export interface Citation extends Link {
  layer?: Layer;
  mention: Mention;
}

type Links = DirectedGraph<{ layer?: Layer; link?: Link; story?: Definition }>;

export class TraceGraph {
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

  /** What cites it in a layer or, where nothing does, what cites one of its stories. */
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
