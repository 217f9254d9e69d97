// What a gate says of the specification: each change with old beside new, and what may have been overlooked.
import type { FilePatch } from "../../core/changes/patch.ts";
import { attempt } from "../../core/errors.ts";
import { groupBy } from "../../core/groups.ts";
import { intentLanguage, type Language, listIn, wording } from "../../core/language.ts";
import { outputsOf } from "../../core/layout.ts";
import { KIB } from "../../core/limits.ts";
import type { AlteredTest } from "../../core/model/events.ts";
import type { Stage } from "../../core/model/graph.ts";
import type { DeclaredTest } from "../../core/model/test-changes.ts";
import type { DeltaChange } from "../../core/specs/delta.ts";
import { type Change, kindOf, nameOf, testsNamedIn, wordingOf } from "../../core/specs/format.ts";
import { isSame } from "../../core/specs/merge.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { itemsWithin } from "../../core/text/wire.ts";
import { graphStageOf, lastGateOf, stagesOf, stagesUnderGate } from "../../core/workflow/intent.ts";
import type { IntentRecord } from "../records/record.ts";
import { testLinesOf } from "../trace/tests.ts";
import { type Address, keyAt, labelOf, searchableSpecs } from "./catalogue.ts";
import { type Drafted, noteOf, readDraft, rivalsFor, stepsFor } from "./draft.ts";
import { planMerge, SpecFiles } from "./files.ts";
import { addressesIn, footprintsIn, lineagesOf } from "./history.ts";
import { definingStage } from "./place.ts";
import { relatedTo } from "./related.ts";
import {
  alteredBetween,
  type Citation,
  Citations,
  type Cited,
  citableIn,
  citationsAround,
  finderById,
  fullTitleOf,
  mayHoldTests,
} from "./tests.ts";

const WORDS = wording(
  {
    heading: "Specification:",
    kinds: { added: "Added", modified: "Modified", removed: "Removed", renamed: "Renamed" },
    was: "was",
    now: "now",
    more: (count: number) => `… and ${count} more lines, in the diff`,
    untouched: "Specified already, and left as it is",
    altered: (requirement: string, tests: string) =>
      `The requirement ${requirement} stays as it is, but its test does not: ${tests}`,
    unproven: "No new or changed test cites",
    gone: "gone",
    rival: (intent: string, requirement: string) => `${intent} is changing ${requirement} too`,
    stuck: "The change to the specification cannot be merged as it is, so request changes",
  },
  {
    heading: "仕様:",
    kinds: { added: "追加", modified: "変更", removed: "削除", renamed: "名前の変更" },
    was: "変更前",
    now: "変更後",
    more: (count) => `… ほか${count}行は差分にあります`,
    untouched: "関連する既存の要件（変更なし）",
    altered: (requirement, tests) => `要件 ${requirement} は変わりませんが、そのテストが変更されています: ${tests}`,
    unproven: "追加・変更されたテストのない要件",
    gone: "削除",
    rival: (intent, requirement) => `${intent} も ${requirement} を変更しています`,
    stuck: "仕様の変更はこのままではマージできません。変更を依頼してください",
  },
);

const MOST_NAMED = 5;

type Shown = Change & { capability: string };

