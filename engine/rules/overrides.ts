import type { RuleLayer } from "../../core/model/graph.ts";
import { foldName } from "../../core/text/phrases.ts";
import { phaseOfFile } from "../../memory/rules/layers.ts";
import { ruleSections } from "../../memory/rules/sections.ts";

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

/** Sections of one name in two layers, given general before specific. Both arrive; the later wins a disagreement. */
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
