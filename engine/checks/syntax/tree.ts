// One shape of syntax tree for every language, and the questions that the other files ask of it.
import type { SourceLanguage } from "../../../core/checks/test-files.ts";
import { oneLine } from "../../../core/text/phrases.ts";

/** What a node is for. The comments give the order of its `parts`. */
export type Role =
  | "name"
  | "string"
  | "number"
  | "constant"
  | "list"
  | "record"
  | "pair" // key, value
  | "member" // owner, name
  | "call" // callee, arguments
  | "arguments"
  | "binary" // left, right
  | "unary"
  | "await"
  | "function" // …, body
  | "parameters"
  | "class" // …, body
  | "block"
  | "statement"
  | "binding" // target, …, value
  | "if" // condition, then, else
  | "each" // …, what it runs over, body
  | "while" // …, body
  | "try" // body, handlers
  | "catch" // …, body
  | "with" // contexts, body
  | "return"
  | "leave"
  | "throw"
  | "assert"
  | "other";

export interface Source {
  path: string;
  language: SourceLanguage;
  text: string;
  comments: string[];
  /** Where the parser met something that it could not read. */
  errors: number[];
  lineStarts?: number[];
}

export interface Node {
  role: Role;
  /** The grammar's own name for the node. */
  kind: string;
  /** A leaf's value, or else the node's operators and keywords. */
  word: string;
  parts: Node[];
  /** The name of a function or a class. */
  name?: string;
  /** Decorators, annotations and attributes, each as a name or a call. */
  annotations?: Node[];
  parent?: Node;
  source: Source;
  start: number;
  end: number;
  /** The cached result of `shapeOf`. */
  shape?: string;
}

export const textOf = (node: Node): string => node.source.text.slice(node.start, node.end);

export const excerptOf = (node: Node): string => oneLine(textOf(node), 160);

export function lineOf({ source, start }: Pick<Node, "source" | "start">): number {
  source.lineStarts ??= [0, ...Array.from(source.text.matchAll(/\n/g), ({ index }) => index + 1)];
  let [low, high] = [0, source.lineStarts.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if ((source.lineStarts[middle] ?? 0) <= start) low = middle;
    else high = middle;
  }
  return low + 1;
}

export const hasError = ({ source, start, end }: Node): boolean => source.errors.some((at) => at >= start && at <= end);

/** The node and all below it, in the source's order. */
export function within(node: Node, found: Node[] = []): Node[] {
  for (const annotation of node.annotations ?? []) within(annotation, found);
  found.push(node);
  for (const part of node.parts) within(part, found);
  return found;
}

export function ancestorsOf(node: Node): Node[] {
  const found: Node[] = [];
  for (let at = node.parent; at; at = at.parent) found.push(at);
  return found;
}

export const bodyOf = (node: Node): Node => node.parts.at(-1) ?? node;

export const statementsOf = (node: Node): Node[] =>
  (node.role === "block" ? node.parts : [node]).map((each) => (each.role === "statement" && each.parts[0]) || each);

/** The code without its layout, comments and kind of quotes. `meaningOf` may stand in for a name. */
export function shapeOf(node: Node, meaningOf?: (name: string) => string | undefined): string {
  if (!meaningOf && node.shape) return node.shape;
  if (node.role === "string") return JSON.stringify(node.word);
  if (node.role === "name") return (isLabel(node) ? undefined : meaningOf?.(node.word)) ?? node.word;
  const shape = joinShapes(
    node,
    (node.annotations?.concat(node.parts) ?? node.parts).map((part) => shapeOf(part, meaningOf)),
  );
  if (!meaningOf) node.shape = shape;
  return shape;
}

function joinShapes({ role, kind, word }: Node, parts: string[]): string {
  if (role === "member") return parts.join(".");
  if (role === "call") return parts.join("");
  if (role === "arguments") return `(${parts})`;
  if (role === "number" || role === "constant") return word;
  // Braces around one statement are a matter of layout.
  if ((role === "block" || role === "statement") && parts.length === 1) return parts[0] ?? "";
  return `${role === "other" ? kind : role} ${word}<${parts}>`;
}

/** A property's name or a key, which no variable stands behind. */
export const isLabel = (node: Node): boolean =>
  (node.parent?.role === "member" && node.parent.parts[0] !== node) ||
  (node.parent?.role === "pair" && node.parent.parts[0] === node);

export const isLiteral = ({ role }: Node): boolean => role === "string" || role === "number" || role === "constant";

/** One step of `expect(a).not.toBe(b)`. `node` is the whole expression up to and including it. */
export interface Link {
  name: string;
  args?: Node[];
  node: Node;
}

/** Splits an expression into links. A link without a name, such as a leading literal, gets the empty name. */
export function chainOf(node: Node): Link[] {
  const [first, second] = node.parts;
  if (node.role === "member" && first && second) return [...chainOf(first), { name: second.word, node }];
  if (node.role !== "call" || !first) return [{ name: node.role === "name" ? node.word : "", node }];
  const links = chainOf(first);
  const args = second?.role === "arguments" ? second.parts : second ? [second] : [];
  const last = links.at(-1);
  return last && !last.args ? links.with(-1, { name: last.name, args, node }) : [...links, { name: "", args, node }];
}

export const dottedName = (node: Node): string =>
  chainOf(node)
    .map(({ name }) => name)
    .join(".");

export const lastName = (node: Node): string => chainOf(node).at(-1)?.name ?? "";

export const argumentsOf = (node: Node): Node[] => chainOf(node).at(-1)?.args ?? [];

/** The value of a keyword argument, or of a record's key. */
export const valueAt = (nodes: Node[], key: RegExp): Node | undefined =>
  nodes.find(({ role, parts }) => role === "pair" && key.test(parts[0]?.word ?? ""))?.parts[1];

export function parametersOf(fn: Node): string[] {
  const lists = fn.parts.filter(({ role }) => role === "parameters");
  // A Go method lists its receiver first.
  const list = lists[fn.source.language === "go" && fn.kind === "method_declaration" ? 1 : 0];
  return (list?.parts ?? [])
    .flatMap((each) => {
      const names = (each.role === "name" ? [each] : each.parts).filter(({ kind }) => kind === "identifier");
      return fn.source.language === "go" ? names.map(({ word }) => word) : [names[0]?.word ?? ""];
    })
    .filter((name) => name !== "self" && name !== "cls");
}

/** The name by which a function can be called: its own, or that of the variable that holds it. */
export function functionName(fn: Node): string | undefined {
  const target = fn.parent?.role === "binding" ? fn.parent.parts[0] : undefined;
  return target && target !== fn ? lastName(target) || undefined : fn.name;
}
