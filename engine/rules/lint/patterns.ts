import { compilePattern } from "../../../core/checks/pattern.ts";
import type { Check } from "../../../core/model/checks.ts";
import { whyDead } from "../../../memory/rules/dead-checks.ts";
import { matchPattern } from "../../../memory/rules/match.ts";
import { error, type Remark } from "./remark.ts";

const PROBE_MILLISECONDS = 500;

export function patternRemarks(check: Check): Remark[] {
  const dead = whyDead(check);
  if (dead) return [error("NEVER_MATCHES", check, `This check can never match: ${dead.cause}.`, dead.fix)];
  if (check.kind === "run") return [];
  if (runsAway(check)) {
    const fix = "Take nested or overlapping repeats such as (a+)+ out of it.";
    return [error("BAD_PATTERN", check, "This pattern backtracks without end on a short line.", fix)];
  }
  // What can match nothing at all matches everywhere, unless it is tied to a line's end or to its surroundings.
  if (!/\$|\(\?<?[=!]/.test(check.value) && ["", "a", "Z 9;"].every((line) => compilePattern(check.value).test(line))) {
    const effect = check.kind === "forbid" ? "forbids every line" : "can never fail";
    return [
      error("BAD_PATTERN", check, `This pattern matches anything, so it ${effect}.`, "Look for a stray | * or ?."),
    ];
  }
  return [];
}

/** Tries the lines that nested repeats choke on: one of the pattern's own words over and over, then a mismatch. */
function runsAway(check: Check): boolean {
  const words = check.value.replace(/\\[a-z]/gi, " ").match(/\w+/g) ?? [];
  const units = [...new Set(["a", "A", "0", " ", "a ", ...words])].slice(0, 30);
  const added = ["", words[0] ?? ""]
    .flatMap((start) => units.map((unit) => `${start}${unit.repeat(48)}\0`))
    .map((text, index) => ({ text, number: index + 1 }));
  const probe = { path: "probe", added, text: () => "" };
  const findings = matchPattern({ ...check, kind: "forbid", in: [] }, [probe], PROBE_MILLISECONDS);
  return findings?.[0]?.code === "PATTERN_TIMEOUT";
}
