// Reads an assertion into a predicate, so that two styles of asserting the same thing compare as equal.
import { type Matcher, matcherNamed, TESTS_FOR_EQUALITY, TESTS_FOR_PART } from "./matchers.ts";
import { argumentsOf, chainOf, dottedName, type Link, lastName, type Node, shapeOf, textOf, valueAt } from "./tree.ts";
import { isConstant, numberIn, truthOf } from "./values.ts";

export interface Predicate extends Matcher {
  /** The matcher as it is spelt. */
  matcher: string;
  subject?: Node;
  expected: Node[];
  /** For `near`: how far off the value may be. */
  tolerance?: { node?: Node; isDigits: boolean };
  /** For `either`: the predicates of which one must hold. */
  choices?: Predicate[];
  isVacuous?: boolean;
  /** Set if the assertion can fail only when something awaits it. */
  isAsync?: boolean;
  /** Set for a check made in passing, such as `unwrap()`. It can replace an assertion, but losing it is no finding. */
  isImplicit?: boolean;
}

const OPERATORS: Record<string, Matcher> = {
  "==": { relation: "equal" },
  "===": { relation: "equal" },
  is: { relation: "equal" },
  "!=": { relation: "equal", negated: true },
  "!==": { relation: "equal", negated: true },
  "is not": { relation: "equal", negated: true },
  in: { relation: "part" },
  "not in": { relation: "part", negated: true },
  instanceof: { relation: "type" },
  ">": { relation: "bound", side: "above" },
  ">=": { relation: "bound", side: "above" },
  "<": { relation: "bound", side: "below" },
  "<=": { relation: "bound", side: "below" },
};

/** The predicates that hold when a condition is true or, if `negated`, false. */
export function predicatesOfCondition(node: Node, negated = false): Predicate[] {
  const [left, right] = node.parts;
  if (node.role === "unary" && node.word === "!" && left) return predicatesOfCondition(left, !negated);
  if (node.role === "binary" && left && right && (node.word === "&&" || node.word === "||")) {
    const sides = [left, right].flatMap((side) => predicatesOfCondition(side, negated));
    if ((node.word === "&&") !== negated) return sides;
    const choices = sides.flatMap((side) => side.choices ?? side);
    const isVacuous = truthOf(node) === !negated;
    return [{ relation: "either", matcher: "", subject: node, expected: [], negated, choices, isVacuous }];
  }
  const truth = truthOf(node);
  if (truth === negated) return [{ relation: "fails", matcher: "", expected: [] }];
  // In Python, `assert (a == b, "message")` asserts a tuple.
  const isVacuous = truth !== undefined || (node.kind === "tuple" && !negated);
  return simplePredicates(node, negated).map((predicate) => (isVacuous ? { ...predicate, isVacuous } : predicate));
}

function simplePredicates(node: Node, negated: boolean): Predicate[] {
  const [left, right] = node.parts;
  const operator = node.role === "binary" ? OPERATORS[node.word] : undefined;
  if (operator && left && right) {
    return refine({ ...flip(operator, negated), matcher: node.word, ...sidesOf(node.word, left, right) });
  }
  if (node.role === "call") {
    const [name, args] = [lastName(node), argumentsOf(node)];
    const [subject, expected] = args.length > 1 ? [args[0], args.slice(1)] : [chainOf(node).at(-2)?.node, args];
    const predicate = { matcher: "", subject, expected, negated };
    if (subject && expected.length > 0) {
      if (name === "matches" && node.kind === "macro_invocation") {
        return [{ ...predicate, relation: /\b_\b|\.\./.test(textOf(node)) ? "part" : "equal" }];
      }
      if (name === "isArray") return [{ ...predicate, subject: expected[0], expected: [], relation: "type" }];
      if (TESTS_FOR_EQUALITY.test(name)) return refine({ ...predicate, relation: "equal" });
      if (TESTS_FOR_PART.test(name)) return refine({ ...predicate, relation: "part" });
      if (name === "isinstance") return [{ ...predicate, relation: "type" }];
    } else if (subject) {
      if (/^is_?empty$/i.test(name)) return [{ ...predicate, relation: "equal", implies: "0", ofLength: true }];
      if (name === "is_none") return [{ ...predicate, relation: "equal", implies: "null" }];
      if (/^is_(?:some|ok|err)$/.test(name)) return [{ ...predicate, relation: "type", implies: name }];
    }
  }
  return [{ relation: "truthy", matcher: "", subject: node, expected: [], negated }];
}

