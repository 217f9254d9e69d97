import { usageError } from "../../../../core/errors.ts";
import { requireRoot } from "../../../../core/files/root.ts";
import { printErrorLine } from "../../../../core/files/stdio.ts";
import { DEFAULT_SPACE } from "../../../../core/layout.ts";
import { splitLines } from "../../../../core/text/encoding.ts";
import { foldName, oneLine, plural, printable, shellWord } from "../../../../core/text/phrases.ts";
import { clip } from "../../../../core/text/wire.ts";
import { editLayer, layerToEdit, type NamedLayer, withRuleAdded } from "../../../../memory/rules/append.ts";
import { parseChecks } from "../../../../memory/rules/checks.ts";
import { readEveryLayer } from "../../../../memory/rules/own.ts";
import { ruleSections } from "../../../../memory/rules/sections.ts";
import { describeSize, sizeOf } from "../../../../memory/rules/size.ts";
import { spaceNamed } from "../../../records/spaces.ts";
import { type Offer, offersIn, outlineOf } from "../../../rules/import/offers.ts";
import { removeOriginals } from "../../../rules/import/removal.ts";
import { findSources, PLACES } from "../../../rules/import/sources.ts";
import { confirm, isPersonWatching } from "../../../terminal/prompt.ts";
import { table } from "../../../terminal/table.ts";
import type { Invocation, Report } from "../../command.ts";

interface Choice {
  taken: Offer[];
  remove: boolean;
}

const WHO_LOSES = "Tools that do not run aidlc's hooks will no longer see them.";

export async function importRules({ cwd, text, has }: Invocation): Promise<Report> {
  const root = requireRoot(cwd);
  const space = spaceNamed(root, text("space"));
  const layer = layerToEdit(root, space, text("layer"));
  const { sources, problems } = findSources(root);
  const outlines = sources.map(outlineOf);
  const offers = outlines.flatMap((outline) => offersIn(root, outline, layer.path));
  const skipped = problems.map(({ message, fix }) => `Skipped: ${message} ${fix}`);
  const reaching = readEveryLayer(root, space).filter(({ path, scope }) => scope !== "phase" || path === layer.path);
  const homeOf = (offer: Offer) => reaching.find((each) => contains(each.text, offer))?.path;
  const command = `aidlc rules import${space === DEFAULT_SPACE ? "" : ` --space ${shellWord(space)}`}`;

  const take = text("take");
  const canAsk = isPersonWatching() && !has("json");
  if (offers.length === 0 || (take === undefined && !canAsk)) {
    const sections = offers.map((offer, index) => summaryOf(offer, index + 1, homeOf(offer)));
    return {
      json: { sections, problems },
      text: printable([...skipped, listing(sections, command, layer)].join("\n")),
    };
  }

  const { taken, remove } =
    take === undefined
      ? await ask(offers, layer, homeOf, has("remove"))
      : { taken: chosen(offers, take), remove: has("remove") };
  const fresh = taken.filter((offer) => !homeOf(offer));
  // A malformed check would stop every stage once it is in a layer.
  for (const { outline, part, body } of fresh) {
    const above = (part.bodyLines.find(({ kind }) => kind !== "blank")?.number ?? 1) - 1;
    await parseChecks(outline.source.path, "\n".repeat(above) + body);
  }
  editLayer(root, layer, (before) => fresh.reduce(withOffer, before));
  const cleared = remove ? removeOriginals(root, outlines, taken) : [];

  const numbers = taken.map((offer) => offers.indexOf(offer) + 1);
  const known = taken.length - fresh.length;
  const afterwards = remove
    ? `Removed them from ${cleared.join(", ")}. ${WHO_LOSES}`
    : `The originals remain, so these rules may arrive twice. To remove them: ${command} --take ${numbers} --layer ${layer.name} --remove`;
  const outcome = `Added ${plural(fresh.length, "section")} to ${layer.path}${known > 0 ? `; ${known} had been taken before` : ""}.`;
  const masked = fresh.flatMap(({ hasSecret, title, outline }) =>
    hasSecret ? `A credential in "${oneLine(title)}" was masked. Revoke it if ${outline.source.path} was pushed.` : [],
  );
  return {
    json: { path: layer.path, taken: numbers, added: fresh.length, removed_from: cleared, problems },
    text: printable(
      [...skipped, ...(taken.length > 0 ? [outcome, ...masked, afterwards] : ["Nothing was taken."])].join("\n"),
    ),
  };
}

