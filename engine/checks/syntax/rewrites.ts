// Tells a test that was given a new title and a new body from one that gave way to a test of something else. A rewrite
// changes the scaffolding and keeps the case: its input, what it asserts on, and what it expects.
import { canFail, literalsOfRow } from "./compare-assertions.ts";
import { type Demand, demandOf, literalsOf } from "./demands.ts";
import { allFacts, bare, factsIn, shareOf } from "./facts.ts";
import type { Routine } from "./read-tests.ts";
import { argumentsOf, lastName, within } from "./tree.ts";
import { isConstant, resolved } from "./values.ts";

/** Leaves out the facts that the change as a whole did away with. */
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
  const demands = test.assertions.map(demandOf).filter(canFail);
  const inRows = test.rows.flatMap(literalsOfRow).map((word) => `=${word}`);
  const title = new Set(wordsIn(test.title.replace(PLACEHOLDER, " ")));
  const names = lasting(factsIn(test).given).filter((fact) => !fact.includes("="));
  const used = new Set([...demands.flatMap(assertedBy), ...takersOfInput(test)]);
  const isInTitle = (name: string) => wordsIn(name).length > 0 && shareOf(wordsIn(name), title) === 1;
  return {
    test,
    facts,
    demands,
    cells: new Set(inRows),
    title,
    words: factsIn(test).steps.flatMap(wordsIn),
    values: factsIn(test).steps.filter(isValue),
    names,
    /** The names that are no scaffolding: it asserts on them, gives them its input or has them in its title. */
    underTest: names.filter((name) => used.has(name) || isInTitle(name)),
    outcomes: new Set(demands.map(outcomeOf)),
  };
}

type Profile = ReturnType<typeof profileOf>;

/** The names in an assertion's subject, and that of the call which gave the subject its value. */
const assertedBy = ({ claim: { subject }, scope }: Demand): string[] =>
  (subject ? within(subject) : [])
    .filter(({ role }) => role === "name")
    .flatMap((node) => [node.word, lastName(resolved({ node, scope }).node)]);

const takersOfInput = ({ node }: Routine): string[] =>
  within(node)
    .filter((each) => each.role === "call" && argumentsOf(each).some(isConstant))
    .map(lastName);

function outcomeOf(demand: Demand): string {
  const { relation, negated, implies, expected } = demand.claim;
  const isWritten = relation === "throws" || expected.every(({ role }) => role === "constant" || role === "member");
  return [relation, Boolean(negated), implies ?? (isWritten ? demand.expected : literalsOf(demand, expected))].join();
}

const timesOf = (word: string, { words }: Profile) => words.filter((each) => each === word).length;

/** Whether one title has a word that the other lacks, and that numbers a case or names what its own test does more of. */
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

/** Zero where the new test may be one of something else. `merged` are the old tests that it already stands for. */
function likenessOf(was: Profile, is: Profile, merged: Profile[], oldWords: Set<string>): number {
  const [old, now] = [was.test.file.source, is.test.file.source];
  const keptWords = was.title.size > 0 ? shareOf([...was.title], is.title) : 0;
  if (old.language !== now.language || keptWords < (old.path === now.path ? KEPT_WORDS : 1)) return 0;
  if (was.names.length === 0 || was.demands.length === 0) return 0;
  if (!keepsInput(was, is) || shareOf(was.underTest, is.facts) < 1) return 0;
  const asked = [was, ...merged].flatMap(({ demands }) => demands).length;
  if (merged.length > 0 && asked > is.demands.length * Math.max(1, is.test.rows.length)) return 0;

  const keptNames = shareOf(was.names, is.facts);
  const isNew = (fact: string) => ![was, ...merged].some(({ facts }) => facts.has(fact));
  const likeness = keptWords + keptNames + shareOf([...is.facts], was.facts);
  // The very same steps with another outcome: the behaviour changed, and the title with it.
  if (merged.length === 0 && factsIn(was.test).steps.join() === factsIn(is.test).steps.join()) return likeness;

  if (keptNames < KEPT_NAMES || shareOf([...was.outcomes], is.outcomes) < 1 || namesOwnCase(was, is)) return 0;
  const setUp = [...factsIn(is.test).setUp].filter(isNew);
  if (setUp.some((fact) => isValue(fact) && !is.cells.has(bare(fact)))) return 0;
  // A test that makes the old assertions as they were written, and then more, may name the rest in its title.
  const isHeld = was.demands.every(({ key }) => is.demands.some((each) => each.key === key));
  if (isHeld && keptNames === 1 && setUp.length === 0 && is.demands.length > was.demands.length) return likeness;
  // One that asserts more may have taken in other old tests, and words from their titles.
  const excused = is.demands.length > was.demands.length ? oldWords : undefined;
  return was.facts.size >= ENOUGH_FACTS && !namesOwnCase(is, was, excused) ? likeness : 0;
}

/** Each old test with the one that it became. Several may have become one, if that asserts as much as they all did. */
export function rewritesAmong(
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
