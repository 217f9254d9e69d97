// What can be known of a value without running anything.
import { argumentsOf, bodyOf, chainOf, isLabel, isLiteral, lastName, type Node, shapeOf, within } from "./tree.ts";

/** An expression, with the names that held where it was written. */
export interface Value {
  node: Node;
  scope: Scope;
  /** The cached result of `meaningOf`. */
  meaning?: string;
}

/** The latest binding comes first. A name without a value hides an outer one. */
export type Scope = { name: string; value?: Value; outer: Scope } | undefined;

export function lookUp(scope: Scope, name: string): Value | undefined {
  let at = scope;
  while (at && at.name !== name) at = at.outer;
  return at?.value;
}

/** The scope after a binding. Each name of `a, b := f()` gets the whole of the right side. */
export function bind(binding: Node, scope: Scope): Scope {
  const [target, value] = [binding.parts[0], bodyOf(binding)];
  if (!target || target.role === "member" || /subscript|index|array_access/.test(target.kind)) return scope;
  const names = within(target).filter(({ role }) => role === "name");
  const isKnown = value !== target && /^:?=$|=$/.test(binding.word) && !/[-+*/|&]=$/.test(binding.word);
  const isParallel = names.length > 1 && value.kind === "expression_list";
  return names.reduce<Scope>((outer, { word }, index) => {
    const node = (isParallel && value.parts[index]) || value;
    const meaning = names.length > 1 && !isParallel ? `${meaningOf({ node, scope })}#${index}` : undefined;
    return { name: word, value: isKnown ? { node, scope, meaning } : undefined, outer };
  }, scope);
}

/** A value built from others could double in length at each step, so a long one is represented by its name. */
const MAX_MEANING = 600;

/** The value's shape, with each known name replaced by what it stands for. */
export function meaningOf(value: Value): string {
  value.meaning ??= shapeOf(value.node, (name) => {
    const known = lookUp(value.scope, name);
    if (!known || known.node.role === "function") return undefined;
    const meaning = meaningOf(known);
    return meaning.length <= MAX_MEANING || isConstant(known.node) ? meaning : undefined;
  });
  return value.meaning;
}

/** Follows a name to the expression that it was given. */
export function resolved(value: Value): Value {
  const known = value.node.role === "name" ? lookUp(value.scope, value.node.word) : undefined;
  return known ? resolved(known) : value;
}

