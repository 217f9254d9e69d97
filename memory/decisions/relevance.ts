// Finds the live records that bear on a text. It ranks as knowledge search does, and drops the weak hits.
import { type Hit, type Query, queryOf, rank } from "../../core/text/rank.ts";
import { terms } from "../../core/text/terms.ts";
import type { Catalogue, DecisionRecord } from "./catalogue.ts";

export type Found = Hit & { record: DecisionRecord };

/** Keeps the start and the end of a long text, which is where a pasted log says what it is about. */
export const startAndEnd = (text: string): string =>
  text.length > 4000 ? `${text.slice(0, 3000)}\n${text.slice(-1000)}` : text;

export function search({ indexes, documents }: Catalogue, query: string | Query, limit: number): Found[] {
  const include = (document: number) => documents[document]?.live === true;
  return rank(indexes, query, { limit, include }).flatMap((hit) => {
    const record = documents[hit.document];
    return record ? { ...hit, record } : [];
  });
}

/** Tests whether a term is the stem of a listed word. Stemming the whole list would cost more than the search. */
function stemMatcher(words: string): (term: string) => boolean {
  const listed = words.split(/\s+/);
  return (term) => listed.some((word) => word.includes(term.slice(0, 2)) && terms(word).includes(term));
}

/** Words that any request may use. In a few dozen records they can be rare by chance, yet they name no subject. */
const isCommonWord = stemMatcher(
  `add fix change update make use new set write create remove delete rename replace switch move put run get give need
    want like look see show tell explain help try keep go let work start continue finish check find call bump sort open
    up down out off over under now next last first one two three little bit more less better good bad big small larger
    thing something way time file line code function variable project repo repository broken wrong top bottom left right everywhere
    yes ok okay thanks approve approved lgtm done sure
    追加 修正 変更 更新 作成 削除 説明 確認 実行 対応 実装 設定 お願い 承認 ファイル コード 少 直 何 新 大 小 上 下 中 時 見 使 作 書 変 入 出
    der die das den dem des ein eine einen einem und oder aber mit fur von zu zum zur im auf aus bei nach gegen ist sind
    ich wir mein bitte nicht wie warum damit dass neue
    le la les un une des du de et ou pour avec dans sur est el los las una del para con por que en y`,
);

/** Words that any programming task may use. They can be a record's subject, but one alone is weak evidence. */
const isProgrammingWord = stemMatcher(
  `test pass fail build compile lint linter warning error message bug crash slow fast local import class method module
    script helper comment type value string number list array index loop return output input print argument parameter
    name id diff commit branch merge revert edit job split extract refactor block
    テスト エラー 差分 関数 変数 メソッド クラス コメント 原因 名前`,
);

/** Everyday phrases whose words mean something else in a record: a stack trace is not about the tech stack. */
const ROUTINE_PHRASES =
  /\b(?:(?:pull|merge) requests?|(?:resolve (?:the )?)?merge conflicts?|stack ?traces?|null pointer(?: exception)?|(?:failing|flaky|broken) tests?|unused (?:imports?|variables?)|commit(?: (?:this|that|it|everything|(?:the|my|these) changes))?,? and push|commit (?:this|that|it))\b|(?:コミット|プッシュ)して|続けて|テストが落ち/gi;

/** Builds the search query for a request, giving common words less weight. */
export function requestQuery(text: string, weight = 1, into: Query = new Map()): Query {
  for (const [term, share] of queryOf(startAndEnd(text).replace(ROUTINE_PHRASES, " "), weight)) {
    const saysLittle = isCommonWord(term) || /^\d{1,3}$/.test(term);
    // A lone kanji is mostly the stem of a verb.
    const worth = saysLittle ? 0.2 : term.length === 1 || isProgrammingWord(term) ? 0.6 : 1;
    into.set(term, Math.max(into.get(term) ?? 0, share * worth));
  }
  return into;
}

export const MOST_NAMED = 3;
const ENOUGH_EVIDENCE = 0.25;
/** Once one record has enough evidence, others are named if they reach this share of its score and of the threshold. */
const RUNNER_UP = 0.55;
const COUNTED_MATCHES = 6;

/**
 * How strong the evidence for a hit is, on a scale that does not depend on the number of records. Strength is squared
 * so that a passing mention counts for little. Only the best matches count, so a long text gains nothing.
 */
function evidenceOf({ matches, coverage }: Hit, query: Query): number {
  const telling = matches.slice(0, COUNTED_MATCHES);
  const sum = telling.reduce(
    (total, { term, rarity, strength }) => total + (query.get(term) ?? 0) * rarity * strength ** 2,
    0,
  );
  return sum * Math.sqrt(coverage);
}

/** Returns at most three records, and none unless the query is clearly about what they decide. */
export function relevantTo(catalogue: Catalogue, query: Query): DecisionRecord[] {
  const hits = search(catalogue, query, MOST_NAMED).map((hit) => ({ ...hit, evidence: evidenceOf(hit, query) }));
  const sure = hits.find(({ evidence }) => evidence >= ENOUGH_EVIDENCE);
  if (!sure) return [];
  return hits
    .filter(({ score, evidence }) => score >= sure.score * RUNNER_UP && evidence >= ENOUGH_EVIDENCE * RUNNER_UP)
    .map(({ record }) => record);
}

/** The live records that a text cites by number, as in "ADR 12". */
export function citedIn({ live }: Catalogue, text: string): DecisionRecord[] {
  const numbers = [...text.normalize("NFKC").matchAll(/\bADR[-_ ]?#?(\d+)/gi)].map(([, number]) => Number(number));
  return numbers.length > 0 ? live.filter(({ number }) => numbers.includes(Number(number))) : [];
}
