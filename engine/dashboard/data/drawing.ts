import { Graph, layout, type Point } from "@dagrejs/dagre";
import type { Drawing } from "../model/content.ts";

export interface Box {
  name: string;
  state: string;
  after: readonly string[];
}

const HEIGHT = 36;
/** Estimates a box's width for the page's 13 px type, with room for the mark of its state. */
const widthOf = (name: string) => 48 + [...name].reduce((sum, letter) => sum + (letter > "\u2e7f" ? 13 : 7.2), 0);

export function drawGraph(boxes: readonly Box[], direction: "LR" | "TB"): Drawing {
  const graph = new Graph().setGraph({
    rankdir: direction,
    nodesep: 16,
    ranksep: direction === "LR" ? 48 : 28,
    marginx: 2,
    marginy: 2,
  });
  for (const { name } of boxes) graph.setNode(name, { width: Math.ceil(widthOf(name)), height: HEIGHT });
  for (const { name, after } of boxes)
    for (const earlier of after) if (graph.hasNode(earlier)) graph.setEdge(earlier, name, {});
  layout(graph);
  const { width = 0, height = 0 } = boxes.length > 0 ? graph.graph() : {};
  return {
    width: Math.ceil(width),
    height: Math.ceil(height),
    nodes: boxes.map(({ name, state }) => {
      const { x = 0, y = 0, width } = graph.node(name);
      return { name, state, x: x - width / 2, y: y - HEIGHT / 2, width, height: HEIGHT };
    }),
    edges: graph.edges().map((edge) => curveThrough(graph.edge(edge).points ?? [])),
  };
}

/** Each bend is a control point, which rounds the corners and keeps both ends. */
function curveThrough(points: Point[]): string {
  const place = ({ x, y }: Point) => `${x.toFixed(1)} ${y.toFixed(1)}`;
  return points
    .map((point, at) => {
      const next = points[at + 1];
      if (at === 0 || !next) return `${at === 0 ? "M" : "L"}${place(point)}`;
      return `Q${place(point)} ${place({ x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 })}`;
    })
    .join("");
}
