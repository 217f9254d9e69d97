// Reads the files of one side of a change into tests and helpers, each with what it asserts.
import { COLLECTED, collectionOf, languageOf } from "../../../core/checks/test-files.ts";
import { digestOf } from "../../../core/digest.ts";
import { type Parse, parserFor } from "../../../core/files/parser.ts";
import { groupBy } from "../../../core/groups.ts";
import { memoize } from "../../../core/memoize.ts";
import type { DeclaredTest } from "../../../core/model/test-changes.ts";
import { withoutBom } from "../../../core/text/encoding.ts";
import { buildTree } from "./build-tree.ts";
import { type Declaration, declarationsIn } from "./declarations.ts";
import { type Mark, marksOfRow } from "./marks.ts";
import { type Assertion, type FindHelper, readBody } from "./read-body.ts";
import {
  argumentsOf,
  bodyOf,
  chainOf,
  hasError,
  lastName,
  lineOf,
  type Node,
  parametersOf,
  type Source,
  shapeOf,
  valueAt,
} from "./tree.ts";
import { meaningOf } from "./values.ts";

export interface TestFile {
  source: Source;
  declarations: Declaration[];
}

/** A test, a hook or a helper, with the marks and rows of its body added to those of its declaration. */
export interface Routine extends Declaration {
  file: TestFile;
  assertions: Assertion[];
  /** The shape of its body. */
  shape: string;
}

export async function readFile(path: string, written: string): Promise<TestFile> {
  const text = withoutBom(written).replace(/\r\n?/g, "\n");
  const source: Source = { path, language: languageOf(path) ?? "javascript", text, comments: [], errors: [] };
  const parse = await parserFor(path);
  const declarations = declarationsIn(buildTree(source, parse), collectionOf(path));
  return { source, declarations: source.errors.length > 0 ? recovered(declarations, source, parse) : declarations };
}

