// Takes sections of other tools' rule files into a rule layer.

import { splitLines } from "../../../core/text/encoding.ts";
import { foldName } from "../../../core/text/phrases.ts";
import { editLayer, type NamedLayer, withRuleAdded } from "../../../memory/rules/append.ts";
import { parseChecks } from "../../../memory/rules/checks.ts";
import { readEveryLayer } from "../../../memory/rules/own.ts";
import { ruleSections } from "../../../memory/rules/sections.ts";
import { type Offer, offersIn, outlineOf } from "./offers.ts";
import { findSources } from "./sources.ts";

/** A section on offer. `number` is what `--take` calls it, and `alreadyIn` the layer that holds it already. */
export type NumberedOffer = Offer & { number: number; alreadyIn?: string };

export function findOffers(root: string, space: string, layer: NamedLayer) {
  const { sources, problems } = findSources(root);
  const outlines = sources.map(outlineOf);
  const found = outlines.flatMap((outline) => offersIn(root, outline, layer.path));
  const reaching = readEveryLayer(root, space).filter(({ path, scope }) => scope !== "phase" || path === layer.path);
  const homeOf = (offer: Offer) => reaching.find((each) => contains(each.text, offer))?.path;
  const offers = found.map(
    (offer, index): NumberedOffer => ({ ...offer, number: index + 1, alreadyIn: homeOf(offer) }),
  );
  return { outlines, offers, problems };
}

/** Returns the sections that were new, and so were added. */
export async function addOffers(root: string, layer: NamedLayer, taken: NumberedOffer[]): Promise<NumberedOffer[]> {
  const fresh = taken.filter(({ alreadyIn }) => !alreadyIn);
  // A malformed check would stop every stage once it is in a layer.
  for (const { outline, part, body } of fresh) {
    const above = (part.bodyLines.find(({ kind }) => kind !== "blank")?.number ?? 1) - 1;
    await parseChecks(outline.source.path, "\n".repeat(above) + body);
  }
  editLayer(root, layer, (before) => fresh.reduce(withOffer, before));
  return fresh;
}

const additionOf = ({ globs, body }: Offer) =>
  globs.length > 0 ? `Applies to: ${globs.map((glob) => `\`${glob}\``).join(", ")}\n\n${body}` : body;

/**
 * The heading must match, since the same words mean the opposite under "Always" and under "Never". Whole lines must
 * match, since "Use tabs" is not the rule "Use tabs only in Makefiles".
 */
function contains(layer: string, offer: Offer): boolean {
  const asLines = (text: string) => `\n${text.trim().replace(/\s*\n\s*/g, "\n")}\n`;
  const lines = splitLines(layer);
  return ruleSections(layer).some(({ heading, line, end, globs }) => {
    const names = [heading, heading.replace(/ \(\d+\)$/, "")].map(foldName);
    const text = asLines(lines.slice(line, end).join("\n"));
    const hasOtherGlobs = globs.some((glob) => !additionOf(offer).includes(glob));
    return names.includes(foldName(offer.title)) && !hasOtherGlobs && text.includes(asLines(additionOf(offer)));
  });
}

/** Adds a new section even if one has the same heading, since merged sections would share their globs. */
function withOffer(layer: string, offer: Offer): string {
  if (contains(layer, offer)) return layer;
  const used = new Set(ruleSections(layer).map(({ heading }) => foldName(heading)));
  let heading = offer.title;
  for (let count = 2; used.has(foldName(heading)); count++) heading = `${offer.title} (${count})`;
  return withRuleAdded(layer, heading, additionOf(offer));
}
