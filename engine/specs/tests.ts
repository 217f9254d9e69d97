// Which tests cite which requirements, and which of those a change has altered.
import type { FilePatch } from "../../core/changes/patch.ts";
import { languageOf, servesTests } from "../../core/checks/test-files.ts";
import { digestOf } from "../../core/digest.ts";
import { peekSource } from "../../core/files/read.ts";
import { groupBy } from "../../core/groups.ts";
import { LIMITS } from "../../core/limits.ts";
import { memoize } from "../../core/memoize.ts";
import type { AlteredTest, CitingTest } from "../../core/model/events.ts";
import { SUITE_SEPARATOR } from "../../core/model/results.ts";
import type { DeclaredTest } from "../../core/model/test-changes.ts";
import { commentOn, Names, testsAt } from "../../core/specs/citations.ts";
import { splitLines } from "../../core/text/encoding.ts";
import { compareSteps, type Mention, mentionsInTest } from "../../core/trace/ids.ts";
import type { TestLine } from "../../core/trace/trace.ts";
import { isReadable, testsIn } from "../checks/syntax/compare.ts";
import { versionsIn } from "../checks/test-changes.ts";
import { type Address, keyAt, outlineOf } from "./catalogue.ts";
import { footprintsIn, lineagesOf } from "./history.ts";

export interface Cited extends Address {
  names: string[];
  /** The tests that cited it by the id of an earlier intent. */
  carried: CitingTest[];
}

export interface Citation {
  requirement: Cited;
  test: DeclaredTest;
}

/** Rust keeps its unit tests in the file that they test. */
export const mayHoldTests = (path: string): boolean => servesTests(path) || languageOf(path) === "rust";

export const touchesTests = (patches: readonly FilePatch[]): boolean =>
  patches.some(({ path, oldPath }) => mayHoldTests(path) || mayHoldTests(oldPath));

export function citableIn(root: string, space: string): Cited[] {
  const lineages = lineagesOf(footprintsIn(root));
  const all = outlineOf(root, space).specs.flatMap(({ name: capability, requirements }) =>
    requirements.map(({ name, tests = [] }) => ({ capability, name, named: tests.map(testNamed) })),
  );
  const inUse = new Set(all.map(keyAt));
  return all.map(({ named, ...address }) => {
    const { formerNames = [], tests = [] } = lineages.get(keyAt(address)) ?? {};
    const free = formerNames.filter((name) => !inUse.has(keyAt({ ...address, name })));
    return { ...address, names: [address.name, ...free], carried: [...tests, ...named] };
  });
}

function testNamed(written: string): CitingTest {
  const [file = "", ...titles] = written.split(SUITE_SEPARATOR);
  return { file, suites: titles.slice(0, -1), title: titles.at(-1) ?? "", digest: "" };
}

/** In a language that aidlc cannot parse, a test is a line with a quoted title, and all down to the next such line. */
async function declaredIn(file: string, text: string): Promise<DeclaredTest[]> {
  if (isReadable(file)) return testsIn(file, text);
  const lines = splitLines(text);
  const starts = lines.flatMap((line, index) => {
    const [, , quoted, identifier] =
      /^\s*(?:(?:it|test|specify|scenario|@test)\W{1,3}?(["'])(.+?)\1|.*\b(?:void|Task|fun|func|function|def) (\w+)\s*\()/.exec(
        line.slice(0, 500),
      ) ?? [];
    return (quoted ?? identifier) ? { title: quoted ?? identifier ?? "", line: index + 1 } : [];
  });
  return starts.map(({ title, line }, index) => {
    const body = lines
      .slice(line, (starts[index + 1]?.line ?? lines.length + 1) - 1)
      .filter((each) => !commentOn(each));
    // What closes the suite after its last test is no part of that test.
    const code = body
      .join("")
      .replace(/\s+/g, "")
      .replace(/(?:end|[});])+$/, "");
    return { file, title, suites: [], line, digest: digestOf(code, 16) };
  });
}

export class Citations {
  readonly names: Names<Cited>;
  private readonly carried: { requirement: Cited; test: CitingTest }[];
  /** Those that are no longer in their file under their title, and so may have moved to another. */
  private readonly strays: Citations["carried"];

  constructor(root: string, requirements: readonly Cited[]) {
    this.names = new Names(requirements);
    this.carried = requirements.flatMap((requirement) => requirement.carried.map((test) => ({ requirement, test })));
    const textOf = memoize((file: string) => peekSource(root, file, LIMITS.document) ?? "");
    this.strays = this.carried.filter(({ test }) => !textOf(test.file).includes(test.title));
  }

