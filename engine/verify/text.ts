import { describeClaims } from "../../core/checks/describe.ts";
import { plural, printable } from "../../core/text/phrases.ts";
import { describeCoverage } from "../trace/wording.ts";
import type { VerifyFinding } from "./findings.ts";
import type { Verification } from "./verify.ts";

const MOST_SHOWN = 100;

export const describeFindings = (findings: readonly VerifyFinding[]): string[] => [
  ...findings
    .slice(0, MOST_SHOWN)
    .map(
      ({ level, code, message, fix }) =>
        `${level === "error" ? "✗" : "!"} ${code}: ${message}${fix ? `\n  ${fix}` : ""}`,
    ),
  ...(findings.length > MOST_SHOWN ? [`… and ${findings.length - MOST_SHOWN} more; --json lists all.`] : []),
];

export const nameOfBase = (base: string | null): string => base?.slice(0, 8) ?? "an empty repository";

/** What a pass does not mean, said beside it. */
export const reservationsOf = ({ approved, commands }: Verification): string =>
  (approved ? "" : " The branch is not approved.") +
  (commands === "none" ? " No command was run (--skip-commands)." : "");

export function toText(verification: Verification): string {
  const { ok, approved, base, findings, checks, records, traces } = verification;
  const errors = findings.filter(({ level }) => level === "error").length;
  const scope = `${plural(records.length, "intent")} and ${plural(checks.length, "check")} against ${nameOfBase(base)}`;
  return printable(
    [
      ...describeFindings(findings),
      ...[...traces].flatMap(([id, trace]) =>
        trace.requirements.length > 0 ? `Coverage of ${id}, ${describeCoverage(trace)}` : [],
      ),
      ...describeClaims(checks),
      ok
        ? `✓ ${approved ? "Verified" : "Nothing failed in"} ${scope}.${reservationsOf(verification)}`
        : `✗ ${plural(errors, "error")} in ${scope}.`,
    ].join("\n"),
  );
}
