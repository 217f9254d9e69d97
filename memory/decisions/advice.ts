// The notices that tell an agent about a decision record. Hooks and stages use the same words and the same notice keys.
import { type Language, wording } from "../../core/language.ts";
import { shellWord } from "../../core/text/phrases.ts";
import type { Activity } from "../validators.ts";
import { noteActivity } from "./activity.ts";
import type { Catalogue, DecisionRecord } from "./catalogue.ts";
import { type Phrase, vocabularyOf } from "./option-names.ts";
import { nameOf, quoted, sanitize } from "./quote.ts";
import { citedIn, MOST_NAMED, relevantTo, requestQuery, startAndEnd } from "./relevance.ts";
import { noticeKey } from "./watchlist.ts";

export interface Advice {
  record: DecisionRecord;
  /** Set if something brings back an option that the record rejected. */
  contradiction?: { option: string; where: NonNullable<Activity["where"]>; name: string };
}

const warning =
  (where: NonNullable<Activity["where"]>, name = "") =>
  ({ record, option }: Contradiction): Advice => ({ record, contradiction: { option, where, name } });

/** Names at most three records, contradicted ones first. `background` is other text about the same work. */
export function adviceOnRequest(catalogue: Catalogue, request: string, background: readonly string[] = []): Advice[] {
  if (catalogue.live.length === 0) return [];
  const about = [request, ...background].flatMap((text) => [
    ...citedIn(catalogue, startAndEnd(text)),
    ...relevantTo(catalogue, requestQuery(text)),
  ]);
  const all = [
    ...contradictionsIn(catalogue, request, about).map(warning("prompt")),
    ...about.map((record) => ({ record })),
  ];
  return all.filter(({ record }, at) => all.findIndex((each) => each.record === record) === at).slice(0, MOST_NAMED);
}

