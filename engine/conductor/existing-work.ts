// The start of an intent that takes work which is already done, as `review` does.

import { summarizeCode } from "../../core/changes/ownership.ts";
import type { FilePatch } from "../../core/changes/patch.ts";
import { originAtTrunk } from "../../core/files/changes.ts";
import { diffWorkingTree } from "../../core/files/diff.ts";
import { type Repository, repositoryOf } from "../../core/files/root.ts";
import { findTrunk } from "../../core/files/trunk.ts";
import type { Message } from "../../core/model/directives.ts";
import type { Origin, Plan } from "../../core/model/events.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { isFinished } from "../../core/workflow/intent.ts";
import { splitClosed } from "../records/closed.ts";
import { codeChanges } from "../records/code-changes.ts";
import { listIntents } from "../records/find.ts";
import type { IntentRecord } from "../records/record.ts";
import { splitSetUp } from "../records/set-up-files.ts";
import { startedHere } from "../records/turns.ts";
import { mayTouchSpecs } from "../specs/place.ts";
import { approvalsIn } from "../verify/approved-code.ts";
import { intentsChangedSince } from "../verify/records.ts";

const nothing = (cause: string, remedy: string): Message => ({
  kind: "print",
  message: `There is nothing to review: ${cause}. ${remedy}`,
});

/** Where the work began, or the message that there is none. */
export async function originOfExistingWork(root: string, { settings }: Plan): Promise<Origin | Message> {
  const [repository, origin] = [repositoryOf(root), await originAtTrunk(root, settings.trunk)];
  if (!repository || !origin)
    return nothing("without git, what has changed cannot be told", "Run it in a git clone of the project.");
  const { patches } = await splitSetUp(root, origin.base, await diffWorkingTree(root, repository, origin.base));
  const editsSpec = async () =>
    mayTouchSpecs(root, []) && (await import("../specs/branch.ts")).editsOnBranch(root, origin.base).length > 0;
  if (patches.length === 0 && !(await editsSpec())) return whyNothingDiffers(repository, settings.trunk);
  const owner = patches.length > 0 && (await ownerOfAll(root, patches));
  if (owner) {
    const { ref, request } = owner.intent;
    const remedy = `\`aidlc next --intent ${ref.id}\` goes on to its own gate. To review the changes instead, first run \`aidlc abandon --intent ${ref.id}\`.`;
    return nothing(`all that differs from the trunk belongs to the unfinished "${oneLine(request, 80)}"`, remedy);
  }
  const replaces = intentsChangedSince(root, origin.base).flatMap(({ salvaged }) =>
    salvaged && isFinished(salvaged) ? approvalsIn(salvaged) : [],
  );
  return replaces.length > 0 ? { ...origin, replaces } : origin;
}

async function whyNothingDiffers(repository: Repository, trunk: string | undefined): Promise<Message> {
  if (!(await findTrunk(repository, trunk)))
    return nothing("no trunk is known to compare with", "Name its branch as `trunk` in aidlc/config.yaml.");
  const remedy = [
    "For a branch or a pull request, check it out first, as with `gh pr checkout <number>`.",
    "What is committed on the trunk counts only while the remote lacks it.",
    "If the work is for another branch than the trunk, set `trunk` in aidlc/config.yaml.",
  ];
  return nothing("no code here differs from the trunk", remedy.join(" "));
}

/** A review leaves an unfinished intent's lines to that intent's gate, so it would have none to show. */
async function ownerOfAll(root: string, patches: FilePatch[]): Promise<IntentRecord | undefined> {
  for (const record of splitClosed(root, listIntents(root)).open.filter((each) => !each.damage && startedHere(each))) {
    const { patches: own = [] } = await codeChanges(record);
    if (summarizeCode(own).patch_id === summarizeCode(patches).patch_id) return record;
  }
  return undefined;
}
