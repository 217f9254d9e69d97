// Collects the names and values, called facts, by which one test can be told from another.
import { memoize } from "../../../core/memoize.ts";
import type { Routine } from "./read-tests.ts";
import { isLabel, isLiteral, type Node, parametersOf, within } from "./tree.ts";

interface Facts {
  /** The names that a test uses and does not itself define, and the values that it passes, each with its place. */
  given: Set<string>;
  /** The same facts in order, each as often as it is used. */
  steps: string[];
  /** The facts of `given` that come before the first assertion. */
  setUp: Set<string>;
  /** The facts in the test's expected values. */
  expected: Set<string>;
}

export const factsIn = memoize(readFacts, new WeakMap<Routine, Facts>());

function readFacts({ code, assertions, title, rows }: Routine): Facts {
  const nodes = code ? within(code.role === "function" ? (code.parts.at(-1) ?? code) : code) : [];
  const explicit = assertions.filter(({ predicate }) => !predicate.isImplicit);
  const defined = nodes.flatMap((node) =>
    node.role === "binding" && node.parts[0]?.role !== "member"
      ? node.parts.slice(0, 1)
      : node.role === "parameters"
        ? node
        : [],
  );
  const locals = new Set([
    ...(code?.kind === "macro_invocation" ? [title] : []),
    ...(code ? parametersOf(code) : []),
    ...defined.flatMap((node) => within(node).map(({ word }) => word)),
  ]);
  const inExpected = new Set(explicit.flatMap(({ predicate }) => predicate.expected.flatMap((node) => within(node))));
  const inSubjects = new Set(explicit.flatMap(({ predicate }) => (predicate.subject ? within(predicate.subject) : [])));
  // Apart from its subject and expected values, an assertion is only style and message, which yield no facts.
  const inStyle = new Set(explicit.filter(({ predicate }) => predicate.subject).flatMap(({ node }) => within(node)));
  const facts: Facts = { given: new Set(), steps: [], setUp: new Set(), expected: new Set() };
  const firstAssertion = explicit[0]?.via[0] ?? explicit[0]?.node;
  for (const node of [...nodes, ...rows.flatMap((row) => within(row))]) {
    const fact = isLiteral(node)
      ? `${placeOf(node)}=${node.word}`
      : node.role === "name" && (isLabel(node) || !locals.has(node.word)) && node.word;
    if (!fact) continue;
    if (inExpected.has(node)) facts.expected.add(isLiteral(node) ? `=${node.word}` : fact);
    else if (inSubjects.has(node) || !inStyle.has(node)) {
      facts.given.add(fact);
      facts.steps.push(fact);
      if (!firstAssertion || node.start < firstAssertion.start) facts.setUp.add(fact);
    }
  }
  return facts;
}

/** A literal's key or argument position, which tells `{ a: -1, b: 1 }` from `{ a: 1, b: -1 }`. Strings need none. */
function placeOf(node: Node): string {
  const { parent } = node;
  if (parent?.role === "unary") return placeOf(parent) + parent.word;
  if (node.role === "string" && node.word !== "") return "";
  return parent?.role === "pair"
    ? (parent.parts[0]?.word ?? "")
    : parent?.role === "arguments"
      ? String(parent.parts.indexOf(node))
      : "";
}

export const allFacts = (test: Routine) => new Set([...factsIn(test).given, ...factsIn(test).expected]);

export const shareOf = (facts: string[], found: Set<string>) =>
  facts.length === 0 ? 1 : facts.filter((fact) => found.has(fact)).length / facts.length;

/** Strips the place from a value's fact. A name is returned as it is. */
export const bare = (fact: string) => fact.replace(/^[^=]*=/, "=");
