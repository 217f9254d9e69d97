import type { Check } from "../../../core/model/checks.ts";
import { CHECK_KINDS, whyDead } from "../../../memory/rules/kinds.ts";
import { error, type Remark } from "./remark.ts";

export async function patternRemarks(check: Check): Promise<Remark[]> {
  const dead = whyDead(check);
  if (dead) return [error("NEVER_MATCHES", check, `This check can never match: ${dead.cause}.`, dead.fix)];
  return (await CHECK_KINDS[check.kind].lint(check)).map(({ code, message, fix }) => error(code, check, message, fix));
}
