// What a space's agents are told: its rule layers, its own stages and the project's skills.
import { attempt } from "../../core/errors.ts";
import { peekText } from "../../core/files/read.ts";
import { isShipped } from "../../core/files/shipped.ts";
import { LIMITS } from "../../core/limits.ts";
import { PHASES } from "../../core/model/terms.ts";
import { PassageIndex } from "../../memory/lessons/coverage.ts";
import { skillFiles } from "../../memory/lessons/skills.ts";
import { defaultTextAt, layersIn } from "../../memory/rules/layers.ts";
import { readSources } from "../../memory/rules/sources/read.ts";
import { HOSTS } from "../../protocols/hosts/index.ts";
import { loadMethod } from "../../protocols/load.ts";

export interface Guidance {
  layers: { project: string; team: string };
  /** The files of the stages and skills that are the team's to change, by name. */
  own: ReadonlyMap<string, string>;
  /** Every stage and skill that an agent runs, the team's own first. */
  names: string[];
  writings: PassageIndex;
}

/** A stage or a rule file that cannot be read counts as empty. `doctor` reports it. */
export function guidanceIn(root: string, space: string): Guidance {
  const layers = PHASES.flatMap(layersIn(root, space));
  const method = attempt(() => loadMethod(root, space));
  const stages = (method.problem ? [] : [...method.value.stages.values()])
    .filter(({ header }) => header.mode !== "engine")
    .map(({ name, file }) => [name, file] as const);
  const all = [...HOSTS.flatMap(({ skillFile }) => [...skillFiles(root, skillFile)]), ...stages];
  const own = new Map(all.filter(([, file]) => !isShipped(file)));
  const rules = [...layers, ...readSources(root)].map(({ path }) => path);
  const texts = [...new Set([...rules, ...own.values()])].flatMap((file) => {
    const text = peekText(root, file, LIMITS.definitionFile);
    return text ? { file, text } : [];
  });
  const stock = layers.flatMap((layer) => defaultTextAt(layer).split("\n")).map((line) => line.trim());
  const pathOf = (scope: string) => layers.find((layer) => layer.scope === scope)?.path ?? "";
  return {
    layers: { project: pathOf("project"), team: pathOf("team") },
    own,
    names: [...new Set([...own.keys(), ...all.map(([name]) => name)])],
    writings: new PassageIndex(texts, new Set(stock)),
  };
}
