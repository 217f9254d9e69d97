// What intents have done to requirements, and what those in flight mean to do, as their logs tell it.
import { digestOf } from "../../core/digest.ts";
import { orNothing } from "../../core/errors.ts";
import { Cache, guard } from "../../core/files/cache.ts";
import { askGit } from "../../core/files/git.ts";
import { buildId } from "../../core/files/shipped.ts";
import { type IntentRef, SPACES } from "../../core/layout.ts";
import type { CitingTest, EventOf } from "../../core/model/events.ts";
import { parseRequirement } from "../../core/specs/format.ts";
import { byCodeUnit } from "../../core/text/phrases.ts";
import { isFinished } from "../../core/workflow/intent.ts";
import { statLog } from "../records/closed.ts";
import { listIntents } from "../records/find.ts";
import { IntentRecord } from "../records/record.ts";
import { type Address, keyAt } from "./catalogue.ts";

/** An intent's part in the specification, without the texts. */
export interface Footprint {
  ref: IntentRef;
  stamp: string;
  /** The requirements that it is changing, while it is in flight. */
  drafted?: Address[];
  merged?: {
    at: string;
    files: string[];
    changes: { capability: string; from?: string; to?: string; tests?: CitingTest[] }[];
  };
}

/** These change with most work, and so tell nothing of one requirement. */
const SHARED_FILE = /\.(?:json|md|lock|ya?ml|toml|txt|sum|mod)$/i;

export function footprintsIn(root: string): Footprint[] {
  const [cache, key] = [new Cache(root, "specs", guard<Footprint[]>(Array.isArray)), digestOf([buildId(), "intents"])];
  const known = new Map(cache.get(key)?.map((each) => [`${each.ref.space}/${each.ref.id} ${each.stamp}`, each]));
  let hasChanged = false;
  const footprints = listIntents(root).map((ref) => {
    const stamp = statLog(root, ref)?.stamp ?? "";
    const kept = known.get(`${ref.space}/${ref.id} ${stamp}`);
    hasChanged ||= !kept;
    return kept ?? { ref, stamp, ...footprintOf(new IntentRecord(root, ref)) };
  });
  return hasChanged ? cache.put(key, footprints) : footprints;
}

function footprintOf(record: IntentRecord): Pick<Footprint, "drafted" | "merged"> {
  const intent = record.salvaged;
  if (!intent?.spec) return {};
  const { drafted, merged } = intent.spec;
  const isInFlight = intent.standing !== "abandoned" && !(merged && isFinished(intent));
  return {
    drafted: isInFlight ? addressesIn(drafted) : undefined,
    merged: merged && {
      at: record.entries.findLast(({ event }) => event.type === "SpecMerged")?.at ?? "",
      files: intent.approvedCode?.files.flatMap(({ path }) => (SHARED_FILE.test(path) ? [] : path)) ?? [],
      changes: merged.changes.map(({ capability, before, after, tests }) => {
        return { capability, from: parseRequirement(before)?.name, to: parseRequirement(after)?.name, tests };
      }),
    },
  };
}

/** A renamed requirement is there under both of its names. */
export const addressesIn = (drafted: EventOf<"SpecDrafted"> | undefined): Address[] =>
  drafted?.changes.flatMap(({ capability, name, before }) =>
    [...new Set([name, parseRequirement(before)?.name ?? name])].map((each) => ({ capability, name: each })),
  ) ?? [];

/** What a requirement has gathered from the intents that changed it. */
export interface Lineage {
  address: Address;
  formerNames: string[];
  /** The tests that cited it by an intent's id. */
  tests: CitingTest[];
  /** The code that those intents changed. */
  files: string[];
}

