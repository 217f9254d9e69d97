// The history of requirements: which intent or commit changed each, why, and who approved.
import { askGit } from "../../core/files/git.ts";
import type { Verdict } from "../../core/model/events.ts";
import { type Change, keyOf, kindOf, nameOf } from "../../core/specs/format.ts";
import { changesBetween, isSame } from "../../core/specs/merge.ts";
import { byCodeUnit } from "../../core/text/phrases.ts";
import { IntentRecord } from "../records/record.ts";
import { type Address, findNamed, keyAt, type Outline } from "./catalogue.ts";
import { readChange } from "./draft.ts";
import { footprintsIn } from "./history.ts";
import { commitsOf, requirementsIn, textsAt } from "./versions.ts";

export interface LogEntry extends Change, Address {
  at: string;
  /** The request and the person's changes to it, or the commit's subject. */
  why: string;
  intent?: string;
  approved?: Verdict;
  /** For a change that no intent accounts for. */
  commit?: { id: string; author: string };
}

/** Newest first. Without `typed`, the intents' changes to all capabilities. */
export function logOf(root: string, { specs }: Outline, typed: string | undefined): LogEntry[] {
  const ofIntents = footprintsIn(root).flatMap(({ ref, merged }) =>
    merged ? entriesOf(new IntentRecord(root, ref)) : [],
  );
  const newestFirst = (entries: LogEntry[]) => entries.sort((a, b) => byCodeUnit(b.at, a.at));
  if (typed === undefined) return newestFirst(ofIntents);

  const standing = specs.flatMap(({ name: capability, requirements }) =>
    requirements.map(({ name }) => ({ capability, name })),
  );
  const ofCommitsIn = (names: readonly string[]) =>
    specs
      .filter(({ name }) => names.includes(name))
      .flatMap(({ name, path }) => entriesInGit(root, name, path, ofIntents));
  const addressesOf = (entries: LogEntry[]) =>
    entries.flatMap(({ capability, before, name }) =>
      [name, before?.name ?? name].map((each) => ({ capability, name: each })),
    );
  const capabilities = [
    ...new Set([...specs.map(({ name }) => name), ...ofIntents.map(({ capability }) => capability)]),
  ];
  // A requirement that is gone has a history too, and git is searched for it only where the words name its capability.
  const hinted = capabilities.filter((name) => keyOf(typed).startsWith(keyOf(name)));
  const found = findNamed([...standing, ...addressesOf([...ofIntents, ...ofCommitsIn(hinted)])], capabilities, typed);
  const capability = found.capability ?? found.requirements[0]?.capability ?? "";
  const entries = newestFirst([
    ...ofIntents.filter((each) => each.capability === capability),
    ...ofCommitsIn([capability]),
  ]);
  if (found.capability) return entries;

  const names = new Set(found.requirements.map(keyAt));
  for (const entry of [...entries, ...entries.toReversed()]) {
    const keys = addressesOf([entry]).map(keyAt);
    if (keys.some((key) => names.has(key))) for (const key of keys) names.add(key);
  }
  return entries.filter((entry) => names.has(keyAt(entry)));
}

function entriesOf({ ref, intent, entries }: IntentRecord): LogEntry[] {
  const merged = entries.findLast(({ event }) => event.type === "SpecMerged");
  const approvals = entries.flatMap(({ event }) => (event.type === "GateApproved" ? event : []));
  return (intent.spec?.merged?.changes ?? []).flatMap((logged) => {
    const change = readChange(logged);
    if (isSame(change.before, change.after)) return [];
    const approved = approvals.findLast(({ documents }) =>
      documents.some(({ path }) => path === logged.document),
    )?.verdict;
    const why = [intent.request, ...intent.corrections, ...(logged.reason ? [logged.reason] : [])].join("\n");
    return { ...change, name: nameOf(change), at: merged?.at ?? "", why, intent: ref.id, approved };
  });
}

/** What commits changed by hand or with another tool. A commit's change is an intent's if it holds that one's record. */
function entriesInGit(root: string, capability: string, path: string, ofIntents: readonly LogEntry[]): LogEntry[] {
  const commits = commitsOf(root, path, ["--no-merges"]);
  const texts = textsAt(
    root,
    commits.flatMap(({ id, parent }) => [parent, id].map((commit) => ({ commit, path }))),
  );
  return commits.flatMap(({ id, at, author, subject }, index) => {
    const changes = changesBetween(requirementsIn(texts[2 * index]), requirementsIn(texts[2 * index + 1]));
    const own = changes.filter((change) => {
      const namesakes = ofIntents.filter(
        (each) => each.capability === capability && [each.name, each.before?.name].includes(nameOf(change)),
      );
      if (namesakes.some((each) => isSame(each.after, change.after) && kindOf(each) === kindOf(change))) return false;
      const files =
        namesakes.length > 0
          ? askGit(root, ["-c", "core.quotePath=false", "show", "--name-only", "--format=", id])
          : "";
      return !namesakes.some(({ intent }) => files?.includes(`/${intent}/events/`));
    });
    const commit = { id: id.slice(0, 10), author };
    return own.map((change) => ({
      ...change,
      capability,
      name: nameOf(change),
      at: new Date(at).toISOString(),
      why: subject,
      commit,
    }));
  });
}
