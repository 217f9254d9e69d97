// How much the rules and skills already say about a failure.
import { scanLines } from "../../core/text/scan.ts";
import { terms } from "../../core/text/terms.ts";
import type { Category } from "./entry.ts";
import { shapeOf } from "./shape.ts";

export interface Coverage {
  /** 3: nothing is written about it. 2: something related is. 1: something addresses this very failure. */
  preventability: 1 | 2 | 3;
  /** Where, as `file:line`. */
  written?: string;
}

/** Words that show a text to be about a category, even if it shares none with the message. */
const TOPICS: Record<Category, string> = {
  env: "install dependency environment venv virtualenv prerequisite toolchain",
  build: "build compile bundle",
  merge: "merge rebase conflict",
  test: "test pytest vitest jest",
  "type-check": "typecheck tsc mypy pyright typescript",
  config: "config configuration",
  runtime: "crash exception",
  lint: "lint linter format formatter eslint biome prettier ruff",
};

/** These words occur in most messages and in most texts about failures, so sharing them means nothing. */
const STOP_WORDS = new Set(terms("error fail failure fatal warning exit code run command file line use sh bash"));

/** The share of a message's words that a passage must hold to be about that very failure. */
const ADDRESSES = 2 / 3;

/** An index, by word, of the paragraphs and list items of some texts. Each passage includes its heading. */
export class PassageIndex {
  private readonly places: string[] = [];
  private readonly holders = new Map<string, number[]>();
  private readonly topics = new Map<Category, number | undefined>();

  /** `stock` lines came with aidlc, and say nothing about this project's failures. */
  constructor(texts: readonly { file: string; text: string }[], stock: ReadonlySet<string> = new Set()) {
    for (const { file, text } of texts) {
      for (const { line, words } of passagesOf(text, stock)) {
        const passage = this.places.push(`${file}:${line}`) - 1;
        for (const term of new Set(terms(words))) {
          const holders = this.holders.get(term);
          if (holders) holders.push(passage);
          else this.holders.set(term, [passage]);
        }
      }
    }
    for (const [category, words] of Object.entries(TOPICS) as [Category, string][]) {
      this.topics.set(category, terms(words).flatMap((term) => this.holders.get(term) ?? [])[0]);
    }
  }

  coverageOf(category: Category, message: string): Coverage {
    if (this.places.length === 0) return { preventability: 3 };
    const wanted = [...new Set(terms(shapeOf(message)))].filter((term) => !STOP_WORDS.has(term));
    const [passage, shared] = this.closestTo(wanted);
    // A tool's own code for the error, such as TS2322 or F401, names it as well as its words do.
    const code = /\b[A-Z]{1,3}\d{3,5}\b/.exec(message)?.[0].toLowerCase();
    const byCode = code ? this.holders.get(code)?.[0] : undefined;
    const isClose = shared >= Math.max(2, wanted.length * ADDRESSES) || (shared === 1 && isRareWord(wanted));
    const addressing = isClose ? passage : byCode;
    if (addressing !== undefined) return { preventability: 1, written: this.places[addressing] };
    const related = shared >= Math.max(1, Math.min(2, wanted.length)) ? passage : this.topics.get(category);
    return related === undefined ? { preventability: 3 } : { preventability: 2, written: this.places[related] };
  }

  private closestTo(wanted: readonly string[]): [passage: number, shared: number] {
    const counts = new Uint8Array(this.places.length);
    let best: [number, number] = [0, 0];
    for (const term of wanted) {
      for (const passage of this.holders.get(term) ?? []) {
        const shared = (counts[passage] ?? 0) + 1;
        counts[passage] = shared;
        if (shared > best[1]) best = [passage, shared];
      }
    }
    return best;
  }
}

/** A message of one word, such as ECONNREFUSED, is addressed by naming it; "tests failed" is not. */
const isRareWord = ([first = "", ...others]: readonly string[]) => others.length === 0 && first.length >= 8;

function passagesOf(markdown: string, stock: ReadonlySet<string>): { line: number; words: string }[] {
  const passages: { line: number; words: string }[] = [];
  let heading = "";
  let current: (typeof passages)[number] | undefined;
  for (const line of scanLines(markdown)) {
    if (line.kind === "heading") heading = line.title;
    if (line.kind === "fence-open" || line.kind === "fence-close") continue;
    const says = (line.kind === "text" || line.kind === "code") && !stock.has(line.text.trim());
    if (!says || /^\s?(?:[-*+|]|\d+[.)])\s/.test(line.text)) current = undefined;
    if (!says) continue;
    if (!current) {
      current = { line: line.number, words: heading };
      passages.push(current);
    }
    current.words += `\n${line.text}`;
  }
  return passages;
}
