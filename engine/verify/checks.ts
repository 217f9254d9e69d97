// What a whole branch puts on trial.

import { claimOf, redResultsOf } from "../../core/checks/claims.ts";
import { maskTexts } from "../../core/files/mask.ts";
import { CONFIG_FILE } from "../../core/layout.ts";
import { PROJECT_CHECKS } from "../../core/model/checks.ts";
import type { ChecksConfig } from "../../core/model/config/checks.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { stagesOf } from "../../core/workflow/intent.ts";
import { documentsOf } from "../checks/credentials.ts";
import { digestOfSettings } from "../checks/current-state.ts";
import { detectChecks } from "../checks/detect.ts";
import { applies, proveAll, proveFiles, UNTRUSTED } from "../checks/prove.ts";
import type { Runs } from "../checks/runs.ts";
import { type CommandCheck, projectCommands, ruleCommands, uncoveredCode } from "../checks/select.ts";
import { changedPathsOf } from "../checks/verdict.ts";
import { reasonsOf } from "../checks/waivers.ts";
import { trustedCommands } from "../records/trust.ts";
import type { BranchReading } from "./branch.ts";
import { error } from "./findings.ts";
import { unionOfChecks } from "./judge.ts";

export interface BranchCommands {
  all: CommandCheck[];
  /** The branch's own settings for the project's commands, stated or detected. */
  project: ChecksConfig;
}

/** With `isAudit`, the base's commands run too, so that a branch cannot switch off its own judge. */
export async function commandsOf(branch: BranchReading, { isAudit = false } = {}): Promise<BranchCommands> {
  const { root, own, base, patches } = branch;
  const ofRules = ruleCommands(unionOfChecks(own.checks, base.checks));
  const stated = [isAudit ? base.config.checks : undefined, own.config.checks].filter((config) => config !== undefined);
  // An unattended run has no one to confirm its commands, so they are not in config.
  const configs = stated.length > 0 ? stated : [detectChecks(root)];
  const pinned = redOf(branch).flatMap(({ tests }) => tests?.red?.map(({ file }) => file) ?? []);
  const distinct = new Map<string, CommandCheck>();
  for (const config of configs)
    for (const name of PROJECT_CHECKS)
      for (const check of await projectCommands(root, config, name, [...changedPathsOf(patches), ...pinned]))
        distinct.set(`${name === "test"} ${check.folder}\0${check.command}`, check);
  return { all: [...ofRules, ...distinct.values()], project: configs.at(-1) ?? {} };
}

/** Only the latest intent's: later work may have had good reason to change an earlier one's tests. */
const redOf = ({ latest }: BranchReading) => (latest ? redResultsOf(latest) : []);

export async function runChecks(
  branch: BranchReading,
  { all, project }: BranchCommands,
  runs: Runs,
  toRun: "all" | "trusted" | "none",
) {
  const { root, patches, own, base } = branch;
  const waivers = reasonsOf(branch.intents, branch.waivers);
  const trusted = trustedCommands(root);
  // An abandoned intent's documents are committed like any other's.
  const documents = branch.records.flatMap(({ intent }) =>
    stagesOf(intent).flatMap((stage) => documentsOf(root, intent.ref, stage)),
  );
  const whyNotRun = ({ command }: CommandCheck) => {
    if (toRun === "none") return "--skip-commands leaves it to another job";
    return toRun === "all" || trusted.includes(command) ? undefined : UNTRUSTED;
  };
  const { results, findings } = await proveAll(
    {
      root,
      home: root,
      patches,
      base: branch.fork,
      waivers,
      red: redOf(branch),
      runs,
      commands: all,
      whyNotRun,
      uncovered: await uncoveredCode(root, project, changedPathsOf(patches)),
      settings: digestOfSettings(own.config.checks),
    },
    await proveFiles({ root, patches, waivers }, unionOfChecks(own.checks, base.checks), documents),
  );
  const untrusted = all
    .filter((check) => applies(check, patches) && whyNotRun(check) === UNTRUSTED)
    .map(({ check, command }) =>
      error(
        "NOT_TRUSTED",
        check?.file ?? CONFIG_FILE,
        `\`${oneLine(command)}\` was not run: it is not trusted in this clone.`,
      ),
    );
  return { claims: maskTexts(results).map(claimOf), findings: maskTexts(findings), untrusted };
}
