// `aidlc rules import`: lists the sections on offer, or asks which to take.

import { usageError } from "../../../core/errors.ts";
import { requireRoot } from "../../../core/files/root.ts";
import { printErrorLine } from "../../../core/files/stdio.ts";
import { DEFAULT_SPACE } from "../../../core/layout.ts";
import { foldName, oneLine, plural, printable, shellWord } from "../../../core/text/phrases.ts";
import { clip } from "../../../core/text/wire.ts";
import { layerToEdit, type NamedLayer } from "../../../memory/rules/append.ts";
import { describeSize, sizeOf } from "../../../memory/rules/size.ts";
import { spaceNamed } from "../../records/spaces.ts";
import { removeOriginals } from "../../rules/import/removal.ts";
import { PLACES } from "../../rules/import/sources.ts";
import { addOffers, findOffers, type NumberedOffer } from "../../rules/import/take.ts";
import { confirm, isPersonWatching } from "../../terminal/prompt.ts";
import { table } from "../../terminal/table.ts";
import type { Invocation, Report } from "../command.ts";

const WHO_LOSES = "Tools that do not run aidlc's hooks will no longer see them.";

export async function importRules({ cwd, text, has }: Invocation): Promise<Report> {
  const root = requireRoot(cwd);
  const space = spaceNamed(root, text("space"));
  const layer = layerToEdit(root, space, text("layer"));
  const { outlines, offers, problems } = findOffers(root, space, layer);
  const skipped = problems.map(({ message, fix }) => `Skipped: ${message} ${fix}`);
  const command = `aidlc rules import${space === DEFAULT_SPACE ? "" : ` --space ${shellWord(space)}`}`;

  const take = text("take");
  const canAsk = isPersonWatching() && !has("json");
  if (offers.length === 0 || (take === undefined && !canAsk)) {
    const json = { sections: offers.map(summaryOf), problems };
    return { json, text: printable([...skipped, listing(offers, command, layer)].join("\n")) };
  }

  const taken = take === undefined ? await askWhichToTake(offers, layer) : chosen(offers, take);
  const question = `\nRemove ${plural(taken.length, "section")} from the originals, so that none arrives twice? ${WHO_LOSES}`;
  const remove = has("remove") || (take === undefined && taken.length > 0 && (await confirm(question)));
  const fresh = await addOffers(root, layer, taken);
  const cleared = remove ? removeOriginals(root, outlines, taken) : [];

  const numbers = taken.map(({ number }) => number);
  const known = taken.length - fresh.length;
  const afterwards = remove
    ? `Removed them from ${cleared.join(", ")}. ${WHO_LOSES}`
    : `The originals remain, so these rules may arrive twice. To remove them: ${command} --take ${numbers} --layer ${layer.name} --remove`;
  const outcome = `Added ${plural(fresh.length, "section")} to ${layer.path}${known > 0 ? `; ${known} had been taken before` : ""}.`;
  const masked = fresh.flatMap(({ hasSecret, title, outline }) =>
    hasSecret ? `A credential in "${oneLine(title)}" was masked. Revoke it if ${outline.source.path} was pushed.` : [],
  );
  const lines = taken.length > 0 ? [outcome, ...masked, afterwards] : ["Nothing was taken."];
  return {
    json: { path: layer.path, taken: numbers, added: fresh.length, removed_from: cleared, problems },
    text: printable([...skipped, ...lines].join("\n")),
  };
}

function chosen(offers: NumberedOffer[], take: string): NumberedOffer[] {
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
  return offers.filter(({ number }) => numbers.includes(number));
}

const summaryOf = (offer: NumberedOffer) => ({
  number: offer.number,
  file: offer.outline.source.path,
  heading: offer.heading,
  ...sizeOf(offer.body),
  applies_to: offer.globs,
  on_request: offer.onRequest,
  already_in: offer.alreadyIn,
});

const notesOn = ({ globs, onRequest, alreadyIn }: NumberedOffer) =>
  [
    globs.length > 0 && `applies to ${oneLine(globs.join(", "))}`,
    onRequest && "loaded only on request now; as a rule it always arrives",
    alreadyIn && `already in ${alreadyIn}`,
  ].filter(Boolean);

function listing(sections: NumberedOffer[], command: string, layer: NamedLayer): string {
  if (sections.length === 0) return `No rules were found in ${PLACES}.`;
  const rows = sections.map((each) => [
    String(each.number),
    each.outline.source.path,
    oneLine(each.heading, 60),
    describeSize(sizeOf(each.body)),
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

async function askWhichToTake(offers: NumberedOffer[], layer: NamedLayer): Promise<NumberedOffer[]> {
  const taken: NumberedOffer[] = [];
  for (const offer of offers) {
    const notes = notesOn(offer).map((note) => ` (${note})`);
    const title = `── ${offer.number} of ${offers.length}, ${offer.outline.source.path}: ${offer.title}${notes.join("")}`;
    printErrorLine(printable(`\n${title}\n${clip(offer.body, 1500)}`));
    if (offer.alreadyIn || (await confirm(`Add to ${layer.path}?`))) taken.push(offer);
  }
  return taken;
}
