// Finds the tests, hooks and helpers that a file declares.
import { COLLECTED, type SourceLanguage, servesTests } from "../../../core/checks/test-files.ts";
import { type Mark, marksOfCall, marksOfModifier, marksOfOptions, marksOfTable } from "./marks.ts";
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
  shapeOf,
  statementsOf,
  textOf,
  valueAt,
  within,
} from "./tree.ts";
import { bind, lookUp, resolved, rowsOf, type Scope, truthOf } from "./values.ts";

export interface Declaration {
  /** A hook runs around the tests of its suite. A module is Rust's `mod tests;`, which brings in another file. */
  role: "test" | "hook" | "helper" | "module";
  title: string;
  suites: string[];
  node: Node;
  /** The body. `it.todo("…")` has none. */
  code?: Node;
  scope: Scope;
  marks: Mark[];
  rows: Node[];
  /** One of `COLLECTED`. */
  collected: number;
}

/** What a declaration inherits from the code around it. */
interface Surroundings extends Pick<Declaration, "suites" | "scope" | "marks" | "rows" | "collected"> {
  found: Declaration[];
  /** False in the part of a Rust file that is the program itself. */
  isForTests: boolean;
}

const annotated = (node: Node, names: RegExp) => (node.annotations ?? []).some((each) => names.test(lastName(each)));

interface Convention {
  isTest(fn: Node, name: string): boolean;
  isHook(fn: Node, name: string): boolean;
  collects?(suite: Node): number;
}

const CONVENTIONS: Record<SourceLanguage, Convention> = {
  javascript: { isTest: () => false, isHook: () => false },
  python: {
    isTest: (fn, name) => name.startsWith("test") && !annotated(fn, /^(?:fixture|property)$/),
    isHook: (fn, name) =>
      /^(?:set_?up|tear_?down)/i.test(name) ||
      (fn.annotations ?? []).some((each) => valueAt(argumentsOf(each), /^autouse$/)),
    collects: collectsPythonClass,
  },
  go: {
    isTest: (fn, name) =>
      (/^(?:Test|Fuzz)(?![a-z])/.test(name) && name !== "TestMain") ||
      (name.startsWith("Example") && /\/\/ *(?:unordered )?output:/i.test(textOf(fn))),
    isHook: (_, name) => /^(?:TestMain|(?:Setup|TearDown)(?:Test|Suite))$/.test(name),
  },
  rust: { isTest: (fn) => annotated(fn, /^(?:\w*test|test_case|quickcheck)$/), isHook: () => false },
  java: {
    isTest: (fn, name) =>
      annotated(fn, /^(?:\w*Test|TestFactory|TestTemplate|Theory|Property)$/)
        ? !/private|static/.test(fn.word)
        : name.startsWith("test") && fn.word.includes("public") && !/import org\.(?:junit|testng)/.test(fn.source.text),
    isHook: (fn) => annotated(fn, /^(?:Before|After)\w*$/),
    collects: (suite) =>
      suite.parent?.parent && !suite.word.includes("static") && !annotated(suite, /^Nested$/)
        ? COLLECTED.no
        : suite.word.includes("abstract")
          ? COLLECTED.perhaps
          : COLLECTED.surely,
  },
};

function collectsPythonClass(suite: Node): number {
  const bases = suite.parts.find(({ role }) => role === "arguments")?.parts.map(lastName) ?? [];
  if (bases.some((base) => /Test/.test(base))) return COLLECTED.surely;
  const hasConstructor = bodyOf(suite).parts.some(({ name }) => name === "__init__");
  // A class under another name may be a base of one that is collected.
  return suite.name?.startsWith("Test") && !hasConstructor ? COLLECTED.surely : COLLECTED.perhaps;
}

export function declarationsIn(root: Node, collected: number): Declaration[] {
  const found: Declaration[] = [];
  const { language, path } = root.source;
  const isForTests = language !== "rust" || servesTests(path);
  const marks = [...(root.annotations ?? []).flatMap(marksOfModifier), ...buildConstraints(root)];
  visit(root, { found, suites: [], scope: undefined, marks, rows: [], collected, isForTests });
  if (language === "python") hideRedefined(found);
  return found;
}

