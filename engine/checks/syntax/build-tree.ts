// Converts a grammar's own syntax tree into the shape that all languages share.
import type { SgNode } from "@ast-grep/napi";
import type { Parse } from "../../../core/files/parser.ts";
import { bodyOf, type Node, type Role, type Source } from "./tree.ts";

/** Below this depth code is kept as text, so that generated code cannot overflow the stack. */
const MAX_DEPTH = 400;

interface Cursor {
  source: Source;
  parse: Parse;
  /** The read position. Asking the parser for each node's offset would double the time, so it is tracked here. */
  at: number;
}

/** The tree of the source's text from `start` to `end`. */
export function buildTree(source: Source, parse: Parse, start = 0, end = source.text.length): Node {
  const cursor = { source, parse, at: start };
  const root = convert(parse(source.text.slice(start, end)), cursor, 0);
  const tree: Node =
    typeof root === "object" ? root : { role: "block", kind: "", word: "", parts: [], source, start, end };
  adopt(tree);
  return tree;
}

function adopt(node: Node): void {
  for (const part of node.annotations ? [...node.annotations, ...node.parts] : node.parts) {
    part.parent = node;
    adopt(part);
  }
}

function readPast(cursor: Cursor, text: string): number {
  const start = Math.max(cursor.source.text.indexOf(text, cursor.at), cursor.at);
  cursor.at = start + text.length;
  return start;
}

/** Returns a node, or just the text for a token such as an operator. */
function convert(raw: SgNode, cursor: Cursor, depth: number, kind = String(raw.kind())): Node | string {
  const { source } = cursor;
  // Half of all nodes are punctuation, and each question to the parser is a costly call of native code.
  if (PUNCTUATION.has(kind) && source.text.startsWith(kind, cursor.at)) {
    cursor.at += kind.length;
    return kind;
  }
  const role = ROLES.get(kind) ?? "other";
  const isAtom = role === "name" || role === "string" || role === "number" || role === "constant";
  const isSkipped = COMMENTS.has(kind) || IGNORED.has(kind);
  const children = isAtom || isSkipped || PUNCTUATION.has(kind) || depth > MAX_DEPTH ? [] : raw.children();
  if (kind === "ERROR") source.errors.push(cursor.at);
  if (children.length === 0) {
    const text = raw.text();
    const start = readPast(cursor, text);
    if (text === "" && role !== "block") source.errors.push(start);
    if (COMMENTS.has(kind)) source.comments.push(text);
    if (isSkipped || (!isAtom && (text === kind || text === ""))) return isSkipped ? "" : text;
    const word = role === "string" ? contentOf(kind, text) : (role !== "name" && SPELLINGS.get(text)) || text;
    return kind === "jsx_text" && !word ? "" : { role, kind, word, parts: [], source, start, end: cursor.at };
  }

  const node: Node = { role, kind, word: "", parts: [], source, start: -1, end: 0 };
  let pending: Node[] = [];
  for (const child of children) {
    const childKind = String(child.kind());
    const isMacroInput = childKind === "token_tree" && /^(?:macro_invocation|macro_rule|attribute)$/.test(kind);
    const code = isMacroInput ? asCode(child, cursor.parse) : undefined;
    const part = code ? convert(code, cursor, depth + 1) : convert(child, cursor, depth + 1, childKind);
    if (typeof part === "string") {
      if (node.start < 0 && part) node.start = cursor.at - part.length;
      // The place of a colon tells `a[1:]` from `a[:1]`.
      if (part === ":" && kind.startsWith("slice")) node.word += `${node.parts.length}:`;
      else if (!PUNCTUATION.has(part) && part.trim()) node.word += SPELLINGS.get(part) ?? part;
      continue;
    }
    if (node.start < 0) node.start = part.start;
    if (childKind === "attribute_item") pending.push(part);
    else if (childKind === "inner_attribute_item") node.annotations = [...(node.annotations ?? []), part];
    else if (part.kind === "modifiers") Object.assign(node, { annotations: part.parts, word: part.word });
    else if (FLATTENED.has(part.kind)) {
      node.parts = node.parts.concat(part.parts);
      if (part.kind === "range_clause") node.role = "each";
    } else if (/^(?:is not|not in)$/.test(part.kind)) node.word += part.kind;
    else if (!isDocstring(part)) {
      if (pending.length > 0) part.annotations = [...pending, ...(part.annotations ?? [])];
      pending = [];
      node.parts.push(part);
    }
  }
  if (node.start < 0) node.start = cursor.at;
  node.end = cursor.at;
  if (role === "function" || role === "class") node.name = raw.field("name")?.text();
  return normalized(node);
}

