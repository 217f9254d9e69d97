import { describeClaims } from "../../core/checks/describe.ts";
import { countErrors, describeFindings } from "../../core/findings.ts";
import { plural, printable } from "../../core/text/phrases.ts";
import { describeAllowances } from "../checks/waivers.ts";
import { describeCoverage } from "../trace/wording.ts";
import type { Verification } from "./verify.ts";

export const nameOfBase = (base: string | null): string => base?.slice(0, 8) ?? "an empty repository";

/** Said beside a pass, so that it is not taken for more than it is. */
export const caveatsOf = ({ approved, commands }: Verification): string =>
  (approved ? "" : " The branch is not approved.") +
  (commands === "none" ? " No command was run (--skip-commands)." : "");

export function toText(verification: Verification): string {
  const { ok, approved, base, findings, checks, records, traces, waivers } = verification;
  const scope = `${plural(records.length, "intent")} and ${plural(checks.length, "check")} against ${nameOfBase(base)}`;
  return printable(
    [
      ...describeFindings(findings),
      ...[...traces].flatMap(([id, trace]) =>
        trace.requirements.length > 0 ? `Coverage of ${id}, ${describeCoverage(trace)}` : [],
      ),
      ...describeClaims(checks),
      ...describeAllowances(waivers).map((line) => `Allowed once: ${line}`),
      ok
        ? `✓ ${approved ? "Verified" : "Nothing failed in"} ${scope}.${caveatsOf(verification)}`
        : `✗ ${plural(countErrors(findings), "error")} in ${scope}.`,
    ].join("\n"),
  );
}
