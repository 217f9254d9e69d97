import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { entryFinder, findEntry, listFolder, notDangling } from "../../core/files/read.ts";
import { packageRoot } from "../../core/files/root.ts";
import { readPackageFile } from "../../core/files/shipped.ts";
import { createFile } from "../../core/files/write.ts";
import { memoryDir, spaceDir } from "../../core/layout.ts";
import { PHASES, type Phase, type RuleLayer } from "../../core/model/graph.ts";
import { foldName } from "../../core/text/phrases.ts";

const ON_EVERY_STAGE = ["org", "team", "project"] as const;

const memoryFolder = (root: string, space: string) => findEntry(root, spaceDir(space), "memory") ?? memoryDir(space);

/** Which rule files apply in each phase. The first three always do, so losing one stops the work and is not overlooked. */
export function layersIn(root: string, space: string): (phase: Phase) => RuleLayer[] {
  const memory = memoryFolder(root, space);
  const inMemory = entryFinder(root, memory);
  const common = ON_EVERY_STAGE.map((scope) => ({ path: inMemory(`${scope}.md`) ?? `${memory}/${scope}.md`, scope }));
  const phases = notDangling(root, inMemory("phases"));
  const inPhases = phases ? entryFinder(root, phases) : undefined;
  return (phase) => {
    const path = inPhases?.(`${phase}.md`);
    return path ? [...common, { path, scope: "phase" }] : common;
  };
}

const DEFAULTS = "memory/rules/defaults";

/** The text that `init` gives a layer, if any. */
export function defaultTextAt({ scope, path }: RuleLayer): string {
  const name = scope === "phase" ? `phases/${foldName(posix.basename(path))}` : `${scope}.md`;
  return existsSync(join(packageRoot(), DEFAULTS, name)) ? readPackageFile(`${DEFAULTS}/${name}`) : "";
}

/** The default layers that a space lacks. A phase's file is optional, so only a new space gets those. */
export function lackingLayers(root: string, space: string): { path: string; text: string }[] {
  const memory = memoryFolder(root, space);
  const lacking = ON_EVERY_STAGE.filter((scope) => !findEntry(root, memory, `${scope}.md`));
  const layers: RuleLayer[] = [
    ...lacking.map((scope) => ({ scope, path: `${memory}/${scope}.md` })),
    ...(listFolder(root, memory).length === 0 ? PHASES : []).map((phase) => ({
      scope: "phase" as const,
      path: `${memory}/phases/${phase}.md`,
    })),
  ];
  return layers.map((layer) => ({ path: layer.path, text: defaultTextAt(layer) })).filter(({ text }) => text);
}

/** Returns the paths of those that it wrote. */
export const writeDefaultLayers = (root: string, space: string): string[] =>
  lackingLayers(root, space).flatMap(({ path, text }) => (createFile(root, path, text) ? path : []));
