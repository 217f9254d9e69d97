// The requirements that match some words, in the form of `knowledge search`'s results.
import { attempt } from "../../core/errors.ts";
import { findRequirement } from "../../core/specs/format.ts";
import { lineNumberAt } from "../../core/text/encoding.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { queryOf } from "../../core/text/rank.ts";
import { labelOf, searchableSpecs } from "./catalogue.ts";
import { SpecFiles } from "./files.ts";

/** A requirement that scores under this share of the best one is noise. */
const RELEVANT = 0.35;

export async function findRequirements(root: string, space: string, words: string, limit: number) {
  const found = (await searchableSpecs(root, space)).search(queryOf(words), limit);
  const files = new SpecFiles(root, space);
  return found.flatMap((each) => {
    const requirement = findRequirement(attempt(() => files.get(each.capability)).value?.requirements ?? [], each.name);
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
