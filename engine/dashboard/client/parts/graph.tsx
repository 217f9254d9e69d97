import type { Drawing } from "../../model/content.ts";
import { term } from "../words.ts";
import { Mark, Scroller, toneOf } from "./basics.tsx";

export function Graph({ drawing: { width, height, nodes, edges }, id }: { drawing: Drawing; id: string }) {
  return (
    <Scroller>
      <svg
        class="graph"
        width={width}
        height={height}
        role="img"
        aria-label={nodes.map(({ name, state }) => `${name}: ${term(state)}`).join(", ")}
      >
        <marker id={id} viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto">
          <path d="M0 0 8 4 0 8z" />
        </marker>
        {edges.map((path) => (
          <path class="edge" d={path} marker-end={`url(#${id})`} />
        ))}
        {nodes.map(({ name, state, ...box }) => (
          <g class={`node ${toneOf(state)}`}>
            <title>{term(state)}</title>
            <rect {...box} rx="8" />
            <Mark state={state} x={box.x + 10} y={box.y + 10} />
            <text x={box.x + 33} y={box.y + 22.5}>
              {name}
            </text>
          </g>
        ))}
      </svg>
    </Scroller>
  );
}
