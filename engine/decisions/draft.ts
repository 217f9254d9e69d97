// The name and the text of a new record, modelled on the project's template or else on its newest record.

import { posix } from "node:path";
import { eolOf, splitLines, withEol } from "../../core/text/encoding.ts";
import { type DecisionRecord, folderOf, isDated, ordinalOf } from "../../memory/decisions/catalogue.ts";
import { packageOf } from "../../memory/decisions/folders.ts";
import { cellsOf, isTableRow, isTableRule, markupOf, plain } from "../../memory/decisions/markup.ts";
import type { Outline } from "../../memory/decisions/outline.ts";
import { isTemplate, numberOf, readOutline, stemOf, TITLE_NUMBER } from "../../memory/decisions/record.ts";
import { isStatusLabel, statementsOf } from "../../memory/decisions/status.ts";
import { type Project, textAt } from "./project.ts";
import { ADORNMENT, type NewStatus, restate } from "./restate.ts";

const NYGARD =
  "# 1. Title\n\nDate: YYYY-MM-DD\n\n## Status\n\nProposed\n\n## Context\n\n## Considered Options\n\n## Decision\n\n## Consequences\n";
const DATE = /\d{4}-\d\d-\d\d|YYYY-MM-DD|yyyy-mm-dd|\bDATE\b(?!\W*[:|])/g;

