// Decides which test after a change is which test before it. A new title needs strong evidence, because a deleted
// test must not hide behind a new one that merely looks like it.
import { groupBy } from "../../../core/groups.ts";
import { type Comparable, literalsOf, normalize } from "./comparable.ts";
import { canFail, literalsOfRow, takeAlike } from "./compare-assertions.ts";
import { allFacts, bare, factsIn, shareOf } from "./facts.ts";
import type { Routine } from "./read-tests.ts";
import { argumentsOf, lastName, within } from "./tree.ts";
import { isConstant, resolved } from "./values.ts";

export interface Pairing {
  pairs: [before: Routine, after: Routine][];
  /** The pairs that were matched by similarity alone, which a person should therefore see. */
  rewrites: [before: Routine, after: Routine][];
  gone: Routine[];
  added: Routine[];
  /** The facts of an old test, without those that the change as a whole removed. */
  factsOf(test: Routine): string[];
  wasInGone(fact: string): boolean;
}

/** `test_parses_dates`, `testParsesDates` and "should parse dates" differ only in convention. */
const plainTitle = ({ title }: Routine) =>
  title
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase()
    .split(/[\s_.,'"`()-]+/)
    .filter((word) => !/^(?:test|should|it|)$/.test(word))
    .map((word) => word.replace(/s$/, ""))
    .join("");

/** `isRetired` says whether the change removed a name from the program, as a rename does. */
export function pairTests(before: Routine[], after: Routine[], isRetired: (name: string) => boolean): Pairing {
  const [gone, added] = [[...before], [...after]];
  const place = ({ file, suites }: Routine) => `${file.source.path}\n${suites.join("\n")}`;
  const fullName = (test: Routine) => `${place(test)}\n${test.title}`;
  const namesakes = groupBy(before, fullName);
  const body = ({ shape, rows }: Routine) => (shape.length > 12 ? `${shape}${rows.length}` : undefined);
  const pairs = [
    ...takeAlike(gone, added, (test) => `${fullName(test)}\n${test.shape}\n${test.collected}`),
    ...takeAlike(gone, added, (test) => `${test.suites.at(-1)}\n${test.title}\n${test.shape}`),
    ...takeAlike(gone, added, (test) => `${test.title}\n${test.shape}`),
    ...takeAlike(gone, added, (test) => (namesakes.get(fullName(test))?.length === 1 ? fullName(test) : undefined)),
    ...takeAlike(gone, added, (test) => body(test) && `${place(test)}\n${body(test)}`),
    ...takeAlike(gone, added, body),
  ];
  // A test that is put, as it was, into a suite that runs once for each row has gained a table.
  const withoutRows = gone.filter(({ rows, shape }) => rows.length === 0 && shape.length > 12);
  for (const pair of takeAlike(withoutRows, added, ({ file, shape }) => `${file.source.path}\n${shape}`)) {
    gone.splice(gone.indexOf(pair[0]), 1);
    pairs.push(pair);
  }

  // A fact that was also removed from two surviving tests is part of a refactoring, and tells no tests apart.
  const timesLost = new Map<string, number>();
  for (const [old, now] of gone.length > 0 ? pairs.filter(([old, now]) => old.shape !== now.shape) : []) {
    const kept = allFacts(now);
    for (const fact of allFacts(old)) if (!kept.has(fact)) timesLost.set(fact, (timesLost.get(fact) ?? 0) + 1);
  }
  const lasting = (facts: Iterable<string>) =>
    [...facts].filter((fact) => (timesLost.get(fact) ?? 0) < 2 && !isRetired(fact));

  const sides = new Map(
    [...gone, ...added].map((test) => [
      test,
      {
        all: allFacts(test),
        title: plainTitle(test),
        given: lasting(factsIn(test).given),
        // A set would not tell `[1]` from `[1, 1]`, or `[1, 2]` from `[2, 1]`.
        values: String(lasting(factsIn(test).steps).filter((fact) => fact.includes("="))),
        expected: lasting(factsIn(test).expected),
      },
    ]),
  );
  const evidence = (old: Routine, now: Routine): number => {
    const [was, is] = [sides.get(old), sides.get(now)];
    if (!was || !is || old.file.source.language !== now.file.source.language) return 0;
    const share = shareOf([...was.given, ...was.expected], is.all);
    const likeness = 1 + share + shareOf([...is.all], was.all);
    if (was.title === is.title && was.title !== "") {
      if (place(old) === place(now)) return 4 + likeness;
      // "works" under another suite may be a test of something else, so it must still use what the old one used.
      const isSameSuite = old.suites.length > 0 && old.suites.at(-1) === now.suites.at(-1);
      const isOwnTitle = old.title.length > 20 || old.file.source.language !== "javascript";
      if (share >= (isSameSuite || isOwnTitle ? 0.6 : 0.9)) return 2 + likeness;
    }
    if (was.given.length === 0 || shareOf(was.given, is.all) < 1) return 0;
    // Each name that the change removed may have one new name in its place.
    const renamed = factsIn(old).given.size - was.given.length;
    const isOld = (facts: Iterable<string>) => [...facts].filter((fact) => !was.all.has(fact)).length <= renamed;
    const hasSameInput = isOld(is.given) && ((share === 1 && was.values === is.values) || assertsOfSame(old, now));
    const isExtended = share === 1 && isOld(factsIn(now).setUp) && assertsOfSame(old, now);
    return hasSameInput || isExtended ? likeness : 0;
  };
  const ranked = gone.flatMap((old) =>
    added.flatMap((now) => {
      const score = evidence(old, now);
      return score > 0 ? { old, now, score } : [];
    }),
  );
  const taken = new Set<Routine>();
  for (const { old, now } of ranked.sort((one, other) => other.score - one.score)) {
    if (taken.has(old) || taken.has(now)) continue;
    taken.add(old).add(now);
    pairs.push([old, now]);
  }
  const isFree = (test: Routine) => !taken.has(test);
  const rewrites = rewritesAmong(gone.filter(isFree), added.filter(isFree), pairs, lasting);
  for (const test of rewrites.flat()) taken.add(test);
  const goneFacts = new Set(gone.flatMap((test) => [...allFacts(test)]));
  return {
    pairs: [...pairs, ...rewrites],
    rewrites,
    gone: gone.filter(isFree),
    added: added.filter(isFree),
    factsOf: (test) => lasting(allFacts(test)),
    wasInGone: (fact) => goneFacts.has(fact),
  };
}

function assertsOfSame(old: Routine, now: Routine): boolean {
  const subjects = ({ assertions }: Routine) =>
    assertions
      .filter(({ predicate }) => predicate.subject && !predicate.isImplicit)
      .map((each) => normalize(each).subject);
  const kept = new Set(subjects(now));
  return subjects(old).length > 0 && subjects(old).every((subject) => kept.has(subject));
}

// Tells a test that was given a new title and a new body from one that gave way to a test of something else. A rewrite
// changes the scaffolding and keeps the case: its input, what it asserts on, and what it expects.

/** Filters out the facts that the change as a whole removed. */
type Lasting = (facts: Iterable<string>) => string[];

/** In a test with fewer facts than this, one name more or less is already another case. */
const ENOUGH_FACTS = 6;
const KEPT_NAMES = 0.75;
const KEPT_WORDS = 0.5;

const PLACEHOLDER = /\$\{.*?\}|%\w/g;
const FILLER = /^(?:test|should|it|an?|the|is|are|be|to|of|for|and|in|on|with|when|can|)$/;

const wordsIn = (text: string) =>
  text
    .replace(/(?<=[a-z])(?=\d+$)/, " ")
    .replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, " ")
    .toLowerCase()
    .split(/[^\p{L}\d]+/u)
    .filter((word) => !FILLER.test(word))
    .map((word) => word.replace(/(?<=...)(?:ing|e[ds]|[es])$/, ""));

/** An `undefined` only holds the place of an argument that is left out. */
const isValue = (fact: string) => fact.includes("=") && !fact.endsWith("=undefined");

function profileOf(test: Routine, lasting: Lasting) {
  const facts = allFacts(test);
  const asserts = test.assertions.map(normalize).filter(canFail);
  const inRows = test.rows.flatMap(literalsOfRow).map((word) => `=${word}`);
  const title = new Set(wordsIn(test.title.replace(PLACEHOLDER, " ")));
  const names = lasting(factsIn(test).given).filter((fact) => !fact.includes("="));
  const used = new Set([...asserts.flatMap(assertedBy), ...callsWithInput(test)]);
  const isInTitle = (name: string) => wordsIn(name).length > 0 && shareOf(wordsIn(name), title) === 1;
  return {
    test,
    facts,
    asserts,
    cells: new Set(inRows),
    title,
    words: factsIn(test).steps.flatMap(wordsIn),
    values: factsIn(test).steps.filter(isValue),
    names,
    /** The names that are not scaffolding: the test asserts on them, passes them its input or has them in its title. */
    underTest: names.filter((name) => used.has(name) || isInTitle(name)),
    outcomes: new Set(asserts.map(outcomeOf)),
  };
}

type Profile = ReturnType<typeof profileOf>;

/** The names in an assertion's subject, and that of the call which gave the subject its value. */
const assertedBy = ({ predicate: { subject }, scope }: Comparable): string[] =>
  (subject ? within(subject) : [])
    .filter(({ role }) => role === "name")
    .flatMap((node) => [node.word, lastName(resolved({ node, scope }).node)]);

const callsWithInput = ({ node }: Routine): string[] =>
  within(node)
    .filter((each) => each.role === "call" && argumentsOf(each).some(isConstant))
    .map(lastName);

function outcomeOf(assertion: Comparable): string {
  const { relation, negated, implies, expected } = assertion.predicate;
  const isWritten = relation === "throws" || expected.every(({ role }) => role === "constant" || role === "member");
  return [
    relation,
    Boolean(negated),
    implies ?? (isWritten ? assertion.expected : literalsOf(assertion, expected)),
  ].join();
}

const timesOf = (word: string, { words }: Profile) => words.filter((each) => each === word).length;

/** Whether `one`'s title has a word of its own that is a case number, or that its body uses more than `other`'s. */
const namesOwnCase = (one: Profile, other: Profile, excused = new Set<string>()) =>
  [...one.title].some(
    (word) =>
      !other.title.has(word) && !excused.has(word) && (/^\d+$/.test(word) || timesOf(word, one) > timesOf(word, other)),
  );

/** Whether each value is passed as before and in the same order, or has become a cell of a table. */
function keepsInput(was: Profile, is: Profile): boolean {
  let next = 0;
  return was.values.every((value) => {
    const index = is.values.indexOf(value, next);
    if (index >= 0) next = index + 1;
    return index >= 0 || is.cells.has(bare(value));
  });
}

/** Zero if the new test may be about something else. `merged` are the old tests that it already replaces. */
function likenessOf(was: Profile, is: Profile, merged: Profile[], oldWords: Set<string>): number {
  const [old, now] = [was.test.file.source, is.test.file.source];
  const keptWords = was.title.size > 0 ? shareOf([...was.title], is.title) : 0;
  if (old.language !== now.language || keptWords < (old.path === now.path ? KEPT_WORDS : 1)) return 0;
  if (was.names.length === 0 || was.asserts.length === 0) return 0;
  if (!keepsInput(was, is) || shareOf(was.underTest, is.facts) < 1) return 0;
  const asked = [was, ...merged].flatMap(({ asserts }) => asserts).length;
  if (merged.length > 0 && asked > is.asserts.length * Math.max(1, is.test.rows.length)) return 0;

  const keptNames = shareOf(was.names, is.facts);
  const isNew = (fact: string) => ![was, ...merged].some(({ facts }) => facts.has(fact));
  const likeness = keptWords + keptNames + shareOf([...is.facts], was.facts);
  // The same steps with another outcome mean that the behaviour changed, and the title with it.
  if (merged.length === 0 && factsIn(was.test).steps.join() === factsIn(is.test).steps.join()) return likeness;

  if (keptNames < KEPT_NAMES || shareOf([...was.outcomes], is.outcomes) < 1 || namesOwnCase(was, is)) return 0;
  const setUp = [...factsIn(is.test).setUp].filter(isNew);
  if (setUp.some((fact) => isValue(fact) && !is.cells.has(bare(fact)))) return 0;
  // A test that makes the old assertions as they were written, and then more, may name the rest in its title.
  const isHeld = was.asserts.every(({ key }) => is.asserts.some((each) => each.key === key));
  if (isHeld && keptNames === 1 && setUp.length === 0 && is.asserts.length > was.asserts.length) return likeness;
  // A test that asserts more may have absorbed other old tests, and words from their titles.
  const excused = is.asserts.length > was.asserts.length ? oldWords : undefined;
  return was.facts.size >= ENOUGH_FACTS && !namesOwnCase(is, was, excused) ? likeness : 0;
}

/** Pairs each old test with the one that it became. Several may become one, if that asserts as much as they all did. */
function rewritesAmong(
  gone: Routine[],
  added: Routine[],
  pairs: [Routine, Routine][],
  lasting: Lasting,
): [Routine, Routine][] {
  if (gone.length === 0) return [];
  const grown = pairs.filter(([old, now]) => now.assertions.length > old.assertions.length);
  const holders = new Map([
    ...added.map((now): [Profile, Profile[]] => [profileOf(now, lasting), []]),
    ...grown.map(([old, now]): [Profile, Profile[]] => [profileOf(now, lasting), [profileOf(old, lasting)]]),
  ]);
  const waiting = new Set(holders.size > 0 ? gone.map((old) => profileOf(old, lasting)) : []);
  const oldWords = new Set([...waiting].flatMap(({ title }) => [...title]));
  const rewrites: [Routine, Routine][] = [];
  // A merged test's set-up is explained only once the first of its parts is found, so the search is made twice.
  for (let round = 0; round < 2; round++) {
    const ranked = [...waiting].flatMap((was) =>
      [...holders].flatMap(([is, merged]) => {
        const likeness = likenessOf(was, is, merged, oldWords);
        return likeness > 0 ? { was, is, merged, likeness } : [];
      }),
    );
    for (const { was, is, merged } of ranked.sort((one, other) => other.likeness - one.likeness)) {
      if (!waiting.has(was) || likenessOf(was, is, merged, oldWords) === 0) continue;
      waiting.delete(was);
      merged.push(was);
      rewrites.push([was.test, is.test]);
    }
  }
  return rewrites;
}
