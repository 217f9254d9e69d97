// Judges the checks that go by which files changed: `protect` and `also`.
import { digestOfText } from "../../core/digest.ts";
import { matchesAny } from "../../core/text/globs.ts";
import { listSome, oneLine } from "../../core/text/phrases.ts";
import type { ChangedFile, FileJudge } from "./judge.ts";

const pathsOf = (changed: readonly ChangedFile[]) => [
  ...new Set(changed.flatMap(({ path, movedFrom = path }) => [path, movedFrom])),
];

export const judgeProtect: FileJudge = ({ check, changed, covers }) => {
  const touched = pathsOf(changed).filter(covers);
  const cause = check.command ? `only \`${oneLine(check.command)}\` may write it` : "it must stay as it is";
  // A waiver is for the file as it is now, and does not excuse the next edit.
  const textOf = (file: string) => changed.find(({ path }) => path === file)?.text() ?? "";
  return touched.length > 0
    ? touched.map((file) => ({ file, cause, evidence: digestOfText(textOf(file)) }))
    : undefined;
};

export const judgeAlso: FileJudge = ({ check, changed, covers }) => {
  const [paths, companions] = [pathsOf(changed), check.value.split("\n")];
  const [file, ...others] = paths.filter((path) => covers(path) && !matchesAny(path, companions)).sort();
  if (!file) return undefined;
  if (paths.some((path) => matchesAny(path, companions))) return [];
  const withOthers = others.length > 0 ? `, as did ${oneLine(listSome(others, 3))},` : ",";
  const cause = `it changed${withOthers} but nothing in ${oneLine(companions.join(", "))} did`;
  return [{ file, cause, evidence: others.join("\n") }];
};