/** By `keyAt` of each requirement's latest name. */
export function lineagesOf(footprints: readonly Footprint[]): Map<string, Lineage> {
  const lineages = new Map<string, Lineage>();
  const merges = footprints.flatMap(({ merged }) => merged ?? []).sort((a, b) => byCodeUnit(a.at, b.at));
  for (const { files, changes } of merges) {
    // All are taken out before any is put back, since one may get the name that another gives up.
    const earlier = changes.map(({ capability, from }) => from && lineages.get(keyAt({ capability, name: from })));
    for (const { capability, from } of changes) if (from) lineages.delete(keyAt({ capability, name: from }));
    changes.forEach(({ capability, from, to, tests = [] }, index) => {
      if (!to) return;
      const past = earlier[index] || lineages.get(keyAt({ capability, name: to }));
      lineages.set(keyAt({ capability, name: to }), {
        address: { capability, name: to },
        formerNames: [...(past?.formerNames ?? []), ...(from && from !== to ? [from] : [])],
        tests: [...(past?.tests ?? []), ...tests],
        files: [...(past?.files ?? []), ...files],
      });
    });
  }
  return lineages;
}

export interface Rival extends Address {
  intent: string;
  /** The branch or the worktree, unless it is in this checkout. */
  where?: string;
}

export const rivalsHere = (footprints: readonly Footprint[], own: IntentRef): Rival[] =>
  footprints.flatMap(({ ref, drafted = [] }) =>
    ref.id === own.id ? [] : drafted.map((each) => ({ ...each, intent: ref.id })),
  );

const MOST_PLACES = 30;

/** The requirements that other intents are changing: here, in other worktrees, and on the latest unmerged branches. */
export function rivalsOf(root: string, own: IntentRef): Rival[] {
  const footprints = footprintsIn(root);
  const settled = new Set(footprints.flatMap(({ ref, drafted, merged }) => (drafted?.length || merged ? ref.id : [])));
  const listed = (...args: string[]) => askGit(root, args)?.split("\n").filter(Boolean) ?? [];
  const [top, below = ""] = listed("rev-parse", "--show-toplevel", "--show-prefix");
  const worktrees = listed("worktree", "list", "--porcelain").flatMap((line) => /^worktree (.+)/.exec(line)?.[1] ?? []);
  const recent = ["--no-merged=HEAD", "--sort=-committerdate", `--count=${MOST_PLACES}`, "--format=%(refname:short)"];
  const branches = listed("for-each-ref", ...recent, "refs/heads", "refs/remotes");
  const lines = [
    ...worktrees
      .filter((folder) => folder !== top)
      .slice(0, MOST_PLACES)
      .flatMap((folder) => eventsIn(`${folder}/${below}`, ["--untracked"]).map((each) => ({ ...each, where: folder }))),
    ...(branches.length > 0 ? eventsIn(root, branches) : []),
  ];

  const latest = new Map<string, (typeof lines)[number]>();
  for (const line of lines) if (line.seq > (latest.get(line.intent)?.seq ?? -1)) latest.set(line.intent, line);
  const elsewhere = [...latest.values()].flatMap(({ intent, where, addresses }) =>
    intent === own.id || settled.has(intent) ? [] : addresses.map((each) => ({ ...each, intent, where })),
  );
  return [...rivalsHere(footprints, own), ...elsewhere];
}

/** These logs are only searched, not verified: what they say leads to a notice and to nothing else. */
function eventsIn(folder: string, places: readonly string[]) {
  const pattern = ["-E", "-e", '"type":"(SpecDrafted|IntentAbandoned)"'];
  const found = askGit(folder, [
    "grep",
    "-z",
    "--no-color",
    "--no-line-number",
    "--no-column",
    ...pattern,
    ...places,
    "--",
    `:(glob)${SPACES}/*/intents/*/events/*`,
  ]);
  return (found?.split("\n") ?? []).flatMap((row) => {
    const [, where, intent, json = ""] =
      /^(?:([^:\0]+):)?[^\0]*\/intents\/([^/\0]+)\/events\/[^\0]+\0(.*)/s.exec(row) ?? [];
    const read = orNothing(() => {
      const event = JSON.parse(json);
      return { seq: Number(event.seq), addresses: event.type === "SpecDrafted" ? addressesIn(event) : [] };
    });
    return intent && read ? { ...read, intent, where } : [];
  });
}
