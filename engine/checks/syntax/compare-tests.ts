// Compares the tests before and after a change, and reports what weakened them.
import { COLLECTED } from "../../../core/checks/test-files.ts";
import type { ChangedExpectation, TestChanges, Weakening } from "../../../core/model/test-changes.ts";
import { oneLine } from "../../../core/text/phrases.ts";
import { type Comparable, normalize } from "./comparable.ts";
import {
  type Alignment,
  align,
  canFail,
  conditionOf,
  type Gains,
  isMatchedIn,
  judge,
  type Loss,
  literalsOfRow,
  takeAlike,
} from "./compare-assertions.ts";
import { bare, factsIn } from "./facts.ts";
import { type Mark, newMarks } from "./marks.ts";
import { type Pairing, pairTests } from "./pair-tests.ts";
import { isFailure } from "./predicates.ts";
import { describeTest, isTest, type Routine, routinesIn, type TestFile } from "./read-tests.ts";
import { ancestorsOf, bodyOf, excerptOf, hasError, lastName, lineOf, type Node, textOf, within } from "./tree.ts";
import { resolved } from "./values.ts";

export function compareFiles(
  oldFiles: TestFile[],
  newFiles: TestFile[],
  isRetired: (name: string) => boolean,
): TestChanges {
  const [before, after] = [routinesIn(oldFiles), routinesIn(newFiles)];
  const pairing = pairTests(
    before.filter(isTest),
    after.filter(({ role }) => role === "test"),
    isRetired,
  );
  const tests = pairing.pairs.filter(([old, now]) => !isLeftOut(old, now)).map(([old, now]) => align(old, now));
  const support = pairSupport(before, after);
  const added = pairing.added.filter(isTest);
  const gains = gainsOf(
    [...tests, ...support.aligned.filter(({ after }) => after.role === "hook")],
    [...added, ...support.newHooks],
  );

  const changes: TestChanges = { weakenings: [], expectations: [], added: added.map(describeTest), altered: [] };
  // Helpers come first, so that a change to one is reported once and not for each test that calls it.
  const reported = new Set<Node>();
  for (const alignment of [...support.aligned, ...tests]) report(alignment, gains, reported, changes);
  for (const [old, now] of pairing.pairs) {
    if (isLeftOut(old, now)) changes.weakenings.push(finding("not-collected", now, now.node, { test: old.title }));
    const [was, is] = [describeTest(old), describeTest(now)];
    if (isTest(now) && JSON.stringify({ ...was, line: 0 }) !== JSON.stringify({ ...is, line: 0 }))
      changes.altered.push({ before: was, after: is });
  }
  changes.expectations.push(...pairing.rewrites.map(([old, now]) => sideBySide(old, now)));
  const receivers = [
    ...added,
    ...tests.filter(({ gained, gainedRows }) => gained.length + gainedRows.length > 0).map(({ after }) => after),
  ];
  const missing = pairing.gone.filter(
    (old) => old.code && !hasTwin(old, pairing) && !survives(old, gains, receivers, pairing),
  );
  changes.weakenings.push(
    ...missing.flatMap((old) => findingsForMissing(old, before, after, newFiles)),
    ...newlyFocused(before, after),
    ...lostModules(before, after, oldFiles),
  );
  return { ...changes, weakenings: distinct(changes.weakenings), expectations: distinct(changes.expectations) };
}

const distinct = <T>(items: T[]): T[] => [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];

function finding(
  kind: Weakening["kind"],
  { file, title }: Routine,
  node: Node,
  more: Partial<Weakening> = {},
): Weakening {
  return { kind, file: file.source.path, line: lineOf(node), test: title, ...more };
}

function isLeftOut(old: Routine, now: Routine): boolean {
  if (now.collected >= old.collected) return false;
  // Mocha runs every file in `test/`, so a move into that folder from beside the code needs no suffix.
  const inFolder = ({ file }: Routine) => /(?:^|\/)test\//.test(file.source.path);
  return now.collected === COLLECTED.no || now.file.source.language !== "javascript" || inFolder(old) || !inFolder(now);
}

