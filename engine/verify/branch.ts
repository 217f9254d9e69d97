// A branch as `check` and `verify` see it: its changes, its intents, and what it is judged by.

import { WorkflowError } from "../../core/errors.ts";
import { loadConfig } from "../../core/files/config.ts";
import { diffWorkingTree } from "../../core/files/diff.ts";
import { repositoryOf } from "../../core/files/root.ts";
import { DEFAULT_SPACE } from "../../core/layout.ts";
import { type Intent, stagesOf } from "../../core/workflow/intent.ts";
import { recordedWaivers } from "../checks/waivers.ts";
import { listSpaces } from "../records/spaces.ts";
import { latestOf } from "./approved-code.ts";
import { findBase } from "./base.ts";
import { type Jurisdiction, readBaseJudge, readJudge } from "./judge.ts";
import { intentsChangedSince } from "./records.ts";
import { isOnlyRedacted } from "./redactions.ts";

export type BranchReading = Awaited<ReturnType<typeof readBranch>>;

export async function readBranch(root: string, named: string | undefined, { mayGuess = false } = {}) {
  const repository = repositoryOf(root);
  if (!repository) {
    const message = "This is not a git repository, so there is no base to compare with.";
    throw new WorkflowError({ code: "NO_BASE", message, fix: "Run it in a git clone of the project." });
  }
  const trunk = (await loadConfig(root).catch(() => undefined))?.trunk;
  const { fork, tip } = await findBase(repository, named, trunk, mayGuess);
  const patches = await diffWorkingTree(root, repository, fork);
  const changed = intentsChangedSince(root, fork);
  const records = changed.filter((record) => record.salvaged && !record.damage && !isOnlyRedacted(record, fork));
  const intents = records.map(({ intent }) => intent).filter(({ standing }) => standing !== "abandoned");

  const jurisdiction = jurisdictionOf(root, intents);
  const own = await readJudge(root, jurisdiction);
  const base = tip ? await readBaseJudge(root, tip, jurisdiction) : own;
  const branch = { root, repository, fork, patches };
  const [latest, waivers] = [latestOf(branch, intents), recordedWaivers(root, fork)];
  return { ...branch, changed, records, intents, latest, own, base, waivers };
}

/** Code is construction's work, and that of any other phase in which one of the intents edits it. */
function jurisdictionOf(root: string, intents: Intent[]): Jurisdiction {
  const all = listSpaces(root);
  const withoutIntent = all.includes(DEFAULT_SPACE) ? [DEFAULT_SPACE] : [DEFAULT_SPACE, ...all];
  const spaces = intents.length > 0 ? intents.map(({ ref }) => ref.space) : withoutIntent;
  const phases = intents.flatMap(stagesOf).flatMap(({ phase, edits_code }) => (edits_code ? phase : []));
  return { spaces: [...new Set(spaces)], phases: [...new Set(["construction" as const, ...phases])], intents };
}
