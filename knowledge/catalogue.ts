// Everything that a space knows. The folders are the truth: each use walks them, and opens only what has changed.
import * as z from "zod/mini";
import { digestOf } from "../core/digest.ts";
import { Cache } from "../core/files/cache.ts";
import { buildId } from "../core/files/shipped.ts";
import { SHARED_KNOWLEDGE } from "../core/layout.ts";
import type { KnowledgeConfig } from "../core/model/config/knowledge.ts";
import { foldName } from "../core/text/phrases.ts";
import type { Facts } from "./page.ts";
import { shippedEntries } from "./shipped.ts";
import type { Trouble } from "./trouble.ts";
import { findKnowledge, type KnowledgeFile } from "./walk.ts";

export interface CataloguedFile extends KnowledgeFile {
  facts: Facts;
}

export interface Catalogue {
  root: string;
  space: string;
  /** The files that have something to read, in the fixed order. */
  entries: CataloguedFile[];
  empty: CataloguedFile[];
  troubles: Trouble[];
}

/** Only this release wrote it, and checking thousands of items would cost more than the search. */
export const cachedList = <Item>() => z.custom<Item[]>(Array.isArray);

const Known = z.object({ keys: cachedList<string>(), facts: cachedList<Facts>() });

/** Another release may read the same files differently. */
export const cacheKey = (space: string, part: string | number): string => digestOf([buildId(), space, part], 32);

export async function loadCatalogue(root: string, space: string, config: KnowledgeConfig): Promise<Catalogue> {
  const isExcluded =
    config.exclude.length > 0 ? (await import("../core/text/globs.ts")).globMatcher(config.exclude) : () => false;
  const { files, troubles } = findKnowledge(root, space, config.folders, isExcluded);
  const shipped = (await shippedEntries()).filter(({ path }) => !isExcluded(path));
  const all = [...shipped, ...(await withFacts(root, space, files))];

  const converted = new Set(all.map(({ facts }) => facts.convertedFrom));
  for (const { facts } of all) {
    if (facts.trouble && !(facts.original && converted.has(facts.original))) troubles.push(facts.trouble);
  }
  return {
    root,
    space,
    entries: all.filter(({ facts }) => facts.title !== undefined),
    empty: all.filter(({ facts }) => facts.title === undefined && !facts.trouble),
    troubles,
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
    // A copy, since V8 keeps a whole text in memory for the sake of a title that was cut from it.
    for (const entry of changed) entry.facts = structuredClone(await factsOf(entry));
    cache.put(name, { keys: entries.map(({ key }) => key), facts: entries.map(({ facts }) => facts) });
  }
  return entries;
}

export function entriesFor({ entries }: Catalogue, agent?: string): CataloguedFile[] {
  const own = agent && foldName(agent);
  return own ? entries.filter(({ audience }) => audience === SHARED_KNOWLEDGE || audience === own) : entries;
}
