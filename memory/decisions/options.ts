// Finds the option that a record chose, and the options that it rejected.

import { memoize } from "../../core/memoize.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { cellsOf, isTableRow, isTableRule, LIST_MARKER, plain } from "./markup.ts";
import { type Phrase, phraseOf, phrasesOf, productsIn, vocabularyOf } from "./option-names.ts";
import { blocksOf, type Outline, type Part, type Row, rowsIn, sentencesOf, WHY_NOT } from "./outline.ts";

export interface Rejected {
  name: string;
  /** A text that contains one of these phrases mentions the option. */
  phrases: Phrase[];
}

interface Option {
  name: string;
  /** The "B" of "Option B". */
  label?: string;
  verdict?: "chosen" | "rejected";
}

const MOST_OPTIONS = 20;
/** A placeholder that was left in from the record's template. */
const PLACEHOLDER = /^(?:\{.*\}|\[option \d\]|<.*>|…|\.+)$/i;
const OPTION_WORD = "(?:[Oo]ption|[Aa]lternative|[Aa]pproach|Variante|Opción|Opção|選択肢|代替案|方案|案)";
const OPTION_LABEL = new RegExp(
  `^(?:${OPTION_WORD} ?#?([A-Z]|\\d{1,2})\\b\\s*[-–—:：.)]?|\\(?([A-Z]|\\d{1,2})案?[:：.)])\\s*`,
);
const OPTION_CITED = new RegExp(
  `(?<=${OPTION_WORD} ?#?)(?:[A-Z]|\\d{1,2})\\b|(?<![\\w.-] ?)(?:[A-Z]|\\d)(?= ?(?:案|を採|を選|とする|にする|\\.?$))|(?<=(?:cho+se|with|adopt|take) )[A-Z](?=[.,:]| \\(|$)`,
);
const MARKED_REJECTED =
  /\b(?:rejected|not (?:chosen|selected))\b|verworfen|abgelehnt|不採用|却下|見送|採らない|採用しない|❌/i;
const MARKED_CHOSEN =
  /(?:[(（[|]|[-–—:：] |\*\*)\s*(?:chosen|selected|accepted|adopted|gewählt|elegida|採用)(?: option)?\s*(?:[)）\]|.。,]|\*\*|$)|^\W*✅/i;
const ASPECT =
  /^(?:pros?|cons?|good|bad|neutral|(?:dis)?advantages|summary|comparison|evaluation|description|notes?|メリット|デメリット|長所|短所|概要|比較|評価)(?![a-z])/i;

const CRITERIA = /^(?:|criteri(?:on|a)|features?|aspects?|factors?|dimensions?|requirements?|観点|項目|評価軸|基準)$/i;
const IS_LABELLED = new RegExp(`^\\W*${OPTION_WORD} ?(?:[A-Z]|\\d{1,2})\\b`);

/** A table's options are its rows, or its columns if the rows are criteria. */
function entriesOfTable(blocks: string[]): string[] {
  const [corner = "x", ...columns] = cellsOf(blocks.find((_, at) => isTableRule(blocks[at + 1])) ?? "x").map(plain);
  if (CRITERIA.test(corner) && columns.length > 1 && !columns.some((cell) => ASPECT.test(cell) || IS_HEADER.test(cell)))
    return columns;
  return blocks.filter((text, at) => isTableRow(text) && !isTableRule(text) && !isTableRule(blocks[at + 1]));
}
const IS_HEADER = new RegExp(`^(?:${OPTION_WORD}|Weight|Why.*|Reason|理由)$`);

/** Options in running text: "(1) A; (2) B", a label's own line "A, B", or a sentence about each. */
function entriesOfProse(blocks: string[]): string[] {
  const [first = ""] = blocks;
  if (/^\((?:1|a)\) /.test(first)) return first.split(/[;,]? ?\((?:\d|[a-e])\) /).slice(1);
  const sentences = blocks.flatMap(sentencesOf).flatMap((sentence) => subjectOf(plain(sentence)) ?? []);
  if (sentences.length > 0) return sentences;
  return blocks.length === 1 && first.length < 100 ? first.split(/, |、/) : [];
}