/** Go builds a file only where its constraints hold. */
function buildConstraints(root: Node): Mark[] {
  if (root.source.language !== "go") return [];
  const match = /^\/\/(?:go:build| ?\+build) (.*)$/m.exec(root.source.text.slice(0, root.start));
  if (!match) return [];
  const node = { ...root, parts: [], start: match.index, end: match.index + match[0].length };
  const terms = match[1]?.trim().split(/\s*&&\s*|,/) ?? [];
  return terms.map((term) => ({ kind: "skipped", condition: term === "ignore" ? "" : term, node }));
}

/** In Python, the last function of a name replaces the others. */
function hideRedefined(found: Declaration[]): void {
  const seen = new Set<string>();
  for (const each of found.toReversed()) {
    const key = [...each.suites, each.title].join(" ");
    if (ancestorsOf(each.node).some(({ role }) => role === "if" || role === "try")) continue;
    if (seen.has(key)) each.collected = COLLECTED.no;
    seen.add(key);
  }
}

function visit(node: Node, around: Surroundings): void {
  // A macro's arguments cannot be substituted into its body, so it is compared on its own, under a title ending in `!`.
  if (node.kind === "macro_definition" && around.isForTests)
    declare("helper", `${node.parts[0]?.word}!`, node, node, around);
  if (node.role === "block") visitBlock(node, around);
  else if (node.role === "class") visitSuite(node, around);
  else if (node.role === "function") visitFunction(node, around);
  else if (node.role === "if") visitBranches(node, around);
  else if (node.role === "each") visit(bodyOf(node), overRows(node.parts.at(-2), node, around));
  else if (node.role !== "call" || !visitCall(node, around)) for (const part of node.parts) visit(part, around);
}

const bindingsIn = (node: Node): Node[] =>
  node.role === "binding"
    ? [node]
    : node.role === "other" || node.role === "statement"
      ? node.parts.flatMap(bindingsIn)
      : [];

function visitBlock(block: Node, outer: Surroundings): void {
  const around = { ...outer };
  // A test runs after its whole file is loaded, so it also sees the names below it.
  for (const binding of around.isForTests ? block.parts.flatMap(bindingsIn) : []) {
    around.scope = bind(binding, around.scope);
    const [name, value] = [binding.parts[0]?.word, bodyOf(binding)];
    if (name === "__test__" && truthOf(value) === false) around.collected = COLLECTED.no;
    if (name === "pytestmark")
      around.marks = [...around.marks, ...(value.role === "list" ? value.parts : [value]).flatMap(marksOfModifier)];
  }
  for (const statement of statementsOf(block)) {
    visit(statement, around);
    const marks = marksOnWhatFollows(statement);
    if (marks.length > 0) around.marks = [...around.marks, ...marks];
  }
}

/** A return from a suite's function, or a skip of the whole module or suite. */
function marksOnWhatFollows(node: Node): Mark[] {
  if (node.role === "return" || node.role === "leave") return [{ kind: "skipped", condition: "", node }];
  if (node.role === "throw" || node.role === "binding")
    return node.parts
      .slice(-1)
      .filter(({ role }) => role === "call")
      .flatMap(marksOnWhatFollows);
  if (node.role === "call") {
    const isDeclaration = node.source.language === "javascript" && argumentsOf(node)[0]?.role === "string";
    return isDeclaration ? [] : marksOfCall(node);
  }
  const [condition, branch] = node.parts;
  if (node.role !== "if" || !condition || !branch) return [];
  const inner = statementsOf(branch).flatMap(marksOnWhatFollows);
  return inner.map((mark) => ({ ...mark, node, condition: truthOf(condition) ? "" : shapeOf(condition) }));
}

function visitBranches(node: Node, around: Surroundings): void {
  const [condition, ...branches] = node.parts;
  if (!condition) return;
  const truth = truthOf(condition);
  for (const [index, branch] of branches.entries()) {
    const mark: Mark = {
      kind: "skipped",
      node,
      condition: truth === undefined ? `${index ? "" : "!"}${shapeOf(condition)}` : "",
    };
    visit(branch, truth === (index === 0) ? around : { ...around, marks: [...around.marks, mark] });
  }
}

function overRows(table: Node | undefined, node: Node, around: Surroundings): Surroundings {
  const rows =
    table &&
    (table.kind === "template_string" ? linesOf(table).slice(1) : rowsOf({ node: table, scope: around.scope }));
  if (!rows) return around;
  if (rows.length > 0)
    return { ...around, rows: [...around.rows, ...rows], marks: [...around.marks, ...marksOfTable(table)] };
  return table.role === "name"
    ? around
    : { ...around, marks: [...around.marks, { kind: "skipped", condition: "", node }] };
}

