import { type Problem, placeOf, problemOf } from "../../../../core/errors.ts";
import { requireRoot } from "../../../../core/files/root.ts";
import type { Check } from "../../../../core/model/checks.ts";
import { byCodeUnit, plural, printable } from "../../../../core/text/phrases.ts";
import { mayHoldChecks, wellFormedChecks } from "../../../../memory/rules/checks.ts";
import { orgCopyProblems } from "../../../../memory/rules/org-copy.ts";
import { readEveryLayer } from "../../../../memory/rules/own.ts";
import { ruleSections, textOf } from "../../../../memory/rules/sections.ts";
import { spaceNamed } from "../../../records/spaces.ts";
import { bloat, misnamedFiles } from "../../../rules/lint/layout.ts";
import { ProjectFiles } from "../../../rules/lint/paths.ts";
import { patternRemarks } from "../../../rules/lint/patterns.ts";
import { error, type Remark } from "../../../rules/lint/remark.ts";
import { duplicates, sameNamedSections } from "../../../rules/lint/repeats.ts";
import type { Invocation, Report } from "../../command.ts";

export async function lint({ cwd, text }: Invocation): Promise<Report> {
  const root = requireRoot(cwd);
  const space = spaceNamed(root, text("space"));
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

  const errors = findings.filter(({ severity }) => severity === "error").length;
  const lines = [
    ...findings.map(
      (each) => `${placeOf(each.file, each.line)}: ${each.severity} ${each.code}: ${each.message}\n  ${each.fix}`,
    ),
    ...(files.areKnown ? [] : ["Without git, globs were not held against the project's files."]),
    `${plural(errors, "error")} and ${plural(findings.length - errors, "warning")} in ${plural(layers.length, "rule file")} with ${plural(checks.length, "check")}.`,
  ];
  return { json: { ok: errors === 0, findings }, text: printable(lines.join("\n")), failed: errors > 0 };
}

const fromProblem = (file: string, { code, line, message, fix }: Problem) =>
  error(code, { file, line }, message.replace(`${placeOf(file, line)}: `, ""), fix);
