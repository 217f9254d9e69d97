// Normalises a purpose by word lists, in which inflected forms are implied.

/** Words that do not identify a job: "upgrade React" and "upgrade Vite" are different jobs. */
const FILLER = `ability able across action actually add address adjust against allow already always analyse analysis
  analyze another apply around as-requested ask attempt automate automatic automatically available away backlog based begin
  behavior behaviour better between break bring broke broken bug bump cause change check clean cleanup code codebase come
  complete continue correct correctly create current currently debug defect described-in develop diagnose down during enable
  enhance ensure even ever every existing fail failure feature figure-out find finish fix follow follow-up found function
  functionality generate get github give hand-off hand-over handle handoff handover happen help immediately implement implementation
  improve improvement include incorrect incorrectly inside instead integrate integration introduce investigate
  investigation issue issue-number item jira job keep like listed-in logic longer look make many may might migrate missing
  module move much must need never new next now off offer one open-a-pr optimise optimize out over own patch per perform
  pick possible pr prevent problem proper properly provide pull-request put really reduce refactor regression
  regression-test remaining repair replace repo reported-in repository resolve return review rewrite rework root run same set
  several show src start still stop support sure switch tackle take task thing ticket try tweak under unit up update upgrade
  use via want way whole wire within without work write wrong yet
  不具合 バグ 問題 原因 調査 修正 改修 改善 改良 解消 解決 対応 対処 対策 実装 追加 導入 構築 作成 生成 開発 変更 更新 移行 機能 処理 作業
  着手 実施 実行 確認 完了 継続 続き 項目 課題 タスク チケット イシュー バックログ リファクタリング リファクタ レビュー サポート 自動 表示
  新規 既存 本セッション 可能 整備 防止 連携 適用 反映 発生 場合 利用 使用 必要 正常 適切 方法 経由 対象 内容 部分 関連 現在 仕組み
  見直 誤り 引き継ぎ 引継ぎ 番号なし リポジトリ コミット プルリクエスト プルリク アップデート アップグレード バージョンアップ ロジック
  できるように できない されない ならない`;

/** Parts of any product. They count only if a purpose has no other words, as in "fix the failing tests". */
const COMMONPLACE = `app application アプリ アプリケーション | build built ビルド | button ボタン | crash クラッシュ
  customer 顧客 | data データ | delete deletion remove removal drop 削除 | error エラー | file ファイル | flow フロー
  information info 情報 | list 一覧 リスト | manage management 管理 | mode モード | option オプション
  page screen view ui 画面 ページ | service サービス | session セッション | system システム | test テスト | todo
  user people ユーザー 利用者 | api endpoint エンドポイント | format 形式 | status state 状態 状況 ステータス | version バージョン`;

// Groups of general software words that mean the same; no product's own vocabulary belongs here. A bar or a line end
// closes a group, whose first word stands for it. A hyphen also matches a space.

