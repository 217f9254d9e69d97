// Decides which test after a change is which test before it. A new title needs strong evidence, because a deleted
// test must not hide behind a new one that merely looks like it.
import { groupBy } from "../../../core/groups.ts";
import { takeAlike } from "./compare-assertions.ts";
import { demandOf } from "./demands.ts";
import { allFacts, factsIn, shareOf } from "./facts.ts";
import type { Routine } from "./read-tests.ts";
import { rewritesAmong } from "./rewrites.ts";

export interface Pairing {
  pairs: [before: Routine, after: Routine][];
  /** Those of `pairs` that rest on likeness alone, and that a person should therefore see. */
  rewrites: [before: Routine, after: Routine][];
  gone: Routine[];
  added: Routine[];
  /** The facts of an old test that the change as a whole did not do away with. */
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

/** `isRetired` says whether the change took a name out of the program, as a renaming does. */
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

  // What was also taken out of two tests that stayed is part of a refactoring, and no sign of another test.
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
    // Each name that the change did away with may have one new name in its place.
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
    assertions.filter(({ claim }) => claim.subject && !claim.isImplicit).map((each) => demandOf(each).subject);
  const kept = new Set(subjects(now));
  return subjects(old).length > 0 && subjects(old).every((subject) => kept.has(subject));
}
