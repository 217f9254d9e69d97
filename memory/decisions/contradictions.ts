// Where a text or a dependency brings back an option that a live record rejected.
import type { Catalogue, DecisionRecord } from "./catalogue.ts";
import { type Phrase, vocabularyOf } from "./names.ts";

export interface Contradiction {
  record: DecisionRecord;
  option: string;
}

const CLAUSE_END = /[.!?;](?:\s|$)|[。！？\n]|,? but | [-–—] (?=let|use|try|go)|が、/;
/** Each takes the words that it turns away with it, so that what is left of a clause is what it asks for. */
const TURNED_AWAY = [
  /^.*\b(?:is|are|was|were|been) (?:rejected|ruled out|not (?:used|chosen|an option))\b.*|.*[(|:–—-] *\**rejected\b.*/gi,
  /(?:\b(?:(?<!why )not|never|no longer|avoid\w*|remov\w+|drop(?:ped|ping)?|uninstall|get rid of|reject\w*|ruled out|decided against|^no(?= )|nicht|keine?n?)\b|(?<!why (?:do|ca|should))n['’]t\b).*?(?=,| (?:so|then|and (?:use|add|switch|move|try|build|go|install|replace|swap|adopt|put)|in favou?r of) |$)/gi,
  /\b(?:instead of|rather than|unlike|without|away from|(?:migrat|mov|switch)\w* (?:off|from)|(?:replac|swap)\w*(?= .* (?:with|by|for) ))\b.*?(?=[,:]| (?:with|by|to|for) |$)/gi,
  /(?<=\b[A-Z]\w+,? \(?(?:which |that )?(?:is )?)(?:built (?:on top of|on|upon)|wraps|based on) \S+/g,
  /(?:^|(?<=、))[^、]*(?:ではなく|の代わりに|[使行]わ(?:ない|ず)(?!と|か)|(?:採用|使用|導入)(?:しない|せず)|やめ|却下|不採用|見送|を(?:削除|外し))|[\w.]+ ?(?:ベースの ?(?=[A-Z])|から(?=.*(?:移行|乗り換)))/g,
];

const askedFor = (clause: string) => TURNED_AWAY.reduce((text, pattern) => text.replace(pattern, " "), clause);

const SUBJECT_OF = "(?:is|would|will|could|should|has|seems|looks)\\b";
const ADOPTS =
  "(?:use|using|add|install|adopt|try|introduce|bring in|set up|with|to|in|on|via|(?:write|create|build|generate) an?)";

/** "Temporal" is the product when it is written as one, or when it is what someone wants to use. */
function isMeant(word: string, clause: string): boolean {
  const spelt = word.replace(/[^\w\u00c0-\uffff]/g, "\\$&");
  if (/[\u3040-\u9fff]/.test(clause)) return word.length > 2;
  if (new RegExp(`\\b${spelt}\\.?js\\b`, "i").test(clause)) return true;
  if (/^[A-Z]/.test(word) && new RegExp(`[^\\s*#>-]\\W+${spelt}(?!\\w)|${spelt} ${SUBJECT_OF}`).test(clause))
    return true;
  return word.length > 3 && new RegExp(`\\b${ADOPTS} \\W?${spelt}(?!\\w)`, "i").test(clause);
}

/** Of a long description, three words in four are enough. */
const isEnough = (found: number, wanted: number) => found >= wanted * (wanted > 4 ? 0.75 : 1);

function countIn(vocabulary: Set<string>, words: readonly string[]): number {
  let count = 0;
  for (const word of words) if (vocabulary.has(word)) count++;
  return count;
}

function holds(vocabulary: Set<string>, { words, shared = [] }: Phrase): boolean {
  const found = countIn(vocabulary, words);
  return isEnough(found, words.length) && isEnough(found + countIn(vocabulary, shared), words.length + shared.length);
}

function rejecting(records: readonly DecisionRecord[], matches: (phrase: Phrase) => boolean): Contradiction[] {
  const found: Contradiction[] = [];
  const isMatched = ({ phrases }: DecisionRecord["rejected"][number]) => phrases.some(matches);
  for (const record of records) {
    const option = record.rejected.find(isMatched);
    if (option) found.push({ record, option: option.name });
  }
  return found;
}

/** Whether a live record chose it: what one rejects as a queue, another may have chosen as a cache. */
function isChosenElsewhere(live: readonly DecisionRecord[], { record, option }: Contradiction): boolean {
  const phrases = record.rejected.find(({ name }) => name === option)?.phrases ?? [];
  const start = phrases.map(({ words }) => words[0]?.slice(0, 3) ?? "");
  return live.some((other) => {
    const choice = other.chosen ?? other.title;
    if (other === record || !start.some((each) => choice.toLowerCase().includes(each))) return false;
    const vocabulary = vocabularyOf(askedFor(choice));
    const rejectsItToo = other.rejected.some((each) => each.phrases.some((phrase) => holds(vocabulary, phrase)));
    return !rejectsItToo && phrases.some((phrase) => holds(vocabulary, phrase));
  });
}

const LONGEST_TEXT = 200_000;

/** `about` are the records that the text is known to concern, best first. */
export function contradictionsIn(
  { live }: Catalogue,
  text: string,
  about: readonly DecisionRecord[] = [],
): Contradiction[] {
  const whole = vocabularyOf(text.slice(0, LONGEST_TEXT));
  const suspects = rejecting(live, (phrase) => holds(whole, phrase)).map(({ record }) => record);
  if (suspects.length === 0) return [];

  const clauses = text
    .slice(0, LONGEST_TEXT)
    .normalize("NFKC")
    // A document may list the options that it turned down itself.
    .replace(/^#+ (?:rejected|alternatives|non-goals|out of scope|却下|不採用|代替案).*(?:\n(?!##? ).*)*/gim, "")
    .split(CLAUSE_END)
    .map((clause) => askedFor(clause.slice(0, 500)))
    .map((clause) => ({ clause, vocabulary: vocabularyOf(clause) }));
  const isAskedFor = (phrase: Phrase) =>
    clauses.some(
      ({ clause, vocabulary }) => holds(vocabulary, phrase) && (!phrase.everyday || isMeant(phrase.everyday, clause)),
    );
  const place = ({ record }: Contradiction) => (about.includes(record) ? about.indexOf(record) : about.length);
  return rejecting(suspects.toReversed(), isAskedFor)
    .sort((a, b) => place(a) - place(b))
    .slice(0, 20)
    .filter((found) => found.record === about[0] || !isChosenElsewhere(live, found));
}

/** `@tiptap/react` is TipTap and not React; `@types/x` and `django-x` are x. */
export function contradictionsOf({ live }: Catalogue, dependency: string): Contradiction[] {
  const name = dependency.replace(
    /^@types\/|^(?:github|gitlab)\.com\/|(?<=^|\/)(?:go|node|python)-|-(?:go|python)$/g,
    "",
  );
  const scope = /^@([^/]+)/.exec(name)?.[1];
  const pieces = vocabularyOf(`${name.replaceAll("_", "-")} ${name.replace(/[.-]?js\b/g, "")}`.toLowerCase());
  const own = scope ? vocabularyOf(`${scope} ${scope.replace(/js$/, "")}`) : pieces;
  const isNamed = (phrase: Phrase) =>
    holds(phrase.words.length + (phrase.shared?.length ?? 0) > 1 ? pieces : own, phrase);
  return rejecting(live, isNamed).filter((found) => !isChosenElsewhere(live, found));
}