const SYNONYMS = `
  login log-in logging-in logged-in log-on sign-in signing-in signin ログイン サインイン
  logout log-out logged-out sign-out signout ログアウト | signup sign-up registration 会員登録 サインアップ
  auth authenticate authentication 認証 | authz authorisation authorization permission privilege rbac 権限 認可
  mfa 2fa two-factor multi-factor two-step totp 二要素 2要素 二段階 2段階 多要素 | sso single-sign-on シングルサインオン
  password passphrase パスワード | token トークン | account アカウント | role ロール | admin administrator 管理者 管理画面
  encrypt encryption 暗号 | sanitize sanitise escape サニタイズ エスケープ | xss cross-site-scripting
  vulnerability cve 脆弱性 | audit 監査 | log logging ログ | history 履歴 | expire expiry expiration 期限切れ 有効期限 失効
  throttle rate-limit rate-limiting rate-limiter レート制限 レートリミット | limit cap quota maximum max 制限 上限
  speed slow slowly slowness fast faster quick quicker performance perf latency sluggish accelerate 高速 遅い 遅く 速く 重い 低速 性能 速度 短縮 パフォーマンス スピード
  cache キャッシュ | timeout time-out timing-out times-out timed-out タイムアウト | retry resend redeliver 再試行 再送 リトライ
  memory oom メモリ | leak リーク | flaky flake flakiness intermittent intermittently 不安定 | hang freeze stuck フリーズ
  duplicate duplication twice double dedupe deduplicate 重複 二重 | copy clone 複製 コピー
  database db データベース | query クエリ | index indices インデックス 索引 | schema スキーマ | migration マイグレーション
  backup back-up バックアップ | restore recover recovery 復元 復旧 リストア | save store persist storage remember 保存
  export download エクスポート ダウンロード 出力 書き出 | import インポート 取り込 取込 | upload アップロード
  attach attachment 添付 | bulk batch 一括 まとめて バッチ | sync synchronise synchronize synchronisation synchronization 同期
  search lookup 検索 | filter フィルター 絞り込 絞込 | sort ソート 並び替 並べ替 並び順
  paginate pagination paging ページネーション ページング ページ送り | autocomplete auto-complete typeahead autofill 補完 自動入力
  email e-mail mail メール | notify notification alert 通知 アラート | remind reminder リマインド リマインダー | send sent 送信 送付
  message メッセージ | comment コメント | reply respond 返信 | invite invitation 招待 | share 共有 シェア
  image photo picture 画像 写真 | thumbnail サムネイル | video 動画 ビデオ | chart graph plot グラフ チャート
  dashboard ダッシュボード | report レポート | template テンプレート 雛形 | form フォーム | link url リンク | tag タグ
  dialog modal popup pop-up ダイアログ モーダル ポップアップ | color colour 色 カラー | theme テーマ | dark ダーク
  layout レイアウト | mobile smartphone responsive モバイル スマホ スマートフォン レスポンシブ | ios iphone
  a11y accessibility accessible screen-reader aria wcag アクセシビリティ | keyboard キーボード | shortcut hotkey ショートカット
  i18n l10n internationalisation internationalization localise localize localisation localization translate translation 翻訳 多言語 国際化 ローカライズ
  tz timezone time-zone タイムゾーン 時差 | dst daylight-saving サマータイム | date 日付 | encoding charset mojibake garbled 文字化け 文字コード
  daily nightly 毎日 日次 夜間 | weekly week 毎週 週次 | monthly month 毎月 月次 月別 月ごと | yearly annual year 毎年 年次
  schedule cron recurring periodic 定期 スケジュール | realtime real-time live リアルタイム | offline オフライン
  config configure configuration setting preference 設定 | validate validation verify verification 検証 バリデーション
  calculate calculation compute 計算 算出 | round 丸め 端数 | total sum aggregate 合計 集計 | detect detection 検知 検出
  cancel cancellation キャンセル 取り消 取消 | undo revert rollback roll-back ロールバック | approve approval 承認
  edit editor 編集 エディター | print 印刷 プリント | preview プレビュー | reload refresh リロード 再読み込 | reset リセット 再設定
  redirect リダイレクト | random randomise randomize shuffle ランダム | empty blank 空欄 | multiple multi 複数
  large big huge 大量 | shrink smaller compress compression minify 圧縮 軽量 | legacy deprecate obsolete 廃止 非推奨
  pay paid payment 支払 決済 | refund 返金 | subscribe subscription サブスクリプション サブスク | discount coupon 割引 クーポン
  docs doc document documentation ドキュメント | openapi swagger | dependency deps 依存 | deploy deployment デプロイ
  prod production 本番 | docker dockerfile container コンテナ | kubernetes k8s | postgres postgresql | javascript js
  typescript ts | excel xlsx spreadsheet エクセル | webhook web-hook ウェブフック | server サーバー | queue キュー
  monitor monitoring metrics observability 監視 モニタリング メトリクス | lint linter eslint | profile プロフィール
  news ニュース`;

// Filler is removed, and a synonym becomes the first word of its group.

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
