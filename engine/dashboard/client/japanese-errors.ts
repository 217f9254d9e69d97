// The errors that a reviewer can meet: what happened, then what to do. Where no step is given, the English one is shown.
import type { ErrorCode } from "../../../core/errors.ts";

type Told = readonly [message: string, fix: string];

export const JAPANESE_ERROR: Told = ["処理できませんでした。", ""];

export const JAPANESE_ERRORS: Partial<Record<ErrorCode, Told>> = {
  USAGE: ["この内容は受け付けられません。", ""],
  NOT_ASKED: ["すでに回答済みか、内容が変わったため、何も記録していません。", "最新の内容を確認してください。"],
  NOT_APPROVER: [
    "このチェックアウトの git ユーザーは、このステージの承認者ではありません。",
    "ブランチをコミットしてプッシュし、承認者に `aidlc approve` の実行を依頼してください。",
  ],
  PERSON_ONLY: [
    "このページからは判断できません。",
    "ご自身のターミナルで `aidlc view` を実行し、表示されたリンクを開いてください。",
  ],
  INTENT_INACTIVE: ["このインテントは保留中か、中止されています。", "`aidlc restore` で再開できます。"],
  UNKNOWN_INTENT: ["このブランチにそのインテントはありません。", "ブランチを切り替えるか、受信箱に戻ってください。"],
  NOT_FOUND: ["見つかりません。削除されたか、移動した可能性があります。", "前の画面に戻ってください。"],
  TOO_LARGE: ["サイズの上限を超えています。", "短くするか、分割してください。"],
  NOT_UTF8: ["UTF-8 ではないファイルがあります。", "UTF-8 で保存し直してください。"],
  OUTSIDE_PROJECT: ["ワークスペースの外へのリンクはたどりません。", "リンクを、リンク先のコピーに置き換えてください。"],
  FILE_UNREADABLE: ["ファイルを読めません。", "権限とリンク先を確認してください。"],
  FILE_UNWRITABLE: ["ファイルに書き込めません。", "権限とディスクの空きを確認してください。"],
  LOCKED: ["ほかの処理が書き込み中です。", "少し待ってから、もう一度お試しください。"],
  BAD_CONFIG: ["設定ファイルに誤りがあります。", ""],
  LOG_DAMAGED: ["このインテントの記録が壊れています。", "`aidlc doctor` で直し方を確認してください。"],
  NEWER_FORMAT: ["新しい aidlc が書いた記録です。", "aidlc を更新してください。"],
  INTERNAL: ["予期しないエラーが起きました。", "`aidlc doctor` を実行してください。"],
};

/** Where the code says too little. */
export const JAPANESE_SENTENCES = new Map<string, Told>([
  [
    "This changed after the page showed it, so nothing was recorded.",
    ["表示後に内容が変わったため、何も記録していません。", "新しい内容を確認してから、もう一度回答してください。"],
  ],
  [
    "A rule is 1 to 400 characters of plain text, with no fence or comment.",
    ["ルールは 1〜400 文字で、コードブロックやコメントは使えません。", "何をすべきかを一文で書いてください。"],
  ],
]);
