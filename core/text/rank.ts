// BM25F over weighted fields. An index is one sorted string that is searched in place, so loading it from a
// cache costs no more than reading it.

import type { Index } from "../model/knowledge.ts";
import { byCodeUnit } from "./phrases.ts";
import { terms, words } from "./terms.ts";

/** Each field as text, or as the `terms` of that text. */
export type Fields<Name extends string> = Partial<Record<Name, string | readonly string[]>>;

/** How much each term counts. */
export type Query = Map<string, number>;

export interface Match {
  /** The query's term. */
  term: string;
  /** Whether the document has this very term, and not just one that starts alike. */
  exact: boolean;
  /** Its part of the score. */
  weight: number;
  /** From near 0, in every document, to 1, in this one alone. */
  rarity: number;
  /** From 0 to 1: how much the document makes of the term. One mention in a field of weight 1 is about 0.45. */
  strength: number;
}

export interface Hit {
  /** Its position among the indexed documents, counted on through several indexes. */
  document: number;
  score: number;
  /** From 0 to 1: how much of the query it matched, rare terms counting for more. */
  coverage: number;
  /** Heaviest first. */
  matches: Match[];
}

const SATURATION = 1.2;
const LENGTH_EFFECT = 0.75;
/** Frequencies are stored as whole numbers of these steps. */
const STEPS = 16;
/** `postgres` finds `postgresql`, and `cert` finds `certificate`, at this share of an exact match. */
const NEAR_MATCH = 0.4;
const MOST_NEAR_TERMS = 12;

/**
 * `weights` says how much a mention in each field counts. An index that will be searched together with a larger
 * one takes that one's `averages`, so that their scores compare.
 */
export function buildIndex<Name extends string>(
  documents: Iterable<Fields<Name>>,
  weights: Record<Name, number>,
  averages?: Index["averages"],
): Index {
  const names = Object.keys(weights) as Name[];
  const ids = new Map<string, number>();
  const idOf = (term: string) => ids.get(term) ?? ids.set(term, ids.size).size - 1;
  const rows = Array.from(documents, (fields) =>
    names.map((name) => {
      const field: string | readonly string[] = fields[name] ?? [];
      return (typeof field === "string" ? terms(field) : field).map(idOf);
    }),
  );
  const means = names.map((name, field) => averages?.[name] || meanLength(rows.map((row) => row[field]?.length ?? 0)));

  // Each term's postings are a chain through these arrays. A JavaScript array for each term takes several times as long.
  const mentionCount = rows.reduce((sum, row) => row.reduce((inRow, { length }) => inRow + length, sum), 0);
  const column = () => new Uint32Array(mentionCount + 1);
  const [documentAt, frequencyAt, nextAt] = [column(), column(), column()];
  const firstOf = new Uint32Array(ids.size);
  const frequencies = new Float64Array(ids.size);
  let count = 0;
  for (let document = rows.length - 1; document >= 0; document--) {
    const row = rows[document] ?? [];
    names.forEach((name, field) => {
      const mentions = row[field] ?? [];
      const worth = weights[name] / (1 - LENGTH_EFFECT + (LENGTH_EFFECT * mentions.length) / (means[field] || 1));
      for (const id of mentions) frequencies[id] = (frequencies[id] ?? 0) + worth;
    });
    for (const mentions of row) {
      for (const id of mentions) {
        if (!frequencies[id]) continue;
        documentAt[++count] = document;
        frequencyAt[count] = Math.ceil((frequencies[id] ?? 0) * STEPS);
        nextAt[count] = firstOf[id] ?? 0;
        firstOf[id] = count;
        frequencies[id] = 0;
      }
    }
  }

  const sorted = Array.from(ids.keys(), (term, id) => ({ term: asBytes(term), id })).sort((a, b) =>
    byCodeUnit(a.term, b.term),
  );
  const bytes = Buffer.allocUnsafe(sorted.reduce((sum, { term }) => sum + term.length + 2, 2 * MOST_DIGITS * count));
  let end = 0;
  for (const { term, id } of sorted) {
    end += bytes.write(term, end, "latin1");
    bytes[end++] = SPACE;
    for (let at = firstOf[id] ?? 0, last = 0; at > 0; last = documentAt[at] ?? 0, at = nextAt[at] ?? 0) {
      end = encode(frequencyAt[at] ?? 0, bytes, encode((documentAt[at] ?? 0) - last, bytes, end));
    }
    bytes[end++] = NEWLINE;
  }
  return {
    size: rows.length,
    averages: Object.fromEntries(names.map((name, field) => [name, means[field] ?? 0])),
    postings: bytes.toString("latin1", 0, end),
  };
}

