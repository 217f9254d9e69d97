// Tells whether a result in a runner's report is a run of a test as its source declares it.
import { posix } from "node:path";
import { languageOf, type SourceLanguage } from "../../../core/checks/test-files.ts";
import { SUITE_SEPARATOR, type TestResult } from "../../../core/model/results.ts";
import type { DeclaredTest } from "../../../core/model/test-changes.ts";

type Result = Pick<TestResult, "file" | "name">;

export function declares(declared: DeclaredTest, result: Result): boolean {
  const language = languageOf(declared.file);
  return (
    language !== undefined &&
    result.name !== "" &&
    isInFile(declared.file, result.file, language) &&
    NAMES[language](declared, result.name)
  );
}

/** Where a runner names no file, it names a folder above it, or a Java class. */
function isInFile(declared: string, reported: string, language: SourceLanguage): boolean {
  if (declared === reported) return true;
  const folder = reported.replace(/^\.$|\/$/, "");
  if (language === "go") return posix.dirname(declared) === (folder || ".");
  // Cargo names the root file of a target, whose modules lie beside and below it.
  if (language === "rust" && /(?:^|\/)(?:lib|main|mod|tests?)\.rs$/.test(reported))
    return declared.startsWith(reported.replace(/[^/]*$/, ""));
  if (languageOf(reported)) return false;
  const isClass =
    language === "java" && `/${declared}`.endsWith(`/${reported.replace(/\$.*/, "").replaceAll(".", "/")}.java`);
  return isClass || folder === "" || declared.startsWith(`${folder}/`);
}

const endsWith = (list: string[], end: string[]) => end.every((each, index) => list.at(index - end.length) === each);

const NAMES: Record<SourceLanguage, (declared: DeclaredTest, name: string) => boolean> = {
  // A subtest is a run of the test that holds it.
  javascript: ({ suites, title }, name) => fits([...suites, title].join(SUITE_SEPARATOR), name),
  python: ({ suites, title }, name) => name.replace(/(?:\[| \().*$/s, "") === [...suites, title].join(SUITE_SEPARATOR),
  // A method of a testify suite runs as a subtest of the function that starts the suite.
  go: ({ suites, title }, name) => name.split(/ > |\//)[suites.length] === title,
  rust: ({ file, suites, title }, name) => {
    const path = name.replace(/ - should panic$/, "").split(/ > |::/);
    const modules = /(?:^|\/)src\/(?!bin\/)(.*?)(?:\/?\b(?:mod|lib|main))?\.rs$/
      .exec(file)?.[1]
      ?.split("/")
      .filter(Boolean);
    // rstest and test-case make a module of the function, with a test for each case.
    return [path, path.slice(0, -1)].some((each) =>
      modules ? each.join() === [...modules, ...suites, title].join() : endsWith(each, [...suites, title]),
    );
  },
  java: ({ suites, title }, name) => {
    const path = name.replace(/[([].*$/s, "").split(/ > |[.$]/);
    return path.at(-1) === title && (path.length === 1 || endsWith(path.slice(0, -1), suites.slice(-path.length + 1)));
  },
};

const PLACEHOLDER = /\$\{[^}]*\}+|%[sdifjoOp#$]|\$[\p{L}\d_#]+(?:\.[\p{L}\d_]+)*/u;

/** Whether the name is the title, or that of a subtest of it, with anything in place of each placeholder. */
function fits(title: string, name: string): boolean {
  if (name === title || name.startsWith(title + SUITE_SEPARATOR)) return true;
  const [first = "", ...rest] = title
    .replaceAll("%%", "\0")
    .split(PLACEHOLDER)
    .map((piece) => unescaped(piece).replaceAll("\0", "%"));
  const last = rest.pop();
  if (last === undefined) return name === first;
  let at = name.startsWith(first) ? first.length : -1;
  for (const piece of rest) {
    const found = at < 0 ? -1 : name.indexOf(piece, at);
    at = found < 0 ? -1 : found + piece.length;
  }
  return at >= 0 && (name.slice(at).endsWith(last) || name.includes(last + SUITE_SEPARATOR, at));
}

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r" };

const unescaped = (text: string) =>
  text.replace(/\\(?:u([\da-f]{4})|x([\da-f]{2})|(.))/gi, (_, long, short, letter) =>
    letter ? (ESCAPES[letter] ?? letter) : String.fromCharCode(Number.parseInt(long ?? short, 16)),
  );
