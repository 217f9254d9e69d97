// Measures how alike the purposes of two sessions are.
import { foldName } from "../../../core/text/phrases.ts";
import { words } from "../../../core/text/terms.ts";
import { normalize } from "./lexicon.ts";

/** Stems are cut to this length, because the stemmer alone keeps `reconcile` and `reconciliation` apart. */
const LONGEST_STEM = 6;

/** Removed first: common folders and extensions, the `v` of a version, and the dot of Next.js ("next" is filler). */
const TRIMMINGS =
  /\b(?:lib|packages|components|pages|utils)\/|(?<=\bnext)\.(?=js)|(?<=\w)\.(?:[cm]?[jt]sx?|md|py|rb|go|rs|java|kt|swift|php|cs|cpp|vue|txt)\b|\bv(?=\d)/gi;
/** A kanji that stands alone is a noun before a particle, as in 税を, and otherwise mostly a verb's stem, as in 直す. */
const JAPANESE_WORD =
  /[々一-鿿]{2,}|(?![次今時際後前中上下内用化的別者件方他各等性済向])[一-鿿](?=[をのがはへ])|[ァ-ヺ]+/g;

/** Splits kanji into pairs, as most compounds are. Overlapping pieces would let one long word outweigh the rest. */
function tokensOfJapanese(word: string): string[] {
  if (word < "一" && !word.startsWith("々")) return [word];
  const aligned = word.length % 2 === 1 ? word.replace(/^[再未非不無各全新旧](?=..)/, "") : word;
  return aligned.match(/../g) ?? [aligned];
}

function tokensOfWords(text: string): string[] {
  const japanese = (text.match(JAPANESE_WORD) ?? []).flatMap(tokensOfJapanese);
  const others = words(text.replace(/[々一-鿿ァ-ヺ]/g, " ")).map(([first = ""]) =>
    /^[a-z]+$/.test(first) ? first.slice(0, LONGEST_STEM) : first,
  );
  return [...others, ...japanese];
}

/** The set of tokens by which a purpose is compared. */
export function tokensOf(purpose: string, ignored: readonly string[] = []): string[] {
  const { tickets, rest } = takeTickets(purpose.normalize("NFKC"));
  const { text, commonplace } = normalize(rest.replace(TRIMMINGS, ""));
  const dropped = new Set(tokensOfWords(normalize(ignored.join(" ").normalize("NFKC")).text));
  const tokens = [...tickets, ...tokensOfWords(text)];
  // Join commonplace words into one token, so that "the user page" matches itself but not "the error page".
  if (tokens.length === 0 && commonplace.length > 0) return [[...new Set(commonplace)].sort().join("+")];
  return [...new Set(tokens)].filter((token) => !dropped.has(token));
}

function jaccard(a: readonly string[], b: readonly string[]): number {
  const shared = a.filter((token) => b.includes(token)).length;
  return shared && shared / (a.length + b.length - shared);
}

/** Jaccard similarity, except that ticket numbers outweigh words: issues 41 and 42 are always different jobs. */
export function similarity(a: readonly string[], b: readonly string[]): number {
  if (!a.some((token) => b.includes(token))) return 0;
  const [ours, theirs] = [a.filter(isTicket), b.filter(isTicket)];
  const shared = ours.filter((ticket) => theirs.includes(ticket));
  if (shared.length === 0 && ours.some((ticket) => theirs.map(seriesOf).includes(seriesOf(ticket)))) return 0;
  return Math.max(jaccard(a, b), shared.some(namesOneJob) ? jaccard(ours, theirs) : 0);
}

interface Purpose {
  purpose?: string;
  tokens: readonly string[];
}

/** As `similarity`, except that two purposes which fill in one form of words with different things are different jobs. */
export function likeness(a: Purpose, b: Purpose): number {
  const score = similarity(a.tokens, b.tokens);
  const sharesTicket = a.tokens.some((token) => isTicket(token) && namesOneJob(token) && b.tokens.includes(token));
  return score > 0 && !sharesTicket && fillInOneForm(a, b) ? 0 : score;
}

/** Words, and runs of kanji or of katakana. Any two Japanese sentences share their particles. */
const PIECE = /[a-z0-9]+(?:[._-][a-z0-9]+)*|[々一-鿿]+|[ァ-ヺー]+/g;
/** The share of the longer purpose's words that the other must have too, in the same order. */
const SAME_FORM = 0.5;

