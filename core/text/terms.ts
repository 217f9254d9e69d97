// Text as the terms by which it is compared. Scripts are told apart by plain ranges, because Intl and
// \p{...} would each cost a hook most of its time.
import { stemmer } from "stemmer";

const LETTER = "A-Za-z\\u00c0-\\u00d6\\u00d8-\\u00f6\\u00f8-\\u0dff\\u10a0-\\u10ff\\u1e00-\\u1fff";
const HAN = "\\u3005\\u3400-\\u9fff\\uf900-\\ufaff";
// The repeats of groups are bounded, since each costs stack.
const WORD = new RegExp(
  [
    `[${LETTER}0-9]+(?:(?:_+|['’](?=[a-z])|(?<=\\d)\\.(?=\\d))[${LETTER}0-9]+){0,40}(?:(?<=\\b[CcFf])(?:\\+\\+|#))?`,
    `(?:[${HAN}]|[\\ud840-\\ud8bf][\\udc00-\\udfff]){1,1000}`,
    "[\\u30a1-\\u30fa][\\u30a1-\\u30fa\\u30fc]*",
    "[\\u3041-\\u3096]{3,}",
    "[\\uac00-\\ud7af]+",
    "[\\u0e00-\\u0eff]+",
  ].join("|"),
  "g",
);

/** Where an identifier such as `retryPolicy`, `HTTPServer`, `max_age` or `oauth2` comes apart. `APIs` stays whole. */
const JOINT = /_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z](?!s$)[a-z])|(?<=[A-Za-z]{3})(?=\d)/;

const STOP_WORDS = new Set(
  `a about after again all also am an and any are as at be because been before being both but by can cannot could did do
  does doing each for from had has have having he her here him his how i if in into is it its just let me more most my no
  nor not of on once only onto or other our ours please shall she should so some such than that the their them then there
  these they this those through to too until us very was we were what when where whether which while who whom why will
  with would you your`.split(/\s+/),
);

/** Particles and endings. What is left of a run of hiragana without them is a word of its own, such as ふりがな. */
const KANA_GRAMMAR =
  /くださ[いる]|について|によ[っりる]て?|ように?|として|という|ながら|なければ|なかった|[かな]ら|ところ|こと|ため|もの|だけ|まで|など|とき|ほしい|でき[るた]?|[こそあど][のれこ]|[さらわ]?れ[るたてば]?|[しっい][てた]|す[るべ]|ま(?:す|せん)|です|な[いくるり]|[あい][るり]|たい|ので|を/;
const KANA_PARTICLES = /^[はがにのでともへやしてただかきくす]+(?=...)|[はがにのでともへやしてただか]+$/g;

/** Longer than this is a hash or encoded data, which nobody searches for whole. */
const LONGEST_WORD = 64;
const MOST_REMEMBERED = 100_000;
const remembered = new Map<string, readonly string[]>();

/** The terms of each word that says something, in order. An identifier or a CJK run has several. */
export const words = (text: string): (readonly string[])[] =>
  split(text)
    .map(recall)
    .filter((parts) => parts.length > 0);

/** The terms of a text in order, repeats included. Stop words are left out, and numbers are kept. */
export function terms(text: string): string[] {
  const found: string[] = [];
  for (const word of split(text)) for (const term of recall(word)) found.push(term);
  return found;
}

const split = (text: string): string[] => text.normalize("NFKC").match(WORD) ?? [];

function recall(word: string): readonly string[] {
  const known = remembered.get(word);
  if (known) return known;
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  const parts = termsOfWord(word);
  remembered.set(word, parts);
  return parts;
}

function termsOfWord(word: string): string[] {
  if (/^[A-Z]?[a-z]{1,63}$/.test(word)) return STOP_WORDS.has(word.toLowerCase()) ? [] : [stem(word.toLowerCase())];
  const first = word.charCodeAt(0);
  if (first >= 0x3041 && first <= 0x3096) return termsOfHiragana(word);
  // A long vowel at the end is a matter of taste: サーバー and サーバ are one word.
  if (first >= 0x30a1 && first <= 0x30fa) return grams(word.replace(/(?<=..)ー+$/, ""), 3);
  if (first >= 0x3005 || (first >= 0x0e00 && first <= 0x0eff)) return grams(word, 2);
  if (word.length > LONGEST_WORD || /n['’]t$/.test(word)) return [];

  const bare = word.replace(/['’](?:s|re|ve|ll|d|m)$/, "").replace(/^[dl]['’]|['’]/g, "");
  const parts = bare.split(JOINT);
  // The whole as well, so that `TipTap` meets `tiptap` and `retry_policy` meets `retryPolicy`.
  const forms = parts.length > 1 ? [parts.join(""), ...parts] : parts;
  return forms
    .map(fold)
    .filter((form) => form && !STOP_WORDS.has(form))
    .map(stem);
}

function termsOfHiragana(run: string): string[] {
  return run
    .split(KANA_GRAMMAR)
    .map((rest) => rest.replace(KANA_PARTICLES, ""))
    .flatMap((rest) => (rest.length >= 3 ? grams(rest, 3) : []));
}

/** Overlapping pieces stand in for the words of a script that has no spaces. */
function grams(run: string, size: number): string[] {
  const characters = [...run];
  const count = Math.max(1, characters.length - size + 1);
  return Array.from({ length: count }, (_, start) => characters.slice(start, start + size).join(""));
}

const fold = (word: string): string =>
  word
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .replaceAll("ß", "ss");

function stem(word: string): string {
  if (word.length < 4 || !/^[a-z]+$/.test(word)) return word;
  // The stemmer knows only the American -ize, and would part `organise` from `organize`.
  return stemmer(word.replace(/(?<=.{4})is(?=(?:e[ds]?|ing|ations?)$)/, "iz"));
}