const isDocstring = ({ role, parts }: Node) => role === "statement" && parts[0]?.role === "string";

function contentOf(kind: string, text: string): string {
  if (kind === "regex") return text;
  if (kind === "jsx_text") return text.replace(/\s+/g, " ").trim();
  const content = /^[a-zA-Z]*(#*)("""|'''|["'`])([\s\S]*)\2\1$/.exec(text)?.[3] ?? text;
  return content.replace(/\\(["'`])/g, "$1");
}

/** Rust's grammar leaves a macro's input as tokens. It is usually ordinary code, so it is parsed again as that. */
function asCode(tokens: SgNode, parse: Parse): SgNode | undefined {
  const text = tokens.text();
  const isCall = text.startsWith("(");
  const root = parse(`fn f(){${isCall ? "f" : ""}${text};}`);
  if (root.find({ rule: { kind: "ERROR" } })) return undefined;
  const expression = root.child(0)?.field("body")?.child(1)?.child(0);
  const code = isCall ? expression?.field("arguments") : expression;
  return code?.text() === text ? code : undefined;
}

function grouped(role: Role, parts: Node[], like: Node): Node {
  const [start, end] = [parts[0]?.start ?? like.start, parts.at(-1)?.end ?? like.end];
  return { role, kind: role, word: "", parts, source: like.source, start, end };
}

/** Reorders a node's parts into the order that `Role` documents, where its grammar differs. */
function normalized(node: Node): Node {
  const { kind, role, parts, source } = node;
  const [first, second, third] = parts;
  if (!first) return node;
  if (WRAPPERS.has(kind) || (WRAPPERS_OF_ONE.has(kind) && !second)) return first;
  if (kind === "decorated_definition") return { ...bodyOf(node), annotations: parts.slice(0, -1) };
  if (kind === "attribute" && source.language === "rust") return second ? { ...node, role: "call" } : first;
  if (kind === "method_invocation" && third) {
    return { ...node, parts: [grouped("member", parts.slice(0, -1), node), bodyOf(node)] };
  }
  // TypeScript's grammar reads `await f<T>()` as a call of `await f`.
  if (role === "call" && first.role === "await" && first.start === node.start) {
    return { ...first, end: node.end, parts: [{ ...node, parts: [...first.parts, ...parts.slice(1)] }] };
  }
  if (role === "pair" && first.role === "string" && source.language === "javascript") first.role = "name";
  if (role === "function" && !node.name && second && first.role === "name") {
    return { ...node, parts: parts.with(0, grouped("parameters", [first], node)) };
  }
  if (role === "class") node.annotations = [...(node.annotations ?? []), ...(bodyOf(node).annotations ?? [])];
  if (kind === "for_statement" && source.language === "python") {
    return { ...node, role: "each", parts: parts.slice(0, 3) };
  }
  return role === "if" ? normalizedIf(node) : node;
}

function normalizedIf(node: Node): Node {
  const [first, second, third, ...more] = node.parts;
  if (!first || !second || !third) return node;
  if (node.kind === "conditional_expression") return { ...node, parts: [second, first, third] };
  if (node.source.language === "go" && second.role !== "block") {
    return grouped("block", [first, { ...node, parts: node.parts.slice(1) }], node);
  }
  if (more.length === 0) return node;
  return { ...node, parts: [first, second, normalizedIf({ ...third, parts: [...third.parts, ...more] })] };
}

// The node kinds by which each grammar names the constructs that the languages share.

const KINDS: Record<Exclude<Role, "other">, string> = {
  name: `identifier property_identifier shorthand_property_identifier shorthand_property_identifier_pattern
    private_property_identifier field_identifier package_identifier type_identifier this self super crate _`,
  string: `string template_string regex interpreted_string_literal raw_string_literal rune_literal string_literal
    char_literal character_literal jsx_text`,
  number: `number integer float int_literal float_literal integer_literal decimal_integer_literal hex_integer_literal
    decimal_floating_point_literal`,
  constant: "true false null undefined none nil null_literal boolean_literal",
  list: `array list tuple set expression_list pattern_list literal_value array_expression tuple_expression
    array_initializer element_value_array_initializer`,
  record: "object dictionary field_initializer_list",
  pair: "pair keyword_argument keyed_element element_value_pair field_initializer",
  member: "member_expression attribute selector_expression field_expression scoped_identifier field_access",
  call: "call_expression call macro_invocation method_invocation annotation",
  arguments: "arguments argument_list annotation_argument_list",
  binary: "binary_expression comparison_operator boolean_operator binary_operator instanceof_expression",
  unary: "unary_expression not_operator unary_operator",
  await: "await_expression await",
  function: `arrow_function function_expression function_declaration generator_function method_definition
    generator_function_declaration function_definition lambda method_declaration func_literal function_item
    closure_expression lambda_expression`,
  parameters: "formal_parameters parameters lambda_parameters parameter_list closure_parameters inferred_parameters",
  class: "class_definition class_declaration mod_item",
  block: "program module source_file statement_block block declaration_list class_body statement_list",
  statement: "expression_statement",
  binding: `variable_declarator assignment_expression assignment short_var_declaration assignment_statement var_spec
    const_spec let_declaration const_item static_item`,
  if: "if_statement if_expression elif_clause ternary_expression conditional_expression",
  each: "for_in_statement enhanced_for_statement for_expression",
  while: "for_statement while_statement while_expression",
  try: "try_statement try_with_resources_statement",
  catch: "catch_clause except_clause",
  with: "with_statement",
  return: "return_statement return_expression",
  leave: "continue_statement break_statement continue_expression break_expression",
  throw: "throw_statement raise_statement",
  assert: "assert_statement",
};

const wordsIn = (text: string) => text.split(/\s+/);

const ROLES = new Map(
  Object.entries(KINDS).flatMap(([role, kinds]) => wordsIn(kinds).map((kind) => [kind, role as Role] as const)),
);

const COMMENTS = new Set(wordsIn("comment line_comment block_comment"));

/** These have no bearing on what a test does. */
const IGNORED = new Set(
  wordsIn(`type_annotation type_arguments type_parameters optional_chain mutable_specifier empty_statement
    visibility_modifier throws line_continuation pass_statement`),
);

/** Each of these nodes is replaced by its first part. */
const WRAPPERS = new Set(
  wordsIn(`parenthesized_expression as_expression satisfies_expression non_null_expression generic_function
    literal_element else_clause reference_expression with_item decorator attribute_item inner_attribute_item
    marker_annotation`),
);

/** These nodes are replaced by their part if they have only one. */
const WRAPPERS_OF_ONE = new Set(wordsIn("expression_list required_parameter lexical_declaration"));

/** The parts of these nodes are moved up into the parent. */
const FLATTENED = new Set(wordsIn("statement_list range_clause for_clause with_clause"));

/** Tokens that a formatter may add or take away, or that the tree's shape already tells. */
const PUNCTUATION = new Set(wordsIn("( ) [ ] { } , ; : . :: => -> const let var function final"));

/** One spelling for operators and constants that mean the same. */
const SPELLINGS = new Map(
  Object.entries({ and: "&&", or: "||", not: "!", True: "true", False: "false", None: "null", nil: "null" }),
);
