// Follows a test's body, and the helpers that it calls, to find what it asserts and whether that can still fail.

import { type Mark, marksOfCall, marksOfModifier, marksOfTable } from "./marks.ts";
import { isFailure, type Predicate, predicatesOfCall, predicatesOfCondition } from "./predicates.ts";
import {
  ancestorsOf,
  argumentsOf,
  bodyOf,
  chainOf,
  dottedName,
  functionName,
  isLiteral,
  lastName,
  type Node,
  parametersOf,
  shapeOf,
  statementsOf,
  textOf,
  within,
} from "./tree.ts";
import { bind, isConstant, lookUp, numberIn, rowsOf, type Scope, truthOf, type Value } from "./values.ts";

export interface Assertion {
  predicate: Predicate;
  node: Node;
  scope: Scope;
  /** Why it cannot fail the test, and the code that is the cause. */
  defect?: { kind: "vacuous" | "swallowed" | "unreachable"; cause: Node };
  /** The conditions under which the assertion is skipped with nothing asserted instead. */
  guards: Node[];
  /** The calls of helpers that lead to it, outermost first. */
  via: Node[];
  isRepeated: boolean;
}

export interface Body {
  assertions: Assertion[];
  marks: Mark[];
  /** The rows of the tables that it loops over. */
  rows: Node[];
}

/** The helper that a call names, with the scope in which it was written. */
export type FindHelper = (call: Node) => Value | undefined;

interface Place extends Pick<Assertion, "scope" | "defect" | "guards" | "via" | "isRepeated"> {
  found: Body;
  findHelper: FindHelper;
  /** The conditions of the branches that it is in. */
  conditions: string[];
}

const MAX_HELPER_DEPTH = 3;
/** Nested helpers multiply the assertions. Past this count, calls of helpers are no longer followed. */
const MAX_ASSERTIONS = 2000;

export function readBody(node: Node, scope: Scope, findHelper: FindHelper): Body {
  const found: Body = { assertions: [], marks: [], rows: [] };
  const place = { found, findHelper, scope, guards: [], via: [], conditions: [], isRepeated: false };
  visit(node.role === "function" ? bodyOf(node) : node, { ...place, scope: withParameters(node, scope) });
  return found;
}

const withParameters = (fn: Node, scope: Scope): Scope =>
  parametersOf(fn).reduce<Scope>((outer, name) => ({ name, outer }), scope);

const withDefect = (place: Place, kind: "swallowed" | "unreachable", cause: Node): Place =>
  place.defect ? { ...place } : { ...place, defect: { kind, cause } };

function record(predicates: Predicate[], node: Node, place: Place): void {
  const { scope, guards, via, isRepeated } = place;
  for (const predicate of predicates) {
    let { defect } = place;
    if (predicate.isVacuous || comparesWithAlias(predicate, scope) || isOfFixedName(predicate, scope))
      defect ??= { kind: "vacuous", cause: node };
    if (predicate.isAsync && isDiscarded(node)) defect ??= { kind: "swallowed", cause: node };
    place.found.assertions.push({ predicate, node, scope, defect, guards, via, isRepeated });
  }
}

/** Whether the assertion compares a variable with its own alias, as after `want := got`. */
function comparesWithAlias({ relation, negated, subject, expected: [other] }: Predicate, scope: Scope): boolean {
  if (relation !== "equal" || negated || subject?.role !== "name" || other?.role !== "name") return false;
  const isAlias = (name: Node, of: Node) => {
    const value = lookUp(scope, name.word);
    const isSameBinding = value && lookUp(value.scope, of.word) === lookUp(scope, of.word);
    return (
      value?.node.role === "name" &&
      value.node.word === of.word &&
      isSameBinding &&
      value.node.parent?.role === "binding"
    );
  };
  return Boolean(isAlias(subject, other) || isAlias(other, subject));
}

