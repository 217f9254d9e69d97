// Turns an option's name into the words by which another text can be recognised as meaning that option.

import { memoize } from "../../core/memoize.ts";
import { words } from "../../core/text/terms.ts";

export interface Phrase {
  words: string[];
  /** Words that the chosen option's name has too. They must be present, but cannot tell the two options apart. */
  shared?: string[];
  /** The word as written, if the name is a single word that has an everyday meaning, such as "Temporal" or "make". */
  everyday?: string;
}

const FILLER =
  /\b(?:use|using|adopt|keep|keeping|switch to|go with|directly|direct|raw|plain|bare|vanilla|itself|alone|usage|library|(?<=\w )orm|v?\d+(?:\.\d+)*)\b|\.js\b|直接|単体|そのまま|利用|使用|採用|導入|使[ういっ]|素の|\([^()]*\)|（[^（）]*）/gi;
/** Options such as "do nothing" appear in most records and in many prompts, so they are never matched. */
const NO_OPTION =
  /^(?:do nothing|nothing|none|no\b.*|status quo|as is|other|custom|manual|n\/a|tbd|現状維持|何も.*(?:ない|せず).*|なし)$/i;

/** An identifier counts only whole, so TipTap does not match "tip". Japanese has no spaces, so every piece counts. */
function wordsOf(text: string): string[] {
  const found: string[] = [];
  for (const parts of words(text)) {
    const [whole = ""] = parts;
    if (whole.charCodeAt(0) < 0x0e00) found.push(whole);
    else for (const part of parts) found.push(part);
  }
  return found;
}

/** The words of a text, plus spellings without dots, hyphens or "js", so that "fuse.js" matches "fusejs". */
export function vocabularyOf(text: string): Set<string> {
  const joined = text.replace(/\b([A-Za-z]+)[.-](?=[A-Za-z])/g, "$1");
  const withoutJs = text.match(/\b[a-z]{3,30}(?=js\b)/gi) ?? [];
  return new Set(wordsOf([text, joined === text ? "" : joined, ...withoutJs].join("\n")));
}

const PRODUCT_SPELLING = /^(?:[A-Za-z]*[a-z][A-Z]\w*|[A-Z]{2,}[a-z]{2,}\w*|[A-Za-z]{3,}\d\w*|\w+\.js)$/;

export const phraseOf = memoize((name: string): Phrase => {
  // Keep both words of "raw SQL", which would otherwise match any SQL.
  if (/^(?:[Rr]aw|[Pp]lain|[Bb]are|[Vv]anilla) [A-Z]{2,4}$/.test(name)) return { words: wordsOf(name) };
  const core = name
    .replace(FILLER, " ")
    .replace(/[`"“”「」]/g, "")
    .trim();
  const found = [...new Set(wordsOf(core))];
  const word = /[A-Za-z][\w+#]*/.exec(core)?.[0];
  const isEveryday = found.length === 1 && !PRODUCT_SPELLING.test(word ?? "");
  return isEveryday ? { words: found, everyday: word ?? core } : { words: found };
});

/** Splits a name that holds several options, such as "Redux or MobX". */
function alternativesIn(name: string): string[] {
  const pieces = name.split(/ or | \/ |, |、|(?<=[A-Za-z] ?)や/);
  return pieces.every((piece) => /^[!-~]+(?: [!-~]+)?$/.test(piece.trim())) ? pieces : [name];
}

export const phrasesOf = (name: string): Phrase[] =>
  alternativesIn(name)
    .filter((each) => !NO_OPTION.test(each.trim()))
    .map(phraseOf)
    .filter(({ words }) => words.length > 0);

/** The products that a longer name mentions: "Build an editor on TipTap". */
export function productsIn(name: string): Phrase[] {
  const all = name.match(/[A-Za-z][\w+#]*(?:\.js\b)?/g) ?? [];
  const capitals = all.filter((word) => /^[A-Z][a-z]{2,}$/.test(word));
  const isJapanese = /[\u3040-\u9fff]/.test(name);
  // In title case and in German most words have a capital, so it marks a product only where a single word has one.
  const proper = isJapanese ? capitals : capitals.filter((word) => word !== all[0]);
  const telling = proper.length === 1 && (isJapanese || all.some((word) => /^[a-z]{4,}$/.test(word))) ? proper : [];
  return [...all.filter((word) => PRODUCT_SPELLING.test(word)), ...telling]
    .map(phraseOf)
    .filter(({ words }) => words.length === 1);
}
