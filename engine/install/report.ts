import { isAbsolute, join, posix, relative } from "node:path";
import { groupBy } from "../../core/groups.ts";
import { plural, printable } from "../../core/text/phrases.ts";
import type { FileChange } from "../../protocols/hosts/host.ts";
import type { Step } from "./plan.ts";

export const changesOf = (root: string, steps: Step[]): FileChange[] =>
  steps.map(({ root: base, path, change, note }) => ({
    path: base === root || isAbsolute(path) ? path : relative(root, join(base, path)),
    change,
    note,
  }));

export const changesAnything = (steps: Step[]): boolean => steps.some(({ change }) => change !== "kept");

/** A folder of agents is one line: fourteen would bury the rest. What was kept comes last, with its reason. */
export function linesOf(changes: FileChange[]): string[] {
  const placeOf = (path: string) => (/\/agents?\/[^/]+$/.test(path) ? `${posix.dirname(path)}/` : path);
  const groups = groupBy(
    changes.filter(({ change }) => change !== "kept"),
    ({ change, path }) => `${change.padEnd(8)} ${placeOf(path)}`,
  );
  const lines = [...groups].map(([key, [first, ...more]]) =>
    more.length > 0 ? `${key} (${plural(more.length + 1, "agent")})` : `${first.change.padEnd(8)} ${first.path}`,
  );
  const kept = changes.flatMap(({ path, change, note }) => (change === "kept" ? `kept     ${path} (${note})` : []));
  return [...lines, ...kept].map((line) => printable(`  ${line}`));
}
