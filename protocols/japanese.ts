// Translations of the shipped stages' and scopes' sentences that a person is shown. A team's own are not translated.
import type { Language } from "../core/language.ts";

const JAPANESE = new Map(
  Object.entries({
    "Something behaves wrongly": "不具合の修正",
    "Everyday work: a small feature, an upgrade, docs": "日常の作業（小さな機能、更新、ドキュメント）",
    "Check work that is already done": "済んだ作業の確認",
    "Design, build and release a subsystem": "設計から運用までの大きな変更",
    "Regulated work, all on record": "規制対象で完全な記録が必要",
    "A small app, or a feature that needs requirements": "小さなアプリ、または要件定義が必要な機能",
    "A large feature, from the idea on": "構想から始める大きな機能",
    "Hosting or pipelines only": "インフラやパイプラインのみ",
    "A product's first version": "製品の最初の版",
    "An experiment, not for release": "リリースしない実験",
    "Write down what existing code does": "既存のコードの仕様化",
    "A typo-sized change": "誤字程度の変更",
    "New structure, same behaviour": "動作を変えない構造の変更",
    "Close a known vulnerability": "既知の脆弱性の修正",
    "A group learns the method": "手法を学ぶ勉強会",

    "the repository shows no deployment": "リポジトリにデプロイの設定がない",
    "there is no code yet": "まだコードがない",
    "the notes on the code are up to date": "コードについてのノートが最新",

    "This releases the change to a running environment, where it can reach users and migrate their data.":
      "稼働中の環境に変更をリリースします。ユーザーに届き、データが移行されることがあります。",
    "no release is wanted now, or there is nowhere to deploy to": "今はリリースしない、またはデプロイ先がない",
    "This creates or changes resources in your cloud account, which are billed until they are removed.":
      "クラウドアカウントのリソースを作成・変更します。削除するまで課金されます。",
    "nothing is hosted, or every environment needed already exists as specified":
      "ホストするものがない、または必要な環境がすべて仕様どおりに存在する",
    "This sends load to a running environment, which can slow it for others and raise its bill.":
      "稼働中の環境に負荷をかけます。ほかの利用者に影響し、料金が増えることがあります。",
    "no requirement sets a target for speed or load": "速度や負荷の目標を定めた要件がない",
  }),
);

export const methodTextIn = (language: Language, text: string): string =>
  (language === "ja" && JAPANESE.get(text)) || text;