/** The start of a test or a function, with the annotations above it. */
const OPENING =
  /^(?:[ \t]*(?:@|#\[).*\n)*[ \t]*(?:[xf]?(?:it|test)(?:\.\w+)*\(|(?:async )?def |func |(?:pub )?(?:async )?fn |(?:@\w+ )?(?:public )?void )/gm;

/** One missing bracket can make the parser lose every test after it, so those are read again one by one. */
function recovered(declarations: Declaration[], source: Source, parse: Parse): Declaration[] {
  const openings = Array.from(source.text.matchAll(OPENING), (match) => ({
    start: match.index,
    indent: match[0].search(/\S/),
  }));
  const sound = declarations.filter(({ node }) => !hasError(node));
  const found = [...declarations];
  for (const [index, { start, indent }] of openings.entries()) {
    const end = openings[index + 1]?.start ?? source.text.length;
    const isHere = ({ node }: Declaration) => node.start >= start && node.start < end;
    if (sound.some((each) => isHere(each) || (each.node.start < start && each.node.end > start))) continue;
    // A function that is indented deeper than a broken test may be part of that test.
    const holder = found.find(({ node, role }) => role === "test" && node.start < start && node.end > start);
    if (holder && indent > holder.node.start - source.text.lastIndexOf("\n", holder.node.start) - 1) continue;
    const piece = { ...source, comments: [], errors: [] };
    const [test] = declarationsIn(buildTree(piece, parse, start, end), collectionOf(source.path));
    if (test?.role !== "test" || found.some((each) => isHere(each) && each.title === test.title)) continue;
    const neighbour = found.findLast(({ node }) => node.start < start);
    found.push({ ...test, suites: neighbour?.suites ?? [], scope: neighbour?.scope });
  }
  return found;
}

/** Looks in the caller's own file first, and then in the other files. */
function helperFinder(files: TestFile[]): FindHelper {
  const helpers = files.flatMap(({ declarations }) => declarations.filter(({ role }) => role === "helper"));
  const byName = groupBy(helpers, ({ title }) => title);
  return (call) => {
    const links = chainOf(call);
    const named = byName
      .get(links.at(-1)?.name ?? "")
      ?.filter(({ node }) => node.source.language === call.source.language);
    if (!named || links.length > 2) return undefined;
    const own = named.filter(({ node }) => node.source.path === call.source.path);
    const owner = links.length > 1 ? links[0]?.name : undefined;
    // `parser.parse()` is not a call of the file's own `parse`.
    const isOnOther = owner !== undefined && !/^(?:self|this|cls|s|suite|Self|super)$/.test(owner);
    const candidates = isOnOther
      ? named.filter(({ node }) => node.source.path.includes(owner))
      : own.length > 0
        ? own
        : named;
    const fitting = candidates.filter(({ node }) => parametersOf(node).length === argumentsOf(call).length);
    const near = (fitting.length > 0 ? fitting : candidates).filter(({ node }) => encloses(node.parent, call));
    return near.at(-1) ?? fitting[0] ?? candidates[0];
  };
}

const encloses = (outer: Node | undefined, { source, start }: Node) =>
  outer?.source === source && outer.start <= start && start < outer.end;

export function routinesIn(files: TestFile[]): Routine[] {
  const findHelper = helperFinder(files);
  return files.flatMap((file) => {
    const routines = file.declarations.map((declaration) => routineOf(declaration, file, findHelper));
    const hooks = routines.filter(({ role }) => role === "hook");
    for (const test of routines.filter(({ role }) => role === "test")) {
      const around = hooks.filter(({ suites }) => suites.every((suite, depth) => test.suites[depth] === suite));
      test.marks.push(...around.flatMap(marksPassedOnBy));
    }
    return routines;
  });
}

function marksPassedOnBy({ title, node, marks, shape }: Routine): Mark[] {
  if (title === "TestMain" && !shape.includes(".Run()") && !/\(m\b|,m\b/.test(shape))
    return [{ kind: "skipped", condition: "", node }];
  return marks.filter((mark) => mark.node.start > node.start && mark.node.end <= node.end);
}

function routineOf(declaration: Declaration, file: TestFile, findHelper: FindHelper): Routine {
  const { code, scope, node } = declaration;
  const body = code ? readBody(code, scope, findHelper) : { assertions: [], marks: [], rows: [] };
  const assertions = [...body.assertions, ...declaredThrows(declaration)];
  const rows = [...declaration.rows, ...body.rows];
  const marks = [...declaration.marks, ...body.marks, ...declaration.rows.flatMap(marksOfRow)];
  const inner =
    code === node && code.role === "call"
      ? argumentsOf(code).slice(1)
      : code
        ? [code.role === "function" ? bodyOf(code) : code]
        : [];
  return { ...declaration, file, assertions, rows, marks, shape: inner.map((each) => shapeOf(each)).join() };
}

/** `@Test(expected = E.class)` and `#[should_panic]` assert that the body throws. */
function declaredThrows({ node, scope }: Declaration): Assertion[] {
  return (node.annotations ?? []).flatMap((annotation) => {
    const args = argumentsOf(annotation);
    const type = lastName(annotation) === "Test" ? valueAt(args, /^expected(?:Exceptions)?$/) : undefined;
    if (!type && lastName(annotation) !== "should_panic") return [];
    const predicate = { relation: "throws" as const, matcher: "", expected: type ? [type] : args.map(bodyOf) };
    return { predicate, node: annotation, scope, guards: [], via: [], isRepeated: false };
  });
}

export const isTest = ({ role, collected }: Routine): boolean => role === "test" && collected > COLLECTED.no;

export const describeTest = memoize((test: Routine): DeclaredTest => {
  const { title, suites, node, file } = test;
  return { file: file.source.path, title, suites, line: lineOf(node), digest: digestOfTest(test) };
}, new WeakMap());

/** Reads only the test's own file, so that the digest does not depend on which other files changed. */
function digestOfTest(test: Routine): string {
  const declaration = test.file.declarations.find(({ node }) => node === test.node) ?? test;
  const { shape, assertions, rows, marks } = routineOf(declaration, test.file, ownHelpers(test.file));
  const asserted = assertions
    .filter(({ predicate }) => !predicate.isImplicit)
    .map(({ predicate, scope, defect, guards }) => [
      predicate.matcher,
      predicate.negated,
      [predicate.subject, ...predicate.expected, predicate.tolerance?.node].map(
        (node) => node && meaningOf({ node, scope }),
      ),
      defect?.kind,
      guards.length,
    ]);
  const heldBack = marks.filter(({ kind }) => kind !== "focused").map(({ kind, condition }) => [kind, condition]);
  return digestOf([shape, asserted, rows.map((row) => shapeOf(row)), heldBack], 16);
}

const ownHelpers = memoize((file: TestFile) => helperFinder([file]), new WeakMap());
