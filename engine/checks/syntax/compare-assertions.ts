// Compares the assertions and table rows of one test or helper with those that it had before.
import { addTo } from "../../../core/groups.ts";
import type { Weakening } from "../../../core/model/test-changes.ts";
import { type Comparable, haveSameSubject, isLooser, isPartOf, literalsOf, normalize } from "./comparable.ts";
import type { Routine } from "./read-tests.ts";
import { type Node, shapeOf } from "./tree.ts";
import { literalsIn } from "./values.ts";

/** Which assertions of the two versions correspond, as far as their text shows it. */
export interface Alignment {
  before: Routine;
  after: Routine;
  pairs: [old: Comparable, now: Comparable][];
  lost: Comparable[];
  gained: Comparable[];
  lostRows: Node[];
  gainedRows: Node[];
}

/** Pairs up the items of two lists that have the same key, in order, and removes them from both lists. */
export function takeAlike<T>(old: T[], now: T[], keyOf: (item: T) => string | undefined): [T, T][] {
  const waiting = new Map<string | undefined, T[]>();
  for (const item of now.toReversed()) addTo(waiting, keyOf(item), item);
  waiting.delete(undefined);
  const pairs = old.flatMap((item): [T, T][] => {
    const match = waiting.get(keyOf(item))?.pop();
    return match ? [[item, match]] : [];
  });
  const taken = new Set(pairs.flat());
  for (const list of [old, now]) list.splice(0, list.length, ...list.filter((item) => !taken.has(item)));
  return pairs;
}

export const canFail = ({ defect, predicate }: Comparable): boolean => !defect && !predicate.isImplicit;

export function align(before: Routine, after: Routine): Alignment {
  const [lost, gained] = [before.assertions.map(normalize), after.assertions.map(normalize)];
  const state = ({ defect, guards, predicate }: Comparable) => `${defect?.kind} ${guards.length} ${predicate.matcher}`;
  // An assertion in a helper reads the same for every call, so its written form cannot identify it.
  const written = ({ via, writtenKey }: Comparable) => (via.length > 0 ? undefined : writtenKey);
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

/** What the whole change added, in any test or hook. A lost assertion that is found here has only moved. */
export interface Gains {
  asserts: Comparable[];
  /** The literals of each new table row, and what is asserted of it. */
  rows: { words: Set<string>; asserts: Comparable[] }[];
}

const operandLiterals = (each: Comparable) => literalsOf(each, [each.predicate.subject, ...each.predicate.expected]);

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
  old?: Comparable;
  now?: Comparable;
}

export interface Verdict {
  losses: Loss[];
  changed: [old: Comparable, now: Comparable][];
  changedRows: [old: Node, now: Node][];
}

export function judge(alignment: Alignment, gains: Gains): Verdict {
  const lost = [...alignment.lost];
  const fresh = alignment.gained.filter(canFail);
  const defective = alignment.gained.filter(({ defect, predicate }) => defect && !predicate.isImplicit);
  const pairs = alignment.pairs.filter(([old]) => canFail(old));
  const pairUp = (candidates: Comparable[], fits: (old: Comparable, now: Comparable) => boolean) => {
    for (const old of [...lost]) {
      const index = candidates.findIndex((now) => fits(old, now));
      for (const now of index < 0 ? [] : candidates.splice(index, 1)) {
        pairs.push([old, now]);
        lost.splice(lost.indexOf(old), 1);
      }
    }
  };
  const excuse = (isKept: (old: Comparable) => boolean) =>
    lost.splice(0, lost.length, ...lost.filter((old) => !isKept(old)));
  const isSameKind = (old: Comparable, now: Comparable) => old.predicate.relation === now.predicate.relation;

  pairUp(defective, (old, now) => old.key === now.key || old.writtenKey === now.writtenKey);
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
  pairUp(defective, (_, now) => now.defect?.kind === "vacuous");
  pairUp(fresh, (old, now) => !isLooser(old, now));
  pairUp(fresh, () => true);
  pairUp(defective, haveSameSubject);

  const losses = pairs.flatMap(([old, now]) => lossBetween(old, now, alignment));
  const changed = pairs.filter(([old, now]) => expectsOtherwise(old, now) && !losses.some((loss) => loss.old === old));
  const dropped = lost.map((old): Loss => ({ kind: "assertion-dropped", node: old.via[0] ?? old.node, old }));
  const rows = judgeRows(alignment, gains);
  const hasCause = losses.some(({ kind }) => kind === "assertion-unreachable");
  return { losses: [...losses, ...dropped, ...(hasCause ? [] : rows.losses)], changed, changedRows: rows.changedRows };
}