const sidesOf = (operator: string, left: Node, right: Node) =>
  /^(?:not )?in$/.test(operator) && right.role !== "list" && right.role !== "record"
    ? { subject: right, expected: [left] }
    : { subject: left, expected: [right] };

const flip = (matcher: Matcher, negated: boolean): Matcher => ({
  ...matcher,
  negated: negated !== Boolean(matcher.negated),
});

const opposite = (side: Matcher["side"]) => (side === "above" ? "below" : "above");

function likenessToExpected(node: Node): number {
  if (isConstant(node)) return 3;
  return /^(?:\w+\.)?(?:want|exp)/i.test(dottedName(node)) || lastName(node) === "approx" ? 2 : 0;
}

/** Rewrites a predicate into the one form that all its spellings share. */
function refine(predicate: Predicate): Predicate[] {
  const { relation, subject, expected, negated = false } = predicate;
  const [other] = expected;
  if (!subject) return [predicate];
  if (relation === "bound" && negated) return refine({ ...predicate, negated: false, side: opposite(predicate.side) });
  if (other && /^(?:equal|near|bound)$/.test(relation) && !predicate.ofLength && !/call/i.test(predicate.matcher)) {
    if (likenessToExpected(subject) > likenessToExpected(other)) {
      return refine({
        ...predicate,
        subject: other,
        expected: [subject],
        side: predicate.side && opposite(predicate.side),
      });
    }
  }
  if (relation === "truthy") return predicatesOfCondition(subject, negated);
  if (relation === "equal" && subject.word === "typeof")
    return [{ ...predicate, relation: "type", subject: subject.parts[0] }];
  // `[1, 2]` contains `a`: it is `a` that is under test.
  if (relation === "part" && subject.role === "list" && other && !isConstant(other))
    return [{ ...predicate, subject: other, expected: [subject] }];
  if (predicate.matcher === "toHaveProperty" && expected.length > 1) return [{ ...predicate, relation: "other" }];
  const measured = predicate.ofLength ? undefined : measuredIn(subject);
  if (measured && (other || predicate.implies)) return refine({ ...predicate, subject: measured, ofLength: true });
  if (relation === "equal" && other?.role === "call" && lastName(other) === "approx") {
    const [value, ...options] = argumentsOf(other);
    const tolerance = { node: options[0]?.role === "pair" ? options[0].parts[1] : options[0], isDigits: false };
    return [{ ...predicate, relation: "near", expected: value ? [value] : [], tolerance }];
  }
  const word = predicate.implies ?? (other?.role === "constant" && expected.length === 1 ? other.word : "");
  if (relation === "equal" && (word === "true" || word === "false") && !/call/i.test(predicate.matcher)) {
    const inner = predicatesOfCondition(subject, negated !== (word === "false"));
    // In a language with truthy values, requiring `true` itself is the stricter predicate.
    const isExact = subject.source.language === "javascript" || /^(?:is|assertIs)$/.test(predicate.matcher);
    if (!isExact || inner.some((each) => each.relation !== "truthy")) return inner;
  }
  const isSelf = other !== undefined && !predicate.ofLength && shapeOf(other) === shapeOf(subject) && !negated;
  const isEverywhere =
    relation === "part" && other?.role === "string" && /^(?:|\/\.\*\/)$/.test(other.word) && !negated;
  const isAnyLength =
    predicate.ofLength && predicate.side === "above" && numberIn(other) === 0 && />=|equal/i.test(predicate.matcher);
  const isFixed = isConstant(subject) && expected.every(isConstant);
  return [{ ...predicate, isVacuous: predicate.isVacuous || isSelf || isEverywhere || isAnyLength || isFixed }];
}

