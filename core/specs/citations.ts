// How a test cites a requirement by name. A name that merely occurs in a sentence is no citation: that would call a
// requirement proven by a test of something else.
import { addTo } from "../groups.ts";
import type { DeclaredTest } from "../model/test-changes.ts";

export interface Citable {
  capability: string;
  /** Its name, and those that it had before. */
  names: string[];
}

interface Word {
  text: string;
  /** What stands between it and the word before. */
  gap: string;
}

const UNSPACED = "\\p{Script=Han}\\p{Script=Hiragana}\\p{Script=Katakana}\\p{Script=Thai}ー";
const WORD = new RegExp(`[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+`, "gu");
const LONGEST_LINE = 1000;

function wordsOf(written: string): Word[] {
  const text = written
    .slice(0, LONGEST_LINE)
    .normalize("NFKC")
    .replace(/(?<=[a-z\d])(?=[A-Z])/g, "_");
  let end = 0;
  return Array.from(text.matchAll(WORD), ({ 0: word, index }) => {
    const gap = text.slice(end, index);
    end = index + word.length;
    return { text: word.toLowerCase(), gap };
  });
}

/** The letters alone, so that `GitHub sync` is also `test_github_sync`. */
const lettersOf = (words: readonly Word[]) => words.map(({ text }) => text).join("");

const SETS_OFF = /[:[\]()"“”「」【】『』`|>#/*—–]|\s[-']|'\s/;
const LABEL = /(?:requirements?|reqs?|specs?|covers|proves|要件|仕様)$/;

export class Names<Target extends Citable> {
  private readonly byLetters = new Map<string, { target: Target; isPhrase: boolean }[]>();
  private longest = 0;

  constructor(targets: readonly Target[]) {
    for (const target of targets) {
      for (const name of new Set(target.names)) {
        const words = wordsOf(name);
        const isPhrase = /\S\s+\S/.test(name) || words.length > 3;
        addTo(this.byLetters, lettersOf(words), { target, isPhrase });
        this.longest = Math.max(this.longest, lettersOf(words).length);
      }
    }
  }

  /**
   * A name counts where punctuation sets it off. In a title, one of several words may also run on into the sentence.
   * In a comment, a single word needs a label such as `Requirement:`, since `// Login` may just mark a step.
   */
  citedIn(text: string, form: "title" | "comment", file: string): Target[] {
    const words = wordsOf(text);
    const cited: Target[] = [];
    let listGoesOnAt = -1;
    for (let start = 0; start < words.length; start++) {
      const before = lettersOf(words.slice(0, start));
      const isLabelled = LABEL.test(before) || start === listGoesOnAt;
      const opensName = form === "title" && /^(?:test|it|should)$/.test(words[start - 1]?.text ?? "");
      if (start > 0 && !isLabelled && !opensName && !SETS_OFF.test(words[start]?.gap ?? "")) continue;
      const found = this.longestAt(words, start, ({ target, isPhrase }, next) => {
        const isSetOff = !next || /[^\s_-]|\s-/.test(next.gap);
        if (form === "title") return isSetOff || isPhrase;
        return isLabelled || endsInCapability(before, target) ? isSetOff || isPhrase : isSetOff && isPhrase;
      });
      if (!found) continue;
      cited.push(...toldApart(found.targets, before, file));
      if (words[found.end]?.gap.includes(",")) listGoesOnAt = found.end;
      start = found.end - 1;
    }
    return cited;
  }

  private longestAt(
    words: Word[],
    start: number,
    fits: (name: { target: Target; isPhrase: boolean }, next?: Word) => boolean,
  ) {
    let found: { targets: Target[]; end: number } | undefined;
    for (let end = start + 1, letters = ""; end <= words.length && letters.length < this.longest; end++) {
      letters += words[end - 1]?.text;
      const fitting = this.byLetters.get(letters)?.filter((name) => fits(name, words[end]));
      if (fitting?.length) found = { targets: [...new Set(fitting.map(({ target }) => target))], end };
    }
    return found;
  }
}

const endsInCapability = (letters: string, { capability }: Citable) => letters.endsWith(lettersOf(wordsOf(capability)));

/** Of requirements that share a name, the one whose capability stands before it or, failing that, in the file's path. */
function toldApart<Target extends Citable>(targets: Target[], before: string, file: string): Target[] {
  const path = lettersOf(wordsOf(file));
  const choices = [
    targets,
    targets.filter((target) => endsInCapability(before, target)),
    targets.filter(({ capability }) => path.includes(lettersOf(wordsOf(capability)))),
  ];
  return choices.find(({ length }) => length === 1) ?? [];
}

const COMMENT = /^\s*(?:\/\/|\/\*|\*|#|--|@|"""|''')/;

/** The comment, annotation or docstring on a line, if it has one. */
export const commentOn = (line: string): string | undefined =>
  COMMENT.test(line) ? line : /\s(?:\/\/|#)\s.*/.exec(line)?.[0];

/** The tests that a line speaks of: the test or suite that it declares or stands above, or else the test around it. */
export function testsAt(line: number, lines: readonly string[], declared: readonly DeclaredTest[]): DeclaredTest[] {
  // A docstring stands inside its test, and any other comment above.
  const isAbove = (text = "") => COMMENT.test(text) && !/^\s*(?:"""|''')/.test(text);
  let below = line;
  while (below < lines.length && (isAbove(lines[below - 1]) || (below > line && !lines[below - 1]?.trim()))) below++;
  const starting = declared.filter((test) => test.line >= line && test.line <= below);
  if (starting.length > 0) return starting;

  const next = declared.find((test) => test.line > below);
  const text = lines[below - 1] ?? "";
  const opensSuite = /\b(?:describe|suite|context|class|mod)\b/.test(text);
  const depth = opensSuite ? (next?.suites.findLastIndex((suite) => text.includes(suite)) ?? -1) : -1;
  if (next && depth >= 0)
    return declared.filter(
      (test) => test.line > below && next.suites.slice(0, depth + 1).every((suite, at) => test.suites[at] === suite),
    );
  const around = declared.findLast((test) => test.line < line);
  if (!around) return lines.slice(0, line).every((each) => !each.trim() || COMMENT.test(each)) ? [...declared] : [];
  const indentOf = (number: number) => lines[number - 1]?.search(/\S/) ?? 0;
  return indentOf(line) > indentOf(around.line) ? [around] : [];
}
