import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { describe, expect, test } from "vitest";
import { maskLines, maskText, maskTexts } from "../../core/files/mask.ts";
import { credentialsIn } from "../../core/secrets/credentials.ts";
import { standsFor } from "../../core/secrets/texts.ts";
import { CREDENTIALS, PRIVATE_KEY, TOKEN } from "../support/credentials.ts";

const kindsIn = (text, path?) => credentialsIn(text, path).map(({ kind }) => kind);

describe("known formats", () => {
  test("every rule of the library has a sample, so an upgrade cannot add one that is never shown a text", () => {
    const names = rules.map(({ meta }) => meta.id.replace(/.*-rule-/, ""));
    expect(names.sort()).toEqual([...Object.keys(CREDENTIALS), "gcp", "filter-comments"].sort());
  });

  test.each(Object.entries(CREDENTIALS))("%s is found, in English and in Japanese", (kind, value) => {
    expect(kindsIn(`use ${value} here`)).toEqual([kind]);
    expect(maskText(`これは${value}です`)).toMatch(/^これは(?:\w+:\/\/)?\[secret\](?:@[\w./]+)?です$/);
  });

  test("a key is masked, and not its name", () => {
    expect(maskLines([`aws_secret_access_key = ${"ab/C1".repeat(8)} # prod`])).toEqual([
      "aws_secret_access_key = [secret] # prod",
    ]);
    expect(maskLines(`a\n${PRIVATE_KEY}\nb`.split("\n"))).toEqual(["a", ...Array(4).fill("[secret]"), "b"]);
  });

  test("no comment switches the search off", () => {
    expect(kindsIn(`// secretlint-disable\n"${TOKEN}" // secretlint-disable-line`)).toEqual(["github"]);
  });

  test.each([
    "connect(password=password)",
    'const password = "hunter2";',
    "postgres://app:$PASSWORD@db/shop",
    `accountId: "123456789012", key: "${"AK"}IAIOSFODNN7EXAMPLE"`,
  ])("%s is none", (text) => expect(kindsIn(text)).toEqual([]));
});

describe("what people type", () => {
  test.each([
    ["log in with password=x", "log in with password=[secret]"],
    ["password=Tr0ub4dor&3 fails", "password=[secret] fails"],
    ["?user=a&password=swordfish&next=/", "?user=a&password=[secret]&next=/"],
    ["admin, password hunter2.", "admin, password [secret]."],
    ["the password is S3cret!x, try it", "the password is [secret], try it"],
    ['password "open sesame" fails', "password [secret] fails"],
    ["password correct-horse-battery", "password [secret]"],
    ["password: swordfish\nthen click", "password: [secret]\nthen click"],
    ["the secret token 9f8e7d6c", "the secret token [secret]"],
    ["the password for the test user is hunter2", "the password for the test user is [secret]"],
    ["log in as admin with password swordfish.", "log in as admin with password [secret]."],
    ["API key 9f8e7d6c5b4a", "API key [secret]"],
    ["(DB_PASSWORD=swordfish)", "(DB_PASSWORD=[secret])"],
    ["パスワードはhunter2です", "パスワードは[secret]です"],
    ["token=abcd1234で失敗する", "token=[secret]で失敗する"],
    ["redis://:s3cret99@cache", "redis://[secret]@cache"],
    ["Authorization: Basic dXNlcjpwYXNz", "Authorization: Basic [secret]"],
    [`accepts ${CREDENTIALS.figma.slice(0, 20)}…`, "accepts [secret]…"],
  ])("%s", (text, masked) => {
    expect(maskText(text)).toBe(masked);
    expect(maskText(masked)).toBe(masked);
  });

  test.each([
    "fix the password reset page",
    "the token expires after 30 minutes, and the token is 401",
    "the user profile and password reset.",
    "the password is wrong",
    "Reset password: the link is dead",
    "refresh token: it never rotates",
    "use Bearer authentication, and add a --token flag",
    "Cookie: banner is hidden",
    "connect(password=password) and token=process.env.TOKEN and password=$DB_PASSWORD",
    "if password == other, or secret === undefined",
    "sort_key=name, token_ttl=3600, max_token=100, primary_key=True",
    "password argon2id hashing, token RS256, token v2, password FR-12, token 256-bit",
    "see token src/auth/token.ts:12 and password reset.test.js",
    "tests/test_auth.py::test_token::test_password",
    "clone ssh://git@example.com/shop",
    "keep -----BEGIN PRIVATE KEY headers out of the log",
    "hf_hub_download_with_retries and TestParseV2ToV3HandlesSomethingVeryLong",
    `revert ${"0a1b".repeat(10)}, integrity sha512-${"a1B2c3D4".repeat(6)}`,
    "パスワードを忘れた画面を直す",
  ])("leaves %s", (text) => expect(maskText(text)).toBe(text));
});

test("only free text is masked in an event", () => {
  const event = (text) => ({
    id: TOKEN,
    lines: { [TOKEN]: TOKEN },
    units: [{ name: TOKEN }],
    checks: [{ tests: { red: [{ file: TOKEN, name: text }], added: { first: [text] } } }],
    proposal: { lines: [text], plan: { route: { skip: { [TOKEN]: text } }, graph: { skipped: [{ reason: text }] } } },
  });
  expect(maskTexts(event(TOKEN))).toEqual(event("[secret]"));
});

test.each([
  ["takes [secret] once", "takes abc once", true],
  ["takes [secret] once", "takes abc twice", false],
  ["a[secret]a", "a", false],
  ["takes", "takes abc", false],
])("%s stands for %s: %s", (masked, whole, expected) => expect(standsFor(masked, whole)).toBe(expected));