function pairSupport(before: Routine[], after: Routine[]): { aligned: Alignment[]; newHooks: Routine[] } {
  const [old, now] = [before.filter(({ role }) => role !== "test"), after.filter(({ role }) => role !== "test")];
  const place = ({ file, suites, title }: Routine) => [file.source.path, ...suites, title].join("\n");
  const pairs = [...takeAlike(old, now, (each) => place(each) + each.shape), ...takeAlike(old, now, place)];
  pairs.push(
    ...takeAlike(old, now, ({ role, title, file }) =>
      role === "helper" && title.length > 8 ? title + file.source.language : undefined,
    ),
  );
  return { aligned: pairs.map(([was, is]) => align(was, is)), newHooks: now.filter(({ role }) => role === "hook") };
}

const runs = ({ marks }: Routine) => !marks.some(({ kind, condition }) => kind === "skipped" && condition === "");

function gainsOf(aligned: Alignment[], added: Routine[]): Gains {
  const [kept, fresh] = [aligned.filter(({ after }) => runs(after)), added.filter(runs)];
  const rowsOf = (rows: Node[], { assertions }: Routine) => {
    const asserts = rows.length > 0 ? assertions.map(normalize) : [];
    return rows.map((row) => ({ words: new Set(literalsOfRow(row)), asserts }));
  };
  return {
    asserts: [...kept.flatMap(({ gained }) => gained), ...fresh.flatMap(({ assertions }) => assertions.map(normalize))],
    rows: [
      ...kept.flatMap(({ gainedRows, after }) => rowsOf(gainedRows, after)),
      ...fresh.flatMap((test) => rowsOf(test.rows, test)),
    ],
  };
}

function report(alignment: Alignment, gains: Gains, reported: Set<Node>, changes: TestChanges): void {
  const { before, after } = alignment;
  const isHere = (node: Node) =>
    node.source.path === after.file.source.path && node.source.text === after.file.source.text;
  const placeOf = (...nodes: (Node | undefined)[]) => nodes.find((node) => node && isHere(node)) ?? after.node;
  const throwsBefore = alignment.lost.some(
    ({ predicate }) => predicate.relation === "throws" || predicate.implies === "is_err",
  );
  // A helper's own skips are found through the tests that call it.
  const oldMarks = [...before.marks, ...formerEarlyReturns(alignment)];
  for (const mark of after.role === "test" || after.role === "module" ? newMarks(oldMarks, after.marks) : []) {
    if (
      throwsBefore &&
      after.assertions.some(({ node, predicate }) => node === mark.node && predicate.relation === "throws")
    )
      continue;
    changes.weakenings.push(finding(mark.kind, after, placeOf(mark.node), { detail: excerptOf(mark.node) }));
  }
  if (!runs(after) && (runs(before) || !after.code)) return;

  const { losses, changed, changedRows } = judge(alignment, gains);
  const isUnreported = (old: Comparable | undefined) => !old || old.via.length === 0 || !reported.has(old.node);
  for (const loss of losses.filter((each) => isUnreported(each.old) && !isExplained(each, alignment))) {
    if (loss.old && after.role === "helper") reported.add(loss.old.node);
    const detail =
      loss.kind === "assertion-loosened" && !loss.old ? `row ${excerptOf(loss.node)}` : excerptOf(loss.node);
    changes.weakenings.push(finding(loss.kind, after, placeOf(loss.node, loss.now?.via[0]), { detail }));
  }
  const expectation = (node: Node, old: string, now: string): ChangedExpectation[] =>
    old === now
      ? []
      : [{ file: after.file.source.path, line: lineOf(node), test: after.title, before: old, after: now }];
  for (const [old, now] of changed.filter(([old]) => isUnreported(old))) {
    if (after.role === "helper") reported.add(old.node);
    changes.expectations.push(...expectation(placeOf(now.via[0], now.node), ...shown(old, now)));
  }
  for (const [old, now] of changedRows)
    changes.expectations.push(...expectation(placeOf(now), ...excerpts(textOf(old), textOf(now))));
}

/** An early return that guarded the whole test was already a skip, so turning it into a real one is no finding. */
function formerEarlyReturns({ before, after }: Alignment): Mark[] {
  const guardsOf = ({ assertions }: Routine) => {
    const explicit = assertions.filter(({ predicate }) => !predicate.isImplicit);
    return (explicit[0]?.guards ?? []).filter((guard) => explicit.every(({ guards }) => guards.includes(guard)));
  };

  const kept = guardsOf(after).map(conditionOf);
  return guardsOf(before)
    .map((node): Mark => ({ kind: "skipped", condition: conditionOf(node), node }))
    .filter(({ condition }) => !kept.includes(condition) && after.marks.some((mark) => mark.condition === condition));
}

