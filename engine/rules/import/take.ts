// Takes sections of other tools' rule files into a rule layer, and out of the files that they came from.

import { peekText } from "../../../core/files/read.ts";
import { remove, writeFile } from "../../../core/files/write.ts";
import { LIMITS } from "../../../core/limits.ts";
import { eolOf, splitLines } from "../../../core/text/encoding.ts";
import { foldName } from "../../../core/text/phrases.ts";
import { type Line, scanLines } from "../../../core/text/scan.ts";
import { editLayer, type NamedLayer, withRuleAdded } from "../../../memory/rules/append.ts";
import { parseChecks } from "../../../memory/rules/checks.ts";
import { readEveryLayer } from "../../../memory/rules/layers.ts";
import { globsNamedBy, ruleSections, textOf } from "../../../memory/rules/sections.ts";
import { filesPointedAt, inclusionsIn } from "../../../memory/rules/sources/references.ts";
import { labelDefinedBy, type Offer, type Outline, offersIn, outlineOf, type Part } from "./offers.ts";
import { findSources } from "./sources.ts";

/** A section on offer. `number` is what `--take` calls it, and `alreadyIn` the layer that holds it already. */
export type NumberedOffer = Offer & { number: number; alreadyIn?: string };

export function findOffers(root: string, space: string, layer: NamedLayer) {
  const { sources, problems } = findSources(root);
  const outlines = sources.map(outlineOf);
  const found = outlines.flatMap((outline) => offersIn(root, outline, layer.path));
  const reaching = readEveryLayer(root, space).filter(
    ({ path, scope, source }) => !source && (scope !== "phase" || path === layer.path),
  );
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

/** This file's rules are one person's and are not offered, but it may include a file that is offered. */
const PERSONAL_FILE = "CLAUDE.local.md";

/** Returns the files that it changed. A file that is left empty is deleted, unless another file refers to it. */
export function removeOriginals(root: string, outlines: readonly Outline[], taken: readonly Offer[]): string[] {
  const personal = { path: PERSONAL_FILE, text: peekText(root, PERSONAL_FILE, LIMITS.rulesPerStage) ?? "" };
  const needed = [personal, ...outlines.map(({ source }) => source)].flatMap(({ path, text }) =>
    scanLines(text).flatMap((line) => filesPointedAt(root, path, line).map(foldName)),
  );
  return [...new Set(taken.map(({ outline }) => outline))].map((outline) => {
    const { path, linked } = outline.source;
    const rest = remainderOf(root, outline, new Set(taken.map(({ part }) => part)));
    if (rest || linked || needed.includes(foldName(path))) writeFile(root, path, rest);
    else remove(root, path);
    return path;
  });
}

/** The file's text without the taken sections, or "" if only front matter and blank lines would remain. */
function remainderOf(root: string, { source, header, parts }: Outline, taken: ReadonlySet<Part>): string {
  const eol = eolOf(source.text);
  const texts = source.text.split(/(?<=\n|\r(?!\n))/);
  const put = ({ number }: Line, text: string) => texts.splice(number - 1, 1, text);
  const isLeft = (part: Part) =>
    [...part.headingLines, ...part.bodyLines].some(({ number }) => texts[number - 1]?.trim());
  const staying = foldName(textOf(parts.filter((part) => !taken.has(part)).flatMap(({ bodyLines }) => bodyLines)));

  // From the end, so that a title knows whether any of its sections is left.
  for (const part of parts.toReversed()) {
    const sections = parts.filter(({ parent }) => parent === part);
    const headsSome = sections.some(isLeft);
    const wasCarried = taken.has(part) || sections.some((section) => taken.has(section));
    for (const line of taken.has(part) ? part.bodyLines : []) {
      const label = labelDefinedBy(line);
      if ((label && staying.includes(label)) || (headsSome && globsNamedBy(line).length > 0)) continue;
      // An include such as `@docs/style.md` works only in the file where it stands, so it stays there.
      put(
        line,
        inclusionsIn(root, source.path, line)
          .map(({ written }) => written + eol)
          .join(""),
      );
    }
    if (!wasCarried || headsSome || part.bodyLines.some(({ number }) => texts[number - 1]?.trim())) continue;
    for (const line of [...part.headingLines, ...part.bodyLines]) put(line, "");
  }
  return texts.some((text, index) => text.trim() && !header.lines.includes(index + 1)) ? texts.join("") : "";
}