const SUBJECT =
  /^(`[^`]{2,40}`|[A-Z][\w.+#-]*(?: [A-Z][\w.+#-]*){0,2}) (?:is|was|has|would|could|needs|requires|relies|lacks|offers|provides|does(?:n't)?|adds|gives)\b/;
const PRONOUN = /^(?:It|This|That|There|The|One|Each|Neither|Either|None|Nothing|We|I|Which|What|Option|Alternative)\b/;

/** The name that a sentence is about: "Prisma" for "Prisma needs an engine". */
function subjectOf(sentence: string): string | undefined {
  const subject = SUBJECT.exec(sentence)?.[1];
  return subject && !PRONOUN.test(subject) ? subject : undefined;
}

/** The first line of each option in a section: a subheading, a bold lead, a list item or a table row. */
function entriesIn(rows: readonly Row[]): string[] {
  if (rows.length === 0) return [];
  const headings = rows.filter(({ level, text }) => level && !ASPECT.test(plain(text)));
  const top = Math.min(...headings.map(({ level = 0 }) => level));
  const titles = headings.filter(({ level }) => level === top).map(({ text }) => text.replace(WHY_NOT, ""));
  if (titles.some((title) => OPTION_LABEL.test(title))) return titles;
  // If "Option A" and "Option B" stand below headings, the headings are questions and not options.
  const labelled = rows.filter(({ text }) => IS_LABELLED.test(text)).map(({ text }) => text.replace(LIST_MARKER, ""));
  if (titles.length > 0) return labelled.length > 1 ? labelled : titles;

  const blocks = blocksOf(rows).map(({ text }) => text);
  const table = entriesOfTable(blocks);
  const leads = blocks.filter((text) => /^\*\*/.test(text) && !ASPECT.test(plain(text)));
  const items = blocks
    .filter((text) => /^ ?\S/.test(text) && LIST_MARKER.test(text))
    .map((text) => text.replace(LIST_MARKER, ""));
  const named = items.filter((text) => !ASPECT.test(plain(text)));
  if (leads.length > 1) return leads;
  if (named.length > 0) return named;
  if (table.length > 0) return table;
  return leads.length > 0 ? leads : entriesOfProse(blocks);
}

const VERDICT_TAG = /\s*[(（[](?:chosen|selected|rejected|accepted|採用|不採用|却下)(?:[ :,][^()]*)?[)）\]]/i;

function optionOf(entry: string, listedAsRejected: boolean): Option {
  const lead = isTableRow(entry)
    ? cellsOf(entry)
        .slice(0, 2)
        .find((cell) => plain(cell).length > 1)
    : /^\*\*(.{10,}?|[^:：]+?)\*\*/.exec(entry)?.[1];
  const unmarked = (text: string) =>
    plain(text)
      .replace(/^(?:✅|❌)\s*/, "")
      .replace(VERDICT_TAG, "");
  const labelled = unmarked(lead && unmarked(lead).replace(OPTION_LABEL, "") ? lead : entry);
  const [, first, second] = OPTION_LABEL.exec(labelled) ?? [];
  const [name = ""] = labelled
    .replace(OPTION_LABEL, "")
    .replace(/^(?:rejected|却下|不採用)[:：]\s*/i, "")
    .split(/ [-–—]+ |—|: |：|。|(?<!\b(?:ie|eg|e\.g|i\.e|vs))\.(?: |$)|,? (?:because|but|which) /);
  const verdict = MARKED_CHOSEN.test(entry)
    ? "chosen"
    : listedAsRejected || MARKED_REJECTED.test(entry)
      ? "rejected"
      : undefined;
  return { name: oneLine(subjectOf(name) ?? name.replace(/[:：?]$/, ""), 120), label: first ?? second, verdict };
}

function listedOptions(outline: Outline): Option[] {
  const listed = (part: "options" | "rejected" | "weighing") =>
    entriesIn(rowsIn(outline, part).slice(0, 1000)).map((entry) => optionOf(entry, part === "rejected"));
  const considered = listed("options");
  return [...(considered.length > 0 ? considered : listed("weighing")), ...listed("rejected")]
    .filter(({ name }) => name && !PLACEHOLDER.test(name))
    .slice(0, MOST_OPTIONS);
}

const NAME = String.raw`(?:\x60[^\x60]{2,40}\x60|[A-Z@][\w@/+#-]*(?:\.\w+)*(?: [A-Z][\w+#-]*){0,2})`;
const NAMES = `(${NAME}(?:(?:,? (?:or|and|nor) |, | ?(?:や|と|、) ?)${NAME}){0,4})`;
const REJECTIONS = [
  `\\b(?:[Ii]nstead of|[Rr]ather than|(?:not|n't|[Nn]ever|no longer) (?:to |be )?(?:use|using|adopt)|[Rr]eject(?:ed)?:?|(?:[Dd]ecided|and) against|and neglected|(?:[Mm]igrat|[Mm]ov|[Ss]witch)\\w* (?:away )?from(?= .{1,40} to )|[Rr]uled out|[Aa]void|in favou?r of .{1,40} over|(?:[Cc]ho+se|[Uu]se|[Pp]refer|[Pp]ick(?:ed)?|[Ss]elect(?:ed)?) [^.,]{1,40} over|, not|(?:an)?statt|en lugar de|plutôt que) (?:(?:using|adopting|the|an?|raw|plain|direct use of|building (?:directly )?on) )*${NAMES}`,
  `${NAMES}(?: (?:directly|itself|alone|on its own))? (?:was|is|were|are|has been) (?:considered (?:but|and) |also |therefore )?(?:rejected|ruled out|not (?:chosen|adopted))`,
  `${NAMES} ?(?:ではなく|の代わりに|[のをは][^。、A-Za-z]{0,14}?(?:採用しない|採用せず|不採用|却下|見送|使わない|使わず|使用しない|採らない))`,
].map((pattern) => new RegExp(pattern, "g"));

const MAY_REJECT =
  /instead of|rather than|(?:not|n't|never|longer)\W+(?:to |be )?(?:us[ei]|adopt|chosen)|, not |reject|against|neglected|(?:migrat|mov|switch)\w* (?:away )?from|ruled|avoid| over |statt|lugar|plutôt|ではなく|代わり|用[しせ][なず]|使わ|採らな|不採用|却下|見送/i;
const VERDICT = /\b(?:was|were|[Ww]e) (?:rejected|ruled out)|decided against|不採用|却下した/;
const DENIES = /\b(?:not|never|reject(?:ed)?|against|avoid|nicht)\b|n't|しない|わない|らない|不採用|却下|見送/i;

/** Finds B in sentences such as "We use A instead of B". Only names are taken, since a clause would match too much. */
function rejectedInProse(text: string): Option[] {
  const matches = REJECTIONS.flatMap((pattern) => [...text.matchAll(pattern)]);
  return matches
    .flatMap(([, names = ""]) => names.match(new RegExp(NAME, "g")) ?? [])
    .map((name) => ({ name: name.replace(/^(?:Using|The) /, ""), verdict: "rejected" as const }))
    .filter(({ name }) => !/^(?:ADR|This|That|It|Option|Alternative|We)\b/.test(name));
}

/** Cuts a statement down to what it chooses, dropping "instead of X", "built on Y" and the reasons. */
const chosenPart = memoize(
  (statement: string): string =>
    statement
      .replace(
        /\([^()]*\)|（[^（）]*）|(?<![\w.])[\w.]+[ -]?(?:based\b(?! on)|ベース|の上に|上の)|^.*(?:ではなく|の代わりに|使わず|採用せず)|^(?:instead of|rather than|after|having)\b[^,]*,/gi,
        " ",
      )
      .replace(
        /\b(?:replace|migrate from|move from|switch from) .{1,40}? (?:with|by|to) |^(?:drop|remove|avoid) .*/gi,
        " ",
      )
      .split(
        /,? (?:instead of|rather than|and (?:against|neglected)|over|not|because|since|which|built on|based on|on top of|(?:an)?statt|weil) |; /i,
      )[0] ?? "",
);

function chosenAmong(options: Option[], title: string, statement: string, least: number): Option[] {
  const open = options.filter(({ verdict }) => verdict !== "rejected");
  if (open.length === 0) return [];
  const marked = open.filter(({ verdict }) => verdict === "chosen");
  const label = OPTION_CITED.exec(statement)?.[0];
  const labelled = label ? open.filter((option, at) => (option.label ?? String(at + 1)) === label) : [];
  if (marked.length + labelled.length > 0) return marked.length > 0 ? marked : labelled;
  const quoted = open.filter(({ name }) => statement.includes(`"${name}"`));
  if (quoted.length > 0) return quoted;

  const shares = (text: string) => {
    const said = vocabularyOf(text);
    return open.map(({ name }) => {
      const own = phraseOf(chosenPart(name) || name).words;
      return own.filter((word) => said.has(word)).length / (own.length || 1);
    });
  };
  const inTitle = shares(chosenPart(title));
  // A title that names several options only poses the question, so the statement decides.
  const fit =
    inTitle.filter((share) => share === 1).length === 1 ? inTitle : shares(chosenPart(statement) || chosenPart(title));
  const best = Math.max(least, ...fit);
  return open.filter((_, at) => fit[at] === best);
}

/** The last resort for the chosen option: the one whose description shares the most words with the decision. */
function closestTo(decided: Set<string>, options: Option[]): Option[] {
  const shares = options.map(({ name, verdict }) => {
    const { words } = phraseOf(name);
    return verdict || words.length < 3 ? 0 : words.filter((word) => decided.has(word)).length / words.length;
  });
  const best = Math.max(0.4, ...shares);
  return options.filter((_, at) => shares[at] === best);
}

export interface Choice {
  chosen?: string;
  rejected: Rejected[];
}

export function choiceIn(outline: Outline, title: string, decision: string): Choice {
  const sentences = sentencesOf(decision).slice(0, 8);
  const [statement = ""] = sentences;
  const listed = listedOptions(outline);
  const proseIn = (...parts: Part[]) => blocksOf(rowsIn(outline, ...parts)).map(({ text }) => text);
  const turning = [
    ...[title, ...proseIn("decision", "options", "rejected", "head")].filter((text) => MAY_REJECT.test(text)),
    // Under other headings, such as "Rationale", only an explicit rejection counts.
    ...proseIn("other").flatMap((text) =>
      VERDICT.test(text) ? sentencesOf(text).filter((each) => VERDICT.test(each)) : [],
    ),
  ].slice(0, 50);
  const spoken = turning.length > 0 ? rejectedInProse(turning.map(plain).join("\n")) : [];
  if (listed.length + spoken.length === 0) return { rejected: [] };

  const affirmedIn = (texts: string[]) => vocabularyOf(texts.map(chosenPart).join("\n"));
  const decided = affirmedIn([title, ...sentences.filter((sentence) => !DENIES.test(chosenPart(sentence)))]);
  // A list headed "Alternatives" usually leaves out the chosen option, while one headed "Options" includes it.
  const listsOthers = outline.rows.some(({ opens, text }) => opens && /alternati|other|代替/i.test(text));
  const found = chosenAmong(listed, title, statement, listsOthers ? 1 : 0.5);
  const chosen = found.length > 0 || listsOthers ? found : closestTo(decided, listed);
  const names = chosen.map(({ name }) => name);
  const kept = affirmedIn(names.length > 0 ? names : [title, DENIES.test(chosenPart(statement)) ? "" : statement]);

  const rejected = new Map<string, Rejected>();
  for (const option of [...listed, ...spoken].filter((each) => !chosen.includes(each))) {
    // If it is unclear which option won, any that the decision speaks well of may have, so its words are left out.
    const ours = chosen.length > 0 || listsOthers || option.verdict === "rejected" ? kept : decided;
    const mentioned = productsIn(option.name).filter(({ words: [word = ""] }) => !decided.has(word) && !kept.has(word));
    const phrases = [...phrasesOf(option.name), ...mentioned]
      .map((phrase) => ({
        ...phrase,
        words: phrase.words.filter((word) => !ours.has(word)),
        shared: phrase.words.filter((word) => ours.has(word)),
      }))
      .filter(({ words }) => words.length > 0 && !rejected.has(words.join(" ")));
    const key = phrases[0]?.words.join(" ");
    if (key && rejected.size < MOST_OPTIONS) rejected.set(key, { name: option.name, phrases });
  }
  return { chosen: names.length > 0 ? oneLine(names.join(", "), 160) : undefined, rejected: [...rejected.values()] };
}
