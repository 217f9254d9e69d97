// Finds the requirements that bear on a piece of work: by its words, and by the files that it names or changes.
import { posix } from "node:path";
import { queryOf } from "../../core/text/rank.ts";
import { type Address, keyAt, type SearchableSpecs } from "./catalogue.ts";
import type { Lineage } from "./history.ts";

export interface Subject {
  /** What the work is about, in its own words. */
  texts: string[];
  /** Documents and lists that may name its files. */
  naming: string[];
}

/** Only the start of each text is searched for, since a pasted log can be very long. */
const TEXT_CHARACTERS = 2000;
const NAMING_CHARACTERS = 100_000;
const MOST_FOUND = 30;
const MOST_FILES = 20;

/** Best first, each with a `weight` of 1 for the best match of the words, and a half more for sharing a file. */
export function relatedTo(specs: SearchableSpecs, lineages: ReadonlyMap<string, Lineage>, { texts, naming }: Subject) {
  const paths = new Set(
    [...texts, ...naming].flatMap(
      (text) => text.slice(0, NAMING_CHARACTERS).match(/[^\s`'"()[\]<>:,;*]{1,300}\.[a-z]{1,8}\b/gi) ?? [],
    ),
  );
  const query = queryOf("");
  for (const path of [...paths].slice(0, MOST_FILES)) queryOf(posix.basename(path).replace(/\..*/s, ""), 0.5, query);
  for (const text of texts) queryOf(text.slice(0, TEXT_CHARACTERS), 1, query);
  const found = specs.search(query, MOST_FOUND);

  const related = new Map<string, Address & { weight: number; coverage: number }>(
    found.map((each) => [keyAt(each), { ...each, weight: each.score / (found[0]?.score ?? 1) }]),
  );
  const isNamed = (path: string) => paths.has(path) || paths.has(posix.basename(path));
  const sharing = [...lineages].filter(
    ([, { files, tests }]) => files.some(isNamed) || tests.some(({ file }) => isNamed(file)),
  );
  for (const [key, { address }] of sharing.slice(-MOST_FOUND))
    if (specs.read(address))
      related.set(key, { ...address, weight: (related.get(key)?.weight ?? 0) + 0.5, coverage: 1 });
  return [...related.values()].sort((a, b) => b.weight - a.weight);
}
