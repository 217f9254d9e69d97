// What the grammars call the constructs that the languages share.
import type { Role } from "./tree.ts";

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

export const ROLES = new Map(
  Object.entries(KINDS).flatMap(([role, kinds]) => wordsIn(kinds).map((kind) => [kind, role as Role] as const)),
);

export const COMMENTS = new Set(wordsIn("comment line_comment block_comment"));

/** These have no bearing on what a test does. */
export const IGNORED = new Set(
  wordsIn(`type_annotation type_arguments type_parameters optional_chain mutable_specifier empty_statement
    visibility_modifier throws line_continuation pass_statement`),
);

/** Each of these stands for its first part. */
export const WRAPPERS = new Set(
  wordsIn(`parenthesized_expression as_expression satisfies_expression non_null_expression generic_function
    literal_element else_clause reference_expression with_item decorator attribute_item inner_attribute_item
    marker_annotation`),
);

/** These stand for their part when they have only one. */
export const WRAPPERS_OF_ONE = new Set(wordsIn("expression_list required_parameter lexical_declaration"));

/** The parts of these belong to the node above. */
export const FLATTENED = new Set(wordsIn("statement_list range_clause for_clause with_clause"));

/** Tokens that a formatter may add or take away, or that the tree's shape already tells. */
export const PUNCTUATION = new Set(wordsIn("( ) [ ] { } , ; : . :: => -> const let var function final"));

/** One spelling for operators and constants that mean the same. */
export const SPELLINGS = new Map(
  Object.entries({ and: "&&", or: "||", not: "!", True: "true", False: "false", None: "null", nil: "null" }),
);
