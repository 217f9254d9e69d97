// The best passage of each file that matches, for `knowledge search` and the dashboard.
import { attempt } from "../core/errors.ts";
import { provideShipped } from "../core/files/shipped.ts";
import { splitLines } from "../core/text/encoding.ts";
import { oneLine } from "../core/text/phrases.ts";
import { type Query, queryOf } from "../core/text/rank.ts";
import type { Section } from "../core/text/sections.ts";
import { terms } from "../core/text/tokens.ts";
import type { Catalogue, CataloguedFile } from "./catalogue.ts";
import { readPage, sectionsOfPage } from "./page.ts";
import { merged, searchKnowledge } from "./search.ts";
import type { Place } from "./segments.ts";

export function findPassages(catalogue: Catalogue, entries: CataloguedFile[], words: string, limit: number) {
  const query = queryOf(words);
  const found = merged(searchKnowledge(catalogue, entries, query));

  const results = found.slice(0, limit).flatMap(({ entry, score, places }) => {
    const [best, ...also] = places();
    if (!best) return [];
    if (entry.origin === "shipped") attempt(() => provideShipped(catalogue.root, entry.path));
    const text = readPage(entry).text ?? "";
    const sections = sectionsOfPage(entry.path, text);
    const anchored = (place: Place) => ({ ...place, anchor: anchorFor(place, sections) });
    const lines = splitLines(text).slice(best.lines[0] - (best.heading ? 0 : 1), best.lines[1]);
    const excerpt = excerptOf(lines, query);
    return { path: entry.path, ...anchored(best), score: Number(score.toFixed(2)), excerpt, also: also.map(anchored) };
  });
  return { results, matching: found.length };
}

/** What `show` needs after the `#`. A heading will not do where it is repeated, or heads more than this passage. */
function anchorFor({ heading, lines }: Place, sections: Section[]): string {
  const first = sections.find((section) => section.heading === heading);
  return heading && first?.lines.join() === lines.join() ? heading : `L${lines.join("-")}`;
}

/** The sentence that holds most of the query. */
function excerptOf(lines: string[], query: Query): string {
  let best = { sentence: "", matched: -1 };
  for (const sentence of lines
    .join("\n")
    .slice(0, 20_000)
    .split(/(?<=[.!?])\s+|(?<=。)|\n(?=\s*[-*|\n])/)) {
    const own = terms(sentence);
    const matched = new Set(own.filter((term) => query.has(term))).size;
    if (own.length > 0 && matched > best.matched) best = { sentence, matched };
  }
  return oneLine(best.sentence, 200);
}