/** The `a` of `len(a)`, `a.length` or `a.size()`. */
function measuredIn(node: Node): Node | undefined {
  const links = chainOf(node);
  const last = links.at(-1);
  return last && /^(?:len|length|size)$/.test(last.name) ? (last.args?.[0] ?? links.at(-2)?.node) : undefined;
}

const STARTS_FLUENT = /^(?:[eE]xpect|expectTypeOf|assertThat\w*|assert_that|assertWithMessage|verify)$/;
const FILLERS = /^(?:to|be|been|is|that|which|and|has|have|with|at|of|deep|does|own|as|describedAs|withFailMessage)$/;
const WAITS = /^(?:resolves|rejects|eventually|poll|element)$/;
const BROWSER_MATCHERS = /^to(?:Be(?:Visible|Hidden|Enabled|Checked)|(?:Have|Contain)(?:Text|URL|Title|Count|Value))$/;
const ASSERTING_OWNER = /^(?:assert|require|Assert|Assertions|Require|strict|testing)$/;
const TEST_CONTEXT = /^(?:t|s|suite|is|pytest)$/;
const CHECKING_NAME = /^_?(?:assert|debug_assert|expect|verify|check|ensure|should)(?:[A-Z_\d]|$)/i;

/** The predicates that a call, or a chain of calls and properties, asserts. Most calls assert none. */
export function predicatesOfCall(node: Node): Predicate[] {
  const links = chainOf(node);
  const last = links.at(-1);
  if (!last || /^(?:then|catch|finally)$/.test(last.name)) return [];
  const { language } = node.source;
  if (language === "rust" && links.length > 1 && /^(?:unwrap|expect)(?:_err)?$/.test(last.name)) {
    return [{ relation: "other", matcher: "unwrap", subject: links.at(-2)?.node, expected: [], isImplicit: true }];
  }
  const start = links.findIndex(({ name, args }, at) => {
    if (/^(?:soft|poll|element)$/.test(name)) return links[at - 1]?.name === "expect";
    const isOnValue = links.slice(0, at).some((link) => link.args) || (at > 0 && name === "verify" && !links[at + 1]);
    return args && STARTS_FLUENT.test(name) && !isOnValue && (at === 0 || name !== "expect" || links.length > at + 1);
  });
  const opening = links[start];
  if (opening && !(opening.name === "verify" && (language !== "java" || opening === last))) {
    return fluentPredicates(opening.args?.[0], opening, links.slice(start + 1));
  }
  const should = links.findIndex(({ name, args }, at) => name === "should" && !args && at > 0);
  if (links[should]) return fluentPredicates(links[should - 1]?.node, links[should], links.slice(should + 1));
  return last.args ? directPredicates(links, last, last.args) : [];
}

function fluentPredicates(subject: Node | undefined, opening: Link, links: Link[]): Predicate[] {
  const hamcrest = opening.name.startsWith("assert") && links.length === 0 && (opening.args?.length ?? 0) > 1;
  if (hamcrest) return fluentPredicates(opening.args?.at(-2), { ...opening, args: [] }, unnested(opening.args?.at(-1)));
  const isAsync = [opening, ...links].some(
    ({ name }) => WAITS.test(name) || (BROWSER_MATCHERS.test(name) && /playwright/.test(opening.node.source.text)),
  );
  const isOfError = /Thrown|Exception/.test(opening.name) || links.some(({ name }) => name === "rejects");
  const predicates: Predicate[] = [];
  let negated = false;
  for (const link of links) {
    const { name, args } = link;
    if (name === "not") negated = !negated;
    // Chai has assertions that are properties, but a Jest matcher that is not called does nothing.
    const isProperty = link === links.at(-1) && !/^(?:to[A-Z]|not$)/.test(name);
    if (FILLERS.test(name) || WAITS.test(name) || name === "not" || !(args || isProperty)) continue;
    const matcher: Matcher = opening.name === "verify" ? { relation: "other" } : flip(matcherNamed(name), negated);
    const times = opening.name === "verify" ? (opening.args?.slice(1) ?? []) : [];
    const predicate = { ...matcher, matcher: name, subject, expected: [...(args ?? []), ...times] };
    predicates.push(
      ...(isOfError
        ? [{ ...predicate, relation: "throws" as const, implies: undefined, negated }]
        : refine(withTolerance(predicate))),
    );
  }
  if (predicates.length > 0) return predicates.map((predicate) => ({ ...predicate, isAsync }));
  const isOwnHelper = opening.node.source.language !== "javascript" && !opening.name.startsWith("assert");
  return [{ relation: "other", matcher: "", subject, expected: opening.args?.slice(1) ?? [], isVacuous: !isOwnHelper }];
}

