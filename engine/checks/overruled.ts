// How often each rule stopped work, and how often a person overruled it. A check that is mostly overruled is too wide.
import { placeOf } from "../../core/errors.ts";
import { gitIdentity } from "../../core/files/git.ts";
import { countEach } from "../../core/groups.ts";
import type { Verdict } from "../../core/model/events.ts";
import type { RuleRef } from "../../core/model/waivers.ts";
import { digestOfCheck } from "../../memory/rules/kinds.ts";
import { readEveryLayer } from "../../memory/rules/layers.ts";
import { readRefusals } from "../../memory/rules/refusals.ts";
import { allIntents } from "../records/find.ts";
import { listSpaces } from "../records/spaces.ts";
import { checksInForce } from "./in-force.ts";
import { recordedWaivers } from "./waivers.ts";

export interface RuleCounts {
  rule: string;
  /** Absent for a rule that aidlc holds by itself. */
  place?: string;
  refused: number;
  waived: number;
  allowed: number;
  mostly_overruled: boolean;
}

/** One exception shows nothing about a check. */
const FEWEST_OVERRULED = 2;

const keyOf = ({ check, rule }: RuleRef) => check ?? rule;

/**
 * The most overruled come first. Refusals are known only for this checkout, so teammates' waivers and allowances are
 * left out, and so are checks that have since been changed.
 */
export async function countsPerRule(root: string, since = ""): Promise<RuleCounts[]> {
  const me = gitIdentity(root);
  const counts = ({ at, verdict }: { at: string; verdict: Verdict }) => at >= since && verdict.by === me;
  const records = recordedWaivers(root, null).filter(counts);
  const ofIntents = allIntents(root).flatMap(({ salvaged, lastEventAt }) =>
    (salvaged?.waivers ?? []).filter(({ verdict }) => counts({ at: lastEventAt, verdict })),
  );
  const refusals = readRefusals(root).filter(({ at }) => at >= since);
  const allowances = records.flatMap(({ allowed }) => allowed?.rules ?? []);
  const waivers = [...ofIntents, ...records.filter(({ allowed }) => !allowed)].flatMap(({ findings }) => [
    ...new Set(findings.flatMap(({ check }) => check ?? [])),
  ]);
  if (refusals.length + allowances.length + waivers.length === 0) return [];

  const layers = listSpaces(root).flatMap((space) => readEveryLayer(root, space));
  // A malformed check is for `rules lint` to name, and must not stop a retrospective.
  const checks = await checksInForce(root, layers, { thorough: false }).catch(() => []);
  const names = new Map<string, Pick<RuleCounts, "rule" | "place">>([
    ...[...refusals, ...allowances].flatMap(({ rule, check }) => (check ? [] : [[rule, { rule }] as const])),
    ...checks.map((each) => [digestOfCheck(each), { rule: each.rule, place: placeOf(each.file, each.line) }] as const),
  ]);
  const tallies = [refusals.map(keyOf), waivers, allowances.map(keyOf)].map((keys) => countEach(keys));
  return [...names]
    .map(([key, name]) => {
      const [refused = 0, waived = 0, allowed = 0] = tallies.map((tally) => tally.get(key));
      const overruled = waived + allowed;
      const mostly_overruled = overruled >= FEWEST_OVERRULED && overruled * 2 > refused;
      return { ...name, refused, waived, allowed, mostly_overruled };
    })
    .filter(({ refused, waived, allowed }) => refused + waived + allowed > 0)
    .sort((a, b) => b.waived + b.allowed - a.waived - a.allowed || b.refused - a.refused);
}
