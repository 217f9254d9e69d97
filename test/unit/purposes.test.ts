import { expect, test } from "vitest";
import { declarationIn, markersOf } from "../../memory/sessions/purpose/declaration.ts";
import { likeness, similarity, tokensOf } from "../../memory/sessions/purpose/similarity.ts";

const markers = markersOf(["Goal", "**[今日の仕事]**", "## Job (today):"]);

test.each([
  ["**[Session purpose]** Fix the login", "Fix the login"],
  ["I see.\r\n\r\n**[Session Purpose]:** Fix the **login**\r\nNow to work.", "Fix the login"],
  ["I have read it. **[Session purpose]** Fix the login", "Fix the login"],
  ["- [session purpose] Fix the login", "Fix the login"],
  ["## **[Session purpose]**\n\nFix the login", "Fix the login"],
  ["**[Session purpose]** One\n**[Session purpose]** Two", "Two"],
  ["**[本セッションの目的]** ログインを直す", "ログインを直す"],
  ["了解です。【本セッションの目的】：　ログインを直す", "ログインを直す"],
  ["**[Goal]** Fix the login", "Fix the login"],
  ["**[今日の仕事]** ログインを直す", "ログインを直す"],
  ["## Job (today): Fix the login", "Fix the login"],
  ["**Session purpose:** Fix the login", "Fix the login"],
  ["**Session purpose**: Fix the login", "Fix the login"],
  ["[**Session purpose**] Fix the login", "Fix the login"],
  ["🎯 **[Session purpose]** — Fix the login", "Fix the login"],
  ["**[Session purpose]** Fix the login. I'll start by reading the routes.", "Fix the login."],
  ["**[本セッションの目的]** ログインを直す。まず構成を読みます。", "ログインを直す。"],
  ["**[Session purpose]** Unknown hosts break the login", "Unknown hosts break the login"],
])("%j declares %j", (said, purpose) => {
  expect(declarationIn(said, markers)).toBe(purpose);
  expect(markers.needles.some((needle) => said.includes(needle))).toBe(true);
});

test.each([
  "```\n**[Session purpose]** Fix the login\n```",
  "Like so:\n\n    **[Session purpose]** Fix the login",
  "> **[Session purpose]** Fix the login",
  "> It said so. **[Session purpose]** Fix the login",
  "<!--\n**[Session purpose]** Fix the login\n-->",
  "Write `**[Session purpose]** Fix the login` first.",
  "Write `Hello. **[Session purpose]** Fix the login` first.",
  'The other session said "Fine. **[Session purpose]** Fix the login".',
  "「了解。**[本セッションの目的]** ログインを直す」と書きます。",
  "**[Session purpose]** <what, where, issue number if any>",
  "**[Session purpose]** [one line]",
  "**[本セッションの目的]** ...",
  "**[Session purpose]**",
  "Goals are good.",
  "Goal: fix the login",
  "**[Session purpose]** Not known yet",
  "**[Session purpose]** TBD (reading the hand-over first)",
  "**[本セッションの目的]** 未定です。",
])("%j declares nothing", (said) => {
  expect(declarationIn(said, markers)).toBeUndefined();
});

const alike = (a, b, ignored?) => similarity(tokensOf(a, ignored), tokensOf(b, ignored));