/**
 * Tickets of one series read alike, such as "Add an isBlank helper to utils" and "Add a clamp helper to utils". Two people
 * who describe one job hardly ever keep the same order of words while each names something that the other does not.
 */
function fillInOneForm(a: Purpose, b: Purpose): boolean {
  const namesMore = (one: Purpose, other: Purpose) => one.tokens.some((token) => !other.tokens.includes(token));
  if (!namesMore(a, b) || !namesMore(b, a)) return false;
  const [ours = [], theirs = []] = [a, b].map(({ purpose = "" }): string[] => foldName(purpose).match(PIECE) ?? []);
  let next = 0;
  const inOrder = ours.filter((piece) => {
    const at = theirs.indexOf(piece, next);
    if (at >= 0) next = at + 1;
    return at >= 0;
  });
  return inOrder.length >= SAME_FORM * Math.max(ours.length, theirs.length);
}

// A ticket is one token, `<series>#<number>`. Issues have the empty series.

const SERIES: [RegExp, string][] = [
  [/pr|mr|pull|merge|プルリク/i, "pr"],
  [/task|item|タスク|項目/i, "item"],
];

const NAME =
  "\\b(?:issue|ticket|bug(?!:)|gh|pr|mr|(?:pull|merge) request|task|item)s?|課題|イシュー|チケット|プルリク|タスク|項目";
const NUMBER = "\\d+\\b(?!\\.\\d)";
/** The first group is what the ticket is called, and the second its numbers. */
const SPELLINGS = [
  /\bhttps?:\/\/[!-~]*?\/(issues|pull|merge_requests)\/(\d+)[!-~]*/gi,
  new RegExp(`(?<!\\d)(?=\\d+番目?の\\s*(${NAME}))(\\d+)番目?`, "gi"),
  new RegExp(
    `(${NAME}|(?=#))(?:[ :-]{0,2}(?:number|no\\.?|番号))?[ :-]{0,2}#?(${NUMBER}(?:(?<=s #?\\d+)(?:(?:, ?| and |, and )#?${NUMBER})+)?)番?`,
    "gi",
  ),
];

/** `PAY-12`, also at the end of a tracker's address. */
const KEY = /(?:\bhttps?:\/\/[!-~]*?\/)?\b([A-Z]{2,10})-(\d+)\b/g;
/** Standards such as `UTF-8` look like ticket keys, but each is one ordinary word. */
const STANDARD = /\b(UTF|SHA|ISO|RFC|AES|RSA|CVE|TLS|HTTP|GPT|ES|IEEE|ADR)-(?=\d)/gi;

/** The tickets that a text names, and the text without them. */
function takeTickets(text: string): { tickets: string[]; rest: string } {
  const tickets: string[] = [];
  const take = (series: string, numbers: string) => {
    for (const number of numbers.match(/\d+/g) ?? []) tickets.push(`${series}#${Number(number)}`);
    return " ";
  };
  const takeNamed = (_: string, name: string, numbers: string) =>
    take(SERIES.find(([names]) => names.test(name))?.[1] ?? "", numbers);
  const rest = SPELLINGS.reduce((left, spelling) => left.replace(spelling, takeNamed), text);
  return { rest: rest.replace(STANDARD, "$1").replace(KEY, (_, series, number) => take(series, number)), tickets };
}

const isTicket = (token: string): boolean => /#\d/.test(token);
const seriesOf = (ticket: string): string => ticket.slice(0, ticket.indexOf("#"));

/** Every list has an item 1, so that number alone does not name a job. */
const namesOneJob = (ticket: string): boolean => seriesOf(ticket) !== "item";

// Calibration measures how alike purposes are by chance. Nearly all pairs of past sessions were on different jobs.

/** A threshold above the floor warns about at most one pair in a hundred. */
const FLOOR_QUANTILE = 0.99;

export function pairsOf<T>(items: readonly T[]): [T, T][] {
  return items.flatMap((a, index) => items.slice(index + 1).map((b): [T, T] => [a, b]));
}

export const noiseFloorOf = (similarities: readonly number[]): number =>
  Float64Array.from(similarities).sort()[Math.ceil(similarities.length * FLOOR_QUANTILE) - 1] ?? 0;
