import { expect, test } from "vitest";
import { allowanceIn, assentIn } from "../../core/workflow/reply.ts";

test.each([
  "approve",
  "Approve.",
  " APPROVED!\n",
  "/aidlc approve",
  "I approve",
  "yes, approve",
  "approve, thanks",
  "please approve",
  "承認",
  '"approve"',
  "`approve`",
  "“Approve”.",
  "「承認」",
  "承認します。",
  "ａｐｐｒｏｖｅ",
])("%j is explicit", (text) => expect(assentIn(text)).toBe("explicit"));

test.each([
  "lgtm",
  "LGTM 👍🏽",
  "ok",
  "yes please",
  "Looks good to me, go ahead",
  "はい",
  "OKです",
  "問題ありません。進めてください",
])("%j is loose", (text) => expect(assentIn(text)).toBe("loose"));

test.each([
  ...[
    "",
    "  ",
    "thanks",
    "approve?",
    "承認？",
    "should I approve",
    "do not approve",
    "no",
    "not approved",
    "disapprove",
  ],
  ...["approve but change X", "approve, but rename it", "yes if the tests pass", "lgtm except the name", "ok, wait"],
  ...[
    "承認しません",
    "承認しますか",
    "承認しますが、名前を変えてください",
    'type "approve"',
    '"approve"?',
    '""approve""',
    '"approve`',
    "> approve",
    "/aidlc",
    "ok...",
    "approve later",
  ],
  "<task-notification>approve</task-notification>",
])("%j is no approval", (text) => expect(assentIn(text)).toBe("none"));

test.each([
  ["/aidlc allow", { certainty: "certain", reason: "", isOfRules: false }],
  [" $AIDLC Allow it once.\r\n", { certainty: "certain", reason: "" }],
  ["/aidlc allow: the mirror is down", { certainty: "certain", reason: "the mirror is down" }],
  ['/aidlc allow --reason "a hotfix"', { certainty: "certain", reason: "a hotfix" }],
  ["／ａｉｄｌｃ　許可します。緊急対応のため", { certainty: "certain", reason: "緊急対応のため" }],
  ["/aidlc allow rules", { certainty: "certain", isOfRules: true }],
  ["/aidlc ルールの変更を許可", { certainty: "certain", isOfRules: true }],
  ["/aidlc allow false alarm due to a comment", { certainty: "doubtful" }],
  ["/aidlc allow admins to delete posts", { certainty: "unlikely" }],
])("%j allows", (message, read) => expect(allowanceIn(message)).toMatchObject(read));

test.each([
  "allow",
  "/aidlc allowlist the host",
  "/aidlc allow?",
  "do not /aidlc allow",
  "/aidlc 許可しない",
  "/aidlc 許可画面を直す",
])("%j allows nothing", (message) => expect(allowanceIn(message)).toBeUndefined());