/** Whether the assertion only checks a constant, as after `const total = 3` with no other use of the name. */
function isOfFixedName({ subject, expected, isImplicit }: Predicate, scope: Scope): boolean {
  const value = subject?.role === "name" && !isImplicit ? lookUp(scope, subject.word)?.node : undefined;
  if (!subject || value?.parent?.role !== "binding" || !isLiteral(value) || !isConstant(value)) return false;
  const block = ancestorsOf(value).find(({ role }) => role === "block");
  return (
    block !== undefined &&
    expected.every(isConstant) &&
    within(block).filter(({ word }) => word === subject.word).length === 2
  );
}

/** Whether nothing waits for the promise that this call gives. */
function isDiscarded({ parent }: Node): boolean {
  if (parent?.role === "unary" && parent.word === "void") return true;
  return parent?.role === "statement" && /^(?:javascript|python)$/.test(parent.source.language);
}

/** Reads one node. What it means for the statements after it, such as a binding or a return, is left in `place`. */
function visit(node: Node, place: Place): void {
  switch (node.role) {
    case "binary":
      visitBinary(node, place);
      return;
    case "block":
      visitAll(node.parts, { ...place });
      return;
    case "binding":
      visitAll(node.parts.slice(1), place);
      place.scope = bind(node, place.scope);
      return;
    case "function":
      visitFunction(node, place);
      return;
    case "if":
      visitIf(node, place);
      return;
    case "each":
    case "while":
      visitLoop(node, place);
      return;
    case "try":
      visitTry(node, place);
      return;
    case "with":
      visitWith(node, place);
      return;
    case "assert":
      if (node.parts[0]) record(predicatesOfCondition(node.parts[0]), node, place);
      return;
    case "call":
      visitCall(node, place);
      return;
    case "member":
      if (node.parent?.role === "statement") record(predicatesOfCall(node), node, place);
      visitAll(node.parts, place);
      return;
    case "return":
    case "leave":
      visitAll(node.parts, place);
      if (node.parent?.role === "block" || node.parent?.role === "statement")
        place.defect ??= { kind: "unreachable", cause: node };
      return;
    default:
      // The cases of a switch end one by one, so a `break` in one says nothing of the next.
      visitAll(node.parts, /case|switch|match|select/.test(node.kind) ? { ...place } : place);
  }
}

function visitAll(nodes: Node[], place: Place): void {
  for (const node of nodes) {
    // Rust's `#[cfg(…)]` can leave out a single statement.
    const isLeftOut = node.role !== "function" && node.annotations?.some((each) => marksOfModifier(each).length > 0);
    visit(node, isLeftOut ? { ...place, guards: [...place.guards, node] } : place);
  }
}

function visitBinary(node: Node, place: Place): void {
  const [left, ...right] = node.parts;
  if (!left) return;
  visit(left, place);
  const isShortCircuit = node.word === "&&" || node.word === "||";
  visitAll(right, isShortCircuit ? { ...place, guards: [...place.guards, node] } : place);
}

function visitFunction(fn: Node, place: Place): void {
  const inside = { ...place, scope: withParameters(fn, place.scope) };
  const name = functionName(fn);
  const isVariable = fn.parent?.role === "binding" ? fn.parent.parts[0]?.role === "name" : fn.parent?.role === "block";
  const isLocal =
    name && isVariable && !fn.annotations?.length && !/method/.test(fn.kind) && fn.parent?.parent?.role !== "class";
  if (!isLocal) {
    visit(bodyOf(fn), fn.parent?.role === "statement" ? withDefect(inside, "unreachable", fn) : inside);
    return;
  }
  if (fn.name) place.scope = { name, value: { node: fn, scope: place.scope }, outer: place.scope };
  const outer = ancestorsOf(fn).find(({ role }) => role === "function") ?? fn;
  const own = fn.parent?.role === "binding" ? fn.parent : fn;
  const uses = within(outer).filter(
    (node) =>
      node.role === "name" &&
      node.word === name &&
      (node.start < own.start || node.start >= own.end) &&
      !isThrownAway(node),
  );
  // A function that is only called further down is read at each of those calls, with its arguments.
  if (uses.length > 0 && uses.every((use) => use.parent?.role === "call" && use.start >= own.end)) return;
  visit(bodyOf(fn), uses.length === 0 ? withDefect(inside, "unreachable", own) : inside);
}