/** Hamcrest's `is(not(equalTo(1)))`, as the chain `is.not.equalTo(1)`. */
function unnested(matcher: Node | undefined): Link[] {
  const link = matcher && chainOf(matcher).at(-1);
  if (!link) return [];
  if (!/^(?:is|not)$/.test(link.name)) return [{ ...link, args: link.args ?? [] }];
  const [inner] = link.args ?? [];
  const isMatcher = inner?.role === "call" && /^not$|^[a-z]/.test(lastName(inner)) && chainOf(inner).length === 1;
  return [{ ...link, args: undefined }, ...(isMatcher ? unnested(inner) : [{ ...link, name: "equalTo" }])];
}

function withTolerance(predicate: Predicate): Predicate {
  if (predicate.relation !== "near") return predicate;
  const [value, option] = predicate.expected;
  const given = option?.role === "pair" ? option.parts[1] : option?.role === "call" ? argumentsOf(option)[0] : option;
  const isDigits =
    /^(?:toBeCloseTo|assertAlmostEquals?)$/.test(predicate.matcher) && !valueAt(predicate.expected, /^delta$/);
  return { ...predicate, expected: value ? [value] : [], tolerance: { node: given, isDigits } };
}

function directPredicates(links: Link[], { name, node }: Link, given: Node[]): Predicate[] {
  const { language } = node.source;
  const owner = links.at(-2);
  const takesContext = language === "go" && /^(?:t|tb|b|\w+\.T\(\))$/.test(given[0] ? shapeOf(given[0]) : "");
  const args = takesContext ? given.slice(1) : given;
  const matcher = /^(?:debug_)?assert_?$/i.test(name) ? matcherNamed("ok") : matcherNamed(name);
  const isLog = name.startsWith("Error") && !takesContext;
  const isKnownStyle =
    /^(?:debug_)?assert/i.test(name) ||
    (ASSERTING_OWNER.test(owner?.name ?? "") && (owner?.name !== "testing" || matcher.relation !== "other")) ||
    (TEST_CONTEXT.test(owner?.name ?? "") && matcher.relation !== "other" && !isLog && isOwnStatement(node)) ||
    (!owner && /^(?:raises|(?:deep)?(?:strictE|StrictE|E)qual)$/.test(name));
  if (isKnownStyle && matcher.relation !== "other") {
    const isOnMock = /^assert_(?:not_)?called/.test(name);
    return operandPredicates(
      { ...matcher, matcher: name, expected: [] },
      isOnMock && owner ? [owner.node, ...args] : args,
    );
  }
  if (language === "javascript" && owner && name === "expect") {
    // supertest's `.expect(200, done)`: the callback is no part of what is expected.
    const expected = args.filter((arg) => arg.role !== "function" && arg.word !== "done");
    return expected.length > 0 ? [{ relation: "other", matcher: name, expected }] : [];
  }
  const isCheck = CHECKING_NAME.test(name) && /^_?[a-zA-Z][a-z_]+(?:[A-Z_\d]|$)/.test(name) && isOwnStatement(node);
  const isCount = owner?.name === "expect" && /ssertions$/.test(name);
  if (!(isKnownStyle || isCheck || isCount) || name === "New") {
    // A call that is a statement of its own may be a helper from a file that did not change.
    if (!isOwnStatement(node) || args.length === 0 || args.some(({ role }) => role === "function")) return [];
    return [{ relation: "other", matcher: name, subject: args[0], expected: args.slice(1), isImplicit: true }];
  }
  const [subject, ...expected] = args.length > 0 ? args : [owner?.node];
  return [{ relation: "other", matcher: name, subject, expected: expected.filter((each) => each !== undefined) }];
}

