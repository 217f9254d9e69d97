// Holds the assertions and table rows of one test or helper against those that it had before.
import type { Weakening } from "../../../core/model/test-changes.ts";
import { type Demand, demandOf, haveSameSubject, isLooser, isPartOf, literalsOf } from "./demands.ts";
import type { Routine } from "./read-tests.ts";
import { type Node, shapeOf } from "./tree.ts";
import { literalsIn } from "./values.ts";

/** Which assertions of the two versions stand for each other, as far as their text shows it. */
export interface Alignment {
  before: Routine;
  after: Routine;
  pairs: [old: Demand, now: Demand][];
  lost: Demand[];
  gained: Demand[];
  lostRows: Node[];
  gainedRows: Node[];
}

/** Takes from both lists the items that `keyOf` names alike, in order. */
export function takeAlike<T>(old: T[], now: T[], keyOf: (item: T) => string | undefined): [T, T][] {
  const waiting = new Map<string | undefined, T[]>();
  for (const item of now.toReversed()) {
    const key = keyOf(item);
    waiting.get(key)?.push(item) ?? waiting.set(key, [item]);
  }
  waiting.delete(undefined);
  const pairs = old.flatMap((item): [T, T][] => {
    const match = waiting.get(keyOf(item))?.pop();
    return match ? [[item, match]] : [];
  });
  const taken = new Set(pairs.flat());
  for (const list of [old, now]) list.splice(0, list.length, ...list.filter((item) => !taken.has(item)));
  return pairs;
}

export const canFail = ({ defect, claim }: Demand): boolean => !defect && !claim.isImplicit;

export function align(before: Routine, after: Routine): Alignment {
  const [lost, gained] = [before.assertions.map(demandOf), after.assertions.map(demandOf)];
  const state = ({ defect, guards, claim }: Demand) => `${defect?.kind} ${guards.length} ${claim.matcher}`;
  // In a helper, the written form is the same for every call, so it says nothing of which call it was.
  const written = ({ via, writtenKey }: Demand) => (via.length > 0 ? undefined : writtenKey);
  const pairs = [
    ...takeAlike(lost, gained, (each) => `${each.key} ${each.writtenKey} ${state(each)}`),
    ...takeAlike(lost, gained, (each) => `${each.key} ${state(each)}`),
    ...takeAlike(lost, gained, (each) => (each.defect ? undefined : each.key)),
    ...takeAlike(lost, gained, (each) => written(each) && `${written(each)} ${state(each)}`),
    ...takeAlike(lost, gained, (each) => (each.defect ? undefined : written(each))),
  ];
  const [lostRows, gainedRows] = [[...before.rows], [...after.rows]];
  takeAlike(lostRows, gainedRows, (row) => shapeOf(row));
  return { before, after, pairs, lost: lost.filter(canFail), gained, lostRows, gainedRows };
}

/** What the whole change added, in any test or hook. What is lost in one place and found here has only moved. */
export interface Gains {
  demands: Demand[];
  /** The literals of each new table row, and what is asserted of it. */
  rows: { words: Set<string>; demands: Demand[] }[];
}

