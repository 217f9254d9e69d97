// Which live records bear on a text. Ranking is knowledge search's; what is added is when to say nothing.
import { type Hit, type Query, queryOf, rank } from "../../core/text/rank.ts";
import { terms } from "../../core/text/tokens.ts";
import type { Catalogue, DecisionRecord } from "./catalogue.ts";

export type Found = Hit & { record: DecisionRecord };

/** What a pasted log is about stands at its start or its end. */
export const gistOf = (text: string): string =>
  text.length > 4000 ? `${text.slice(0, 3000)}\n${text.slice(-1000)}` : text;

export function search({ indexes, documents }: Catalogue, query: string | Query, limit: number): Found[] {
  const include = (document: number) => documents[document]?.live === true;
  return rank(indexes, query, { limit, include }).flatMap((hit) => {
    const record = documents[hit.document];
    return record ? { ...hit, record } : [];
  });
}

/** Whether a term comes from one of the words. Stemming them all would cost a hook more than its search does. */
function among(words: string): (term: string) => boolean {
  const listed = words.split(/\s+/);
  return (term) => listed.some((word) => word.includes(term.slice(0, 2)) && terms(word).includes(term));
}

/** The words of any request. In a few dozen records they are rare by chance, and still say nothing of the subject. */
const isSmallTalk = among(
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

/** The words of any programming task. They may be a record's subject, but one of them alone does not show it. */
const isShopTalk = among(
  `test pass fail build compile lint linter warning error message bug crash slow fast local import class method module
    script helper comment type value string number list array index loop return output input print argument parameter
    name id diff commit branch merge revert edit job split extract refactor block
    テスト エラー 差分 関数 変数 メソッド クラス コメント 原因 名前`,
);

/** The idioms of a day's chores, whose words mean something else in a record: a stack trace is not about the stack. */
const CHORES =
  /\b(?:(?:pull|merge) requests?|(?:resolve (?:the )?)?merge conflicts?|stack ?traces?|null pointer(?: exception)?|(?:failing|flaky|broken) tests?|unused (?:imports?|variables?)|commit(?: (?:this|that|it|everything|(?:the|my|these) changes))?,? and push|commit (?:this|that|it))\b|(?:コミット|プッシュ)して|続けて|テストが落ち/gi;

/** The query for what someone asks for. */
export function requestQuery(text: string, weight = 1, into: Query = new Map()): Query {
  for (const [term, share] of queryOf(gistOf(text).replace(CHORES, " "), weight)) {
    const saysLittle = isSmallTalk(term) || /^\d{1,3}$/.test(term);
    // A lone kanji is mostly the stem of a verb.
    const worth = saysLittle ? 0.2 : term.length === 1 || isShopTalk(term) ? 0.6 : 1;
    into.set(term, Math.max(into.get(term) ?? 0, share * worth));
  }
  return into;
}

export const MOST_NAMED = 3;
const ENOUGH_EVIDENCE = 0.25;
/** Beside a record that is sure, another needs this share of its score and of the evidence. */
const RUNNER_UP = 0.55;
const TELLING_MATCHES = 6;

/**
 * How sure a hit is, on a scale that does not depend on the number of records. Strength is squared so that a word
 * mentioned in passing counts for little, and only the best matches count so that a long text gains nothing by length.
 */
function evidenceOf({ matches, coverage }: Hit, query: Query): number {
  const telling = matches.slice(0, TELLING_MATCHES);
  const sum = telling.reduce(
    (total, { term, rarity, strength }) => total + (query.get(term) ?? 0) * rarity * strength ** 2,
    0,
  );
  return sum * Math.sqrt(coverage);
}

/** At most three, and none unless the text is about what they decide. */
export function relevantTo(catalogue: Catalogue, query: Query): DecisionRecord[] {
  const hits = search(catalogue, query, MOST_NAMED).map((hit) => ({ ...hit, evidence: evidenceOf(hit, query) }));
  const sure = hits.find(({ evidence }) => evidence >= ENOUGH_EVIDENCE);
  if (!sure) return [];
  return hits
    .filter(({ score, evidence }) => score >= sure.score * RUNNER_UP && evidence >= ENOUGH_EVIDENCE * RUNNER_UP)
    .map(({ record }) => record);
}

/** Those that a text cites by number. */
export function citedIn({ live }: Catalogue, text: string): DecisionRecord[] {
  const numbers = [...text.normalize("NFKC").matchAll(/\bADR[-_ ]?#?(\d+)/gi)].map(([, number]) => Number(number));
  return numbers.length > 0 ? live.filter(({ number }) => numbers.includes(Number(number))) : [];
}
