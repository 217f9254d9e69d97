// The pages on which a project lists its records by hand.
import { filesLinkedIn, linkTarget } from "../../core/text/links.ts";
import { type DecisionRecord, referredTo } from "../../memory/decisions/catalogue.ts";
import type { Status } from "../../memory/decisions/live.ts";
import { cellsOf, isTableRow, LIST_MARKER, plain } from "../../memory/decisions/markup.ts";
import type { Outline } from "../../memory/decisions/outline.ts";
import { isIndexPage, readOutline } from "../../memory/decisions/record.ts";
import { statusOf } from "../../memory/decisions/status.ts";
import { type Project, textAt } from "./project.ts";

export interface IndexRow {
  record: DecisionRecord;
  line: number;
  text: string;
  status?: { is: Status; cell: string };
}

export interface IndexPage {
  path: string;
  outline: Outline;
  rows: IndexRow[];
}

export const indexPages = ({ root, catalogue }: Project): IndexPage[] =>
  catalogue.others.filter(isIndexPage).map((path) => {
    const outline = readOutline(path, textAt(root, path));
    return {
      path,
      outline,
      rows: outline.rows.flatMap(({ text, number }) => rowOf(catalogue.records, path, text, number) ?? []),
    };
  });

function rowOf(records: DecisionRecord[], page: string, text: string, line: number): IndexRow | undefined {
  if (!isTableRow(text) && !LIST_MARKER.test(text)) return undefined;
  const cells = isTableRow(text)
    ? cellsOf(text)
    : text.replace(LIST_MARKER, "").split(/(?<=\)) +(?:[-–—:] +)?| [-–—] /);
  const [link] = filesLinkedIn(cells.slice(0, 2).join(" "));
  const number = isTableRow(text) ? /^(?:ADR\W?)?(\d+)$/i.exec(plain(cells[0] ?? ""))?.[1] : undefined;
  const reference = link ? linkTarget(page, link) : number;
  const [record] = reference ? referredTo(records, { path: page }, reference) : [];
  if (!record) return undefined;
  // A title such as "Draft mode for posts" starts like a status.
  const candidates = cells
    .slice(1)
    .filter(
      (cell) => !plain(cell).includes(record.title) && /^\W*\S+(?:\s+(?:by\b|[^\w\s]|\d).*)?$/i.test(plain(cell)),
    );
  const status = candidates
    .map((cell) => ({ is: statusOf(cell), cell }))
    .find(({ is }) => is !== "unknown" && is !== "unstated");
  return { record, line, text, status };
}