function isOwnStatement({ parent }: Node): boolean {
  if (parent?.role === "await" || parent?.kind === "try_expression") return isOwnStatement(parent);
  const isContext = parent?.role === "with" || parent?.kind === "as_pattern";
  return isContext || ["statement", "block", "function"].includes(parent?.role ?? "") || isPytestRaises(parent);
}

const isPytestRaises = (parent: Node | undefined) => parent?.role === "binding" && parent.source.language === "python";

const isMessage = (node: Node | undefined): boolean =>
  node?.role === "string" || (node?.role === "binary" && node.word === "+" && node.parts.some(isMessage));

function operandPredicates(predicate: Predicate, given: Node[]): Predicate[] {
  const { relation, matcher } = predicate;
  const source = given[0]?.source;
  const arity = predicate.implies || relation === "truthy" || relation === "called" ? 1 : 2;
  // JUnit 4 takes the message first, where every other library takes it last.
  const isOldJUnit = source?.language === "java" && !/jupiter|testng/.test(source.text);
  const args = isOldJUnit && given.length > arity && isMessage(given[0]) ? given.slice(1) : given;
  const [first, second, third] = args;
  if (relation === "throws") {
    const subject =
      args.find(({ role }) => role === "function") ?? (source?.language === "javascript" ? first : undefined);
    const [type, ...rest] = args.filter((arg) => arg !== subject);
    // Python's other arguments are the code to run and what to pass to it, unless they give a pattern.
    const isPattern = (arg: Node, index: number) =>
      arg.role === "pair" ? /match|regex|check/.test(arg.parts[0]?.word ?? "") : index === 0 && /Regex/.test(matcher);
    const details = source?.language === "python" ? rest.filter(isPattern) : [];
    const expected = type && type.role !== "constant" ? [type, ...details] : details;
    return [
      { ...predicate, subject, expected: predicate.negated ? [] : expected, isAsync: /rejects|Async/.test(matcher) },
    ];
  }
  if (/call/i.test(matcher)) return [{ ...predicate, subject: first, expected: args.slice(1) }];
  if (arity === 1 || !first || !second) return refine({ ...predicate, subject: first });
  const isExpectedFirst =
    /^assert(?:Not)?In$|Regexp|InstanceOf|IsType/.test(matcher) ||
    (/^(?:equal|near)$/.test(relation) &&
      !predicate.ofLength &&
      !/Error/.test(matcher) &&
      /^(?:go|java)$/.test(first.source.language));
  const [subject, expected] = isExpectedFirst ? [second, first] : [first, second];
  const hasDelta =
    third && first.source.language === "java" && (third.role === "number" || /^[A-Z_]+$|delta|eps/.test(third.word));
  if (relation === "near" || (hasDelta && !isMessage(third) && numberIn(third) !== 0)) {
    return refine(withTolerance({ ...predicate, relation: "near", subject, expected: [expected, ...args.slice(2)] }));
  }
  return refine({ ...predicate, subject, expected: [expected] });
}

const FAILING_CALL =
  /^(?:(?:t|tb|b|f|tt|\w+\.T)\.(?:Errorf?|Fatalf?|Fail|FailNow)|(?:(?:assert|require|Assert|Assertions|self|pytest|expect|t|done)\.)?(?:[fF]ail(?:Now)?f?|unreachable)|panic)$/;

/** Whether the statement fails the test outright. */
export function isFailure(node: Node): boolean {
  if (node.role === "throw") return true;
  if (node.role === "return" && node.parts[0]) return isFailure(node.parts[0]);
  if (node.role !== "call") return false;
  const name = dottedName(node);
  return FAILING_CALL.test(name) || (/^(?:done|reject)$/.test(name) && argumentsOf(node).length > 0);
}
