import { type Problem, placeOf, problemOf } from "../../../core/errors.ts";
import type { Check } from "../../../core/model/checks.ts";
import { byCodeUnit } from "../../../core/text/phrases.ts";
import { mayHoldChecks, wellFormedChecks } from "../../../memory/rules/checks.ts";
import { orgCopyProblems } from "../../../memory/rules/org-copy.ts";
import { readEveryLayer } from "../../../memory/rules/own.ts";
import { ruleSections, textOf } from "../../../memory/rules/sections.ts";
import { bloat, misnamedFiles } from "./layout.ts";
import { ProjectFiles } from "./paths.ts";
import { patternRemarks } from "./patterns.ts";
import { error, type Remark } from "./remark.ts";
import { duplicates, sameNamedSections } from "./repeats.ts";

export async function lintRules(root: string, space: string) {
  const layers = readEveryLayer(root, space);
  const files = new ProjectFiles(root);
  const remarks: Remark[] = [];
  const checks: Check[] = [];

  for (const { path, text, problem } of layers) {
    if (problem) remarks.push(fromProblem(path, problem));
    for (const { line, lines } of ruleSections(text)) {
      remarks.push(...lines.flatMap((each) => files.lineRemarks(path, each)));
      if (!mayHoldChecks(textOf(lines))) continue;
      // Section by section, so that one malformed block does not hide the next.
      await wellFormedChecks(path, "\n".repeat(line - 1) + textOf(lines)).then(
        (found) => checks.push(...found),
        (thrown: unknown) => remarks.push(fromProblem(path, problemOf(thrown))),
      );
    }
  }
  for (const check of checks) remarks.push(...(await patternRemarks(check)), ...files.checkRemarks(check));
  const findings = [
    ...remarks,
    ...duplicates(layers, checks),
    ...sameNamedSections(layers),
    ...misnamedFiles(root, space, layers),
    ...bloat(layers),
    ...orgCopyProblems(root, space).map(({ file, message }) =>
      error("LOCAL_EDITS", { file }, message, "Move the change to team.md, then run `aidlc rules sync --force`."),
    ),
  ].sort((a, b) => byCodeUnit(a.file, b.file) || (a.line ?? 0) - (b.line ?? 0));
  return { findings, layers, checks, knowsFiles: files.areKnown };
}

const fromProblem = (file: string, { code, line, message, fix }: Problem) =>
  error(code, { file, line }, message.replace(`${placeOf(file, line)}: `, ""), fix);
