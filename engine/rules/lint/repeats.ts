import { placeOf } from "../../../core/errors.ts";
import { type Finding, warning } from "../../../core/findings.ts";
import type { Check } from "../../../core/model/checks.ts";
import { oneLine } from "../../../core/text/phrases.ts";
import { digestOfCheck } from "../../../memory/rules/kinds.ts";
import type { LayerText } from "../../../memory/rules/own.ts";
import { gistOf, ruleSections, statementsIn } from "../../../memory/rules/sections.ts";
import { arriveTogether, overridesIn } from "../explain.ts";

/** Shorter ones, such as "For example:", repeat without harm. */
const SHORTEST_RULE_BYTES = 13;

export function duplicates(layers: readonly LayerText[], checks: readonly Check[]): Finding<"file">[] {
  const seen = new Map<string, { layer: LayerText; line: number }[]>();
  return layers.flatMap((layer) => {
    const rules = ruleSections(layer.text).flatMap(({ lines, globs }) =>
      statementsIn(lines)
        .filter(({ text }) => Buffer.byteLength(gistOf(text)) >= SHORTEST_RULE_BYTES && !/^\s*\||:\s*$/.test(text))
        // The same words about other files are another rule.
        .map(({ text, line }) => ({ what: "rule", key: `${globs}\n${gistOf(text)}`, line })),
    );
    const own = checks.filter(({ file }) => file === layer.path);
    const demands = own.map((check) => ({ what: "check", key: digestOfCheck(check), line: check.line }));
    return [...rules, ...demands].flatMap(({ what, key, line }) => {
      const earlier = seen.get(key) ?? [];
      const first = earlier.find((each) => arriveTogether(each.layer, layer));
      if (!first) {
        seen.set(key, [...earlier, { layer, line }]);
        return [];
      }
      const message = `This ${what} is also at ${placeOf(first.layer.path, first.line)}.`;
      return warning("DUPLICATE", { file: layer.path, line }, message, "Keep one of them.");
    });
  });
}

export const sameNamedSections = (layers: readonly LayerText[]): Finding<"file">[] =>
  overridesIn(layers).map(({ section, winner, loser }) =>
    warning(
      "SAME_SECTION",
      { file: winner.path, line: winner.line },
      `"${oneLine(section)}" is also a section at ${placeOf(loser.path, loser.line)}. Both arrive; this one wins where they disagree.`,
      "Merge them, or say here what differs.",
    ),
  );