const additionOf = ({ globs, body }: Offer) =>
  globs.length > 0 ? `Applies to: ${globs.map((glob) => `\`${glob}\``).join(", ")}\n\n${body}` : body;

/**
 * Under its own heading, since the same words mean the opposite under "Always" and under "Never". As whole lines,
 * since "Use tabs" is not in "Use tabs only in Makefiles".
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

/** Always a section of its own: merged into a namesake, each would take on the other's globs. */
function withOffer(layer: string, offer: Offer): string {
  if (contains(layer, offer)) return layer;
  const used = new Set(ruleSections(layer).map(({ heading }) => foldName(heading)));
  let heading = offer.title;
  for (let count = 2; used.has(foldName(heading)); count++) heading = `${offer.title} (${count})`;
  return withRuleAdded(layer, heading, additionOf(offer));
}

function chosen(offers: Offer[], take: string): Offer[] {
  if (foldName(take) === "all") return offers;
  const numbers = foldName(take)
    .split(/[\s,、]+/)
    .flatMap((item) => {
      const [first = 0, last = first] = /^\d+(?:-\d+)?$/.test(item) ? item.split("-").map(Number) : [];
      if (first >= 1 && first <= last && last <= offers.length) {
        return Array.from({ length: last - first + 1 }, (_, index) => first + index);
      }
      const fix = `Use "all", or numbers from 1 to ${offers.length} as \`aidlc rules import\` lists them, such as --take 1,3.`;
      throw usageError(`There is no section "${oneLine(item)}".`, fix);
    });
  return offers.filter((_, index) => numbers.includes(index + 1));
}

const summaryOf = (offer: Offer, number: number, already_in: string | undefined) => ({
  number,
  file: offer.outline.source.path,
  heading: offer.heading,
  ...sizeOf(offer.body),
  applies_to: offer.globs,
  on_request: offer.onRequest,
  already_in,
});

type Summary = ReturnType<typeof summaryOf>;

const notesOn = ({ applies_to, on_request, already_in }: Summary) =>
  [
    applies_to.length > 0 && `applies to ${oneLine(applies_to.join(", "))}`,
    on_request && "loaded only on request now; as a rule it always arrives",
    already_in && `already in ${already_in}`,
  ].filter(Boolean);

function listing(sections: Summary[], command: string, layer: NamedLayer): string {
  if (sections.length === 0) return `No rules were found in ${PLACES}.`;
  const rows = sections.map((each) => [
    String(each.number),
    each.file,
    oneLine(each.heading, 60),
    describeSize(each),
    notesOn(each).join("; "),
  ]);
  return [
    table(rows),
    "",
    "Nothing was changed. Choose the sections that bind; background is better left where it is.",
    `  ${command} --take <numbers, such as 1,3, or all> --layer ${layer.name}`,
    `Add --remove to take them out of the originals, so that none arrives twice. ${WHO_LOSES}`,
  ].join("\n");
}

/** The end of input counts as no. */
async function ask(
  offers: Offer[],
  layer: NamedLayer,
  homeOf: (offer: Offer) => string | undefined,
  remove: boolean,
): Promise<Choice> {
  const taken: Offer[] = [];
  for (const [index, offer] of offers.entries()) {
    const notes = notesOn(summaryOf(offer, index + 1, homeOf(offer))).map((note) => ` (${note})`);
    const title = `── ${index + 1} of ${offers.length}, ${offer.outline.source.path}: ${offer.title}${notes.join("")}`;
    printErrorLine(printable(`\n${title}\n${clip(offer.body, 1500)}`));
    if (homeOf(offer) || (await confirm(`Add to ${layer.path}?`))) taken.push(offer);
  }
  const question = `\nRemove ${plural(taken.length, "section")} from the originals, so that none arrives twice? ${WHO_LOSES}`;
  return { taken, remove: remove || (taken.length > 0 && (await confirm(question))) };
}
