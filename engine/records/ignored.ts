// A project's ignore rules, such as `*.jsonl` or `events/`, could hide part of a record. This file overrides them.
import { askGit, isIgnored, namesIn } from "../../core/files/git.ts";
import { createFile } from "../../core/files/write.ts";
import { baselineFile, eventsDir, graphFile, intentDir, outputsOf, SPACES } from "../../core/layout.ts";
import { shellWord } from "../../core/text/phrases.ts";
import { stagesOf } from "../../core/workflow/intent.ts";
import type { IntentRecord } from "./record.ts";

export const RECORDS_KEEPER = `${SPACES}/.gitignore`;

/** Git never looks into an ignored folder, so a team can still ignore `intents/` or `journal/` on purpose. */
const KEEP_RECORDS = `# From \`aidlc init\`: the records are committed whole, whatever the project ignores by name.
!/.gitignore
!/*/intents/*/*/
!/*/intents/*/*/*/
!/*/intents/*/*/*/*/
!/*/intents/*/**/*.md
!/*/intents/*/*.json
!/*/intents/*/events/*.jsonl
!/*/journal/**/*.jsonl
`;

const RECORD_ATTRIBUTES = `${SPACES}/.gitattributes`;

const MARK_GENERATED = `# From \`aidlc init\`: GitHub and GitLab fold these files in a diff, since only aidlc reads them.
/*/intents/*/events/* linguist-generated gitlab-generated
/*/intents/*/*.json linguist-generated gitlab-generated
/*/intents/*/threads.md linguist-generated gitlab-generated
/*/journal/** linguist-generated gitlab-generated
`;

/** The files that tell git how to treat the records, with the texts that `init` gives them. */
export const GIT_FILES = new Map([
  [RECORDS_KEEPER, KEEP_RECORDS],
  [RECORD_ATTRIBUTES, MARK_GENERATED],
]);

/** The files of these records that a commit would leave out. A record that is ignored as a whole is skipped. */
export function ignoredParts(root: string, records: readonly IntentRecord[]): string[] {
  const ignored = namesIn(
    askGit(root, ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", SPACES]),
  );
  if (ignored.length === 0) return [];
  return records.flatMap(({ ref, salvaged }) => {
    const outputs = salvaged ? stagesOf(salvaged).flatMap((stage) => outputsOf(ref, stage)) : [];
    const named = new Set([graphFile(ref), baselineFile(ref), ...outputs]);
    const parts = ignored.filter(
      (path) => named.has(path) || (path.startsWith(`${eventsDir(ref)}/`) && path.endsWith(".jsonl")),
    );
    return parts.length > 0 && !isIgnored(root, intentDir(ref)) ? parts : [];
  });
}

export const forcedAdd = (parts: string[]): string => `git add --force ${parts.map(shellWord).join(" ")}`;

/** Un-ignores a record before it is committed. `init` may not have run since an upgrade, or outputs may be new. */
export function unignoreRecord(record: IntentRecord): { added: string[]; advice: string[] } {
  const { root } = record;
  const isAdded = ignoredParts(root, [record]).length > 0 && createFile(root, RECORDS_KEEPER, KEEP_RECORDS);
  const rest = ignoredParts(root, [record]);
  return {
    added: isAdded ? [RECORDS_KEEPER] : [],
    advice: rest.length > 0 ? [`git ignores a part of the record, so first run \`${forcedAdd(rest)}\`.`] : [],
  };
}
