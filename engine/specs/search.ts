// The requirements that match some words, in the form of `knowledge search`'s results.
import { lineNumberAt } from "../../core/text/encoding.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { queryOf } from "../../core/text/rank.ts";
import { labelOf, searchableSpecs } from "./catalogue.ts";

/** A requirement that scores under this share of the best one is noise. */
const RELEVANT = 0.35;

export async function findRequirements(root: string, space: string, words: string, limit: number) {
  const specs = await searchableSpecs(root, space);
  const found = specs.search(queryOf(words), limit);
  return found.flatMap((each) => {
    const requirement = specs.read(each);
    if (!requirement || each.score < RELEVANT * (found[0]?.score ?? 0)) return [];
    const { line, text, statement } = requirement;
    const lines: [number, number] = [line, line + lineNumberAt(text) - 1];
    const heading = `Requirement: ${each.name}`;
    const excerpt = oneLine(statement.text, 200);
    return {
      path: each.path,
      heading,
      lines,
      anchor: heading,
      score: Number(each.score.toFixed(2)),
      excerpt,
      also: [],
      requirement: labelOf(each),
    };
  });
}