/** Go's `_ = check`, which quiets the compiler and calls nothing. */
const isThrownAway = ({ parent }: Node) => parent?.role === "binding" && parent.parts[0]?.word === "_";

const LOGS = /(?:^|\.)(?:Logf?|Print\w*|e?print(?:ln)?|log|warn|error)$/;

const failureIn = (branch: Node | undefined) =>
  branch && statementsOf(branch).find((each) => isFailure(each) && !(each.role === "throw" && skipsIn(each)));

const skipsIn = (node: Node) => within(node).some((each) => each.role === "call" && marksOfCall(each).length > 0);

const leaves = (branch: Node | undefined) =>
  branch !== undefined && statementsOf(branch).some(({ role }) => role === "return" || role === "leave");

function visitIf(node: Node, place: Place): void {
  const [condition, ...branches] = node.parts;
  if (!condition) return;
  visit(condition, place);
  const truth = truthOf(condition);
  const { assertions } = place.found;
  const read = branches.map((branch, index) => {
    const from = assertions.length;
    const isTaken = truth === undefined ? undefined : truth === (index === 0);
    const failure = failureIn(branch);
    const predicates = () => predicatesOfCondition(condition, index === 0);
    if (failure) record(predicates(), node, place);
    else if (statementsOf(branch).some((each) => each.role === "call" && LOGS.test(dottedName(each)))) {
      record(predicates(), node, withDefect(place, "swallowed", branch));
    }
    const conditions = isTaken ? place.conditions : [...place.conditions, `${index ? "!" : ""}${shapeOf(condition)}`];
    const inside = { ...(isTaken === false ? withDefect(place, "unreachable", node) : place), conditions };
    const statements = branch.role === "block" ? branch.parts : [branch];
    visitAll(
      statements.filter((each) => statementsOf(each)[0] !== failure),
      inside,
    );
    if (isTaken && leaves(branch)) place.defect ??= { kind: "unreachable", cause: node };
    const inBranch = assertions.slice(from);
    return { inBranch, asserts: inBranch.some(({ predicate, defect }) => !predicate.isImplicit && !defect) };
  });
  if (truth !== undefined) return;
  if (!read[0]?.asserts || !read[1]?.asserts) {
    for (const each of read.flatMap(({ inBranch }) => inBranch)) {
      if (each.node !== node) each.guards = [...each.guards, node];
    }
  }
  if (branches.some((branch, index) => leaves(branch) && !read[index]?.asserts && !skipsIn(branch))) {
    place.guards = [...place.guards, node];
  }
}

/** Recognises loops such as `while (false)` and `for (let i = 0; i < 0; i++)`. */
function neverRuns(header: Node[]): boolean {
  const condition = header
    .map((each) => statementsOf(each)[0] ?? each)
    .find(({ role }) => role === "binary" || role === "constant");
  const startsAtZero = header.some((each) =>
    within(each).some((node) => node.role === "binding" && numberIn(bodyOf(node)) === 0),
  );
  if (!condition) return false;
  return truthOf(condition) === false || (startsAtZero && condition.word === "<" && numberIn(condition.parts[1]) === 0);
}

function visitLoop(loop: Node, place: Place): void {
  const header = loop.parts.slice(0, -1);
  visitAll(header, { ...place });
  const table = loop.role === "each" ? header.at(-1) : undefined;
  const names = header.slice(0, -1).flatMap((each) => within(each).filter(({ role }) => role === "name"));
  const scope = table ? names.reduce<Scope>((outer, { word }) => ({ name: word, outer }), place.scope) : place.scope;
  const isIdle = table ? numberIn(table) === 0 : neverRuns(header);
  repeat(loop, table, isIdle ? withDefect(place, "unreachable", loop) : place, (inside) =>
    visit(bodyOf(loop), { ...inside, scope }),
  );
}