const asBytes = (term: string) => (/^\w*$/.test(term) ? term : Buffer.from(term).toString("latin1"));

/** Over the documents that have the field, or else a rarely filled one would always seem long. */
function meanLength(lengths: number[]): number {
  const filled = lengths.filter(Boolean);
  return filled.reduce((sum, length) => sum + length, 0) / (filled.length || 1);
}

/** The query for a text, added to `query` if one is given. The many terms of one long word do not count as many words. */
export function queryOf(text: string, weight = 1, query: Query = new Map()): Query {
  for (const parts of words(text)) {
    for (const term of parts) query.set(term, Math.max(query.get(term) ?? 0, weight / Math.sqrt(parts.length)));
  }
  return query;
}

export interface RankOptions {
  /** Ten unless given. */
  limit?: number;
  /** Documents that fail this are ranked as if they had never been indexed. */
  include?: (document: number) => boolean;
}

/** The documents that match any term, best first. */
export function rank(index: Index | readonly Index[], query: string | Query, options: RankOptions = {}): Hit[] {
  const indexes = [index].flat();
  const size = indexes.reduce((sum, each) => sum + each.size, 0);
  const included = new Uint8Array(size).map((_, document) => Number(options.include?.(document) ?? true));
  const collection = new Collection(indexes, included);
  const asked = typeof query === "string" ? queryOf(query) : query;
  const scores = collection.scores(asked);
  const hits = [...scores.keys()]
    .filter((document) => scores[document])
    .sort((a, b) => (scores[b] ?? 0) - (scores[a] ?? 0) || a - b)
    .slice(0, options.limit ?? 10)
    .map((document): Hit => ({ document, score: scores[document] ?? 0, coverage: 0, matches: [] }));

  const byDocument = new Map(hits.map((hit) => [hit.document, hit]));
  let wholeMass = 0;
  for (const [term, importance] of hits.length > 0 ? asked : []) {
    const found: Hit[] = [];
    const termIdf = collection.lookUp(term, (document, exact, idf, strength) => {
      const hit = byDocument.get(document);
      if (!hit) return;
      const weight = importance * idf * strength * (SATURATION + 1);
      hit.matches.push({ term, exact, weight, rarity: idf / collection.idf(1), strength });
      found.push(hit);
    });
    const mass = importance * termIdf;
    for (const hit of found) hit.coverage += mass * (hit.matches.at(-1)?.exact ? 1 : NEAR_MATCH);
    wholeMass += mass;
  }
  for (const hit of hits) {
    hit.coverage /= wholeMass;
    hit.matches.sort((a, b) => b.weight - a.weight);
  }
  return hits;
}

/** The score of every document, for a caller that combines several rankings. `included` has a 1 or a 0 for each. */
export const scoresOf = (indexes: readonly Index[], query: Query, included: Uint8Array): Float64Array =>
  new Collection(indexes, included).scores(query);

/** The included documents of several indexes, as one. */
class Collection {
  private readonly total: number;
  /** Of the term being looked up. All zero in between. */
  private readonly frequencies: Float64Array;

  constructor(
    private readonly indexes: readonly Index[],
    private readonly included: Uint8Array,
  ) {
    let excluded = 0;
    for (let at = included.indexOf(0); at >= 0; at = included.indexOf(0, at + 1)) excluded++;
    this.total = included.length - excluded;
    this.frequencies = new Float64Array(included.length);
  }

  idf(count: number): number {
    return Math.log(1 + (this.total - count + 0.5) / (count + 0.5));
  }

  scores(query: Query): Float64Array {
    const scores = new Float64Array(this.included.length);
    for (const [term, importance] of query) {
      this.lookUp(term, (document, _exact, idf, strength) => {
        scores[document] = (scores[document] ?? 0) + importance * idf * strength * (SATURATION + 1);
      });
    }
    return scores;
  }

