// Finds the live records that bear on a text. It ranks as knowledge search does, and drops the weak hits.
import { type Hit, type Match, type Query, queryOf, rank } from "../../core/text/rank.ts";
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
  // A stem may end in a letter that its word does not have.
  return (term) => {
    const start = term.slice(0, Math.max(2, Math.min(term.length - 1, 4)));
    return listed.some((word) => word.includes(start) && terms(word).includes(term));
  };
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

/**
 * Words of everyday talk about any program. One of them is rare among a few dozen records, and tells nothing by that. It
 * can be a record's subject, but is weak evidence by itself.
 */
const isEverydayWord = stemMatcher(
  `able above across actual actually ago align allow almost along already always amend amount another answer anything
    anyway appear apply argument around array ask avoid away back bar begin behind below best between beyond blank
    block border branch break bring bug build bullet button cancel caption care careful case cause certain character
    class clean clear click close collapse color colour column come command comment commit common compile complete
    condition consider console constant content copy correct correctly count cover crash current currently cut data
    date day deal debug decide default define describe description descriptive detail dialog diff differ difference
    different difficult directory display doc docs docstring double draft drop due duplicate early easy edge edit
    editor else empty end enough entire entry error even ever every everything exact exactly example except exception
    exist expand expect extra extract fail fall far fast feel few field fill final fine fit flag folder follow font
    footer forget form format friday full further general generate goes gone great guide half hand handle happen hard
    header heading helper hide high hold home hover icon id idea ignore import improve include increase indent index
    input inside instead issue item job join kind know label laptop large late later latest layout lead least leave
    letter level likely link lint linter list load local log logic long longer loop lose lost lot low main many margin
    match matter maybe mean menu merge message method middle might mind minute miss missing modal module moment monday
    much must name near nearly nest never nice normal note nothing null number object often old option order output
    outside overview own pad page parameter part pass past paste path per pick piece place plain point popup possible
    prefer pretty preview previous print probably problem progress proper properly pull push question quick quickly
    quite rather read readme ready real really reason receive recent reduce refactor regex release remain repeat reply
    report rest result retry return revert review reviewer round row same save say screen screenshot script scroll
    second section seem send sense separate setting several short shorter side sidebar similar simple simplify simply
    since single size skip slow smaller someone sometimes soon space split statement step still stop straight string
    strip suggest summarize summary support swap tab table take talk template test text think though thursday tidy
    title today together tomorrow tool tooltip total touch trim true tuesday turn twice type typo undefined understand
    unless url user usual usually util utility value version wait warn warning wednesday week well whole wide wider
    width without wonder word wrap year yesterday yet zero
    表示 画面 入力 出力 送信 内容 場合 部分 理由 意味 方法 問題 必要 全部 最初 最後 直前 以上 以下 簡単 整理
    文字 文言 項目 一覧 結果 処理 ボタン リンク リスト クリック ページ テキスト データ ユーザー メッセージ
    コミット ブランチ コマンド フォルダ ドキュメント ツール レビュー サイズ ログ テスト エラー 差分 関数 変数
    メソッド クラス コメント 原因 名前 キャンセル ループ`,
);

/** Everyday phrases whose words mean something else in a record: a stack trace is not about the tech stack. */
const ROUTINE_PHRASES =
  /\b(?:(?:pull|merge) requests?|(?:resolve (?:the )?)?merge conflicts?|stack ?traces?|null pointer(?: exception)?|(?:failing|flaky|broken) tests?|unused (?:imports?|variables?)|commit(?: (?:this|that|it|everything|(?:the|my|these) changes))?,? and push|commit (?:this|that|it))\b|(?:コミット|プッシュ)して|続けて|テストが落ち/gi;

/** Builds the search query for a request, giving common words less weight. */
export function requestQuery(text: string, weight = 1, into: Query = new Map()): Query {
  for (const [term, share] of queryOf(startAndEnd(text).replace(ROUTINE_PHRASES, " "), weight)) {
    const saysLittle = isCommonWord(term) || /^\d{1,3}$/.test(term);
    // A lone kanji is mostly the stem of a verb.
    const worth = saysLittle ? 0.2 : term.length === 1 || isEverydayWord(term) ? 0.4 : 1;
    into.set(term, Math.max(into.get(term) ?? 0, share * worth));
  }
  return into;
}

export const MOST_NAMED = 3;
/** The best hits of the search are put in order again by their evidence. */
const CANDIDATES = 6;
const ENOUGH_EVIDENCE = 0.36;
/** Once one record has enough evidence, others are named if they have enough too, or this share of the best one's. */
const RUNNER_UP = 0.55;
const COUNTED_MATCHES = 3;
/** What a word counts if the record's title does not have it. */
const OUTSIDE_THE_TITLE = 0.7;
/** The weight of a one-line request's words. A longer text meets more of any record's words by chance. */
const ONE_LINE = 6;

/**
 * How strong the evidence for a hit is, on a scale that does not depend on the number of records. Strength is squared
 * so that a passing mention counts for little. Rarity is damped, since a record's subject recurs in its neighbours.
 */
function evidenceOf({ matches, coverage, record }: Found, query: Query): number {
  const title = terms(record.title);
  const worthOf = ({ term, rarity, strength }: Match) =>
    (query.get(term) ?? 0) * Math.sqrt(rarity) * strength ** 2 * (title.includes(term) ? 1 : OUTSIDE_THE_TITLE);
  const length = Math.max(1, sumOf([...query.values()]) / ONE_LINE);
  return (
    (sumOf(
      matches
        .map(worthOf)
        .sort((a, b) => b - a)
        .slice(0, COUNTED_MATCHES),
    ) *
      coverage ** 0.25) /
    length ** 0.6
  );
}

const sumOf = (numbers: number[]) => numbers.reduce((sum, each) => sum + each, 0);

/** Returns at most three records, and none unless the query is clearly about what they decide. */
export function relevantTo(catalogue: Catalogue, query: Query): DecisionRecord[] {
  const hits = search(catalogue, query, CANDIDATES).map((hit) => ({ ...hit, evidence: evidenceOf(hit, query) }));
  const best = Math.max(...hits.map(({ evidence }) => evidence));
  if (best < ENOUGH_EVIDENCE) return [];
  return hits
    .filter(({ evidence }) => evidence >= Math.min(best * RUNNER_UP, ENOUGH_EVIDENCE))
    .sort((a, b) => b.evidence - a.evidence)
    .slice(0, MOST_NAMED)
    .map(({ record }) => record);
}

/** The live records that a text cites by number, as in "ADR 12". */
export function citedIn({ live }: Catalogue, text: string): DecisionRecord[] {
  const numbers = [...text.normalize("NFKC").matchAll(/\bADR[-_ ]?#?(\d+)/gi)].map(([, number]) => Number(number));
  return numbers.length > 0 ? live.filter(({ number }) => numbers.includes(Number(number))) : [];
}
