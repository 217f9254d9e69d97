import { usageError } from "../../../../core/errors.ts";
import { plural, printable } from "../../../../core/text/phrases.ts";
import { entriesFor } from "../../../../knowledge/catalogue.ts";
import { findPassages } from "../../../../knowledge/passages.ts";
import type { Place } from "../../../../knowledge/segments.ts";
import type { Invocation, Report } from "../../command.ts";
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
  const { results, matching } = findPassages(catalogue, entries, words, limit);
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
      : `${results.length} of ${plural(matching, "matching file")}. Read one with \`aidlc knowledge show '<path>#<heading>'${inSpace}\`.`;
  const unread =
    troubles.length > 0
      ? [`\`aidlc knowledge lint${inSpace}\` names ${plural(troubles.length, "file")} with problems.`]
      : [];
  return { json: { results, matching }, text: printable([...blocks, closing, ...unread].join("\n")) };
}

const labelOf = ({ anchor, heading, lines }: Place & { anchor: string }): string =>
  anchor === heading ? `#${anchor} (lines ${lines.join("-")})` : `#${anchor}${heading && ` (${heading})`}`;