/** Whether it is written out in full, with no name and no call in it. */
export function isConstant(node: Node): boolean {
  if (isLiteral(node)) return !/^(?:`[^`]*\$\{|r?f["'][\s\S]*\{)/.test(node.source.text.slice(node.start, node.end));
  if (node.role === "name") return isLabel(node);
  return ["list", "record", "pair", "unary", "binary"].includes(node.role) && node.parts.every(isConstant);
}

export function numberIn(node: Node | undefined): number | undefined {
  if (node?.role === "unary" && node.word === "-") {
    const size = numberIn(node.parts[0]);
    return size === undefined ? undefined : -size;
  }
  const number = node?.role === "number" ? Number.parseFloat(node.word.replaceAll("_", "")) : Number.NaN;
  return Number.isNaN(number) || /^0[xob]/i.test(node?.word ?? "") ? undefined : number;
}

const COMPARISONS: Record<string, (left: number, right: number) => boolean> = {
  "<": (left, right) => left < right,
  "<=": (left, right) => left <= right,
  ">": (left, right) => left > right,
  ">=": (left, right) => left >= right,
};

/** Whether a condition is always true or always false. Undefined if that depends on the run. */
export function truthOf(node: Node): boolean | undefined {
  const [left, right] = node.parts;
  if (node.role === "constant") return node.word === "true";
  if (node.role === "number") return numberIn(node) !== 0;
  if (node.role === "string") return isConstant(node) ? node.word !== "" : undefined;
  if (node.role === "unary" && node.word === "!" && left) {
    const inner = truthOf(left);
    return inner === undefined ? undefined : !inner;
  }
  if (node.role !== "binary" || !left || !right) return undefined;
  if (node.word === "&&" || node.word === "||") {
    const [sides, decisive] = [[truthOf(left), truthOf(right)], node.word === "||"];
    return sides.includes(decisive) ? decisive : sides.includes(undefined) ? undefined : !decisive;
  }
  if (/^(?:[=!]==?|is|is not)$/.test(node.word)) {
    const isSame = shapeOf(left) === shapeOf(right);
    return isSame || (isLiteral(left) && isLiteral(right)) ? isSame !== /!|not/.test(node.word) : undefined;
  }
  const [a, b] = [numberIn(left), numberIn(right)];
  return a === undefined || b === undefined ? undefined : COMPARISONS[node.word]?.(a, b);
}

const KEEPS_ROWS =
  /^(?:iter|into_iter|iter_mut|enumerate|items|entries|values|keys|stream|cloned|copied|sorted|filter)$/;
const MAKES_LIST = /^(?:of|asList|listOf|newArrayList|emptyList|list|tuple)$/;

/** The rows of a table that is written out, under whatever name or iterator it is used. */
export function rowsOf(table: Value): Node[] | undefined {
  const { node, scope } = resolved(table);
  const rowsIn = (inner: Node | undefined) => inner && rowsOf({ node: inner, scope });
  if (node.role === "list" || node.role === "record") {
    return node.parts.flatMap((row) => (/spread|splat/.test(row.kind) && rowsIn(row.parts[0])) || row);
  }
  if (/^(?:composite_literal|array_creation_expression)$/.test(node.kind)) return rowsIn(bodyOf(node));
  if (/^(?:subscript|slice_expression|index_expression)$/.test(node.kind)) return slicedRows(node, rowsIn);
  if (node.kind === "range_expression") return /^0\.\.0$/.test(node.parts.map(wordOf).join("..")) ? [] : undefined;
  if (node.role !== "call") return undefined;
  const [name, args, owner] = [lastName(node), argumentsOf(node), chainOf(node).at(-2)?.node];
  if (name === "range") return numberIn(args.at(-1)) === 0 && args.length === 1 ? [] : undefined;
  if (name === "vec" || KEEPS_ROWS.test(name)) return rowsIn(name === "filter" ? owner : (args[0] ?? owner));
  if (MAKES_LIST.test(name)) return args.length === 1 ? (rowsIn(args[0]) ?? undefined) : args;
  if (name === "slice") return cut(rowsIn(owner), numberIn(args[0]), numberIn(args[1]));
  if (name === "take" || name === "limit") return cut(rowsIn(owner), 0, numberIn(args[0]));
  return name === "skip" ? cut(rowsIn(owner), numberIn(args[0]), undefined) : undefined;
}

const wordOf = ({ word }: Node) => word;

const cut = (rows: Node[] | undefined, from: number | undefined, to: number | undefined) =>
  to === 0 ? [] : rows?.slice(from, to);

function slicedRows(node: Node, rowsIn: (node: Node | undefined) => Node[] | undefined): Node[] | undefined {
  const slice = node.kind === "slice_expression" ? node : bodyOf(node);
  const colon = /^(\d):$/.exec(slice.word)?.[1];
  if (colon === undefined) return undefined;
  return cut(rowsIn(node.parts[0]), numberIn(slice.parts[Number(colon) - 1]), numberIn(slice.parts[Number(colon)]));
}

/** The strings and numbers that a value is made of, those behind its names included. */
export function literalsIn({ node, scope }: Value, seen = new Set<Value>()): string[] {
  return within(node).flatMap((each) => {
    if (each.role === "string" || each.role === "number") return [each.word];
    const known = each.role === "name" && !isLabel(each) ? lookUp(scope, each.word) : undefined;
    if (!known || seen.has(known)) return [];
    seen.add(known);
    return literalsIn(known, seen);
  });
}
