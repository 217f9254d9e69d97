// A project's ignore rules are about its own files. `*.jsonl`, `build/` or `events/` would catch a part of each record too.
import { askGit, isIgnored, namesIn } from "../../core/files/git.ts";
import { createFile } from "../../core/files/write.ts";
import { baselineFile, eventsDir, graphFile, intentDir, outputsOf, SPACES } from "../../core/layout.ts";
import { shellWord } from "../../core/text/phrases.ts";
import { stagesOf } from "../../core/workflow/intent.ts";
import type { IntentRecord } from "./record.ts";

export const RECORDS_KEEPER = `${SPACES}/.gitignore`;

/** git looks into no ignored folder, so a team that ignores `intents/` or `journal/` on purpose still has its way. */
export const KEEP_RECORDS = `# From \`aidlc init\`: the records are committed whole, whatever the project ignores by name.
!/.gitignore
!/*/intents/*/*/
!/*/intents/*/*/*/
!/*/intents/*/*/*/*/
!/*/intents/*/**/*.md
!/*/intents/*/*.json
!/*/intents/*/events/*.jsonl
!/*/journal/**/*.jsonl
`;

/** The files of these records that a commit would leave out. None of a record that git is told to overlook whole. */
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

/** For a record that is about to be committed, where `init` has not run since an upgrade or a stage has other outputs. */
export function bringIntoSight(record: IntentRecord): { added: string[]; advice: string[] } {
  const { root } = record;
  const isAdded = ignoredParts(root, [record]).length > 0 && createFile(root, RECORDS_KEEPER, KEEP_RECORDS);
  const rest = ignoredParts(root, [record]);
  return {
    added: isAdded ? [RECORDS_KEEPER] : [],
    advice: rest.length > 0 ? [`git ignores a part of the record, so first run \`${forcedAdd(rest)}\`.`] : [],
  };
}
