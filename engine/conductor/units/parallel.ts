// Whether units can go out together here and now.
import { loadConfig } from "../../../core/files/config.ts";
import { askGit } from "../../../core/files/git.ts";
import { readBytes } from "../../../core/files/read.ts";
import { commitOf, isMidMerge } from "../../../core/files/refs.ts";
import { repositoryOf } from "../../../core/files/root.ts";
import { snapshotOf } from "../../../core/files/snapshot.ts";
import { remove, writeFile } from "../../../core/files/write.ts";
import { LOCAL } from "../../../core/layout.ts";
import type { Stage } from "../../../core/model/graph.ts";
import { queueWarning } from "../../../memory/sessions/session.ts";
import { callingHost } from "../../../protocols/hosts/index.ts";
import type { IntentRecord } from "../../records/record.ts";
import { noteAuthor } from "../../units/authors.ts";
import { ALL_CODE } from "../../units/worktree.ts";
import type { Call } from "../call.ts";

/** How many units may be out at once. 1 without a git that can be written to, without sub-agents, or in the middle of a merge. */
export async function mostAtOnce(call: Call): Promise<number> {
  const repository = repositoryOf(call.root);
  const { subagentRules, sandboxed } = callingHost(call);
  if (!repository || isMidMerge(repository) || subagentRules === "none" || sandboxed) return 1;
  return (await loadConfig(call.root)).units.parallel;
}

/** Holds a digest of the code for as long as all that is uncommitted is the work of units that began on committed code. */
const unitsCodeFile = ({ ref }: IntentRecord) => `${LOCAL}/units/${ref.id}/code`;

/** Asked as a unit's step begins. What units have added since the last commit does not count. */
export async function hasUncommittedCode(record: IntentRecord): Promise<boolean> {
  const { root } = record;
  const repository = repositoryOf(root);
  if (!repository || !(await commitOf(repository, "HEAD"))) return true;
  const known = readBytes(root, unitsCodeFile(record))?.toString();
  if (askGit(root, ["status", "--porcelain", "--untracked-files=normal", ...ALL_CODE]) === "") {
    if (known === undefined) writeFile(root, unitsCodeFile(record), "");
    return false;
  }
  if (known && known === snapshotOf(root).digest) return false;
  remove(root, unitsCodeFile(record));
  return true;
}

/** Called once a unit's step is reported. */
export async function noteUnitsCode(record: IntentRecord, step: Stage): Promise<void> {
  const { root } = record;
  await noteAuthor(record, step);
  if (readBytes(root, unitsCodeFile(record))) writeFile(root, unitsCodeFile(record), snapshotOf(root).digest);
}

/** For the question after the first slice, when a commit is both natural and what parallel work is waiting for. */
export async function adviseCommit(call: Call, record: IntentRecord): Promise<void> {
  const [slice, ...others] = record.intent.units?.units ?? [];
  // In build order, units can run side by side unless each depends on the one before.
  const isChain = others.every(({ depends_on }, at) => at === 0 || depends_on.includes(others[at - 1]?.name ?? ""));
  if (isChain || (await mostAtOnce(call)) < 2 || !(await hasUncommittedCode(record))) return;
  queueWarning(
    call.session,
    `The other units can be built in parallel only from committed code. Once this question is answered, ask the person whether to commit "${slice?.name}"; if so, commit before \`aidlc next\`.`,
  );
}
