// Turns what the judges find into what a hook says.
import type { Check, CheckFinding } from "../../core/model/checks.ts";
import type { Breach } from "../../core/model/hook.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { titleOf } from "../../memory/rules/judge.ts";
import { isBreach } from "../../memory/rules/kinds.ts";

export interface Verdict {
  breaches: Breach[];
  /** A sentence for each check that could not be judged. It stops nothing, and must not pass in silence. */
  unjudged: string[];
}

export const joinVerdicts = (verdicts: readonly Verdict[]): Verdict => ({
  breaches: verdicts.flatMap(({ breaches }) => breaches),
  unjudged: [...new Set(verdicts.flatMap(({ unjudged }) => unjudged))],
});

/** What to do about a finding, where its rule has no `instead`. */
function fixFor({ code }: CheckFinding, { command, instead, on }: Check, isOnDisk: boolean): string | undefined {
  if (code === "PROTECTED" && command)
    return `${isOnDisk ? "Undo any edit by hand. " : ""}Change what it is made from, and run \`${oneLine(command)}\`.`;
  if (code === "PROTECTED" && isOnDisk) return "Undo your change to it.";
  if (instead) return undefined;
  if (on) return "Reword the message.";
  const fixes: Partial<Record<CheckFinding["code"], string>> = {
    PROTECTED: "Leave the file as it is.",
    FORBIDDEN: "Write it in a way that keeps the rule.",
    REQUIRED: "Add what is missing.",
    ALSO_MISSING: "Make the change that goes with it.",
  };
  return fixes[code];
}

/** A refusal names the rule itself, so the finding's own mention of it is left out. */
export function breachOf(check: Check, finding: CheckFinding, isOnDisk: boolean): Breach {
  const cause = finding.message
    .replace(` breaks ${titleOf(check)}`, "")
    .replace(titleOf(check), "It")
    .replace(/\.$/, "");
  return { check, cause, fix: fixFor(finding, check, isOnDisk), finding, isOnDisk };
}

export const verdictOf = (check: Check, findings: readonly CheckFinding[] = [], isOnDisk = false): Verdict => ({
  breaches: findings.flatMap((finding) => (isBreach(finding.code) ? breachOf(check, finding, isOnDisk) : [])),
  unjudged: findings.flatMap(({ code, message }) => (isBreach(code) ? [] : `${message}.`)),
});

export const noticesOf = ({ unjudged }: Verdict) =>
  unjudged.map((sentence) => ({ key: `unjudged:${sentence.slice(0, 200)}`, text: `aidlc: ${sentence}` }));
