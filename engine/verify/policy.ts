// The config, checks and gates that a branch is held to. They are read from the base too, so a branch cannot drop them.

import { attempt, WorkflowError } from "../../core/errors.ts";
import { copyCommit, removeCopy } from "../../core/files/commit-copy.ts";
import { loadConfig } from "../../core/files/config.ts";
import { askGit, namesIn } from "../../core/files/git.ts";
import { readText } from "../../core/files/read.ts";
import { type Finding, fromProblem } from "../../core/findings.ts";
import { isInWorkspace, LOCAL, SPACES, WORKSPACE } from "../../core/layout.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Check } from "../../core/model/checks.ts";
import { Config } from "../../core/model/config.ts";
import type { Phase } from "../../core/model/graph.ts";
import type { Intent } from "../../core/workflow/intent.ts";
import { recordsWithChecks } from "../../memory/decisions/catalogue.ts";
import { recordsNotCheckedOut } from "../../memory/decisions/sparse.ts";
import { parseChecks } from "../../memory/rules/checks.ts";
import { digestOfCheck } from "../../memory/rules/kinds.ts";
import { layersIn } from "../../memory/rules/layers.ts";
import { orgLockFile } from "../../memory/rules/org-copy.ts";
import { readSources } from "../../memory/rules/sources/read.ts";
import { compileSpace } from "../method/plan.ts";

export interface Policy {
  config: Config;
  checks: Check[];
  /** The rule files that apply, with their texts. */
  rules: Map<string, string>;
  /** `<intent>/<stage>` of each stage that would have a gate on that intent's route. */
  gated: Set<string>;
  /** The spaces whose organisation rules are a synced copy. */
  synced: Set<string>;
  problems: Finding<"file">[];
}

export interface PolicyScope {
  spaces: string[];
  phases: Phase[];
  intents: Intent[];
}

export async function readPolicy(root: string, { spaces, phases, intents }: PolicyScope): Promise<Policy> {
  const policy: Policy = {
    config: Config.parse({}),
    checks: [],
    rules: new Map(),
    gated: new Set(),
    synced: new Set(),
    problems: [],
  };
  const collectingProblems = async (action: () => unknown) => {
    try {
      await action();
    } catch (error) {
      if (!(error instanceof WorkflowError)) throw error;
      policy.problems.push(fromProblem(error.problem));
    }
  };
  const readChecks = (path: string, isRule: boolean) =>
    collectingProblems(async () => {
      const text = readText(root, path, LIMITS.knowledgeFile) ?? "";
      if (isRule) policy.rules.set(path, text);
      policy.checks.push(...(await parseChecks(path, text)));
    });

  await collectingProblems(async () => {
    policy.config = await loadConfig(root);
  });
  for (const space of spaces) {
    await collectingProblems(async () => {
      const paths = new Set(phases.flatMap(layersIn(root, space)).map(({ path }) => path));
      for (const path of paths) await readChecks(path, true);
      if (readText(root, orgLockFile(space)) !== undefined) policy.synced.add(space);
    });
  }
  for (const { path, text, problem } of readSources(root)) {
    if (problem) policy.problems.push(fromProblem(problem));
    else policy.rules.set(path, text);
    await collectingProblems(async () => policy.checks.push(...(await parseChecks(path, text))));
  }
  for (const { ref, plan } of intents) {
    const graph = attempt(() => compileSpace(root, ref.space, plan.route, policy.config));
    for (const { slug, gate } of graph.problem ? [] : graph.value.stages)
      if (gate) policy.gated.add(`${ref.id}/${slug}`);
  }
  for (const path of await recordsWithChecks(root, { thorough: true })) await readChecks(path, false);
  for (const { path, text } of await recordsNotCheckedOut(root).catch(() => []))
    await collectingProblems(async () => policy.checks.push(...(await parseChecks(path, text))));
  return policy;
}

/** Reads the policy from a partial copy of the base: its workspace, and each folder that may hold a check. */
export async function readBasePolicy(root: string, commit: string, scope: PolicyScope): Promise<Policy> {
  const grep = ["grep", "--no-color", "--no-full-name", "-lziE", "(```|~~~)[[:blank:]]*check"];
  const mentions = askGit(root, [...grep, commit, "--", "."]);
  const folders = namesIn(mentions).flatMap((hit) => /^\w+:(.+)\//.exec(hit)?.[1] ?? hit.replace(/^\w+:/, ""));
  const { root: copy, scratch } = copyCommit(root, commit, [
    WORKSPACE,
    ...new Set(folders.map((folder) => `:(literal)${folder}`)),
    "*.adr-dir",
    "*.log4brains.yml",
    `:(exclude)${LOCAL}`,
    ...["intents", "knowledge", "journal"].map((folder) => `:(exclude,glob)${SPACES}/*/${folder}/**`),
  ]);
  try {
    const policy = await readPolicy(copy, scope);
    // The copy leaves out the sources that hold no check, which is no fault of the base.
    const isLeftOut = ({ code, file }: Finding<"file">) => code === "FILE_MISSING" && !isInWorkspace(file);
    return { ...policy, problems: policy.problems.filter((problem) => !isLeftOut(problem)) };
  } finally {
    removeCopy({ scratch });
  }
}

/** The checks that the branch has dropped or changed. They apply all the same. */
export function onlyOnBase(own: Policy, base: Policy): Check[] {
  const kept = new Set(own.checks.map(digestOfCheck));
  return base.checks.filter((check) => !kept.has(digestOfCheck(check)));
}
