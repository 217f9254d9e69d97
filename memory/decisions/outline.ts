// Splits a record into rows, each tagged with the part of the record (status, decision and so on) that it is in.

import { memoize } from "../../core/memoize.ts";
import { splitFrontMatter } from "../../core/text/front-matter.ts";
import { scanLines } from "../../core/text/scan.ts";
import { isTableRow, LIST_MARKER, markupOf, plain, toMarkdown } from "./markup.ts";

export const STATUS_LABEL =
  "(?:(?:adr|decision|current|document)[ _-])?(?:status|state)|statut|[ée]tat|estado|estatus|stato|situação|zustand|tila|durum|stav|статус|состояние|ステータス|状態|状況|状态|狀態|상태";

/** The heading patterns of each part. The first pattern that matches wins. */
const HEADINGS = {
  status: new RegExp(`^(?:${STATUS_LABEL})(?: (?:history|and date|& date))?\\s*(?:$|[:(/])`),
  head: /^(?:meta ?data|header|date|authors?|deciders|decision (?:date|makers?|owners?)|日付|決定日|決定者|メタ)/,
  scope: /^(?:scope|applies[ _-]to|governs|affected (?:files|paths|code)|適用範囲|影響範囲|geltungsbereich)$/,
  weighing: /^pros (?:and|&) cons|^vor- und nachteile|長所と短所|メリット.?デメリット/,
  rejected:
    /^(?:rejected|discarded|dismissed)\b|(?:options?|alternatives?|approaches) (?:rejected|not (?:chosen|taken))|^why not\b|verworfene|abgelehnte|descartad|rechazad|rejetées|écartées|却下|不採用|見送|(?:採ら|採用し|選ば)なかった|отклон[её]нные|기각/,
  options:
    /^(?:(?:considered|other|possible|evaluated|available|the|design|solution) )*(?:options|alternatives?|candidates)(?: (?:considered|evaluated|analysis|and .*|& .*))?$|^(?:possible|considered|alternative) (?:solutions|approaches)|optionen|alternativen|alternativas|opciones|opções|alternatives|options (?:envisag|consid)|opzioni|варианты|альтернативы|選択肢$|選択肢[とのを]|代替案$|検討した|候補$|比較した|备选|候选|替代方案|대안|선택지/,
  context:
    /^(?:context|kontext|contexte|contesto|background|problem|motivation|decision (?:drivers|criteria|factors)|entscheidungs(?:faktoren|treiber|kriterien)|контекст|背景|文脈|コンテキスト|課題|決定要因|上下文|배경|맥락)/,
  decision:
    /^(?:(?:the|our|final|architecture) )?(?:decisions?\b|outcome$|resolution$|chosen |proposal$|proposed solution|solution$|entscheidung|beschluss|d[ée]cisi[oó]n|decisão|besluit|beslissing|beslut|decyzja|päätös|karar|решение|(?:意思)?決定|結論|採用(?:した|する)?(?:案|方針)|判断$|方針$|决策|决定|決策|결정)/,
  consequences:
    /^(?:consequences|implications|konsequenzen|conséquences|consecuencias|consequências|последствия|結果|帰結|影響|后果|결과)/,
  links: /^(?:links|references|related|see also|more information|useful links|supersede|verweise|関連|参考|参照)/,
} as const;

export type Part = keyof typeof HEADINGS | "other";

export interface Row {
  /** The line number, from 1. */
  number: number;
  /** The line as Markdown, or a heading's title. */
  text: string;
  part: Part;
  /** The level, if the row is a heading. */
  level?: number;
  /** Whether this heading names its part, rather than a thing within it. */
  opens?: boolean;
}

export interface Outline {
  /** The simple keys of the front matter, in lower case. A list is its items, a line each. */
  fields: Map<string, string>;
  /** The title, and its line. */
  heading?: { text: string; number: number };
  rows: Row[];
}