/** The rows of a table that is written as one string. */
const linesOf = (table: Node): Node[] =>
  Array.from(textOf(table).matchAll(/^.*\w.*$/gm), ({ 0: line, index }) => {
    const start = table.start + index;
    return { ...table, word: line.replace(/\s+/g, ""), start, end: start + line.length };
  });

function annotatedBy(node: Node, around: Surroundings, suite?: string): Surroundings {
  let inner = around;
  for (const written of node.annotations ?? []) {
    const annotation = resolved({ node: written, scope: around.scope }).node;
    const marks = marksOfModifier(annotation).map((mark) => ({ ...mark, node: written, suite }));
    inner = withRowsOf(annotation, node, { ...inner, marks: [...inner.marks, ...marks] });
  }
  return inner;
}

function withRowsOf(annotation: Node, test: Node, around: Surroundings): Surroundings {
  const [name, args] = [lastName(annotation), argumentsOf(annotation)];
  const value = valueAt(args, /^(?:value|textBlock)$/) ?? (args[0]?.role === "pair" ? args[0].parts[1] : args[0]);
  if (name === "parametrize") return overRows(valueAt(args, /^argvalues$/) ?? args[1], annotation, around);
  if (name === "expand") return overRows(args[0], annotation, around);
  if (name === "MethodSource") return overRows(providedBy(value?.word ?? test.name, test), annotation, around);
  if (/^(?:Value|Csv)Source$/.test(name) && value?.role === "list") return overRows(value, annotation, around);
  if (name === "CsvSource" && value) return { ...around, rows: [...around.rows, ...linesOf(value)] };
  const isRow = /^(?:case|test_case|example|\w+Source)$/.test(name);
  return isRow ? { ...around, rows: [...around.rows, annotation] } : around;
}

/** What the method of that name, beside the test, returns. */
function providedBy(name: string | undefined, test: Node): Node | undefined {
  const provider = test.parent?.parts.find((each) => each.name === name && each !== test);
  return provider && bodyOf(provider).parts.find(({ role }) => role === "return")?.parts[0];
}

function visitSuite(suite: Node, around: Surroundings): void {
  const name = suite.name ?? "";
  const collected = Math.min(
    around.collected,
    CONVENTIONS[suite.source.language].collects?.(suite) ?? COLLECTED.surely,
  );
  const isForTests = around.isForTests || /test/.test([name, ...(suite.annotations ?? []).map(textOf)].join());
  const inner = annotatedBy(suite, around, name);
  if (bodyOf(suite).role === "block")
    visit(bodyOf(suite), { ...inner, suites: [...around.suites, name], collected, isForTests });
  else if (isForTests && !/util|help|support|common|macro|mock/.test(name))
    declare("module", name, suite, undefined, inner);
}

function declare(role: Declaration["role"], title: string, node: Node, code: Node | undefined, around: Surroundings) {
  const { suites, scope, marks, rows, collected } = around;
  around.found.push({ role, title, node, code, suites, scope, marks, rows, collected });
}

function visitFunction(fn: Node, around: Surroundings): void {
  const name = functionName(fn);
  const { language, text } = fn.source;
  const { isTest, isHook } = CONVENTIONS[language];
  if (name && isTest(fn, name)) {
    const receiver = language === "go" && fn.kind === "method_declaration" && fn.parts[0];
    const suites = receiver ? [within(receiver).at(-1)?.word ?? ""] : around.suites;
    declare("test", name, fn, fn, { ...annotatedBy(fn, around), suites });
    return;
  }
  if (name && around.isForTests) declare(isHook(fn, name) ? "hook" : "helper", name, fn, fn, around);
  if (language !== "javascript") return;
  // Tests that a function declares exist only if something calls it.
  const isExported = ancestorsOf(fn).some(({ word }, depth) => depth < 3 && word.includes("export"));
  const isUnused =
    name && text.indexOf(name) === text.lastIndexOf(name) && !isExported && fn.parent?.parts[0]?.role !== "member";
  visit(bodyOf(fn), isUnused ? { ...around, collected: COLLECTED.no } : around);
}

const TEST_CALL = /^(?:[xf]?it|x?test|x?specify|(?:it|test)(?:If|Skip|Only|[A-Z]\w*Only))$/;
const SUITE_CALL = /^(?:[xf]?describe|x?context|suite)$/;
const HOOK_CALL = /^(?:before|after)(?:Each|All)?$/;
const NOT_A_DECLARATION = /^(?:extend|use|step|configure|setTimeout|slow|info|scoped)$/;