/** `diff` has each change in full, and `note` is for the log. A faulty delta does not keep a person from deciding. */
export async function specAtGate(
  record: IntentRecord,
  stage: Stage,
  { patches = [], base = null }: { patches?: FilePatch[]; base?: string | null },
): Promise<{ lines: string[]; diff: string[]; note?: Drafted }> {
  const { root, intent } = record;
  const language = intentLanguage(intent);
  const words = WORDS[language];
  const files = new SpecFiles(root, intent.ref.space);
  const { value: changes = [], problem: fault } = attempt(() => readDraft(record, files));
  const steps = fault ? [] : stepsFor(intent, changes);
  const problem = fault ?? attempt(() => planMerge(files, steps)).problem;
  const { drafted, unproven } = await testsAtGate(record, changes, patches, base);

  const covered = stagesUnderGate(intent, stage);
  const documents = covered.flatMap((each) => outputsOf(intent.ref, each));
  const shown: Shown[] = [
    ...changes.flatMap((each) => (documents.includes(each.operation.file) ? { ...each, before: each.previous } : [])),
    ...steps.slice(changes.length),
  ].filter(({ before, after }) => !isSame(before, after));
  const described = shown.flatMap((change) => describeChange(change, language));
  const fitting = itemsWithin(described, 3 * KIB);

  const defining = definingStage(intent);
  const definesHere = defining
    ? covered.some((each) => graphStageOf(intent, each).slug === defining.slug)
    : stage.slug === lastGateOf(intent);
  const untouched = definesHere ? await untouchedBy(record, changes, drafted, patches) : [];
  const rivals = rivalsFor(record, drafted).map(({ intent: other, where, ...address }) =>
    words.rival(where ? `${other} (${where})` : other, labelOf(address)),
  );
  const lastToBuild = stagesOf(intent).findLast(({ edits_code, phase }) => edits_code && phase !== "operation");
  const isBuilt = covered.some(({ slug }) => slug === lastToBuild?.slug);
  const naming = (heading: string, addresses: Address[], most: number) => {
    const labels = addresses.map((each) => oneLine(labelOf(each)));
    return labels.length > 0 ? [`${heading}: ${listIn(language, labels, most)}`] : [];
  };
  const lines = [
    ...(fitting.length > 0 ? [words.heading, ...fitting] : []),
    ...(fitting.length < described.length ? [words.more(described.length - fitting.length)] : []),
    ...(problem ? [`${words.stuck}: ${oneLine(problem.message, 1500)}`] : []),
    ...naming(words.untouched, untouched, 3),
    ...naming(words.unproven, isBuilt ? unproven : [], MOST_NAMED),
    ...describeAltered(drafted.altered ?? [], language, 2 * MOST_NAMED),
    ...rivals.slice(0, MOST_NAMED).map((line) => oneLine(line, 500)),
  ];
  const { compareTexts } = await import("../../core/changes/compare.ts");
  const textOf = (text?: string) => (text ? `${text.replaceAll("\r\n", "\n")}\n` : "");
  const diff = shown.map((each) =>
    compareTexts(
      labelOf({ ...each, name: nameOf(each) }),
      "before",
      textOf(each.before?.text),
      textOf(each.after?.text),
    ),
  );
  return { lines, diff, note: fault ? undefined : drafted };
}