const handlersIn = ({ node }: Routine) => within(node).filter(({ role }) => role === "catch");

const isQuiet = (handler: Node) => !within(handler).some(isFailure);

const callsOf = (call: Node, { shape }: Routine) => shape.split(`${lastName(call)}(`).length - 1;

function isExplained({ kind, old }: Loss, { before, after }: Alignment): boolean {
  if (kind !== "assertion-dropped" || !old) return false;
  const call = old.via[0];
  // If the helper is still called, its own comparison reports what it lost.
  if (call) return callsOf(call, after) >= callsOf(call, before);
  // An error that nothing catches fails the test just as `catch { fail() }` did.
  const isInHandler = old.predicate.relation === "fails" && ancestorsOf(old.node).some(({ role }) => role === "catch");
  if (isInHandler && handlersIn(after).length < handlersIn(before).length) {
    if (handlersIn(after).filter(isQuiet).length <= handlersIn(before).filter(isQuiet).length) return true;
  }
  // Go checks the error of every step, so a step that is no longer needed takes its check with it.
  const step =
    old.predicate.subject?.word === "err"
      ? resolved({ node: old.predicate.subject, scope: old.scope }).node
      : undefined;
  if (step?.role === "call" && old.expected.join() === "null" && !old.predicate.negated) {
    if (callsOf(step, after) < callsOf(step, before)) return true;
  }
  // After a syntax error, the parser may have missed an assertion that the file still has.
  const timesIn = ({ file }: Routine) => file.source.text.split(textOf(old.node)).length;
  return hasError(after.node) && timesIn(after) >= timesIn(before);
}

/** The two expected values to show or, if more than the value changed, the two whole assertions. */
function shown(old: Comparable, now: Comparable): [string, string] {
  const isSamePredicate =
    old.predicate.relation === now.predicate.relation &&
    Boolean(old.predicate.negated) === Boolean(now.predicate.negated);
  const hasValues = old.predicate.expected.length > 0 && now.predicate.expected.length > 0;
  const text = ({ predicate, scope, node }: Comparable) =>
    isSamePredicate && hasValues
      ? predicate.expected.map((each) => textOf(resolved({ node: each, scope }).node)).join(", ")
      : textOf(node);
  return excerpts(text(old), text(now));
}

/** Cuts two long texts to the place where they start to differ. */
function excerpts(old: string, now: string): [string, string] {
  const [was, is] = [oneLine(old, old.length + 1), oneLine(now, now.length + 1)];
  let same = 0;
  while (same < was.length && was[same] === is[same]) same++;
  const cut = (text: string) => oneLine(same > 120 ? `…${text.slice(same - 40)}` : text);
  return [cut(was), cut(is)];
}

/** Shows both bodies from their first difference, since only a person can be sure that they are the same test. */
function sideBySide(old: Routine, now: Routine): ChangedExpectation {
  const linesOf = ({ code, node }: Routine) =>
    textOf(bodyOf(code ?? node))
      .split("\n")
      .map((line) => line.trim());
  const [was, is] = [linesOf(old), linesOf(now)];
  const firstDifference = was.findIndex((line, index) => line !== is[index]);
  const text = ({ title }: Routine, lines: string[]) =>
    oneLine(`${oneLine(title, 36)}: ${lines.slice(Math.max(0, firstDifference)).join(" ")}`);
  return {
    file: now.file.source.path,
    line: lineOf(now.node),
    test: now.title,
    before: text(old, was),
    after: text(now, is),
  };
}

/** Whether the removed test was an exact copy of one that stays, so that nothing is lost with it. */
function hasTwin(old: Routine, { pairs }: Pairing): boolean {
  const { file, suites, title, digest } = describeTest(old);
  return pairs.some(
    ([twin]) =>
      twin.title === title &&
      twin.file.source.path === file &&
      twin.suites.join("\n") === suites.join("\n") &&
      describeTest(twin).digest === digest,
  );
}