export function today(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export interface Draft {
  id: string;
  path: string;
  title: string;
  text: string;
  model?: DecisionRecord;
}

export function draftRecord({ root, catalogue }: Project, folder: string, title: string, change: NewStatus): Draft {
  // Topic folders share one series of numbers, unless a number is in two of them.
  const family = catalogue.records.filter(({ path }) => packageOf(path) === packageOf(`${folder}/`));
  const beside = family.filter((record) => folderOf(record) === folder);
  const series = new Set(family.map(ordinalOf)).size === family.length ? family : beside;
  const model = beside.at(-1) ?? family.at(-1) ?? catalogue.records.at(-1);
  const taken = [
    ...series.filter((record) => !isDated(record)).map(ordinalOf),
    ...catalogue.problems.map(({ file = "" }) =>
      folderOf({ path: file }) === folder ? ordinalOf({ number: numberOf(file) }) : 0,
    ),
  ];
  const { id, path } = nameAfter(model, folder, title, Math.max(0, ...taken) + 1);

  const template = catalogue.others.find(
    (each) =>
      isTemplate(each) &&
      (!model || markupOf(each) === markupOf(path)) &&
      [folder, `${folder}/templates`].includes(folderOf({ path: each })),
  );
  const modelText = model ? textAt(root, model.path) : undefined;
  const outline = readOutline(path, modelText ?? "");
  const [stated] = statementsOf(outline);
  // A record with neither sections nor a status shows no style, and would leave nothing to fill in.
  const isModel = modelText && (outline.rows.some(({ opens }) => opens) || markupOf(path) !== "markdown" || stated);
  const source = template ? textAt(root, template) : isModel ? skeletonOf(path, modelText) : NYGARD;
  const titled = retitle(path, source.replace(/\r\n?/g, "\n"), title, id, modelText && outline.heading?.text);
  const text = restate(path, titled, change, stated?.value ?? "");
  return { id, path, title, model, text: withEol(text, eolOf(modelText ?? "")) };
}

function nameAfter(model: DecisionRecord | undefined, folder: string, title: string, next: number) {
  const stem = model ? stemOf(model.path) : "0001-title";
  const number = model?.number ?? "0001";
  const id = isDated({ number })
    ? today().replaceAll("-", number.includes("-") ? "-" : "")
    : String(next).padStart(number.length, "0");
  const [prefix = "", rest = "-"] = stem.includes(number) ? stem.split(number) : [];
  const joint = /^.?[^-_]*_[^-]*$/.test(rest) ? "_" : "-";
  const words = title
    .normalize("NFKC")
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["decision"];
  const slug = [...words.join(joint)].slice(0, 60).join("").replace(/[-_]$/, "");
  const isNumbered = !model || stem.includes(number);
  const name = !isNumbered ? slug : `${prefix}${id}${rest && `${rest[0]}${slug}`}`;
  return {
    id: isNumbered || model.number ? id : slug,
    path: posix.join(folder, name + (model ? posix.extname(model.path) : ".md")),
  };
}

/** Strips a record of its content, and keeps its title, its status, its date and the headings of its parts. */
function skeletonOf(path: string, text: string): string {
  const lines = splitLines(text);
  const outline = readOutline(path, text);
  const stated = statementsOf(outline).find(({ line }) => line > 0)?.line;
  const top = Math.min(...outline.rows.flatMap(({ level }) => level ?? []));
  const kept = new Map<number, string>();
  const keep = (number: number, line = lines[number - 1] ?? "") => kept.set(number, line);
  const keepHeading = (number: number) => {
    for (const each of [number - 1, number + 1])
      if (ADORNMENT.test(lines[each - 1] ?? "") && (each > number || markupOf(path) === "rst")) keep(each);
    keep(number);
  };

  if (outline.heading) keepHeading(outline.heading.number);
  outline.rows.forEach(({ number, text: row, part, level, opens }, at) => {
    const isDate = /^\W*(?:[^\s:：|]+\W*[:：|]\W*)?\d{4}-\d\d-\d\d\W*$/.test(row);
    if (opens && level === top)
      top > 6 ? keep(number, lines[number - 1]?.replace(/(?<=[:：]\**)\s.*/, "")) : keepHeading(number);
    else if (part !== "head" && part !== "status") return;
    else if (
      isTableRule(row) ||
      (isTableRow(row) && isTableRule(outline.rows[at + 1]?.text)) ||
      isDate ||
      isStatusLabel(row)
    )
      keep(number);
    else if (number === stated) keep(number, isTableRow(row) ? withoutOtherCells(row, outline) : undefined);
  });
  const body = [...kept]
    .sort(([a], [b]) => a - b)
    .map(([number, line], at, all) => {
      const previous = all[at - 1]?.[0] ?? number;
      return lines.slice(previous, number - 1).some((between) => !between.trim()) ? `\n${line}` : line;
    });
  const front = ["title", "status", "date"].flatMap((key) =>
    outline.fields.has(key) ? `${key}: ${JSON.stringify(outline.fields.get(key))}` : [],
  );
  const statesInBody = (line: string) => stated !== undefined && line.startsWith("status:");
  const fields = front.filter((line) => !statesInBody(line));
  return `${[...(fields.length > 0 ? ["---", ...fields, "---", ""] : []), ...body].join("\n")}\n`;
}

function withoutOtherCells(row: string, outline: Outline): string {
  const status = statementsOf(outline)[0]?.value;
  return `| ${cellsOf(row)
    .map((cell) => (cell === status || isStatusLabel(cell) || /^\d{4}-/.test(cell) ? cell : ""))
    .join(" | ")} |`;
}

/** `example` is the heading of a record, whose way of showing its number is copied. */
function retitle(path: string, text: string, title: string, id: string, example?: string): string {
  const { heading, rows } = readOutline(path, text);
  const prefix =
    TITLE_NUMBER.exec(plain(example ?? heading?.text.replace(/\bNUMBER\b|\b[NX]{3,}\b/, id) ?? ""))?.[0] ?? "";
  const numbered =
    prefix.replace(/\d+/, (old) =>
      old.startsWith("0") ? String(Number(id)).padStart(old.length, "0") : String(Number(id)),
    ) + title;
  const bodyStart = rows.find(({ opens, part }) => opens && part !== "head" && part !== "status")?.number ?? 0;
  const lines = text.split("\n").map((line, at) => {
    if (at + 1 >= bodyStart) return line;
    return /^title:/.test(line)
      ? `title: ${JSON.stringify(heading ? numbered : title)}`
      : line.replace(/\s*[|·] \W*Review\b.*/, "").replace(DATE, today());
  });
  const isTitled = lines.some((line) => line.startsWith("title:"));
  const top = { markdown: `# ${title}`, asciidoc: `= ${title}`, rst: `${title}\n${"#".repeat(title.length * 2)}` };
  // Add a heading if there is none, since the file's name cannot hold every character of the title.
  if (!heading) return [...(isTitled || lines[0] === "---" ? [] : [top[markupOf(path)], ""]), ...lines].join("\n");
  lines[heading.number - 1] = (/^[#=]+ /.exec(lines[heading.number - 1] ?? "")?.[0] ?? "") + numbered;
  for (const at of [heading.number - 2, heading.number]) {
    const mark = lines[heading.number - 1] === numbered && ADORNMENT.exec(lines[at] ?? "")?.[1];
    // Wide characters count double in reStructuredText.
    if (mark && (at > heading.number - 1 || markupOf(path) === "rst"))
      lines[at] = mark.repeat(Math.max(numbered.replace(/[\u2e80-\uffff]/g, "..").length, 3));
  }
  return lines.join("\n");
}
