// Normalises assertions, so that those of two versions of a test can be compared.

import { ANY_ERROR, LOOSER_TWINS, STRENGTH, WILDCARD } from "./matchers.ts";
import type { Predicate } from "./predicates.ts";
import type { Assertion } from "./read-body.ts";
import { isLiteral, type Node, shapeOf } from "./tree.ts";
import { literalsIn, meaningOf, numberIn, resolved } from "./values.ts";

export interface Comparable extends Assertion {
  /** Equal for two assertions about the same values, whatever their style and the names of their variables. */
  key: string;
  /** Equal for two assertions about the same variables, whatever those hold. */
  writtenKey: string;
  subject: string;
  writtenSubject: string;
  expected: string[];
}

function keyOf(predicate: Predicate, shape = (node: Node) => shapeOf(node)): string {
  const { relation, negated, ofLength, side, implies, subject, expected, tolerance, matcher } = predicate;
  const operands = [subject ? shape(subject) : "", ...(implies ? [implies] : expected.map(shape))];
  if (relation === "equal" && operands.length === 2) operands.sort();
  const name = relation === "other" ? matcher : relation;
  return [name, negated && "not", ofLength && "length", side, ...operands, tolerance?.node && shape(tolerance.node)]
    .filter(Boolean)
    .join(" ");
}

export function normalize(assertion: Assertion): Comparable {
  const { predicate, scope } = assertion;
  const meaning = (node: Node) => meaningOf({ node, scope });
  return {
    ...assertion,
    key: keyOf(predicate, meaning),
    writtenKey: keyOf(predicate),
    subject: predicate.subject ? meaning(predicate.subject) : "",
    writtenSubject: predicate.subject ? shapeOf(predicate.subject) : "",
    expected: predicate.implies ? [predicate.implies] : predicate.expected.map(meaning),
  };
}

export const literalsOf = ({ scope }: Assertion, nodes: (Node | undefined)[]): string[] =>
  nodes.flatMap((node) => (node ? literalsIn({ node, scope }) : []));

export const haveSameSubject = (one: Comparable, other: Comparable): boolean =>
  one.subject === other.subject ||
  one.writtenSubject === other.writtenSubject ||
  (one.subject === other.expected[0] && other.subject === one.expected[0]);

/** Whether `part` is a property, a method or an element of `whole`. */
export const isPartOf = (part: Comparable, whole: Comparable): boolean =>
  whole.subject !== "" &&
  (["subject", "writtenSubject"] as const).some(
    (form) => part[form].startsWith(`${whole[form]}.`) || part[form].includes(`<${whole[form]},`),
  );

function strengthOf({ predicate: { relation, negated, subject } }: Comparable): number | undefined {
  if (relation === "either") return STRENGTH.truthy;
  if (relation === "throws") return negated ? 0 : undefined;
  if (relation === "other" || relation === "fails") return undefined;
  // "Never called" leaves one possibility, where "not equal" leaves nearly all.
  if (relation === "called" && negated) return STRENGTH.equal;
  // A function call may check anything, so it is ranked only against assertions about the very same value.
  if (relation === "truthy" && subject?.role === "call") return undefined;
  return negated ? STRENGTH.truthy : STRENGTH[relation];
}

const numberAt = ({ scope }: Comparable, node: Node | undefined) => node && numberIn(resolved({ node, scope }).node);

function toleranceOf(assertion: Comparable): number | undefined {
  const { tolerance, matcher } = assertion.predicate;
  if (!tolerance?.node) return matcher === "toBeCloseTo" ? 0.005 : tolerance?.isDigits ? 5e-8 : 1e-6;
  const given = numberAt(assertion, tolerance.node);
  return given !== undefined && tolerance.isDigits ? 10 ** -given / 2 : given;
}

const wildcardsIn = ({ expected }: Comparable) => expected.join().match(WILDCARD)?.length ?? 0;

const detailsOfThrow = ({ expected }: Comparable) => expected.filter((each) => !ANY_ERROR.test(each)).length;