/** Whether a test without a single successor was split, merged into another, or made a row of a table. */
function survives(old: Routine, gains: Gains, receivers: Routine[], pairing: Pairing): boolean {
  const asserts = old.assertions.map(normalize).filter(canFail);
  const wanted = pairing.factsOf(old).map(bare);
  const inTable = (test: Routine) => {
    const found = new Set([...factsIn(test).given, ...factsIn(test).expected].map(bare));
    const cells = new Set(test.rows.flatMap(literalsOfRow).map((word) => `=${word}`));
    const hasFacts =
      wanted.some((fact) => cells.has(fact)) && wanted.every((fact) => found.has(fact) || cells.has(fact));
    return hasFacts && asserts.every((assertion) => isMatchedIn(test.assertions.map(normalize), assertion));
  };
  if (receivers.some((test) => test.rows.length > 0 && runs(test) && inTable(test))) return true;
  // A new test whose set-up appears in no deleted test is about something else, so it does not count.
  const holders = receivers.filter(
    (test) => !pairing.added.includes(test) || [...factsIn(test).setUp].every(pairing.wasInGone),
  );
  const nodes = new Set(holders.flatMap(({ assertions }) => assertions.map(({ node }) => node)));
  const isHeld = ({ key }: Comparable) =>
    gains.asserts.some((now) => now.key === key && canFail(now) && nodes.has(now.node));
  if (asserts.length === 0 || !asserts.every(isHeld)) return false;
  const found = new Set(holders.flatMap((test) => [...factsIn(test).given, ...factsIn(test).expected].map(bare)));
  return wanted.every((fact) => found.has(fact));
}

function findingsForMissing(old: Routine, before: Routine[], after: Routine[], files: TestFile[]): Weakening[] {
  const { path, comments } = old.file.source;
  const isOld = ({ title, shape }: Routine) =>
    before.some((each) => each.role !== "test" && each.title === title && each.shape === shape);
  const demoted = after.find((now) => now.role !== "test" && now.shape === old.shape && !isOld(now));
  if (demoted) return [finding("not-collected", demoted, demoted.node, { test: old.title })];
  const source = files.find((file) => file.source.path === path)?.source;
  const opening =
    textOf(old.node)
      .split("\n")
      .find((line) => line.includes(old.title))
      ?.trim() ?? old.title;
  const timesIn = (text: string) => text.split(opening).length;
  if (!source) return [finding("removed", old, old.node)];
  const [inComments, wasInComments] = [timesIn(source.comments.join("\n")), timesIn(comments.join("\n"))];
  const isStillWritten = timesIn(source.text) >= timesIn(old.file.source.text);
  if (inComments <= wasInComments && !isStillWritten) return [finding("removed", old, old.node)];
  // After a new syntax error, the parser may have missed a test that the file still has.
  if (inComments <= wasInComments && source.errors.length > old.file.source.errors.length) return [];
  return [
    { ...finding("not-collected", old, old.node), line: lineOf({ source, start: source.text.indexOf(opening) }) },
  ];
}

/** A focus keeps every other test from running, so it is a finding on a new test too. */
function newlyFocused(before: Routine[], after: Routine[]): Weakening[] {
  const focusIn = (tests: Routine[]) =>
    distinct(
      tests
        .filter(isTest)
        .flatMap((test) =>
          test.marks
            .filter(({ kind }) => kind === "focused")
            .map(({ node, suite }) =>
              finding("focused", test, node, { test: suite ?? test.title, detail: excerptOf(node) }),
            ),
        ),
    );
  const now = focusIn(after);
  takeAlike(focusIn(before), now, ({ test }) => test);
  return now;
}

/** Rust does not compile a test file whose `mod` line is gone. A file that changed too is compared anyway. */
function lostModules(before: Routine[], after: Routine[], changed: TestFile[]): Weakening[] {
  const modulesIn = (routines: Routine[]) => routines.filter(({ role }) => role === "module");
  const lost = modulesIn(before);
  takeAlike(lost, modulesIn(after), ({ title }) => title);
  const isChanged = ({ title }: Routine) =>
    changed.some(({ source }) => source.path.endsWith(`/${title}.rs`) || source.path.includes(`/${title}/`));
  return lost
    .filter((each) => !isChanged(each))
    .map((each) => finding("not-collected", each, each.node, { detail: excerptOf(each.node) }));
}