const partNamed = memoize((title: string): Part | undefined => {
  const name = plain(title)
    .replace(/\s*\{#.*\}$/, "")
    .normalize("NFKC")
    .toLowerCase()
    .replace(/^(?:[^a-z\u00c0-\u1fff\u3040-\ud7af]|[ivx]+\. )+|[\s:*_]+$/g, "");
  const parts = Object.keys(HEADINGS) as (keyof typeof HEADINGS)[];
  const bare = name.replace(/\s*\(.*\)$/, "");
  return parts.find((part) => HEADINGS[part].test(bare));
});

/** `**Decision:** …` and `Decision:` serve as headings in short records. */
const LABEL = /^(?:[-*] )?(?:\*\*([^*]{2,40}?)(?:[:：.]\*\*|\*\*\s*(?:[:：]|$))|([^\s*:：][^*:：]{1,24})[:：])\s*(.*)$/;
const LABEL_LEVEL = 7;
const LABELLED_PARTS: readonly (Part | undefined)[] = ["context", "decision", "options", "rejected", "consequences"];
const LISTS_OPTIONS: readonly Part[] = ["options", "rejected", "weighing"];

const OPTION_HEADING = /^(?:Option|Alternative|選択肢|案) ?(?:[A-Z]|\d)\b/;
export const WHY_NOT = /^why not (?=\S)/i;
/** A line such as "We considered these options:" opens the options, just as a heading does. */
const LEADS_TO_OPTIONS =
  /^(?=.*\b(?:considered|evaluated|compared)\b).*\b(?:options|alternatives|candidates)\b[^.:]*:$/i;

export function outlineOf(path: string, text: string): Outline {
  const markdown = toMarkdown(text, markupOf(path));
  const front = /^\s*(?:<!--.*\n\s*)?---\n/.test(markdown) ? splitFrontMatter(markdown) : undefined;
  const skipped = front?.lastLine ?? 0;
  const outline: Outline = { fields: fieldsOf(front?.yaml ?? ""), rows: [] };
  const open: { level: number; part: Part }[] = [];
  const enter = (number: number, text: string, level: number, named: Part | undefined) => {
    while ((open.at(-1)?.level ?? 0) >= level) open.pop();
    const outer = open.at(-1)?.part;
    // An option has its own "Status" and "Decision", which are not the record's.
    const own = outer && LISTS_OPTIONS.includes(outer) && named !== "rejected" ? undefined : named;
    // A heading such as "Option A" is an option even without a section of options around it.
    const alone = !outer || outer === "context" ? OPTION_HEADING.test(text) && "options" : false;
    const part = own ?? (alone || outer) ?? "other";
    open.push({ level, part });
    outline.rows.push({ number, text, part, level, opens: own !== undefined && !WHY_NOT.test(text) });
  };
  const labelIn = (line: string) => {
    if (line.endsWith(":") && open.at(-1)?.part === "context" && LEADS_TO_OPTIONS.test(line))
      return { name: line, part: "options" as const, rest: "" };
    const match = line && LABEL.exec(line);
    if (!match || open.some(({ level, part }) => level < LABEL_LEVEL && LISTS_OPTIONS.includes(part))) return undefined;
    const name = match[1] ?? match[2] ?? "";
    const part = partNamed(name);
    if (!LABELLED_PARTS.includes(part) || /^chosen/i.test(name) || WHY_NOT.test(name)) return undefined;
    // Right under "Status", a bold "Rejected" is the status.
    const isStatus = open.at(-1)?.part === "status" && outline.rows.findLast(({ text }) => text)?.opens;
    return isStatus ? undefined : { name, part, rest: match[3] ?? "" };
  };

  for (const line of scanLines(front?.body ?? markdown)) {
    const number = line.number + skipped;
    if (line.kind === "heading") {
      const named = partNamed(line.title);
      const isTitle =
        outline.heading === undefined &&
        open.length === 0 &&
        (!named || (line.level === 1 && !isBareName(line.title, named)));
      if (isTitle) outline.heading = { text: line.title, number };
      else enter(number, line.title, line.level, named);
    } else if (line.kind === "text" || line.kind === "blank") {
      const label = labelIn(line.text);
      if (label) enter(number, label.name, LABEL_LEVEL, label.part);
      outline.rows.push({ number, text: label?.rest ?? line.text, part: open.at(-1)?.part ?? "head" });
    }
  }
  return outline;
}

/** "# Context" opens a section, where "# Context propagation" is a title. */
const isBareName = (title: string, part: Part) =>
  part === "status" || /^(?:[a-z]+|.{2,6}|context and problem statement)$/i.test(title);

/** Reads front matter line by line. The YAML parser would cost a hook a third of its time, and rejects common slips. */
function fieldsOf(yaml: string): Map<string, string> {
  const unquote = (value: string) => value.trim().replace(/^(["'])(.*)\1(?:\s+#.*)?$|\s+#\s.*$/, "$2");
  const fields = new Map<string, string>();
  for (const [, key = "", value = "", more = ""] of yaml.matchAll(
    /^([^\s:#：-][^:：\n]*)[:：](.*)((?:\n[ \t-].*)*)/gm,
  )) {
    const inline = /^\s*\[(.*)\]\s*$/.exec(value)?.[1]?.split(/,(?![^{]*\})/) ?? [value.replace(/^\s*[|>][+-]?$/, "")];
    const items = [...inline, ...more.split("\n").map((item) => item.replace(/^\s*- /, ""))];
    fields.set(unquote(key).toLowerCase().replace(/[ -]/g, "_"), items.map(unquote).filter(Boolean).join("\n"));
  }
  // Some site generators nest a page's own keys under a key of theirs.
  const nested = /^(?:adr|meta|metadata|params|extra):\n(?:[ \t].*\n)*?[ \t]+status:(.*)/im.exec(yaml)?.[1];
  if (nested && !fields.has("status")) fields.set("status", unquote(nested));
  return fields;
}

export const rowsIn = ({ rows }: Outline, ...parts: Part[]): Row[] =>
  rows.filter(({ part, opens }) => !opens && parts.includes(part));

/** Joins wrapped lines, so that each paragraph, list item, table row and heading is one row. */
export function blocksOf(rows: readonly Row[]): Row[] {
  const blocks: Row[] = [];
  let current: Row | undefined;
  for (const row of rows) {
    const text = row.text.trim();
    if (!text) current = undefined;
    else if (current && !row.level && current.part === row.part && !LIST_MARKER.test(text) && !isTableRow(text)) {
      current.text += /[\u3000-\u9fff\uff00-\uffef]$/.test(current.text.slice(-1)) ? text : ` ${text}`;
      if (current.text.length > 2000) current = undefined;
    } else {
      blocks.push({ ...row });
      current = row.level ? undefined : blocks.at(-1);
    }
  }
  return blocks;
}

export const sentencesOf = (text: string): string[] =>
  text.split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs|etc|\d)\.)\s+|(?<=[。！？])|\n/).filter((sentence) => sentence.trim());
