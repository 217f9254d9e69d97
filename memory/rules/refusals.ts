// Counts how often each rule has stopped work in this checkout.
import { addToTally, readTally } from "../../core/files/tally.ts";
import { groupBy } from "../../core/groups.ts";
import { LOCAL } from "../../core/layout.ts";
import type { CheckFinding } from "../../core/model/checks.ts";
import type { RuleRef } from "../../core/model/waivers.ts";
import { CountedRefusal } from "../validators.ts";

const FILE = `${LOCAL}/refusals.jsonl`;

export function countRefusal(root: string, rules: readonly (RuleRef & { found?: string })[]): void {
  const at = new Date().toISOString();
  const entries = rules.map((rule): CountedRefusal => ({ at, ...rule }));
  addToTally(root, FILE, entries);
}

/** For a report or an `aidlc check` that has failed. */
export function countFindings(root: string, findings: readonly CheckFinding[]): void {
  const byCheck = groupBy(
    findings.filter(({ check, code }) => check && code !== "CHECK_NOT_RUN"),
    ({ check }) => check,
  );
  const rules = [...byCheck.values()].map(([{ rule, rule_file, check, id }]) => ({
    rule,
    rule_file,
    check,
    found: id,
  }));
  countRefusal(root, rules);
}

/** A finding counts once, however often it was reported. */
export const readRefusals = (root: string): CountedRefusal[] =>
  [...groupBy(readTally(root, FILE, CountedRefusal), (each) => each.found ?? each).values()].map(([first]) => first);
