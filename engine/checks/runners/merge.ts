// Puts the readings of one command together.
import type { Results } from "../../../core/model/results.ts";
import type { Reading } from "./reading.ts";
import type { Tree } from "./tree.ts";

/** Blank lines, comments and lone brackets, which some tools count as part of a block that did not run. */
const NO_CODE = /^\s*(?:$|\/\/|\/\*|\*(?:\s|\/|$)|#|[\s(){}[\];,]*$)/;

export function mergeReadings(readings: readonly Reading[], tree: Tree, cover: readonly string[] = []): Results {
  const trouble = readings.find((reading) => reading.trouble)?.trouble;
  const unreached = unreachedBy(readings, tree, cover);
  return {
    runners: [...new Set(readings.flatMap(({ runners = [] }) => runners))],
    tests: readings.flatMap(({ tests = [] }) => tests),
    diagnostics: readings.flatMap(({ diagnostics = [] }) => diagnostics),
    gaps: [...new Set(readings.flatMap(({ gaps = [] }) => gaps.map((gap) => tree.withoutRoot(gap))))],
    ...(trouble && { trouble }),
    ...(unreached.length > 0 && { unreached: Object.fromEntries(unreached) }),
  };
}

/** A line is unreached only if every process that measured its file says so. */
function unreachedBy(readings: readonly Reading[], tree: Tree, cover: readonly string[]): [string, number[]][] {
  const measures = readings.flatMap(({ unreached = [] }) => unreached);
  return cover.flatMap((file): [string, number[]][] => {
    const [first, ...others] = measures.flatMap(([measured, lines]) => (measured === file ? new Set(lines) : []));
    if (!first) return [];
    const source = tree.textOf(file).split("\n");
    const lines = [...first].filter(
      (line) => others.every((other) => other.has(line)) && !NO_CODE.test(source[line - 1] ?? ""),
    );
    return [[file, lines.sort((a, b) => a - b)]];
  });
}
