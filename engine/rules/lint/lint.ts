import { type Problem, placeOf, problemOf } from "../../../core/errors.ts";
import { error, type Finding } from "../../../core/findings.ts";
import type { Check } from "../../../core/model/checks.ts";
import { byCodeUnit } from "../../../core/text/phrases.ts";
import { mayHoldChecks, wellFormedChecks } from "../../../memory/rules/checks.ts";
import { CHECK_KINDS, whyDead } from "../../../memory/rules/kinds.ts";
import { orgCopyProblems } from "../../../memory/rules/org-copy.ts";
import { readEveryLayer } from "../../../memory/rules/own.ts";
import { ruleSections, textOf } from "../../../memory/rules/sections.ts";
import { bloat, misnamedFiles } from "./layout.ts";
import { ProjectFiles } from "./paths.ts";
import { duplicates, sameNamedSections } from "./repeats.ts";

export async function lintRules(root: string, space: string) {
  const layers = readEveryLayer(root, space);
  const files = new ProjectFiles(root);
  const findings: Finding<"file">[] = [];
  const checks: Check[] = [];

  for (const { path, text, problem } of layers) {
    if (problem) findings.push(fromProblem(path, problem));
    for (const { line, lines } of ruleSections(text)) {
      findings.push(...lines.flatMap((each) => files.lintLine(path, each)));
      if (!mayHoldChecks(textOf(lines))) continue;
      // Section by section, so that one malformed block does not hide the next.
      await wellFormedChecks(path, "\n".repeat(line - 1) + textOf(lines)).then(
        (found) => checks.push(...found),
        (thrown: unknown) => findings.push(fromProblem(path, problemOf(thrown))),
      );
    }
  }
  for (const check of checks) findings.push(...(await lintCheck(check, files)));
  findings.push(
    ...duplicates(layers, checks),
    ...sameNamedSections(layers),
    ...misnamedFiles(root, space, layers),
    ...bloat(layers),
    ...orgCopyProblems(root, space).map(({ file, message }) =>
      error("LOCAL_EDITS", file, message, "Move the change to team.md, then run `aidlc rules sync --force`."),
    ),
  );
  findings.sort((a, b) => byCodeUnit(a.file, b.file) || (a.line ?? 0) - (b.line ?? 0));
  return { findings, layers, checks, knowsFiles: files.areKnown };
}

async function lintCheck(check: Check, files: ProjectFiles): Promise<Finding<"file">[]> {
  const dead = whyDead(check);
  if (dead) return [error("NEVER_MATCHES", check, `This check can never match: ${dead.cause}.`, dead.fix)];
  const ofKind = await CHECK_KINDS[check.kind].lint(check);
  return [...ofKind.map((each) => ({ file: check.file, line: check.line, ...each })), ...files.lintGlobs(check)];
}

const fromProblem = (file: string, { code, line, message, fix }: Problem) =>
  error(code, { file, line }, message.replace(`${placeOf(file, line)}: `, ""), fix);
