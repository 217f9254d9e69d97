// The ways in which a test is switched off, singled out or allowed to fail.
import { argumentsOf, chainOf, dottedName, type Node, shapeOf, valueAt, within } from "./tree.ts";
import { truthOf } from "./values.ts";

export interface Mark {
  kind: "skipped" | "focused" | "expected-to-fail";
  /** The shape of the condition under which it applies. Empty if it always does. */
  condition: string;
  node: Node;
  /** The suite that carries the mark, if it is not on the test itself. */
  suite?: string;
}

type Rule = [name: RegExp, kind: Mark["kind"], applies?: "if" | "unless" | "sometimes"];

/** Annotations, and the modifiers of `it` and `describe`. */
const ON_DECLARATIONS: Rule[] = [
  [/^(?:skip|todo|fixme|Disabled|Ignore|ignore|x(?:it|test|describe|context|specify))$/, "skipped"],
  [/^(?:skipIf|skipif)$/, "skipped", "if"],
  [/^(?:runIf|skipUnless|if)$/, "skipped", "unless"],
  [/^(?:(?:Disabled|Enabled)\w+|skip_?\w+)$/, "skipped", "sometimes"],
  [/^(?:only|fit|fdescribe)$/, "focused"],
  [/^(?:fails|failing|fail|expectedFailure|should_panic)$/, "expected-to-fail"],
  [/^xfail$/, "expected-to-fail", "if"],
];

/** Calls in a test's body, by their whole dotted name. */
const IN_BODIES: Rule[] = [
  [/^(?:this|t|tb|b|tt|ctx|context|pytest|s|suite|\w+\.T)\.(?:[sS]kip(?:f|Now)?|todo)$|^(?:skip|pending)$/, "skipped"],
  [/^(?:self\.skipTest|(?:unittest\.)?SkipTest|(?:Assumptions\.)?abort)$/, "skipped"],
  [/^test\.(?:skip|fixme)$/, "skipped", "if"],
  [/^(?:Assum\w+\.)?assumeTrue$/, "skipped", "unless"],
  [/^(?:Assum\w+\.)?assumeFalse$/, "skipped", "if"],
  [/^(?:pytest\.importorskip|(?:Assum\w+\.)?assum(?:e|ing)[A-Z]\w+)$/, "skipped", "sometimes"],
  [/^(?:pytest\.xfail|test\.fail)$/, "expected-to-fail"],
];

function marksBy(rules: Rule[], name: string, args: Node[], node: Node): Mark[] {
  const [, kind, applies] = rules.find(([names]) => names.test(name)) ?? [];
  if (!kind) return [];
  if (applies === "sometimes") return [{ kind, condition: shapeOf(node), node }];
  const given = valueAt(args, /^condition$/) ?? args.find(({ role }) => role !== "pair" && role !== "string");
  if (!applies || !given) return [{ kind, condition: "", node }];
  const truth = truthOf(given);
  if (truth === undefined) return [{ kind, condition: `${applies === "if" ? "" : "!"}${shapeOf(given)}`, node }];
  return truth === (applies === "if") ? [{ kind, condition: "", node }] : [];
}

/** The marks in `it.skip.each(…)`, `@pytest.mark.xfail` or `#[ignore]`. */
export function marksOfModifier(node: Node): Mark[] {
  const [name, args] = [dottedName(node), argumentsOf(node)];
  if (name === "cfg") {
    const isBuilt = args.length === 1 && args[0]?.word === "test";
    return isBuilt ? [] : [{ kind: "skipped", condition: shapeOf(node), node }];
  }
  if (name === "cfg_attr") {
    return args
      .slice(1)
      .flatMap((each) => marksOfModifier(each.role === "binding" ? (each.parts[0] ?? each) : each))
      .map((mark) => ({ ...mark, condition: shapeOf(node), node }));
  }
  if (name === "Test") {
    return valueAt(args, /^expected(?:Exceptions)?$/)
      ? [{ kind: "expected-to-fail", condition: "", node }]
      : marksOfOptions(args);
  }
  return chainOf(node).flatMap((link) => marksBy(ON_DECLARATIONS, link.name, link.args ?? [], node));
}

/** The marks in node:test's and Vitest's `{ skip: true }`, and in TestNG's `enabled = false`. */
export function marksOfOptions(options: Node[]): Mark[] {
  return options.flatMap((option) => {
    const [key, value] = option.role === "pair" ? option.parts : [option, option];
    if (!key || !value) return [];
    if (key.word === "enabled") return marksBy(ON_DECLARATIONS, "runIf", [value], option);
    const truth = truthOf(value);
    if (truth === false || !/^(?:skip|todo|only|fails)$/.test(key.word)) return [];
    const marks = marksBy(ON_DECLARATIONS, key.word, [], option);
    return marks.map((mark) => ({ ...mark, condition: truth ? "" : shapeOf(value) }));
  });
}

/** The marks that a call in a test's body sets, those of a subtest included. */
export function marksOfCall(call: Node): Mark[] {
  const [name, args] = [dottedName(call), argumentsOf(call)];
  if (/^(?:t\.)?(?:test|it)$/.test(name))
    return marksOfOptions(args.flatMap((arg) => (arg.role === "record" ? arg.parts : [])));
  return marksBy(IN_BODIES, name, args, call);
}

/** The marks of `pytest.param(1, marks=pytest.mark.skip)`, which apply to that row alone. */
export function marksOfRow(row: Node): Mark[] {
  const given = within(row)
    .filter(({ role, parts }) => role === "pair" && parts[0]?.word === "marks")
    .flatMap(({ parts: [, value] }) => (value?.role === "list" ? value.parts : (value ?? [])));
  // Before version 4, pytest had the mark wrapped around the row.
  const around = row.role === "call" && dottedName(row).startsWith("pytest.mark.") ? [row] : [];
  return [...given, ...around]
    .flatMap(marksOfModifier)
    .map((mark) => ({ ...mark, condition: `row ${mark.condition}` }));
}

/** A table that is filtered before it is used has some of its rows skipped. */
export const marksOfTable = (table: Node): Mark[] =>
  chainOf(table).flatMap(({ name, node }) =>
    name === "filter" ? { kind: "skipped", condition: shapeOf(node), node } : [],
  );

/** The marks of `after` that hold a test back more than those of `before` did. */
export function newMarks(before: Mark[], after: Mark[]): Mark[] {
  return (["skipped", "expected-to-fail"] as const).flatMap((kind) => {
    const [old, now] = [before.filter((mark) => mark.kind === kind), after.filter((mark) => mark.kind === kind)];
    if (old.some(({ condition }) => condition === "")) return [];
    const fresh = now.filter(({ condition }) => !old.some((mark) => mark.condition === condition));
    // A reworded condition cannot be told from a changed one, so only a plainly wider condition is reported.
    const isWider = ({ condition }: Mark) =>
      condition === "" || (condition.includes("||") && old.some((mark) => condition.includes(mark.condition)));
    const mark = fresh.find(isWider) ?? (now.length > old.length ? fresh[0] : undefined);
    return mark ? [mark] : [];
  });
}
