// What a branch is judged by. It is read from the base as well as from the branch, so a branch cannot switch it off.

import { attempt, problemOf, WorkflowError } from "../../core/errors.ts";
import { copyCommit, removeCopy } from "../../core/files/commit-copy.ts";
import { loadConfig } from "../../core/files/config.ts";
import { askGit, namesIn } from "../../core/files/git.ts";
import { readText } from "../../core/files/read.ts";
import { LOCAL, SPACES, WORKSPACE } from "../../core/layout.ts";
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
import { compileSpace } from "../method/plan.ts";
import { fromProblem, type VerifyFinding } from "./findings.ts";

export interface Reading {
  config: Config;
  checks: Check[];
  /** The rule files that apply, with their texts. */
  rules: Map<string, string>;
  /** `<intent>/<stage>` of each stage that would have a gate on that intent's route. */
  gated: Set<string>;
  /** The spaces whose organisation rules are a synced copy. */
  synced: Set<string>;
  faults: VerifyFinding[];
}

export interface Jurisdiction {
  spaces: string[];
  phases: Phase[];
  intents: Intent[];
}

export async function readJudge(root: string, { spaces, phases, intents }: Jurisdiction): Promise<Reading> {
  const reading: Reading = {
    config: Config.parse({}),
    checks: [],
    rules: new Map(),
    gated: new Set(),
    synced: new Set(),
    faults: [],
  };
  const noting = async (action: () => unknown) => {
    try {
      await action();
    } catch (error) {
      if (!(error instanceof WorkflowError)) throw error;
      reading.faults.push(fromProblem(problemOf(error)));
    }
  };
  const readChecks = (path: string, isRule: boolean) =>
    noting(async () => {
      const text = readText(root, path, LIMITS.knowledgeFile) ?? "";
      if (isRule) reading.rules.set(path, text);
      reading.checks.push(...(await parseChecks(path, text)));
    });

  await noting(async () => {
    reading.config = await loadConfig(root);
  });
  for (const space of spaces) {
    await noting(async () => {
      const paths = new Set(phases.flatMap(layersIn(root, space)).map(({ path }) => path));
      for (const path of paths) await readChecks(path, true);
      if (readText(root, orgLockFile(space)) !== undefined) reading.synced.add(space);
    });
  }
  for (const { ref, plan } of intents) {
    const graph = attempt(() => compileSpace(root, ref.space, plan.route, reading.config));
    for (const { slug, gate } of graph.problem ? [] : graph.value.stages)
      if (gate) reading.gated.add(`${ref.id}/${slug}`);
  }
  for (const path of await recordsWithChecks(root, { thorough: true })) await readChecks(path, false);
  for (const { path, text } of await recordsNotCheckedOut(root).catch(() => []))
    await noting(async () => reading.checks.push(...(await parseChecks(path, text))));
  return reading;
}

/** The same readers, on a copy of the base's workspace and of whatever there may state a check. */
export async function readBaseJudge(root: string, commit: string, jurisdiction: Jurisdiction): Promise<Reading> {
  const mentions = askGit(root, [
    "grep",
    "--no-color",
    "--no-full-name",
    "-lziE",
    "(```|~~~)[[:blank:]]*check",
    commit,
    "--",
    ".",
  ]);
  const folders = namesIn(mentions).flatMap((hit) => /^\w+:(.+)\//.exec(hit)?.[1] ?? []);
  const { root: copy, scratch } = copyCommit(root, commit, [
    WORKSPACE,
    ...new Set(folders.map((folder) => `:(literal)${folder}`)),
    "*.adr-dir",
    "*.log4brains.yml",
    `:(exclude)${LOCAL}`,
    ...["intents", "knowledge", "journal"].map((folder) => `:(exclude,glob)${SPACES}/*/${folder}/**`),
  ]);
  try {
    return await readJudge(copy, jurisdiction);
  } finally {
    removeCopy({ scratch });
  }
}

export function unionOfChecks(own: Check[], base: Check[]): Check[] {
  const demands = new Set(own.map(digestOfCheck));
  return [...own, ...base.filter((check) => !demands.has(digestOfCheck(check)))];
}
