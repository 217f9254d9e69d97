import { attempt } from "../../../core/errors.ts";
import { provideShipped } from "../../../core/files/shipped.ts";
import { splitLines } from "../../../core/text/encoding.ts";
import { oneLine, plural, printable } from "../../../core/text/phrases.ts";
import { type Query, queryOf } from "../../../core/text/rank.ts";
import type { Section } from "../../../core/text/sections.ts";
import { terms } from "../../../core/text/tokens.ts";
import { entriesFor } from "../../../knowledge/catalogue.ts";
import { readPage, sectionsOfPage } from "../../../knowledge/page.ts";
import { merged, searchKnowledge } from "../../../knowledge/search.ts";
import type { Place } from "../../../knowledge/segments.ts";
import { usageError } from "../../cli/arguments.ts";
import type { Invocation, Report } from "../../cli/command.ts";
import { agentNamed, catalogueFor, spaceFlag } from "./shelf.ts";

export async function search(invocation: Invocation): Promise<Report> {
  const limit = Number(invocation.text("limit")?.normalize("NFKC") ?? 5);
  if (!Number.isInteger(limit) || limit < 1) throw usageError("--limit must be a whole number.", "Try --limit 10.");
  const words = invocation.words.join(" ");
  if (!words.trim())
    throw usageError("There is nothing to search for.", 'Try `aidlc knowledge search "retry policy"`.');
  const catalogue = await catalogueFor(invocation);
  const { root, space, troubles } = catalogue;
  const entries = entriesFor(catalogue, agentNamed(root, space, invocation.text("agent")));
  const query = queryOf(words);
  const found = merged(searchKnowledge(catalogue, entries, query));

  const results = found.slice(0, limit).flatMap(({ entry, score, places }) => {
    const [best, ...also] = places();
    if (!best) return [];
    if (entry.origin === "shipped") attempt(() => provideShipped(root, entry.path));
    const text = readPage(entry).text ?? "";
    const sections = sectionsOfPage(entry.path, text);
    const anchored = (place: Place) => ({ ...place, anchor: anchorFor(place, sections) });
    const lines = splitLines(text).slice(best.lines[0] - (best.heading ? 0 : 1), best.lines[1]);
    const excerpt = excerptOf(lines, query);
    return { path: entry.path, ...anchored(best), score: Number(score.toFixed(2)), excerpt, also: also.map(anchored) };
  });
  const blocks = results.map(({ path, excerpt, also, ...best }) =>
    [
      `${path}${labelOf(best)}`,
      ...(excerpt ? [`  ${excerpt}`] : []),
      ...also.map((place) => `  also ${labelOf(place)}`),
    ].join("\n"),
  );
  const inSpace = spaceFlag(invocation, space);
  const closing =
    results.length === 0
      ? `Nothing matches in ${plural(entries.length, "file")}. Try other words, or \`aidlc knowledge list${inSpace}\`.`
      : `${results.length} of ${plural(found.length, "matching file")}. Read one with \`aidlc knowledge show '<path>#<heading>'${inSpace}\`.`;
  const unread =
    troubles.length > 0
      ? [`\`aidlc knowledge lint${inSpace}\` names ${plural(troubles.length, "file")} with problems.`]
      : [];
  return { json: { results, matching: found.length }, text: printable([...blocks, closing, ...unread].join("\n")) };
}

/** What `show` needs after the `#`. A heading will not do where it is repeated, or heads more than this passage. */
function anchorFor({ heading, lines }: Place, sections: Section[]): string {
  const first = sections.find((section) => section.heading === heading);
  return heading && first?.lines.join() === lines.join() ? heading : `L${lines.join("-")}`;
}

const labelOf = ({ anchor, heading, lines }: Place & { anchor: string }): string =>
  anchor === heading ? `#${anchor} (lines ${lines.join("-")})` : `#${anchor}${heading && ` (${heading})`}`;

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