export const adviceOnDocument = (catalogue: Catalogue, path: string, text: string): Advice[] =>
  contradictionsIn(catalogue, text).map(warning("document", sanitize(path.replace(/^.*\//, ""))));

/** Warns once for each rejected option, however many of its packages are added. */
export function adviceOnDependencies(catalogue: Catalogue, names: readonly string[]): Advice[] {
  const all = names
    .slice(0, 500)
    .flatMap((name) => contradictionsOf(catalogue, name).map(warning("dependency", sanitize(name, 80))));
  return all.filter((advice, at) => all.findIndex((each) => adviceKey(each) === adviceKey(advice)) === at);
}

export const adviceKey = ({ record, contradiction }: Advice): string =>
  noticeKey(record.path, contradiction ? `${contradiction.where} ${contradiction.option}` : "named");

/** A record is not suggested to a context that has already had any notice about it. */
export const isNew = (advice: Advice, noticed: readonly string[]): boolean =>
  advice.contradiction
    ? !noticed.includes(adviceKey(advice))
    : !noticed.some((key) => key.startsWith(noticeKey(advice.record.path, "")));

const WORDS = wording(
  {
    subject: {
      prompt: () => "The request",
      document: (name: string) => name,
      dependency: (name: string) => `The new dependency ${name}`,
    },
    bringsBack: (subject: string, option: string, id: string, choice: string) =>
      `${subject} brings back ${option}, which ADR ${id} rejected; it ${choice}.`,
    chose: (option: string, path: string) => `chose ${option} (${path})`,
    decided: (decision: string, path: string) => `decided ${decision} (${path})`,
  },
  {
    subject: { prompt: () => "この依頼", document: (name) => `${name} `, dependency: (name) => `新しい依存 ${name} ` },
    bringsBack: (subject, option, id, choice) =>
      `${subject}は、ADR ${id} で却下された ${option} を再び持ち込みます。${choice}。`,
    chose: (option, path) => `採用されたのは ${option} です（${path}）`,
    decided: (decision, path) => `決定は ${decision} です（${path}）`,
  },
);

/** Describes the record or the contradiction, for a person or for an agent to pass on to one. */
export function describeAdvice({ record, contradiction }: Advice, language: Language = "en"): string {
  const path = sanitize(record.path);
  if (!contradiction) return `${nameOf(record)} (${path})${record.decision && `: ${quoted(record.decision)}`}`;
  const [words, { where, name, option }] = [WORDS[language], contradiction];
  const choice = record.chosen
    ? words.chose(quoted(record.chosen), path)
    : words.decided(quoted(record.decision || record.title, 160), path);
  return words.bringsBack(words.subject[where](name), quoted(option), sanitize(record.id), choice);
}

export const supersedeCommand = ({ live }: Catalogue, record: DecisionRecord): string =>
  `aidlc adr supersede ${shellWord(sanitize(live.some((other) => other !== record && other.id === record.id) ? record.path : record.id))} "<new title>"`;

/** The notice as the agent gets it. A sub-agent cannot ask the person, so it is told to report instead. */
export function noticeOf(catalogue: Catalogue, advice: Advice, forSubagent = false, language: Language = "en"): string {
  if (!advice.contradiction) return describeAdvice(advice);
  const remedy = forSubagent
    ? "Follow the record, or say in your answer why it should be superseded."
    : `Tell the person before going on, and offer to follow the record or to supersede it: \`${supersedeCommand(catalogue, advice.record)}\`.`;
  return `${describeAdvice(advice, language)} ${remedy}`;
}

export function noteAdvice(root: string, session: string, given: readonly Advice[]): void {
  const activities = given.flatMap(({ record: { path }, contradiction }): Activity[] => [
    { session, kind: "suggested", path },
    ...(contradiction
      ? [{ session, kind: "contradicted" as const, path, option: contradiction.option, where: contradiction.where }]
      : []),
  ]);
  noteActivity(root, activities);
}

// Where a text or a dependency brings back an option that a live record rejected.

interface Contradiction {
  record: DecisionRecord;
  option: string;
}

const CLAUSE_END = /[.!?;](?:\s|$)|[。！？\n]|,? but | [-–—] (?=let|use|try|go)|が、/;
/** Patterns for the parts of a clause that refuse something. With those removed, the rest is what it asks for. */
const REFUSALS = [
  /^.*\b(?:is|are|was|were|been) (?:rejected|ruled out|not (?:used|chosen|an option))\b.*|.*[(|:–—-] *\**rejected\b.*/gi,
  /(?:\b(?:(?<!why )not|never|no longer|avoid\w*|remov\w+|drop(?:ped|ping)?|uninstall|get rid of|reject\w*|ruled out|decided against|^no(?= )|nicht|keine?n?)\b|(?<!why (?:do|ca|should))n['’]t\b).*?(?=,| (?:so|then|and (?:use|add|switch|move|try|build|go|install|replace|swap|adopt|put)|in favou?r of) |$)/gi,
  /\b(?:instead of|rather than|unlike|without|away from|(?:migrat|mov|switch)\w* (?:off|from)|(?:replac|swap)\w*(?= .* (?:with|by|for) ))\b.*?(?=[,:]| (?:with|by|to|for) |$)/gi,
  /(?<=\b[A-Z]\w+,? \(?(?:which |that )?(?:is )?)(?:built (?:on top of|on|upon)|wraps|based on) \S+/g,
  /(?:^|(?<=、))[^、]*(?:ではなく|の代わりに|[使行]わ(?:ない|ず)(?!と|か)|(?:採用|使用|導入)(?:しない|せず)|やめ|却下|不採用|見送|を(?:削除|外し))|[\w.]+ ?(?:ベースの ?(?=[A-Z])|から(?=.*(?:移行|乗り換)))/g,
];

const askedFor = (clause: string) => REFUSALS.reduce((text, pattern) => text.replace(pattern, " "), clause);

const SUBJECT_OF = "(?:is|would|will|could|should|has|seems|looks)\\b";
const ADOPTS =
  "(?:use|using|add|install|adopt|try|introduce|bring in|set up|with|to|in|on|via|(?:write|create|build|generate) an?)";

/** Whether an everyday word such as "Temporal" means the product: it is spelt as one, or someone wants to use it. */
function meansProduct(word: string, clause: string): boolean {
  const spelt = word.replace(/[^\w\u00c0-\uffff]/g, "\\$&");
  if (/[\u3040-\u9fff]/.test(clause)) return word.length > 2;
  if (new RegExp(`\\b${spelt}\\.?js\\b`, "i").test(clause)) return true;
  if (/^[A-Z]/.test(word) && new RegExp(`[^\\s*#>-]\\W+${spelt}(?!\\w)|${spelt} ${SUBJECT_OF}`).test(clause))
    return true;
  return word.length > 3 && new RegExp(`\\b${ADOPTS} \\W?${spelt}(?!\\w)`, "i").test(clause);
}

/** A long description matches when three quarters of its words do. */
const isEnough = (found: number, wanted: number) => found >= wanted * (wanted > 4 ? 0.75 : 1);

function countIn(vocabulary: Set<string>, words: readonly string[]): number {
  let count = 0;
  for (const word of words) if (vocabulary.has(word)) count++;
  return count;
}

function containsPhrase(vocabulary: Set<string>, { words, shared = [] }: Phrase): boolean {
  const found = countIn(vocabulary, words);
  return isEnough(found, words.length) && isEnough(found + countIn(vocabulary, shared), words.length + shared.length);
}

function findRejected(records: readonly DecisionRecord[], matches: (phrase: Phrase) => boolean): Contradiction[] {
  const found: Contradiction[] = [];
  const isMatched = ({ phrases }: DecisionRecord["rejected"][number]) => phrases.some(matches);
  for (const record of records) {
    const option = record.rejected.find(isMatched);
    if (option) found.push({ record, option: option.name });
  }
  return found;
}

/** Whether another live record chose the option. One may reject Redis as a queue while another picks it as a cache. */
function isChosenElsewhere(live: readonly DecisionRecord[], { record, option }: Contradiction): boolean {
  const phrases = record.rejected.find(({ name }) => name === option)?.phrases ?? [];
  const start = phrases.map(({ words }) => words[0]?.slice(0, 3) ?? "");
  return live.some((other) => {
    const choice = other.chosen ?? other.title;
    if (other === record || !start.some((each) => choice.toLowerCase().includes(each))) return false;
    const vocabulary = vocabularyOf(askedFor(choice));
    const rejectsItToo = other.rejected.some((each) =>
      each.phrases.some((phrase) => containsPhrase(vocabulary, phrase)),
    );
    return !rejectsItToo && phrases.some((phrase) => containsPhrase(vocabulary, phrase));
  });
}

const LONGEST_TEXT = 200_000;

/** Finds the rejected options that a text asks for. `about` lists the records that it concerns, best first. */
export function contradictionsIn(
  { live }: Catalogue,
  text: string,
  about: readonly DecisionRecord[] = [],
): Contradiction[] {
  const whole = vocabularyOf(text.slice(0, LONGEST_TEXT));
  const suspects = findRejected(live, (phrase) => containsPhrase(whole, phrase)).map(({ record }) => record);
  if (suspects.length === 0) return [];

  const clauses = text
    .slice(0, LONGEST_TEXT)
    .normalize("NFKC")
    // Skip the sections in which a document lists the options that it rejects itself.
    .replace(/^#+ (?:rejected|alternatives|non-goals|out of scope|却下|不採用|代替案).*(?:\n(?!##? ).*)*/gim, "")
    .split(CLAUSE_END)
    .map((clause) => askedFor(clause.slice(0, 500)))
    .map((clause) => ({ clause, vocabulary: vocabularyOf(clause) }));
  const isAskedFor = (phrase: Phrase) =>
    clauses.some(
      ({ clause, vocabulary }) =>
        containsPhrase(vocabulary, phrase) && (!phrase.everyday || meansProduct(phrase.everyday, clause)),
    );
  const place = ({ record }: Contradiction) => (about.includes(record) ? about.indexOf(record) : about.length);
  return findRejected(suspects.toReversed(), isAskedFor)
    .sort((a, b) => place(a) - place(b))
    .slice(0, 20)
    .filter((found) => found.record === about[0] || !isChosenElsewhere(live, found));
}

/** Finds the rejected options that a package is. `@tiptap/react` is TipTap, not React; `@types/x` is x. */
export function contradictionsOf({ live }: Catalogue, dependency: string): Contradiction[] {
  const name = dependency.replace(
    /^@types\/|^(?:github|gitlab)\.com\/|(?<=^|\/)(?:go|node|python)-|-(?:go|python)$/g,
    "",
  );
  const scope = /^@([^/]+)/.exec(name)?.[1];
  const pieces = vocabularyOf(`${name.replaceAll("_", "-")} ${name.replace(/[.-]?js\b/g, "")}`.toLowerCase());
  const own = scope ? vocabularyOf(`${scope} ${scope.replace(/js$/, "")}`) : pieces;
  const isNamed = (phrase: Phrase) =>
    containsPhrase(phrase.words.length + (phrase.shared?.length ?? 0) > 1 ? pieces : own, phrase);
  return findRejected(live, isNamed).filter((found) => !isChosenElsewhere(live, found));
}