/** Whether `now` accepts a value that `old` refused. The caller has already decided that `now` replaces `old`. */
export function isLooser(old: Comparable, now: Comparable): boolean {
  const [was, is] = [old.predicate, now.predicate];
  const isSameSubject = haveSameSubject(old, now);
  if (is.choices) {
    const keys = is.choices.map((choice) => keyOf(choice));
    if (was.choices) return keys.length > was.choices.length && was.choices.every((each) => keys.includes(keyOf(each)));
    if (keys.includes(old.writtenKey)) return true;
  }
  if (was.relation === is.relation && Boolean(was.negated) === Boolean(is.negated) && was.ofLength === is.ofLength) {
    return isLooserOfOneKind(old, now);
  }
  const isFlipped =
    was.relation === is.relation && old.expected.join() === now.expected.join() && was.ofLength === is.ofLength;
  // `assert not items` is Python's way to say `items == []`.
  const isEmptiness =
    is.negated &&
    is.relation === "truthy" &&
    now.node.source.language === "python" &&
    /^(?:0|""|\w+ <>)$/.test(old.expected.join());
  // Where only a boolean can be asserted, `true` is one exact value.
  const isBoolean = is.relation === "truthy" && isSameSubject && /^(?:go|rust|java)$/.test(now.node.source.language);
  if (isFlipped || isEmptiness || isBoolean) return false;
  const before = strengthOf(old) ?? (was.relation === "other" && isSameSubject ? STRENGTH.bound : undefined);
  const after = is.relation === "truthy" && isSameSubject ? STRENGTH.truthy : strengthOf(now);
  if (before === undefined || after === undefined) return false;
  if (isSameSubject && is.ofLength && !was.ofLength && was.relation === "equal")
    return now.expected.join() !== "0" || after < before;
  if (isSameSubject || isPartOf(old, now) || isPartOf(now, old)) return after < before;
  return before >= STRENGTH.near && after <= STRENGTH.truthy && now.subject.includes(old.subject);
}

function isLooserOfOneKind(old: Comparable, now: Comparable): boolean {
  const [was, is] = [old.predicate, now.predicate];
  if (was.negated) return false;
  if (wildcardsIn(now) > wildcardsIn(old))
    return (
      literalsOf(now, is.expected).length <= literalsOf(old, was.expected).length &&
      now.expected.join().split(",").length <= old.expected.join().split(",").length
    );
  if (
    LOOSER_TWINS[was.matcher] === is.matcher &&
    !/assert\/strict|strict as assert|\)\.strict/.test(now.node.source.text)
  ) {
    // On a plain string or number, Jest's two matchers agree.
    return was.matcher !== "toStrictEqual" || !is.expected.every(isLiteral);
  }
  if (was.relation === "throws") {
    const isOneOfMany =
      is.expected[0]?.role === "list" &&
      is.expected[0].parts.length > 1 &&
      is.expected[0].parts.some((each) => shapeOf(each) === old.expected[0]);
    return isOneOfMany || detailsOfThrow(now) < detailsOfThrow(old);
  }
  if (was.relation === "near") return (toleranceOf(now) ?? 0) > (toleranceOf(old) ?? Number.POSITIVE_INFINITY);
  if (was.relation === "bound" && was.side === is.side && haveSameSubject(old, now)) {
    const [from, to] = [numberAt(old, was.expected[0]), numberAt(now, is.expected[0])];
    const isSameLimit =
      /=|equal/i.test(was.matcher) !== /=|equal/i.test(is.matcher) && Math.abs((from ?? 0) - (to ?? 0)) === 1;
    return from !== undefined && to !== undefined && !isSameLimit && (was.side === "above" ? to < from : to > from);
  }
  if (!haveSameSubject(old, now)) return false;
  if (/calledwith/i.test(was.matcher.replaceAll("_", "")) && /times|once$/i.test(is.matcher)) return true;
  if (was.relation === "equal" || was.matcher !== is.matcher) return false;
  // A partial match, or a project's own check, that is given less to look for.
  const [from, to] = [old, now].map(({ predicate: { expected } }) =>
    expected.flatMap((each) => (each.role === "record" ? each.parts : each)).map((each) => shapeOf(each)),
  );
  const isLibrary = was.relation === "part" || was.matcher === "expect";
  return (
    isLibrary &&
    from !== undefined &&
    to !== undefined &&
    to.length < from.length &&
    to.every((each) => from.includes(each))
  );
}
