import { describeResults } from "../../core/checks/describe.ts";
import { plural, printable } from "../../core/text/phrases.ts";
import { describeCoverage } from "../trace/wording.ts";
import type { Verification } from "./verify.ts";

const MOST_SHOWN = 100;

export function toText({ ok, base, findings, checks, records, traces }: Verification): string {
  const errors = findings.filter(({ level }) => level === "error").length;
  const scope = `${plural(records.length, "intent")} and ${plural(checks.length, "check")} against ${base?.slice(0, 8) ?? "an empty repository"}`;
  return printable(
    [
      ...findings
        .slice(0, MOST_SHOWN)
        .map(
          ({ level, code, message, fix }) =>
            `${level === "error" ? "✗" : "!"} ${code}: ${message}${fix ? `\n  ${fix}` : ""}`,
        ),
      ...(findings.length > MOST_SHOWN ? [`… and ${findings.length - MOST_SHOWN} more; --json lists all.`] : []),
      ...[...traces].flatMap(([id, trace]) =>
        trace.requirements.length > 0 ? `Coverage of ${id}, ${describeCoverage(trace)}` : [],
      ),
      ...describeResults(checks),
      ok ? `✓ Verified ${scope}.` : `✗ ${plural(errors, "error")} in ${scope}.`,
    ].join("\n"),
  );
}
