// Normalises a purpose by the word lists: filler is removed, and a synonym becomes the first word of its group.
import { COMMONPLACE, FILLER, SYNONYMS } from "./word-lists.ts";

interface Meaning {
  /** The word to use instead. It is empty for filler. */
  word: string;
  isCommonplace?: boolean;
}

const LATIN_WORD = /([\wÀ-ɏ]+)(?:['’]s\b)?/g;
const KATAKANA = /[ァ-ヺ][ァ-ヺー]*/g;
/** A compound is not split if that leaves a shorter unknown part, so ログ is not found in カタログ. */
const SHORTEST_UNKNOWN = 3;
const LONGEST_COMPOUND = 40;

/** サーバー is サーバ, and インターフェイス is インタフェース. */
const foldKatakana = (word: string) => word.replace(/ー|(?<=[エケセテネヘメレェ])イ/g, "");
const keyOf = (word: string) => (/^[ァ-ヺー]+$/.test(word) ? foldKatakana(word) : word);
const hyphenated = (phrase: string) => phrase.toLowerCase().replaceAll(" ", "-");

class Lexicon {
  readonly meanings = new Map<string, Meaning>();
  /** Matches the entries that spaces do not delimit: English phrases, and Japanese other than katakana. */
  readonly phrases: RegExp;

  constructor() {
    for (const word of FILLER.split(/\s+/)) this.meanings.set(keyOf(word), { word: "" });
    this.addGroups(COMMONPLACE, true);
    this.addGroups(SYNONYMS, false);
    const entries = [...this.meanings.keys()].sort((a, b) => b.length - a.length);
    const english = entries.filter((entry) => entry.includes("-")).join("|");
    const japanese = entries.filter((entry) => /[ぁ-ゖ一-鿿]/.test(entry)).join("|");
    this.phrases = new RegExp(`\\b(${english.replaceAll("-", "[ -]")})s?\\b|(${japanese})`, "gi");
  }

  private addGroups(groups: string, isCommonplace: boolean): void {
    for (const group of groups.split(/[|\n]/)) {
      const members = group.match(/\S+/g) ?? [];
      for (const member of members) this.meanings.set(keyOf(member), { word: members[0] ?? "", isCommonplace });
    }
  }

  /** Looks up a word and its inflections. A stemmer would confuse `production` with `product`. */
  ofEnglish(word: string): Meaning | undefined {
    const bare = word.replace(/(?:e?s|ed|ing)$/, "");
    const forms = bare === word ? [word] : [word, `${bare}e`, bare, bare.replace(/i$/, "y").replace(/(.)\1$/, "$1")];
    return forms.map((form) => this.meanings.get(form)).find(Boolean);
  }

  /** Splits a run of katakana where a known word begins or ends it. */
  partsOf(run: string): string[] {
    const isKnown = (part: string) => this.meanings.has(foldKatakana(part));
    if (isKnown(run) || run.length > LONGEST_COMPOUND) return [run];
    const isWord = (part: string) =>
      /^[^ーンッァィゥェォャュョ]/.test(part) && (part.length >= SHORTEST_UNKNOWN || isKnown(part));
    for (let size = run.length - 2; size >= 2; size--) {
      for (const cut of [size, run.length - size]) {
        const [head, tail] = [run.slice(0, cut), run.slice(cut)];
        if (isKnown(cut === size ? head : tail) && isWord(head) && isWord(tail))
          return [head, tail].flatMap((part) => this.partsOf(part));
      }
    }
    return [run];
  }
}

let built: Lexicon | undefined;

/** Returns the normalised text, and separately the commonplace words that were taken out of it. */
export function normalize(text: string): { text: string; commonplace: string[] } {
  built ??= new Lexicon();
  const lexicon = built;
  const commonplace: string[] = [];
  const say = (meaning: Meaning | undefined) => {
    if (meaning?.isCommonplace) commonplace.push(meaning.word);
    return meaning && (meaning.isCommonplace ? " " : ` ${meaning.word} `);
  };
  const lookUp = (entry: string) => say(lexicon.meanings.get(entry));
  const rewordKatakana = (part: string) => lookUp(foldKatakana(part)) ?? ` ${foldKatakana(part)} `;
  return {
    text: text
      .replace(lexicon.phrases, (_, english, japanese) => lookUp(japanese ?? hyphenated(english)) ?? "")
      .replace(KATAKANA, (run) => lexicon.partsOf(run).map(rewordKatakana).join(""))
      .replace(LATIN_WORD, (all, word) => say(lexicon.ofEnglish(word.toLowerCase())) ?? all),
    commonplace,
  };
}
