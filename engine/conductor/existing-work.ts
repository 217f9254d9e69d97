// The start of an intent that takes work which is already done, as `review` does.
import { originAtTrunk } from "../../core/files/changes.ts";
import { diffWorkingTree } from "../../core/files/diff.ts";
import { repositoryOf } from "../../core/files/root.ts";
import type { Message } from "../../core/model/directives.ts";
import type { Origin, Plan } from "../../core/model/events.ts";
import { isFinished } from "../../core/workflow/intent.ts";
import { splitSetUp } from "../records/set-up-files.ts";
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
  if (patches.length === 0) {
    const remedy =
      "For a branch or a pull request, check it out first, as with `gh pr checkout <number>`. If the trunk is not main or master, set `trunk` in aidlc/config.yaml.";
    return nothing("no code here differs from the trunk", remedy);
  }
  const replaces = intentsChangedSince(root, origin.base).flatMap(({ salvaged }) =>
    salvaged && isFinished(salvaged) ? approvalsIn(salvaged) : [],
  );
  return replaces.length > 0 ? { ...origin, replaces } : origin;
}
