import { knowledgeDir, SHARED_KNOWLEDGE } from "../../../../core/layout.ts";
import { formatBytes } from "../../../../core/limits.ts";
import { foldName, oneLine, plural, printable } from "../../../../core/text/phrases.ts";
import { entriesFor } from "../../../../knowledge/catalogue.ts";
import { provideEntries } from "../../../../knowledge/offer.ts";
import { warningsOf } from "../../../../knowledge/trouble.ts";
import type { Invocation, Report } from "../../command.ts";
import { agentNamed, catalogueFor, spaceFlag } from "./shelf.ts";

/** A model may be the reader, and pays for every line. */
const MOST_LINES = 100;

export async function list(invocation: Invocation): Promise<Report> {
  const catalogue = await catalogueFor(invocation);
  const { root, space } = catalogue;
  const inSpace = spaceFlag(invocation, space);
  const part = foldName(invocation.words[0] ?? "");
  const entries = entriesFor(catalogue, agentNamed(root, space, invocation.text("agent"))).filter(({ path }) =>
    foldName(path).includes(part),
  );
  const files = entries.map(({ path, origin, audience, bytes, facts: { title, summary, stages, always } }) => ({
    path,
    origin,
    agent: audience,
    bytes,
    title,
    summary,
    stages: stages ?? [],
    always: always ?? false,
  }));
  const own = files.filter(({ origin }) => origin !== "shipped");
  const shown = invocation.has("all") || files.length <= MOST_LINES ? files : own.slice(0, MOST_LINES);
  const lines = shown.map(({ path, bytes, title, summary, stages, always }) => {
    const marks = [formatBytes(bytes), ...(always ? ["always"] : []), ...stages].join(", ");
    return `${path} (${marks}) ${oneLine(summary || title || "", 100)}`.trimEnd();
  });
  const warnings = [
    ...provideEntries(root, entries).warnings,
    ...warningsOf(catalogue.troubles, `aidlc knowledge lint${inSpace}`),
  ];
  const advice =
    shown.length < files.length
      ? ` ${shown.length} are shown: give part of a path, or --all.`
      : own.length > 0 || part
        ? ""
        : ` Put yours in ${knowledgeDir(space)}/${SHARED_KNOWLEDGE}/, or run \`aidlc knowledge add <file>${inSpace}\`.`;
  const total = `${plural(files.length, "file")} in the space ${space}, ${own.length} of them the team's.${advice}`;
  return { json: { space, files, warnings }, text: printable([...lines, total, ...warnings].join("\n")) };
}