  /** A file is parsed only if some line of it may cite. */
  async in(file: string, text: string): Promise<Citation[]> {
    const lines = splitLines(text);
    const carried = [
      ...this.carried.filter(({ test }) => test.file === file),
      ...this.strays.filter(({ test }) => test.file !== file && text.includes(test.title)),
    ];
    if (carried.length === 0 && !lines.some((line) => this.names.citedIn(line, "title", file).length > 0)) return [];
    const declared = await declaredIn(file, text);
    const found = [
      ...declared.flatMap((test) =>
        [...test.suites, test.title]
          .flatMap((title) => this.names.citedIn(title, "title", file))
          .map((requirement) => ({ requirement, test })),
      ),
      ...lines.flatMap((line, index) =>
        this.names
          .citedIn(commentOn(line) ?? "", "comment", file)
          .flatMap((requirement) => testsAt(index + 1, lines, declared).map((test) => ({ requirement, test }))),
      ),
      ...carried.flatMap(({ requirement, test: known }) =>
        declared.filter((test) => isStill(known, test)).map((test) => ({ requirement, test })),
      ),
    ];
    return [...groupBy(found, ({ requirement, test }) => `${keyAt(requirement)}\n${test.line}`).values()].map(
      ([first]) => first,
    );
  }
}

export const fullTitleOf = ({ suites, title }: CitingTest): string => [...suites, title].join(SUITE_SEPARATOR);

/** A test may change its body, its title or its file, and stay the same test as long as it changes only one. */
function isStill(known: CitingTest, test: DeclaredTest): boolean {
  const hasTitle = fullTitleOf(known) === fullTitleOf(test);
  return [known.file === test.file, hasTitle, known.digest === test.digest].filter(Boolean).length >= 2;
}

/** The citations in the files that a change touches, before it and after. */
export async function citationsAround(
  root: string,
  citations: Citations,
  patches: readonly FilePatch[],
  base: string | null,
) {
  const [before, after]: [Citation[], Citation[]] = [[], []];
  for (const file of versionsIn(root, patches, base, mayHoldTests)) {
    before.push(...(await citations.in(file.path, file.before ?? "")));
    after.push(...(await citations.in(file.path, file.after ?? "")));
  }
  return { before, after };
}

/** The tests of `before` that no longer cite their requirement as they were. Layout and comments make no difference. */
export function alteredBetween(before: readonly Citation[], after: readonly Citation[]): AlteredTest[] {
  const byRequirement = groupBy(after, ({ requirement }) => keyAt(requirement));
  return before.flatMap(({ requirement: { capability, name }, test }) => {
    const now = byRequirement.get(keyAt({ capability, name }))?.map((each) => each.test) ?? [];
    if (now.some(({ digest }) => digest === test.digest)) return [];
    const successor = now.find(({ title }) => title === test.title);
    const { file, line, title } = successor ?? test;
    return { capability, name, file, line, title, is_gone: !successor, digest: successor?.digest };
  });
}

/** The same as long as the test stays as it is now, wherever in its file it stands. */
export const keyOfAltered = (test: AlteredTest): string => [keyAt(test), test.file, test.title, test.digest].join("\n");

function citesId({ family, steps, through }: Mention, id: Mention): boolean {
  if (family !== id.family) return false;
  if (through) return compareSteps(steps, id.steps) <= 0 && compareSteps(id.steps, through.steps) <= 0;
  if (id.through) return citesId(id, { family, steps, written: "" });
  return id.steps.every((step, depth) => steps[depth] === step);
}

/** Finds the tests that cite an intent's ids, among the test lines that the intent wrote. */
export async function finderById(
  root: string,
  written: readonly TestLine[],
): Promise<(ids: readonly Mention[]) => DeclaredTest[]> {
  const citing = written
    .map((line) => ({ ...line, mentions: mentionsInTest(line.text) }))
    .filter(({ mentions }) => mentions.length > 0);
  const found: { mentions: Mention[]; tests: DeclaredTest[] }[] = [];
  for (const [file, own] of groupBy(citing, ({ path }) => path)) {
    const text = peekSource(root, file, LIMITS.document) ?? "";
    const [lines, declared] = [splitLines(text), await declaredIn(file, text)];
    found.push(...own.map(({ line, mentions }) => ({ mentions, tests: testsAt(line, lines, declared) })));
  }
  return (ids) => [
    ...new Set(
      found.flatMap(({ mentions, tests }) =>
        mentions.some((each) => ids.some((id) => citesId(each, id))) ? tests : [],
      ),
    ),
  ];
}