/** The change's name, and then only the lines that differ. */
export function describeChange(change: Shown, language: Language = "en"): string[] {
  const words = WORDS[language];
  const { capability, before, after } = change;
  const linesOf = (side: Shown["before"]) =>
    side
      ? [side.statement, ...side.scenarios].flatMap(({ name, text }) =>
          wordingOf(text)
            .split("\n")
            .map((line) => ({ name, line })),
        )
      : [];
  const onlyIn = (one: Shown["before"], other: Shown["before"]) => {
    const shared = new Set(linesOf(other).map(({ name, line }) => `${name}\n${line}`));
    const own = linesOf(one).filter(({ name, line }) => line && !shared.has(`${name}\n${line}`));
    return oneLine(own.map(({ line }) => line.replace(/^\s*(?:#+|-) |\*\*/g, "")).join(" / "), 400);
  };
  const title = kindOf(change) === "renamed" ? `${before?.name} → ${after?.name}` : nameOf(change);
  const [was, now] =
    before && after
      ? [onlyIn(before, after), onlyIn(after, before)]
      : [before, after].map((side) => oneLine(side?.statement.text ?? "", 300));
  return [
    `- ${words.kinds[kindOf(change)]}: ${oneLine(`${capability}/${title}`, 400)}`,
    ...(was ? [`  ${words.was}: ${was}`] : []),
    ...(now ? [`  ${words.now}: ${now}`] : []),
  ];
}

export function describeAltered(altered: readonly AlteredTest[], language: Language, most: number): string[] {
  const words = WORDS[language];
  const lines = [...groupBy(altered, labelOf)].map(([label, tests]) => {
    const named = tests.map(
      ({ file, line, title, is_gone }) =>
        oneLine(`${file}:${line} "${title}"`, 300) + (is_gone ? ` (${words.gone})` : ""),
    );
    return words.altered(oneLine(label), listIn(language, named, 3));
  });
  return lines.length > most ? [listIn(language, lines, most, "\n")] : lines;
}

/**
 * The note on the delta, with the tests that have changed while their requirement has not: since the base or, for a
 * requirement of the delta, since a gate first showed them with its present text. `unproven` is the other way round:
 * the requirements that change while none of their tests does.
 */
async function testsAtGate(record: IntentRecord, changes: DeltaChange[], patches: FilePatch[], base: string | null) {
  const { root, intent } = record;
  const note = noteOf(intent, changes);
  const hasTests = patches.some(({ path, oldPath }) => mayHoldTests(path) || mayHoldTests(oldPath));
  const standing = hasTests ? citableIn(root, intent.ref.space) : [];
  const inDelta = changes.map((change): Cited => {
    const address = { capability: change.capability, name: nameOf(change) };
    const known = standing.find(
      (each) => keyAt(each) === keyAt({ ...address, name: change.before?.name ?? address.name }),
    );
    return { ...address, names: [address.name, ...(known?.names ?? [])], carried: known?.carried ?? [] };
  });
  const replaced = new Set(addressesIn(note).map(keyAt));
  const citations = new Citations(root, [...standing.filter((each) => !replaced.has(keyAt(each))), ...inDelta]);
  const { before, after } = await citationsAround(root, citations, patches, base);
  const reworded = new Set(inDelta.filter((_, index) => !saysTheSame(changes[index] ?? {})));
  const altered = alteredBetween(
    before.filter(({ requirement }) => !reworded.has(requirement)),
    after,
  );

  const byId = await finderById(root, testLinesOf(record, patches));
  const unproven: Address[] = [];
  const noted = note.changes.map((entry, index) => {
    const [requirement, change] = [inDelta[index], changes[index]];
    if (!requirement || !change?.after || !reworded.has(requirement)) return entry;
    const testsIn = (some: Citation[]) => some.flatMap((each) => (each.requirement === requirement ? each.test : []));
    const citing = (tests: DeclaredTest[] = []) => tests.map((test) => ({ requirement, test }));
    const now = [...byId(change.ids), ...testsIn(after)];
    altered.push(...alteredBetween(citing(entry.tests), citing(now)));
    const isAsBefore = now.every(({ digest }) => testsIn(before).some((test) => test.digest === digest));
    if (isAsBefore && (change.before || testsNamedIn(change.after).length === 0)) unproven.push(requirement);
    const tests = [...groupBy([...(entry.tests ?? []), ...now], (test) => test.file + fullTitleOf(test)).values()];
    return { ...entry, tests: tests.length > 0 ? tests.map(([first]) => first) : undefined };
  });
  const drafted: Drafted = { ...note, changes: noted, altered: altered.length > 0 ? altered : undefined };
  return { drafted, unproven };
}

/** Renaming a requirement, or writing it out again, accounts for no change to its tests. */
const saysTheSame = ({ before, after }: Change) => before && after && isSame(before, { ...after, name: before.name });

/** The requirements closest to the work that it does not change. A new one may contradict them under another name. */
async function untouchedBy(
  { root, intent }: IntentRecord,
  changes: DeltaChange[],
  drafted: Drafted,
  patches: FilePatch[],
) {
  const added = changes.flatMap(({ before, after }) =>
    !before && after ? `${after.name} ${after.statement.text}` : [],
  );
  const related = relatedTo(await searchableSpecs(root, intent.ref.space), lineagesOf(footprintsIn(root)), {
    texts: [intent.request, added.join("\n")],
    naming: patches.map(({ path }) => path),
  });
  const named = new Set([...addressesIn(drafted), ...(drafted.altered ?? [])].map(keyAt));
  return related.filter((each) => each.weight >= 0.5 && each.coverage >= 0.1 && !named.has(keyAt(each)));
}
