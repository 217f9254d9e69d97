// What a stage is told of the specification: the requirements that bear on its work, and how to change them.
import { digestOf } from "../../core/digest.ts";
import { peekText } from "../../core/files/read.ts";
import { writeIfChanged } from "../../core/files/write.ts";
import { LOCAL, outputsOf } from "../../core/layout.ts";
import { KIB, LIMITS } from "../../core/limits.ts";
import type { Stage } from "../../core/model/graph.ts";
import { listSome, oneLine } from "../../core/text/phrases.ts";
import { itemsWithin } from "../../core/text/wire.ts";
import { type Intent, progressOf, stagesBefore } from "../../core/workflow/intent.ts";
import { keyAt, labelOf, searchableSpecs } from "./catalogue.ts";
import { addressesIn, footprintsIn, lineagesOf, rivalsHere } from "./history.ts";
import { DELTA_FORM, type SpecOffer } from "./place.ts";
import { relatedTo } from "./related.ts";

/** A requirement that scores under this share of the best one is noise. */
const RELEVANT = 0.35;
const MOST_DOCUMENTS = 3;

export async function offerRequirements(
  root: string,
  intent: Intent,
  stage: Stage,
  budget: number,
): Promise<SpecOffer> {
  const specs = await searchableSpecs(root, intent.ref.space);
  const footprints = footprintsIn(root);
  const documents = stagesBefore(intent, stage).flatMap((each) => outputsOf(intent.ref, each));
  const { revision = "", shown } = progressOf(intent, stage.slug);
  const changed = (shown?.subject.code ?? intent.approvedCode)?.files.map(({ path }) => path) ?? [];
  const related = relatedTo(specs, lineagesOf(footprints), {
    texts: [intent.request, revision],
    naming: [
      ...changed,
      ...documents.slice(-MOST_DOCUMENTS).map((path) => peekText(root, path, LIMITS.document) ?? ""),
    ],
  });

  // The intent's own documents say what is to hold of the requirements that it changes.
  const own = new Set(addressesIn(intent.spec?.drafted).map(keyAt));
  const offered: { label: string; line: string; text: string; key: string }[] = [];
  for (const address of related.filter((each) => each.weight >= RELEVANT && !own.has(keyAt(each)))) {
    const requirement = specs.read(address);
    if (!requirement) continue;
    const line = oneLine(`${labelOf(address)}: ${oneLine(requirement.statement.text, 140)}`, 400);
    if (itemsWithin([...offered.map((each) => each.line), line], budget).length === offered.length) break;
    offered.push({ label: address.capability, line, text: requirement.text, key: keyAt(address) });
  }

  const names = specs.capabilities.map(({ name }) => name);
  const texts = offered.map(({ label, text }) => `## In the capability ${label}\n\n${text}`);
  const head = `# The specification\n\nIts capabilities: ${listSome(names, 60) || "none yet"}. \`aidlc spec show '<name>'\` prints a capability or a requirement, and \`aidlc knowledge search '<words>'\` finds more.\n\nTo change it, write in this stage's document: ${DELTA_FORM}\n\nA test cites a requirement by beginning its title with the name.`;
  const brief = `${LOCAL}/specs/${digestOf([intent.ref.id, stage.slug], 8)}.md`;
  writeIfChanged(root, brief, `${[head, ...itemsWithin(texts, 16 * KIB)].join("\n\n")}\n`);

  const keys = new Set([...own, ...offered.map(({ key }) => key)]);
  const rivals = rivalsHere(footprints, intent.ref).filter((each) => keys.has(keyAt(each)));
  return {
    lines: offered.map(({ line }) => line),
    brief,
    texts: specs.capabilities,
    warnings: [
      ...rivals
        .slice(0, 2)
        .map((each) => `Tell the person that ${each.intent}, which is not finished, is changing ${labelOf(each)}.`),
      ...specs.problems.slice(0, 1).map(({ message, fix }) => `A capability is left out: ${message} ${fix}`),
    ],
  };
}
