// Keeps the hand-written lists of records in step. Each function returns the pages that it changed.

import { posix } from "node:path";
import { bomOf } from "../../core/files/read.ts";
import { writeFile } from "../../core/files/write.ts";
import { splitLines } from "../../core/text/encoding.ts";
import { filesLinkedIn } from "../../core/text/links.ts";
import type { DecisionRecord } from "../../memory/decisions/catalogue.ts";
import { cellsOf, isTableRow, markupOf, plain } from "../../memory/decisions/markup.ts";
import { type Draft, today } from "./draft.ts";
import { type IndexRow, indexPages } from "./index-pages.ts";
import { type Project, textAt } from "./project.ts";
import { type Standing, wordFor } from "./restate.ts";

function rewriteRows(
  project: Project,
  record: DecisionRecord,
  rewrite: (row: IndexRow, page: string) => string[],
): string[] {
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

export const restateInIndexPages = (project: Project, record: DecisionRecord, status: Standing["status"]): string[] =>
  rewriteRows(project, record, ({ text, status: old }) => {
    if (!old) return [text];
    const at = text.lastIndexOf(old.cell);
    return [text.slice(0, at) + wordFor(status, old.cell) + text.slice(at + old.cell.length)];
  });

/** Under the line of the record that it was modelled on, and in that line's form. */
export function listInIndexPages(
  project: Project,
  { model, id, path, title }: Draft,
  status: Standing["status"],
): string[] {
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