export const literalsOfRow = (node: Node): string[] =>
  // A row of `@CsvSource` or of a tagged template holds all its cells in one string.
  literalsIn({ node, scope: undefined }).flatMap((word) =>
    node.role === "string"
      ? [word, ...word.split(/\s*[,|]\s*/).map((cell) => cell.replace(/^(?:\$\{)?['"]?|['"]?\}?$/g, ""))]
      : word,
  );

export interface Loss {
  kind: Weakening["kind"];
  /** The code at issue. */
  node: Node;
  old?: Demand;
  now?: Demand;
}

export interface Verdict {
  losses: Loss[];
  changed: [old: Demand, now: Demand][];
  changedRows: [old: Node, now: Node][];
}

export function judge(alignment: Alignment, gains: Gains): Verdict {
  const lost = [...alignment.lost];
  const fresh = alignment.gained.filter(canFail);
  const spoiled = alignment.gained.filter(({ defect, claim }) => defect && !claim.isImplicit);
  const pairs = alignment.pairs.filter(([old]) => canFail(old));
  const pairUp = (candidates: Demand[], fits: (old: Demand, now: Demand) => boolean) => {
    for (const old of [...lost]) {
      const index = candidates.findIndex((now) => fits(old, now));
      for (const now of index < 0 ? [] : candidates.splice(index, 1)) {
        pairs.push([old, now]);
        lost.splice(lost.indexOf(old), 1);
      }
    }
  };
  const excuse = (isKept: (old: Demand) => boolean) =>
    lost.splice(0, lost.length, ...lost.filter((old) => !isKept(old)));
  const isSameKind = ({ claim: one }: Demand, { claim: other }: Demand) => one.relation === other.relation;

  pairUp(spoiled, (old, now) => old.key === now.key || old.writtenKey === now.writtenKey);
  excuse((old) => hasMoved(old, gains, alignment));
  pairUp(fresh, (old, now) => haveSameSubject(old, now) && isSameKind(old, now) && !isLooser(old, now));
  pairUp(
    fresh,
    (old, now) => isSameKind(old, now) && old.expected.join() === now.expected.join() && !isLooser(old, now),
  );
  pairUp(fresh, (old, now) => haveSameSubject(old, now) && !isLooser(old, now) && old.subject !== "");
  excuse((old) => isAbsorbed(old, alignment) || isRunForEachRow(old, alignment) || isInLongerText(old, alignment));
  pairUp(fresh, (old, now) => haveSameSubject(old, now) && old.subject !== "");
  pairUp(fresh, (old, now) => isSameKind(old, now) && !isLooser(old, now));
  pairUp(spoiled, (_, now) => now.defect?.kind === "vacuous");
  pairUp(fresh, (old, now) => !isLooser(old, now));
  pairUp(fresh, () => true);
  pairUp(spoiled, haveSameSubject);

  const losses = pairs.flatMap(([old, now]) => lossBetween(old, now, alignment));
  const changed = pairs.filter(([old, now]) => expectsOtherwise(old, now) && !losses.some((loss) => loss.old === old));
  const dropped = lost.map((old): Loss => ({ kind: "assertion-dropped", node: old.via[0] ?? old.node, old }));
  const rows = judgeRows(alignment, gains);
  const hasCause = losses.some(({ kind }) => kind === "assertion-unreachable");
  return { losses: [...losses, ...dropped, ...(hasCause ? [] : rows.losses)], changed, changedRows: rows.changedRows };
}

function lossBetween(old: Demand, now: Demand, { after, gained }: Alignment): Loss[] {
  if (now.defect?.kind === "vacuous" && old.writtenKey === now.writtenKey && comparesWithClone(old)) return [];
  if (now.defect) return [{ kind: `assertion-${now.defect.kind}`, node: now.defect.cause, old, now }];
  const guard = now.guards.find((each) => !old.guards.some((known) => conditionOf(known) === conditionOf(each)));
  const isSame = old.writtenKey === now.writtenKey || old.key === now.key;
  if (
    guard &&
    isSame &&
    now.guards.length > old.guards.length &&
    now.via.length <= old.via.length &&
    (old.isRepeated || !now.isRepeated)
  ) {
    const isWholeTest =
      after.role === "test" &&
      after.assertions.every(({ claim, guards }) => claim.isImplicit || guards.includes(guard));
    return [
      { kind: isWholeTest && guard.end <= now.node.start ? "skipped" : "assertion-unreachable", node: guard, old, now },
    ];
  }
  if (comparesWithItself(now) && !comparesWithItself(old))
    return [{ kind: "assertion-vacuous", node: now.node, old, now }];
  return isLooser(old, now) || checksOnlyPart(old, now, gained)
    ? [{ kind: "assertion-loosened", node: now.node, old, now }]
    : [];
}

/** In Rust, `let b = a` copies as `a.clone()` did, so comparing the two still tries the type's own equality. */
const comparesWithClone = ({ node, subject, expected: [other] }: Demand) =>
  node.source.language === "rust" && (subject === `${other}.clone()` || other === `${subject}.clone()`);

/** Two names that were given the same expression. */
const comparesWithItself = ({ claim, subject, expected }: Demand) =>
  claim.relation === "equal" &&
  !claim.negated &&
  subject === expected[0] &&
  [claim.subject, ...claim.expected].every((node) => node?.role === "name");

/** A whole object or list was compared, and now only some of its values are. */
function checksOnlyPart(old: Demand, now: Demand, gained: Demand[]): boolean {
  const isWhole = old.claim.relation === "equal" && /^(?:record|list)$/.test(old.claim.expected[0]?.role ?? "");
  if (!isWhole || old.claim.negated || !isPartOf(now, old)) return false;
  const [wanted, kept] = [
    literalsOf(old, old.claim.expected),
    gained.flatMap((each) => literalsOf(each, each.claim.expected)),
  ];
  return (
    kept.length < new Set(wanted).size && literalsOf(now, now.claim.expected).every((word) => wanted.includes(word))
  );
}

const conditionOf = (guard: Node) => shapeOf(guard.parts[0] ?? guard);

function expectsOtherwise(old: Demand, now: Demand): boolean {
  if (old.key === now.key || now.isRepeated !== old.isRepeated) return false;
  const isFlipped =
    Boolean(old.claim.negated) !== Boolean(now.claim.negated) && old.claim.relation === now.claim.relation;
  return isFlipped || old.expected.join() !== now.expected.join();
}

/** Whether one of a table's assertions is as strict as the old one, whatever it is applied to. */
export const isMatchedIn = (demands: Demand[], old: Demand): boolean =>
  demands.some((now) => canFail(now) && !isLooser({ ...old, subject: now.subject }, now));

/** Whether the assertion now stands in another test or a hook, or has become a row of a table. */
function hasMoved(old: Demand, gains: Gains, from: Alignment): boolean {
  const isElsewhere = (now: Demand) => !from.gained.includes(now);
  const isSame = (now: Demand) =>
    now.key === old.key ||
    (old.via.length === 0 && now.writtenKey === old.writtenKey && now.expected.join() === old.expected.join());
  const moved = gains.demands.findIndex(
    (now) => canFail(now) && isSame(now) && isElsewhere(now) && !isLooser(old, now),
  );
  if (moved >= 0) return true;
  const literals = literalsOf(old, [old.claim.subject, ...old.claim.expected]);
  const own = literalsOf({ ...old, scope: undefined }, [old.claim.subject, ...old.claim.expected]);
  if (gains.rows.length === 0) return false;
  const shared = new Set(
    from.gained.flatMap((now) => literalsOf({ ...now, scope: undefined }, [now.claim.subject, ...now.claim.expected])),
  );
  return [literals, own].some(
    (words) =>
      words.length > 0 &&
      gains.rows.some(
        (row) =>
          words.some((word) => row.words.has(word)) &&
          words.every((word) => row.words.has(word) || shared.has(word)) &&
          isMatchedIn(row.demands, old),
      ),
  );
}

/** Whether one new assertion, or a call of a helper that cannot be seen, takes in the old one among others. */
function isAbsorbed(old: Demand, { before, gained, gainedRows, lostRows }: Alignment): boolean {
  const wanted = literalsOf(old, old.claim.expected);
  return gained.some((now) => {
    const { relation, isImplicit, subject, expected, negated, matcher } = now.claim;
    if (now.defect || /^(?:log|print\w*|Logf?|Print\w*|dbg|debug|info|warn)$/.test(matcher)) return false;
    if (now.isRepeated && !old.isRepeated && gainedRows.length > lostRows.length && relation === old.claim.relation)
      return wanted.length === 0;
    const isOnSame = haveSameSubject(old, now) || isPartOf(old, now);
    if (matcher === "unwrap") return isOnSame && /^is_/.test(old.claim.implies ?? "");
    const given = literalsOf(now, [subject, ...expected]);
    const holdsValues = wanted.every((word) => given.includes(word));
    if (relation === "other") {
      const isPassed =
        isOnSame || now.expected.some((each) => each === old.subject || old.subject.startsWith(`${each}.`));
      if (!isImplicit) return matcher !== old.claim.matcher && (isPassed || (holdsValues && wanted.length > 0));
      return !before.shape.includes(`${matcher}(`) && holdsValues && (isPassed || wanted.length > 0);
    }
    if (relation === "throws")
      return (
        old.claim.relation !== "throws" &&
        (wanted.length > 0 ? holdsValues : now.expected.includes(old.expected.join()))
      );
    if (negated || (isLooser(old, now) && !isPartOf(old, now))) return false;
    if (relation === "equal" && !now.claim.ofLength && isOnSame) return true;
    return (
      (relation === "equal" || relation === "part") &&
      wanted.length > 0 &&
      holdsValues &&
      expected.some(({ parts }) => parts.length > 0)
    );
  });
}

/** Whether an assertion that was written out once for each case is now written once, under a table of as many rows. */
function isRunForEachRow(old: Demand, { before, pairs, lost, gainedRows }: Alignment): boolean {
  // Any other assertion names its own case, and is looked for in the rows by its values.
  if (old.claim.relation !== "throws" || old.subject !== "") return false;
  const isSame = ({ key }: Demand) => key === old.key;
  const kept = pairs.filter(([was, now]) => isSame(was) && canFail(now)).length;
  return before.rows.length === 0 && kept > 0 && gainedRows.length * kept >= kept + lost.filter(isSame).length;
}

/** Whether the text that had to be found is a piece of one that must now be found in, or be, the same value. */
function isInLongerText(old: Demand, { gained }: Alignment): boolean {
  const textIn = ({
    claim: {
      relation,
      negated,
      expected: [text],
    },
  }: Demand) => (/^(?:part|equal)$/.test(relation) && !negated && text?.role === "string" ? text.word : undefined);
  const piece = old.claim.relation === "part" ? textIn(old) : undefined;
  const isAsStrict = ({ claim, guards }: Demand) =>
    (claim.relation === "equal" || claim.matcher === old.claim.matcher) && guards.length <= old.guards.length;
  return (
    piece !== undefined &&
    gained.some((now) => canFail(now) && haveSameSubject(old, now) && isAsStrict(now) && textIn(now)?.includes(piece))
  );
}

function judgeRows({ before, after, lostRows, gainedRows, gained }: Alignment, gains: Gains): Omit<Verdict, "changed"> {
  const own = gainedRows.map((row) => [...new Set(literalsOfRow(row))].join());
  const elsewhere = [
    ...gains.rows.map(({ words }) => words).filter((words) => !own.includes([...words].join())),
    ...gains.demands.filter(canFail).map((now) => new Set(literalsOf(now, [now.claim.subject, ...now.claim.expected]))),
  ];
  const missing = lostRows.filter((row) => {
    const words = literalsOfRow(row);
    return words.length === 0 || !elsewhere.some((found) => words.every((word) => found.has(word)));
  });
  const unused = [...gainedRows];
  const changedRows: [Node, Node][] = [];
  const gone: Node[] = [];
  const overlap = (old: Node, now: Node) =>
    literalsOfRow(old).filter((word) => literalsOfRow(now).includes(word)).length;
  const ranked = missing.map((old) => ({
    old,
    best: Math.max(0, ...unused.slice(0, 50).map((now) => overlap(old, now))),
  }));
  for (const { old, best } of ranked.sort((one, other) => other.best - one.best)) {
    const [now] = unused.splice(
      Math.max(
        0,
        unused.slice(0, 50).findIndex((each) => overlap(old, each) === best),
      ),
      1,
    );
    if (!now) gone.push(old);
    else if (literalsOfRow(old).join() !== literalsOfRow(now).join() || old.parts.length === now.parts.length)
      changedRows.push([old, now]);
  }
  // A table that is no longer written out here, but still looped over, may have moved to where it cannot be counted.
  const isOutOfSight =
    after.rows.length === 0 && before.rows.length > 0 && (gained.some(canFail) || stillRepeats(after));
  return { losses: isOutOfSight ? [] : gone.map((node) => ({ kind: "assertion-loosened", node })), changedRows };
}

const stillRepeats = ({ assertions, node, code }: Routine) =>
  assertions.some(({ isRepeated }) => isRepeated) ||
  (node.annotations?.length ?? 0) > 0 ||
  (node !== code && node.parts[0]?.role === "call");