test.each([
  ["fix the login bug", "fix the export bug"],
  ["ログインのバグを修正する", "エクスポートのバグを修正する"],
  ["検索機能の不具合を調査して修正対応", "決済機能の不具合を調査して修正対応"],
  ["Work on issue 41", "Work on issue 42"],
  ["Issue #41: speed up the billing export", "issue 42: speed up the billing export"],
  ["課題４１の対応", "課題42の対応"],
  ["PAY-41 billing export", "PAY-42 billing export"],
  ["Review PR 41", "Work on issue 41"],
  ["Upgrade React", "Upgrade Vite"],
  ["take the next item", "take the next item"],
  ["次の項目に着手する", "次の項目に着手する"],
  ["Take the next item from HANDOVER.md", "Take the next item from HANDOVER.md"],
  ["Fix the login bug reported in HANDOVER.md", "Fix the export bug reported in HANDOVER.md"],
  ["Fix the login bug in src/login.ts (no issue number)", "Fix the export bug in src/export.ts (no issue number)"],
  ["ログインを直す（src/login.ts、Issue番号なし）", "検索を直す（src/search.ts、Issue番号なし）"],
  ["Fix the login bug and add regression tests", "Fix the export bug and add regression tests"],
  ["Fix https://example.com/acme/shop/issues/41", "Fix https://example.com/acme/shop/issues/42"],
  ["Billing, issue number 41", "Billing, issue no. 42"],
  ["issue: 41 billing", "issue: 42 billing"],
  ["請求の41番のissueに対応", "請求の42番のissueに対応"],
  ["Fix the bug: 404 on login", "Work on issue 404"],
  ["データベースの修正", "データセットの修正"],
  ["コンテストの修正", "コンテンツの修正"],
  ["カタログの修正", "ログの修正"],
  ["Fix the product bug", "Fix the production bug"],
  ["Fix the user page", "Fix the error page"],
  ["Offre présentée", "Send the mail"],
])("%j and %j are two jobs", (a, b) => {
  expect(alike(a, b)).toBe(0);
});

test.each([
  ["Retry failed webhooks", "retrying a failed WEBHOOK"],
  ["Work on issue 41", "Round the tax on each line of an invoice (#41)"],
  ["ＣＳＶｴｸｽﾎﾟｰﾄを実装する", "csvエクスポート機能の追加"],
  ["Fix the failing tests", "Repair a broken test"],
  ["ユーザー削除機能を実装する", "ユーザ削除の実装"],
  ["税を直す", "税の修正"],
  ["再提出の修正", "提出を直す"],
  ["Fix the sign-in bug", "ログインの不具合を直す"],
  ["Speed up the search", "Searching is slow"],
  ["Add two-factor auth", "二段階認証を導入する"],
  ["リマインドメールの実装", "メールのリマインダーを追加"],
  ["インターフェイスの修正", "インタフェースを直す"],
  ["Upgrade Next.js", "Bump nextjs"],
  ["Fix https://example.com/acme/shop/issues/41#top", "GH-41"],
  ["41番の課題に対応", "Issue 41番"],
  ["Issues 41, 42 and 43", "#43, #42, #41"],
  ["PAY-41", "Round the tax on each line of an invoice total (PAY-41)"],
])("%j and %j are one job", (a, b) => {
  expect(alike(a, b)).toBe(1);
});

test("the score is Jaccard's, less the words that a project says are everywhere", () => {
  expect(alike("invoice tax rounding", "invoice tax report")).toBe(2 / 4);
  expect(alike("invoice tax rounding", "invoice tax report", ["Invoices"])).toBe(1 / 3);
  expect(alike("請求書の印刷", "請求書の送信", ["請求書"])).toBe(0);
});

test("a number that is no ticket's weighs as much as a word", () => {
  expect(alike("UTF-8 mail headers", "UTF-8 archive names")).toBe(1 / 5);
  expect(alike("SHA-1 signatures", "SHA-256 signatures")).toBe(1 / 3);
  expect(alike("Item 1: dark header logo", "Item 1: round the tax")).toBe(1 / 6);
});

test.each([
  ["Add an isBlank helper to the string utils", "Add a truncate helper to the string utils", false],
  ["Bump lodash in the storefront", "Bump axios in the storefront", false],
  ["請求書一覧にCSV出力を追加する", "在庫一覧にCSV出力を追加する", false],
  ["Fix the login redirect loop", "Debug the login redirect loop on Safari", true],
  ["Add an isBlank helper to utils (#7)", "Add a blankness check to utils (#7)", true],
])("whether %j and %j, which are worded alike, are one job: %s", (a, b, isOneJob) => {
  const [ours, theirs] = [a, b].map((purpose) => ({ purpose, tokens: tokensOf(purpose) }));
  expect(similarity(ours.tokens, theirs.tokens)).toBeGreaterThanOrEqual(0.2);
  expect(likeness(ours, theirs) > 0).toBe(isOneJob);
});