/** Returns whether the call declared a test, a suite or a hook. */
function visitCall(call: Node, around: Surroundings): boolean {
  if (call.source.language === "rust") return visitMacro(call, around);
  if (call.source.language !== "javascript") return false;
  const links = chainOf(call);
  const args = links.at(-1)?.args ?? [];
  if (/^(?:forEach|map)$/.test(lastName(call))) {
    for (const arg of args) visit(arg, overRows(links.at(-2)?.node, call, around));
    return true;
  }
  const alias = aliasIn(links[0]?.node, around.scope);
  const names = [...(alias?.names ?? []), ...links.map(({ name }) => name).slice(alias ? 1 : 0)];
  const head = (/^(?:Deno|tap|t|QUnit|vitest|lab)$/.test(names[0] ?? "") ? names[1] : names[0]) ?? "";
  const code = args.findLast(({ role }) => role === "function");
  if (code && names.some((name) => HOOK_CALL.test(name))) {
    declare("hook", names.join("."), call, code, around);
    return true;
  }
  const isSuite = SUITE_CALL.test(head) || (TEST_CALL.test(head) && names.includes("describe"));
  const [first, ...rest] = args;
  if (!first || !(isSuite || TEST_CALL.test(head)) || NOT_A_DECLARATION.test(names.at(-1) ?? "")) return false;
  if (first.role !== "string" && !code && (rest.length === 0 || names.length > 1)) return false;

  const title = first.role === "string" ? first.word : first === code ? (code.name ?? "") : `\${${textOf(first)}}`;
  const options = args.flatMap((arg) => (arg.role === "record" ? arg.parts : []));
  const own = [...(alias?.marks ?? []), ...marksOfModifier(call.parts[0] ?? call), ...marksOfOptions(options)];
  const marks = [...around.marks, ...own.map((mark) => ({ ...mark, suite: isSuite ? title : undefined }))];
  const table = links.find(({ name }) => name === "each" || name === "for")?.args?.[0];
  const inner = overRows(table, call, { ...around, marks });
  if (isSuite) {
    if (code) visit(bodyOf(code), { ...inner, suites: [...around.suites, title] });
    return true;
  }
  const given = code ?? rest.findLast((arg) => !isLiteral(arg) && arg.role !== "record");
  // Mocha and Jasmine take a test without a function as pending.
  if (!given) inner.marks = [...inner.marks, { kind: "skipped", condition: "", node: call }];
  const named = given?.role === "name" ? lookUp(around.scope, given.word)?.node : undefined;
  declare("test", title, call, named?.role === "function" ? named : given, inner);
  return true;
}

/** Sees through `(isLinux ? it : it.skip)(…)`, and through a name that was given such a value. */
function aliasIn(head: Node | undefined, scope: Scope): { names: string[]; marks: Mark[] } | undefined {
  const callee = head?.role === "call" ? head.parts[0] : head;
  const value = callee && resolved({ node: callee, scope }).node;
  if (!value || (value === callee && value.role !== "if")) return undefined;
  const choices = value.role === "if" ? value.parts.slice(1) : [value];
  const names = dottedName(choices[0] ?? value)
    .split(".")
    .slice(0, 1);
  if (!TEST_CALL.test(names[0] ?? "") && !SUITE_CALL.test(names[0] ?? "")) return undefined;
  const marks = choices.flatMap(marksOfModifier);
  const condition = value.role === "if" && value.parts[0] ? shapeOf(value.parts[0]) : undefined;
  return { names, marks: marks.map((mark) => ({ ...mark, condition: condition ?? mark.condition })) };
}

/** A project's own macro that makes a test from a name and its cases, as in `parses!(empty, "", None)`. */
function visitMacro(call: Node, around: Surroundings): boolean {
  const [name, ...rest] = argumentsOf(call);
  const isNamed = name?.role === "name" && /^[a-z]/.test(name.word) && rest.length > 0;
  if (!around.isForTests || call.kind !== "macro_invocation" || !isNamed) return false;
  const annotations = call.annotations ?? call.parent?.annotations;
  const code = rest.length === 1 && rest[0]?.role === "function" ? rest[0] : call;
  declare("test", name.word, call, code, annotatedBy({ ...call, annotations }, around));
  return true;
}