function repeat(loop: Node, table: Node | undefined, place: Place, read: (inside: Place) => void): void {
  const listed = table && rowsOf({ node: table, scope: place.scope });
  // A list that starts empty under a name is most often filled later on.
  const rows = listed?.length === 0 && table && isFilledLater(table) ? undefined : listed;
  const count = place.found.assertions.length;
  read({ ...(rows?.length === 0 ? withDefect(place, "unreachable", loop) : place), isRepeated: true });
  const asserts = place.found.assertions.length > count;
  if (!table || !rows || !asserts || place.defect) return;
  place.found.rows = place.found.rows.concat(rows);
  place.found.marks.push(...marksOfTable(table));
}

function isFilledLater(table: Node): boolean {
  const name = chainOf(table)[0]?.name;
  const outermost = ancestorsOf(table).at(-1);
  if (!name || !outermost || (table.role === "call" && chainOf(table).length === 1)) return false;
  return new RegExp(
    `\\b${name.replaceAll("$", "\\$")}(?:\\.(?:push|add|append|extend|insert|put|set)|\\[.*\\] *=[^=]| *\\+=|\\))`,
  ).test(textOf(outermost));
}

const CATCHES_ASSERTIONS = /\b(?:Throwable|Error|Assertion\w*Error|BaseException)\b/;

function catchesAssertions(types: Node[]): boolean {
  const text = types.map(textOf).join(" ");
  const language = types[0]?.source.language ?? "javascript";
  return (
    language === "javascript" || CATCHES_ASSERTIONS.test(text) || (language === "python" && /\bException\b/.test(text))
  );
}

/** Asserting only that a caught error is defined or truthy proves nothing, since every error is. */
const isMeaningful = ({ isImplicit, isVacuous, relation, negated }: Predicate) =>
  !isImplicit && !isVacuous && !(negated ? relation === "equal" : relation === "truthy");

/** Whether a handler passes the failure on, or asserts something of it. */
const reacts = (handler: Node) =>
  within(handler).some(
    (node) =>
      node.role === "assert" || isFailure(node) || (node.role === "call" && predicatesOfCall(node).some(isMeaningful)),
  );

function visitTry(node: Node, place: Place): void {
  const body = node.parts.find(({ role }) => role === "block");
  const handlers = node.parts.filter(({ role }) => role === "catch");
  const swallower = handlers.find(
    (handler) => catchesAssertions(handler.parts.slice(0, -1)) && !reacts(bodyOf(handler)),
  );
  const last = body?.parts.at(-1);
  // `try { act(); fail(); } catch (E e) {}` is the long way to say that `act` throws an `E`.
  const demandsThrow = handlers.length > 0 && failureIn(last);
  if (demandsThrow) {
    const types = handlers.flatMap((handler) => handler.parts.slice(0, -1).flatMap((each) => within(each)));
    const expected = types.filter(({ role, word }) => role === "name" && /^[A-Z]/.test(word)).slice(0, 1);
    record([{ relation: "throws", matcher: "", subject: body?.parts.at(-2), expected }], node, place);
  }
  for (const part of node.parts) {
    if (part !== body) visit(part, { ...place });
    else
      visitAll(
        demandsThrow ? body.parts.slice(0, -1) : body.parts,
        swallower ? withDefect(place, "swallowed", swallower) : { ...place },
      );
  }
}

function visitWith(node: Node, place: Place): void {
  const contexts = node.parts.slice(0, -1);
  visitAll(contexts, place);
  const swallower = contexts
    .flatMap((context) => within(context))
    .find(
      (each) =>
        each.role === "call" &&
        /^(?:suppress|raises|assertRaises)$/.test(lastName(each)) &&
        catchesAssertions(argumentsOf(each)),
    );
  const inside = swallower ? withDefect(place, "swallowed", swallower) : { ...place };
  visitAll(bodyOf(node).parts, inside);
  place.scope = inside.scope;
}

