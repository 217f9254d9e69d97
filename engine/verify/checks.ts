import { CONFIG_FILE } from "../../core/layout.ts";
import { PROJECT_CHECKS } from "../../core/model/checks.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { detectChecks } from "../checks/detect.ts";
import {
  joinProofs,
  notRun,
  proveCommand,
  provePatterns,
  reasonToSkip,
  subjectOf,
  type Trial,
} from "../checks/prove.ts";
import { type CommandCheck, projectCommands, ruleCommand } from "../checks/select.ts";
import { trustedCommands } from "../checks/trust.ts";
import { error, type VerifyFinding, warning } from "./findings.ts";
import { type Reading, unionOfChecks } from "./judge.ts";

export async function runChecks(
  trial: Trial,
  own: Reading,
  base: Reading,
  withProjectChecks: boolean,
  trustAll: boolean,
) {
  const checks = unionOfChecks(own.checks, base.checks);
  const changed = (trial.patches ?? []).flatMap(({ path, oldPath }) => [path, oldPath]);
  const stated = [base.config.checks, own.config.checks].filter((config) => config !== undefined);
  // An unattended run has no one to confirm its commands, so they are not in config.
  const configs = !withProjectChecks ? [] : stated.length > 0 ? stated : [detectChecks(trial.root)];
  const due = configs.flatMap((config) =>
    PROJECT_CHECKS.map((name) => projectCommands(trial.root, config, name, changed)),
  );
  const project = (await Promise.all(due)).flat();
  const distinct = new Map(
    project.map((check): [string, CommandCheck] => [`${check.folder}\0${check.command}`, check]),
  );

  const trusted = trustedCommands(trial.root);
  const proofs = [
    provePatterns(
      trial,
      checks.filter(({ kind }) => kind !== "run"),
    ),
  ];
  const untrusted: VerifyFinding[] = [];
  for (const check of [...checks.filter(({ kind }) => kind === "run").map(ruleCommand), ...distinct.values()]) {
    const skipped = reasonToSkip(trial, check);
    if (!skipped && (trustAll || trusted.includes(check.command))) {
      proofs.push(await proveCommand(trial, check));
      continue;
    }
    proofs.push(notRun(subjectOf(check), skipped ?? "its command is not trusted"));
    if (!skipped)
      untrusted.push(
        warning(
          "NOT_TRUSTED",
          check.check?.file ?? CONFIG_FILE,
          `\`${oneLine(check.command)}\` was not run: it is not trusted in this clone.`,
          "Pass --trust where the branch's code may run.",
        ),
      );
  }
  const { results, findings } = joinProofs(proofs);
  const broken = findings.map(({ code, file, rule_file, line, message, output }) => ({
    ...error(code, file ?? rule_file ?? CONFIG_FILE, output ? `${message}\n${output}` : message),
    line,
  }));
  return { results, findings: [...broken, ...untrusted] };
}