  /** Visits each document that has the term or one that starts alike, and returns the term's own idf. */
  lookUp(term: string, visit: (document: number, exact: boolean, idf: number, strength: number) => void): number {
    const exact = this.collect((postings) => linesStarting(postings, asBytes(`${term} `), 1));
    const exactFrequencies = exact.map((document) => this.frequencies[document] ?? 0);
    const near = this.collect((postings) => nearLines(postings, term));
    const strengthOf = (frequency = 0) => frequency / (frequency + SATURATION);
    // A near match is as common as all the forms together, so a rare form never beats the word that was asked for.
    const [exactIdf, nearIdf] = [this.idf(exact.length || 1), this.idf(exact.length + near.length)];
    exact.forEach((document, at) => {
      visit(document, true, exactIdf, strengthOf(exactFrequencies[at]));
    });
    for (const document of near) visit(document, false, nearIdf, strengthOf(this.frequencies[document]) * NEAR_MATCH);
    this.frequencies.fill(0);
    return exactIdf;
  }

  /** Adds up the frequencies on some lines of each index, and returns the documents that had none before. */
  private collect(linesIn: (postings: string) => number[]): number[] {
    const { included, frequencies } = this;
    const found: number[] = [];
    let first = 0;
    for (const { postings, size } of this.indexes) {
      for (const line of linesIn(postings)) {
        let document = first;
        decode(postings, postings.indexOf(" ", line) + 1, (distance, frequency) => {
          document += distance;
          if (!included[document]) return;
          if (!frequencies[document]) found.push(document);
          frequencies[document] = (frequencies[document] ?? 0) + frequency / STEPS;
        });
      }
      first += size;
    }
    return found;
  }
}

function nearLines(postings: string, term: string): number[] {
  const start = asBytes(term);
  const longer = () =>
    linesStarting(postings, start, MOST_NEAR_TERMS).filter((line) => postings[line + start.length] !== " ");
  // One Chinese character is a word, but is indexed only with its neighbour.
  if (/^[\u3400-\u9fff]$/.test(term)) return [...longer(), ...linesEnding(postings, start)];
  if (!/^[a-z\u0370-\u052f]{4,}$/.test(term)) return [];
  const lines = longer();
  for (let length = Math.max(4, Math.ceil(term.length / 2)); length < term.length; length++) {
    lines.push(...linesStarting(postings, asBytes(`${term.slice(0, length)} `), 1));
  }
  return lines;
}

/** The first lines of longer terms that end with `suffix`, such as 費税 for 税. It reads the whole index. */
function linesEnding(postings: string, suffix: string): number[] {
  const lines: number[] = [];
  const after = (offset: number) => postings.indexOf(`${suffix} `, offset + 1);
  for (let at = after(0); at > 0 && lines.length < MOST_NEAR_TERMS; at = after(at)) {
    const line = postings.lastIndexOf("\n", at) + 1;
    if (!postings.startsWith(suffix, line)) lines.push(line);
  }
  return lines;
}

/** The offsets of the first lines that start with `prefix`, by binary search. */
function linesStarting(postings: string, prefix: string, most: number): number[] {
  const nextLine = (offset: number) => postings.indexOf("\n", offset) + 1 || postings.length;
  let [low, high] = [0, postings.length];
  while (low < high) {
    const line = postings.lastIndexOf("\n", ((low + high) >> 1) - 1) + 1;
    if (postings.slice(line, line + prefix.length) < prefix) low = nextLine(line);
    else high = line;
  }
  const lines: number[] = [];
  for (let line = low; lines.length < most && postings.startsWith(prefix, line); line = nextLine(line))
    lines.push(line);
  return lines;
}

// Numbers are written five bits to a character, lowest first, in two ranges of ASCII that JSON does not escape.
const MORE_DIGITS = 48;
const LAST_DIGIT = 93;
const MOST_DIGITS = 7;
const [SPACE, NEWLINE] = [32, 10];

/** Returns the offset after what it wrote. */
function encode(number: number, bytes: Buffer, offset: number): number {
  let rest = number;
  let at = offset;
  for (; rest > 31; rest >>>= 5) bytes[at++] = MORE_DIGITS + (rest & 31);
  bytes[at] = LAST_DIGIT + rest;
  return at + 1;
}

function decode(postings: string, start: number, visit: (distance: number, frequency: number) => void): void {
  let at = start;
  const next = () => {
    let value = 0;
    for (let shift = 0; at < postings.length; shift += 5) {
      const code = postings.charCodeAt(at++);
      if (code >= LAST_DIGIT) return value | ((code - LAST_DIGIT) << shift);
      value |= (code - MORE_DIGITS) << shift;
    }
    return value;
  };
  while (postings.charCodeAt(at) >= MORE_DIGITS) visit(next(), next());
}
