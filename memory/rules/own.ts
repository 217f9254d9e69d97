// A space's rule files apart from any one stage, and which of them a team has made its own.
import { attempt, type Problem } from "../../core/errors.ts";
import { readText } from "../../core/files/read.ts";
import { LIMITS } from "../../core/limits.ts";
import { PHASES, type RuleLayer } from "../../core/model/graph.ts";
import { defaultTextAt, layersIn } from "./layers.ts";

export interface LayerText extends RuleLayer {
  /** Empty if the file is missing or cannot be read. */
  text: string;
  problem?: Problem;
}

/** Those of every stage, then those of each phase. One that cannot be read does not hide the others. */
export function readEveryLayer(root: string, space: string): LayerText[] {
  const layers = new Map(PHASES.flatMap(layersIn(root, space)).map((layer) => [layer.path, layer]));
  return [...layers.values()].map((layer) => {
    const read = attempt(() => readText(root, layer.path, LIMITS.rulesPerStage));
    return read.problem ? { ...layer, text: "", problem: read.problem } : { ...layer, text: read.value ?? "" };
  });
}

export const defaultText = (scope: RuleLayer["scope"], path = ""): string =>
  scope === "phase" && !path ? "" : defaultTextAt({ scope, path });

export function isUntouched({ scope, path, text }: Pick<LayerText, "scope" | "text"> & { path?: string }): boolean {
  const wordsOf = (each: string) => each.trim().split(/\s+/).join(" ");
  return wordsOf(text) === wordsOf(defaultText(scope, path));
}
