import { FlattenedSign } from "jose/jws/flattened/sign";
import { expect, test } from "vitest";
import { isTokenFor, signToken } from "../../core/token.ts";

const key = Buffer.from("k".repeat(64));
const claims = { intent: "頁-a1", stage: "fix", state: "running", attempt: 2, bundle: "b", route: "r" } as const;

test("a token holds the signature that jose makes of its claims", async () => {
  for (const part of [undefined, 3]) {
    const payload = new TextEncoder().encode(JSON.stringify([...Object.values(claims), part]));
    const jws = new FlattenedSign(payload).setProtectedHeader({ alg: "HS256", b64: false, crit: ["b64"] });
    expect(await signToken(key, { ...claims, part })).toBe(`${part ? "p3" : "r"}.${(await jws.sign(key)).signature}`);
  }
});

const REPORT_TOKEN = "r.u5YM0BgX7w0bseyDW7AYuxEcj1INbQrBWZSC4Gz6BLg";
const CONTINUE_TOKEN = "p3.-Xxr2kocSmNmUr1kWfEzM7b1knpYWTOCAqyqQGhBT0k";

test("tokens that 0.1.0 signed are accepted, for their own claims and key alone", async () => {
  expect(await isTokenFor(key, claims, REPORT_TOKEN)).toBe(true);
  expect(await isTokenFor(key, { ...claims, part: 3 }, CONTINUE_TOKEN)).toBe(true);
  expect(await isTokenFor(key, { ...claims, attempt: 3 }, REPORT_TOKEN)).toBe(false);
  expect(await isTokenFor(Buffer.from("j".repeat(64)), claims, REPORT_TOKEN)).toBe(false);
});

test.each([
  ["another spelling of its last letter", REPORT_TOKEN.replace(/g$/, "h")],
  ["padding", `${REPORT_TOKEN}=`],
  ["a line end", `${REPORT_TOKEN}\n`],
  ["another marker", REPORT_TOKEN.replace("r.", "x.")],
  ["no signature", "r."],
])("a token with %s is refused", async (_, token) => {
  expect(await isTokenFor(key, claims, token)).toBe(false);
});