function visitCall(call: Node, place: Place): void {
  const links = chainOf(call);
  const last = links.at(-1);
  if (!last) return;
  if (!place.defect) {
    for (const mark of marksOfCall(call)) {
      place.found.marks.push({
        ...mark,
        condition: [...place.conditions, mark.condition].filter(Boolean).join(" && "),
      });
    }
  }
  if (isFailure(call) && !/^(?:done|reject)$/.test(last.name)) {
    record([{ relation: "fails", matcher: "", expected: [] }], call, place);
    return;
  }
  const predicates = predicatesOfCall(call);
  const isLibrary = predicates.some(({ relation }) => relation !== "other");
  const followed = !isLibrary && followHelper(call, place);
  if (!followed) record(predicates, call, place);

  const expectsThrow = predicates.some(
    ({ relation, negated, expected }) =>
      relation === "throws" &&
      !negated &&
      (call.source.language === "javascript"
        ? expected.length === 0
        : catchesAssertions(expected) && expected.length > 0),
  );
  const inside = expectsThrow ? withDefect(place, "swallowed", call) : placeOfCallbacks(call, place);
  const owner = links.at(-2)?.node;
  // The earlier links of `expect(a).b().c()` are already among the predicates.
  const isOneAssertion = predicates.some(({ isImplicit }) => !isImplicit) && predicates[0]?.matcher !== "expect";
  const before = isOneAssertion ? links.slice(0, -1).flatMap(({ args }) => args ?? []) : call.parts.slice(0, 1);
  const isCaught =
    last.name === "catch" &&
    last.args?.every((arg) =>
      arg.role === "function" ? !reacts(arg) : LOGS.test(dottedName(arg)) || lastName(arg) === "noop",
    );
  visitAll(before, isCaught ? withDefect(place, "swallowed", call) : { ...inside });
  if (/^(?:forEach|for_each)$/.test(last.name)) repeat(call, owner, inside, (each) => visitAll(last.args ?? [], each));
  else visitAll(last.args ?? [], inside);
}

function placeOfCallbacks(call: Node, place: Place): Place {
  const name = lastName(call);
  const isIgnored = call.parent?.role === "statement" || isThrownAway(call);
  if (name === "catch_unwind" && isIgnored) return withDefect(place, "swallowed", call);
  if (
    /^(?:then|catch|finally|waitFor)$/.test(name) &&
    isDiscarded(call) &&
    !/\b(?:done|resolve|end)\b/.test(textOf(call))
  ) {
    return withDefect(place, "swallowed", call);
  }
  const isDeferred = /^set(?:Timeout|Immediate)$/.test(name) && !/\b(?:done|resolve|end)\b/.test(textOf(call));
  return isDeferred ? { ...place, guards: [...place.guards, call] } : { ...place };
}

/** Reads a helper's body in place of its call. Says whether it found an assertion there. */
function followHelper(call: Node, place: Place): boolean {
  const { assertions } = place.found;
  if (place.via.length >= MAX_HELPER_DEPTH || assertions.length > MAX_ASSERTIONS) return false;
  const local = call.parts[0]?.role === "name" ? lookUp(place.scope, call.parts[0].word) : undefined;
  const helper = local?.node.role === "function" ? local : place.findHelper(call);
  if (!helper || ancestorsOf(call).includes(helper.node)) return false;
  const args = argumentsOf(call);
  const scope = parametersOf(helper.node).reduce<Scope>((outer, name, index) => {
    const named = args.find(({ kind, parts }) => kind === "keyword_argument" && parts[0]?.word === name)?.parts[1];
    const node = named ?? (args[index]?.kind === "keyword_argument" ? undefined : args[index]);
    return { name, value: node && { node, scope: place.scope }, outer };
  }, helper.scope);
  const isLost = helper.node.word.includes("async") && isDiscarded(call);
  const count = assertions.length;
  visit(bodyOf(helper.node), {
    ...(isLost ? withDefect(place, "swallowed", call) : place),
    scope,
    via: [...place.via, call],
  });
  const inHelper = assertions.splice(count).filter(({ predicate }) => !predicate.isImplicit);
  assertions.push(...inHelper);
  return inHelper.length > 0;
}