function lossBetween(old: Comparable, now: Comparable, { after, gained }: Alignment): Loss[] {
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
      after.assertions.every(({ predicate, guards }) => predicate.isImplicit || guards.includes(guard));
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

/** In Rust, `let b = a` copies as `a.clone()` did, so comparing the two still tests the type's equality. */
const comparesWithClone = ({ node, subject, expected: [other] }: Comparable) =>
  node.source.language === "rust" && (subject === `${other}.clone()` || other === `${subject}.clone()`);

/** Whether the assertion compares two names that were given the same expression. */
const comparesWithItself = ({ predicate, subject, expected }: Comparable) =>
  predicate.relation === "equal" &&
  !predicate.negated &&
  subject === expected[0] &&
  [predicate.subject, ...predicate.expected].every((node) => node?.role === "name");

/** Whether a whole object or list was compared before, and now only some of its values are. */
function checksOnlyPart(old: Comparable, now: Comparable, gained: Comparable[]): boolean {
  const isWhole = old.predicate.relation === "equal" && /^(?:record|list)$/.test(old.predicate.expected[0]?.role ?? "");
  if (!isWhole || old.predicate.negated || !isPartOf(now, old)) return false;
  const [wanted, kept] = [
    literalsOf(old, old.predicate.expected),
    gained.flatMap((each) => literalsOf(each, each.predicate.expected)),
  ];
  return (
    kept.length < new Set(wanted).size && literalsOf(now, now.predicate.expected).every((word) => wanted.includes(word))
  );
}

export const conditionOf = (guard: Node) => shapeOf(guard.parts[0] ?? guard);

function expectsOtherwise(old: Comparable, now: Comparable): boolean {
  if (old.key === now.key || now.isRepeated !== old.isRepeated) return false;
  const isFlipped =
    Boolean(old.predicate.negated) !== Boolean(now.predicate.negated) &&
    old.predicate.relation === now.predicate.relation;
  return isFlipped || old.expected.join() !== now.expected.join();
}

/** Whether one of a table's assertions is as strict as the old one, whatever it is applied to. */
export const isMatchedIn = (asserts: Comparable[], old: Comparable): boolean =>
  asserts.some((now) => canFail(now) && !isLooser({ ...old, subject: now.subject }, now));

/** Whether the assertion now stands in another test or a hook, or has become a row of a table. */
function hasMoved(old: Comparable, gains: Gains, from: Alignment): boolean {
  const isElsewhere = (now: Comparable) => !from.gained.includes(now);
  const isSame = (now: Comparable) =>
    now.key === old.key ||
    (old.via.length === 0 && now.writtenKey === old.writtenKey && now.expected.join() === old.expected.join());
  const moved = gains.asserts.findIndex(
    (now) => canFail(now) && isSame(now) && isElsewhere(now) && !isLooser(old, now),
  );
  if (moved >= 0) return true;
  const [literals, own] = [operandLiterals(old), operandLiterals({ ...old, scope: undefined })];
  if (gains.rows.length === 0) return false;
  const shared = new Set(from.gained.flatMap((now) => operandLiterals({ ...now, scope: undefined })));
  return [literals, own].some(
    (words) =>
      words.length > 0 &&
      gains.rows.some(
        (row) =>
          words.some((word) => row.words.has(word)) &&
          words.every((word) => row.words.has(word) || shared.has(word)) &&
          isMatchedIn(row.asserts, old),
      ),
  );
}

/** Whether a broader new assertion, or a call of a helper that cannot be seen, covers the old assertion. */
function isAbsorbed(old: Comparable, { before, gained, gainedRows, lostRows }: Alignment): boolean {
  const wanted = literalsOf(old, old.predicate.expected);
  return gained.some((now) => {
    const { relation, isImplicit, subject, expected, negated, matcher } = now.predicate;
    if (now.defect || /^(?:log|print\w*|Logf?|Print\w*|dbg|debug|info|warn)$/.test(matcher)) return false;
    if (now.isRepeated && !old.isRepeated && gainedRows.length > lostRows.length && relation === old.predicate.relation)
      return wanted.length === 0;
    const isOnSame = haveSameSubject(old, now) || isPartOf(old, now);
    if (matcher === "unwrap") return isOnSame && /^is_/.test(old.predicate.implies ?? "");
    const given = literalsOf(now, [subject, ...expected]);
    const holdsValues = wanted.every((word) => given.includes(word));
    if (relation === "other") {
      const isPassed =
        isOnSame || now.expected.some((each) => each === old.subject || old.subject.startsWith(`${each}.`));
      if (!isImplicit) return matcher !== old.predicate.matcher && (isPassed || (holdsValues && wanted.length > 0));
      return !before.shape.includes(`${matcher}(`) && holdsValues && (isPassed || wanted.length > 0);
    }
    if (relation === "throws")
      return (
        old.predicate.relation !== "throws" &&
        (wanted.length > 0 ? holdsValues : now.expected.includes(old.expected.join()))
      );
    if (negated || (isLooser(old, now) && !isPartOf(old, now))) return false;
    if (relation === "equal" && !now.predicate.ofLength && isOnSame) return true;
    return (
      (relation === "equal" || relation === "part") &&
      wanted.length > 0 &&
      holdsValues &&
      expected.some(({ parts }) => parts.length > 0)
    );
  });
}

/** Whether an assertion that was written out once for each case is now written once, under a table of as many rows. */
function isRunForEachRow(old: Comparable, { before, pairs, lost, gainedRows }: Alignment): boolean {
  // Any other assertion names its own case, and is looked for in the rows by its values.
  if (old.predicate.relation !== "throws" || old.subject !== "") return false;
  const isSame = ({ key }: Comparable) => key === old.key;
  const kept = pairs.filter(([was, now]) => isSame(was) && canFail(now)).length;
  return before.rows.length === 0 && kept > 0 && gainedRows.length * kept >= kept + lost.filter(isSame).length;
}

/** Whether the substring that had to be found is part of a longer text that the same value must now hold. */
function isInLongerText(old: Comparable, { gained }: Alignment): boolean {
  const textIn = ({ predicate: { relation, negated, expected } }: Comparable) =>
    /^(?:part|equal)$/.test(relation) && !negated && expected[0]?.role === "string" ? expected[0].word : undefined;
  const piece = old.predicate.relation === "part" ? textIn(old) : undefined;
  const isAsStrict = ({ predicate, guards }: Comparable) =>
    (predicate.relation === "equal" || predicate.matcher === old.predicate.matcher) &&
    guards.length <= old.guards.length;
  return (
    piece !== undefined &&
    gained.some((now) => canFail(now) && haveSameSubject(old, now) && isAsStrict(now) && textIn(now)?.includes(piece))
  );
}

function judgeRows({ before, after, lostRows, gainedRows, gained }: Alignment, gains: Gains): Omit<Verdict, "changed"> {
  const own = gainedRows.map((row) => [...new Set(literalsOfRow(row))].join());
  const elsewhere = [
    ...gains.rows.map(({ words }) => words).filter((words) => !own.includes([...words].join())),
    ...gains.asserts.filter(canFail).map((now) => new Set(operandLiterals(now))),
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
    const closest = unused.slice(0, 50).findIndex((each) => overlap(old, each) === best);
    const [now] = unused.splice(Math.max(0, closest), 1);
    if (!now) gone.push(old);
    else if (literalsOfRow(old).join() !== literalsOfRow(now).join() || old.parts.length === now.parts.length)
      changedRows.push([old, now]);
  }
  // A table that is still looped over, but no longer written here, may have moved to where its rows cannot be counted.
  const hasMovedAway =
    after.rows.length === 0 && before.rows.length > 0 && (gained.some(canFail) || stillRepeats(after));
  return { losses: hasMovedAway ? [] : gone.map((node) => ({ kind: "assertion-loosened", node })), changedRows };
}

const stillRepeats = ({ assertions, node, code }: Routine) =>
  assertions.some(({ isRepeated }) => isRepeated) ||
  (node.annotations?.length ?? 0) > 0 ||
  (node !== code && node.parts[0]?.role === "call");
