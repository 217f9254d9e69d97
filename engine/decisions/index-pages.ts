// Reads the pages on which a project lists its decision records by hand, and keeps them up to date.

import { posix } from "node:path";
import { bomOf } from "../../core/files/read.ts";
import { writeFile } from "../../core/files/write.ts";
import { splitLines } from "../../core/text/encoding.ts";
import { filesLinkedIn, linkTarget } from "../../core/text/links.ts";
import { type DecisionRecord, referredTo } from "../../memory/decisions/catalogue.ts";
import type { Status } from "../../memory/decisions/live.ts";
import { cellsOf, isTableRow, LIST_MARKER, markupOf, plain } from "../../memory/decisions/markup.ts";
import type { Outline } from "../../memory/decisions/outline.ts";
import { isIndexPage, readOutline } from "../../memory/decisions/record.ts";
import { statusOf } from "../../memory/decisions/status.ts";
import { type Draft, today } from "./draft.ts";
import { type Project, textAt } from "./project.ts";
import { type NewStatus, wordFor } from "./restate.ts";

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

/** Returns the pages that it changed. */

function rewriteRows(project: Project, record: DecisionRecord, rewrite: (row: IndexRow, page: string) => string[]) {
  const { root } = project;
  return indexPages(project).flatMap(({ path, rows }) => {
    const row = rows.findLast((each) => each.record === record);
    if (!row || markupOf(path) !== "markdown") return [];
    const text = textAt(root, path);
    const lines = splitLines(text);
    const rewritten = rewrite(row, path);
    if (rewritten.join() === row.text || lines[row.line - 1]?.trimEnd() !== row.text) return [];
    lines.splice(row.line - 1, 1, ...rewritten);
    writeFile(root, path, bomOf(root, path) + lines.join(/\r\n|\r/.exec(text)?.[0] ?? "\n"));
    return path;
  });
}

export const restateInIndexPages = (project: Project, record: DecisionRecord, status: NewStatus["status"]): string[] =>
  rewriteRows(project, record, ({ text, status: old }) => {
    if (!old) return [text];
    const at = text.lastIndexOf(old.cell);
    return [text.slice(0, at) + wordFor(status, old.cell) + text.slice(at + old.cell.length)];
  });

/** Adds a line for a new record below that of the record it was modelled on, and in the same form. */
export function listInIndexPages(project: Project, { model, id, path, title }: Draft, status: NewStatus["status"]) {
  if (!model) return [];
  return rewriteRows(project, model, ({ text, status: old }, page) => {
    const target = posix.relative(posix.dirname(page), path).replaceAll(" ", "%20");
    const safeTitle = title.replace(/[|[\]]/g, "\\$&");
    const relabel = (label: string) => {
      const [, number = "", words] = /^((?:ADR\W?)?\d+\W*)?(.*)$/i.exec(label) ?? [];
      return (
        number.replace(/\d+/, (digits) => (digits.length === id.length ? id : String(Number(id)))) +
        (words && safeTitle)
      );
    };
    const renew = (cell: string, at: number) => {
      if (cell === old?.cell) return wordFor(status, cell);
      if (/^\d{4}-\d\d-\d\d$/.test(cell)) return today();
      if (at > 1) return "";
      return filesLinkedIn(cell).length > 0 ? `[${relabel(plain(cell))}](${target})` : relabel(cell);
    };
    if (isTableRow(text)) return [text, `| ${cellsOf(text).map(renew).join(" | ")} |`];
    const [, marker = "- ", label = ""] = /^([^[]*)\[([^\]]*)\]/.exec(text) ?? [];
    const rest = [
      /[^\d\W]{2}/.test(label.replace(/^ADR/i, "")) ? "" : safeTitle,
      old ? wordFor(status, old.cell) : "",
    ].filter(Boolean);
    return [text, [`${marker}[${relabel(label)}](${target})`, ...rest].join(" - ")];
  });
}
