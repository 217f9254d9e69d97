// The catalogue of a space's knowledge files. Each use walks the folders, and opens only the files that have changed.
import { digestOf } from "../core/digest.ts";
import { Cache } from "../core/files/cache.ts";
import { buildId } from "../core/files/shipped.ts";
import { SHARED_KNOWLEDGE } from "../core/layout.ts";
import type { KnowledgeConfig } from "../core/model/config.ts";
import { foldName } from "../core/text/phrases.ts";
import type { Facts } from "./page.ts";
import type { FileProblem } from "./problems.ts";
import { shippedEntries } from "./shipped.ts";
import { Known } from "./validators.ts";
import { findKnowledge, type KnowledgeFile } from "./walk.ts";

export interface CataloguedFile extends KnowledgeFile {
  facts: Facts;
}

export interface Catalogue {
  root: string;
  space: string;
  /** The files that have content, in the order in which they are offered. */
  entries: CataloguedFile[];
  empty: CataloguedFile[];
  problems: FileProblem[];
}

/** The key includes the build, because another release may read the same files differently. */
export const cacheKey = (space: string, part: string | number): string => digestOf([buildId(), space, part], 32);

export async function loadCatalogue(root: string, space: string, config: KnowledgeConfig): Promise<Catalogue> {
  const isExcluded =
    config.exclude.length > 0 ? (await import("../core/text/globs.ts")).globMatcher(config.exclude) : () => false;
  const { files, problems } = findKnowledge(root, space, config.folders, isExcluded);
  const shipped = (await shippedEntries()).filter(({ path }) => !isExcluded(path));
  const all = [...shipped, ...(await withFacts(root, space, files))];

  const converted = new Set(all.map(({ facts }) => facts.convertedFrom));
  for (const { facts } of all) {
    if (facts.problem && !(facts.original && converted.has(facts.original))) problems.push(facts.problem);
  }
  return {
    root,
    space,
    entries: all.filter(({ facts }) => facts.title !== undefined),
    empty: all.filter(({ facts }) => facts.title === undefined && !facts.problem),
    problems,
  };
}

async function withFacts(root: string, space: string, files: KnowledgeFile[]): Promise<CataloguedFile[]> {
  if (files.length === 0) return [];
  const cache = new Cache(root, "knowledge", Known);
  const name = cacheKey(space, "facts");
  const stored = cache.get(name);
  const known = new Map(stored?.keys.map((key, at) => [key, stored.facts[at]]));

  const entries = files.map((file): CataloguedFile => Object.assign(file, { facts: known.get(file.key) ?? {} }));
  const changed = entries.filter(({ key }) => !known.has(key));
  if (changed.length > 0 || known.size !== entries.length) {
    const { factsOf } = await import("./page.ts");
    // Clone the facts, or V8 would keep each whole text in memory for the title that was sliced from it.
    for (const entry of changed) entry.facts = structuredClone(await factsOf(entry));
    cache.put(name, { keys: entries.map(({ key }) => key), facts: entries.map(({ facts }) => facts) });
  }
  return entries;
}

export function entriesFor({ entries }: Catalogue, agent?: string): CataloguedFile[] {
  const own = agent && foldName(agent);
  return own ? entries.filter(({ audience }) => audience === SHARED_KNOWLEDGE || audience === own) : entries;
}
