// Reads the JUnit XML or TAP files that the project's config names.
import { relative, resolve, sep } from "node:path";
import picomatch from "picomatch/posix";
import { SUITE_SEPARATOR, type TestResult } from "../../../core/model/results.ts";
import { type JUnitCase, parseJUnit } from "./junit.ts";
import { piecesOf, type Reading } from "./reading.ts";
import { parseTap } from "./tap.ts";
import { filesIn, type Tree } from "./tree.ts";

/** The files that match, whether this run wrote them or not. */
function reportFiles(glob: string, cwd: string): string[] {
  const { base, glob: rest } = picomatch.scan(glob);
  if (!rest) return filesIn(resolve(cwd, glob, ".."), () => true).filter((file) => file === resolve(cwd, glob));
  const [folder, matches] = [resolve(cwd, base), picomatch(rest, { dot: true })];
  const all = filesIn(folder, (name) => name === "node_modules" || name === ".git");
  return all.filter((file) => matches(relative(folder, file).split(sep).join("/")));
}

export function readNamedReport(glob: string, cwd: string, tree: Tree): Reading[] {
  const files = reportFiles(glob, cwd);
  const fresh = files.filter((file) => tree.isFresh(file));
  if (fresh.length > 0) return fresh.map((file) => readFile(file, cwd, tree));
  const cause =
    files.length > 0 ? `The report ${glob} is from an earlier run.` : `The command wrote no report ${glob}.`;
  return [
    { trouble: { cause, fix: "Make the test command write it on every run, or correct its path in the config." } },
  ];
}

function readFile(path: string, cwd: string, tree: Tree): Reading {
  const [opening = ""] = piecesOf(path);
  const unusable = (why: string): Reading => ({
    trouble: {
      cause: `The report ${tree.pathOf(path)} ${why}.`,
      fix: "See in the command's output whether the runner crashed, and that it writes JUnit XML or TAP there.",
    },
  });
  if (!opening.trim()) return unusable("is empty");
  if (opening.trimStart().startsWith("<")) {
    const tests = parseJUnit(piecesOf(path))?.map(junitResults(cwd, tree));
    return tests ? { runners: ["junit"], tests } : unusable("is cut short, or is no JUnit XML");
  }
  const report = parseTap(piecesOf(path));
  if (!report) return unusable("is cut short, or is no TAP");
  const tests = report.cases.map(({ titles, outcome, said }): TestResult => {
    const [file, name] = [tree.pathOf(cwd), tree.withoutRoot(titles.join(SUITE_SEPARATOR))];
    return { file, name, outcome, ...(said && { message: tree.message(said) }) };
  });
  const gaps = report.bailOut === undefined ? [] : [`The tests gave up early: ${tree.message(report.bailOut)}`];
  return { runners: ["tap"], tests, gaps };
}

/** Runners put the file in an attribute of its own, in the class name, in the suite's name, or nowhere. */
function junitResults(cwd: string, tree: Tree): (each: JUnitCase) => TestResult {
  const known = new Map<string, string | undefined>();
  const fileNamed = (name = "") => {
    if (!known.has(name)) known.set(name, tree.fileAt(cwd, name) ?? tree.fileAt(tree.root, name));
    return known.get(name);
  };
  const folder = tree.pathOf(cwd);
  return ({ file, className, suites, name, outcome, said }) => {
    const groups = className ? [className] : suites;
    const titles = [...groups.filter((title) => title && title !== name && !fileNamed(title)), name].filter(Boolean);
    return {
      file: fileNamed(file) ?? fileNamed(className) ?? suites.map((each) => fileNamed(each)).find(Boolean) ?? folder,
      name: tree.withoutRoot(titles.join(SUITE_SEPARATOR)),
      outcome,
      ...(said && { message: tree.message(said) }),
    };
  };
}
