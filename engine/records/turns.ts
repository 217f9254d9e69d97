// Several intents in one checkout take turns at the code. When the turn passes, the lines so far are noted as their
// intent's, so that each gate shows only its own. All of this is local, and absent while one intent works alone.

import { lstatSync } from "node:fs";
import { join } from "node:path";
import { sumOf, tallyOf } from "../../core/changes/ownership.ts";
import type { FilePatch } from "../../core/changes/patch.ts";
import type { Sharing } from "../../core/changes/turns.ts";
import { WorkflowError } from "../../core/errors.ts";
import { guard } from "../../core/files/cache.ts";
import { withLock } from "../../core/files/lock.ts";
import { readJson } from "../../core/files/read.ts";
import { checkoutId } from "../../core/files/secrets.ts";
import { isOlderThan } from "../../core/files/stamp.ts";
import { remove, writeFile } from "../../core/files/write.ts";
import { type IntentRef, LOCAL, TURN_FILE } from "../../core/layout.ts";
import { byCodeUnit } from "../../core/text/phrases.ts";
import { type Tally, Text } from "../../core/validators.ts";
import { takesWholeBranch } from "../../core/workflow/intent.ts";
import { hasWorkLeft, isSetAside } from "./closed.ts";
import { allIntents } from "./find.ts";
import { IntentRecord } from "./record.ts";

interface Member {
  ref: IntentRef;
  /** Its own patches when a turn last ended. */
  held: FilePatch[];
  /** By id, the lines of each other member that were there when this one started. */
  before: Record<string, Tally>;
  /** Set while it is in a stage that edits code. It is `handed` the stage, and `writing` once it has changed something. */
  state?: "handed" | "writing";
  /** When its last turn began. */
  since?: number;
  /** The files that it has edited during another's turn, and that the other had not touched. */
  borrowed?: string[];
}

/** The members, in the order of their last turns. Only the outline is checked, since a patch has an item for each line. */
const Members = guard<Member[]>((value) => Array.isArray(value) && value.every((each) => each?.ref && each.held));
const MEMBERS_FILE = `${LOCAL}/turns.json`;
/** Of finished intents, this many are remembered. */
const MOST_CLOSED = 20;

const readMembers = (root: string): Member[] => readJson(root, MEMBERS_FILE, Members) ?? [];

function write(root: string, members: Member[]): void {
  writeFile(root, MEMBERS_FILE, JSON.stringify(members), 0o600);
  const holder = members.at(-1);
  // This file lets the holder's hooks return at once, which they may only while every file is the holder's to write.
  const hasAll = holder?.state && !members.some(({ borrowed }) => borrowed);
  writeFile(root, TURN_FILE, JSON.stringify(hasAll ? holder.ref.id : ""));
}

/** `read` are the members as they were read. One that another process has added since then is kept. */
function save(root: string, members: Member[], read = members): void {
  const isNew = ({ ref }: Member) => ![...read, ...members].some((member) => member.ref.id === ref.id);
  withLock(root, "turns", () => write(root, [...readMembers(root).filter(isNew), ...members]));
}

export const startedHere = ({ root, salvaged }: IntentRecord): boolean =>
  salvaged?.origin?.checkout === checkoutId(root);

const isOpen = (record: IntentRecord) => !record.damage && (hasWorkLeft(record) || isSetAside(record));

/** The members that this branch has, with their records. */
const presentIn = (root: string, members: Member[]) =>
  members.flatMap((member) => {
    const record = new IntentRecord(root, member.ref);
    return record.salvaged ? { member, record } : [];
  });

type Present = ReturnType<typeof presentIn>;

/**
 * Whose a file's new lines are: its borrower's, or those of the intent whose turn it is. Between turns they are a person's,
 * and go to the intent that already has lines in the file, or else to the one that is at work, or was last.
 */
function ownerIn(present: Present): (path: string) => Member | undefined {
  const open = present.flatMap(({ member, record }) => (isOpen(record) ? member : []));
  const holder = present.at(-1)?.member;
  return (path) =>
    present.find(({ member }) => member.borrowed?.includes(path))?.member ??
    (holder?.state && open.includes(holder) ? holder : undefined) ??
    open.findLast(({ held }) => held.some((patch) => patch.path === path)) ??
    open.findLast(({ state }) => state) ??
    open.at(-1) ??
    holder;
}

function sharingFor(own: Member, present: Present, ownerOf: ReturnType<typeof ownerIn>): Sharing {
  const others = present.flatMap(({ member }) => (member === own ? [] : member));
  const atStart = sumOf(others.map(({ ref }) => own.before[ref.id] ?? {}));
  return {
    held: own.held,
    others: sumOf([tallyOf(others.flatMap(({ held }) => held))], atStart),
    takesNew: (path) => ownerOf(path) === own,
  };
}

export interface Neighbours {
  sharing: Sharing;
  /** Whether another intent has had a turn since this one's last. */
  haveMoved: boolean;
  /** Whether another is in the middle of a stage, so that the tree holds half-done work. */
  areAtWork: boolean;
}

/** Undefined for an intent that has the checkout to itself. */
export function neighboursOf(root: string, { id }: IntentRef): Neighbours | undefined {
  const members = readMembers(root);
  const own = members.find(({ ref }) => ref.id === id);
  const present = own ? presentIn(root, members) : [];
  if (!own || present.length < 2) return undefined;
  return {
    sharing: sharingFor(own, present, ownerIn(present)),
    haveMoved: present.at(-1)?.member !== own || present.some(({ member }) => member !== own && member.borrowed),
    areAtWork: present.some(({ member, record }) => member !== own && member.state === "writing" && isOpen(record)),
  };
}

/** If git fails, the member keeps what it held, and the gate or the checks will name the failure. */
async function patchesOf({ root, intent }: IntentRecord, sharing: Sharing): Promise<FilePatch[]> {
  const { comparisonOf } = await import("../../core/files/changes.ts");
  try {
    return (await comparisonOf(root, intent, sharing))?.patches ?? [];
  } catch (error) {
    if (error instanceof WorkflowError && error.problem.code === "GIT_FAILED") return [...sharing.held];
    throw error;
  }
}

/** Notes every new line as its owner's. */
async function settle(present: Present, ownerOf = ownerIn(present), writer?: Member): Promise<void> {
  const settled = new Map<Member, FilePatch[]>();
  // During a turn, all new lines are known to be the holder's or the next writer's, and each comparison starts git.
  const holder = present.at(-1);
  const mayOwn = ({ member, record }: Present[number]) =>
    holder?.member.state && isOpen(holder.record)
      ? member === holder.member || member === writer || member.borrowed
      : isOpen(record) || member.state;
  for (const { member, record } of present.filter(mayOwn))
    if (!record.damage) settled.set(member, await patchesOf(record, sharingFor(member, present, ownerOf)));
  for (const [member, held] of settled) {
    if (member.state && JSON.stringify(held) !== JSON.stringify(member.held)) member.state = "writing";
    member.held = held;
  }
  for (const { member } of present) member.borrowed = undefined;
}

/** How it is known that an intent writes: it is handed a stage, a hook sees a command or an edit of its, or it reports. */
export type Sign = "handed" | "command" | { edits: string; isDone: boolean } | "reports";

export async function takeTurn(record: IntentRecord, sign: Sign): Promise<void> {
  const { root, ref } = record;
  if (readJson(root, TURN_FILE, Text) === ref.id || (sign !== "handed" && !isWriting(record))) return;
  if (typeof sign === "object" && borrow(record, sign.edits)) return;
  const members = readMembers(root);
  const own = members.find((member) => member.ref.id === ref.id);
  if (!own) return;
  const since = Date.now();
  const present = presentIn(root, members);
  const usual = ownerIn(present);
  // Where no hook saw the writes, an intent that reports with nothing to show has made what is new.
  const hasMadeAll = sign === "reports" && own.state !== "writing";
  const written = typeof sign === "object" && sign.isDone ? sign.edits : undefined;
  const isOwn = (path: string) => hasMadeAll || path === written;
  await settle(present, (path) => (isOwn(path) ? own : usual(path)), hasMadeAll || written ? own : undefined);
  own.state = sign === "handed" ? (own.state ?? "handed") : "writing";
  own.since = since;
  save(root, [...members.filter((member) => member !== own), own]);
}

/**
 * Makes one file the intent's to write, if it can hold no new lines of another. That spares an edit's hook the
 * comparison of the whole tree, which starts git three times.
 */
function borrow({ root, ref }: IntentRecord, path: string): boolean {
  return withLock(root, "turns", () => {
    const members = readMembers(root);
    const [own, holder] = [members.find((member) => member.ref.id === ref.id), members.at(-1)];
    if (!own || !holder?.state || !holder.since) return false;
    const borrower = members.find(({ borrowed }) => borrowed?.includes(path));
    if (borrower || own === holder) return (borrower ?? holder) === own;
    const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
    if (stats && !isOlderThan(stats, holder.since)) return false;
    own.borrowed = [...(own.borrowed ?? []), path];
    own.state = "writing";
    write(root, members);
    return true;
  });
}

/** For an intent that is no longer in a stage that edits code. */
export async function endTurn({ root, ref }: IntentRecord): Promise<void> {
  const members = readMembers(root);
  const own = members.find((member) => member.ref.id === ref.id);
  if (!own?.state) return;
  await settle(presentIn(root, members));
  own.state = undefined;
  save(root, members);
}

/** For files that the engine has just written for an intent outside its turn, as when it merges a delta. */
export async function claimFiles({ root, ref }: IntentRecord, paths: readonly string[]): Promise<void> {
  const members = readMembers(root);
  const own = members.find((member) => member.ref.id === ref.id);
  if (!own) return;
  const present = presentIn(root, members);
  const usual = ownerIn(present);
  own.state = "writing";
  await settle(present, (path) => (paths.includes(path) ? own : usual(path)));
  own.state = undefined;
  save(root, members);
}

const startOf = ({ entries }: IntentRecord) => entries[0]?.at ?? "";

const isReview = ({ record }: Present[number]) => takesWholeBranch(record.intent.plan);

/** Makes members of an intent, and of the `others` whose lines lie beside its own. With no others, all is forgotten. */
export async function shareCheckout(record: IntentRecord, others: IntentRecord[]): Promise<void> {
  const { root } = record;
  const sharers = [record, ...others].filter((each) => !each.damage && startedHere(each));
  const known = readMembers(root);
  const isKnown = ({ ref }: IntentRecord) => known.some((member) => member.ref.id === ref.id);
  const present = presentIn(root, known);
  if (sharers.length < 2) {
    // The members of another branch are kept for when it is checked out again.
    if (known.length > 0 && present.length === known.length && !isKnown(record))
      for (const path of [TURN_FILE, MEMBERS_FILE]) remove(root, path);
    return;
  }
  await settle(present);

  // An intent's baseline covers those that started before it, so the latest are worked out first.
  const newcomers = sharers.filter((each) => !isKnown(each)).sort((a, b) => byCodeUnit(startOf(b), startOf(a)));
  const added: Present = [];
  for (const each of newcomers) {
    // A new review has no baseline, so it would take the lines of those before it. Its own are worked out below.
    const later = [...present, ...added.filter((one) => !isReview(one))].filter(
      (other) => startOf(other.record) > startOf(each),
    );
    const sharing = { held: [], others: tallyOf(later.flatMap(({ member }) => member.held)), takesNew: () => true };
    const member: Member = { ref: each.ref, held: await patchesOf(each, sharing), before: {} };
    added.push({
      record: each,
      member: isWriting(each) ? { ...member, state: member.held[0] ? "writing" : "handed" } : member,
    });
  }
  const all = [...present, ...added.toReversed()];
  for (const one of all)
    for (const other of all.filter((each) => added.includes(one) || added.includes(each))) {
      // A review takes all that is there, except what another intent has yet to show at its own gate.
      const isTaken = isReview(one) && isOpen(other.record);
      if (startOf(other.record) < startOf(one.record) && !isTaken)
        one.member.before[other.member.ref.id] = tallyOf(other.member.held);
    }
  for (const one of added.filter(isReview))
    one.member.held = await patchesOf(one.record, { ...sharingFor(one.member, all, () => one.member), held: [] });

  const absent = known.filter((member) => !present.some((each) => each.member === member));
  const closed = [...absent, ...all.flatMap(({ member, record }) => (isOpen(record) ? [] : member))];
  const forgotten = closed.slice(0, -MOST_CLOSED);
  const kept = [...absent, ...all.map(({ member }) => member)].filter((member) => !forgotten.includes(member));
  save(root, kept, known);
}

/** Whether the intent has been handed a stage that edits code, and has not reported it. */
function isWriting(record: IntentRecord): boolean {
  const position = record.damage || record.salvaged?.standing !== "active" ? undefined : record.position;
  return position?.at === "work" && position.started && position.stage.edits_code;
}

/** For an intent that is taken up again: others may have started, and even finished, since it last had the checkout. */
export async function shareAgain(record: IntentRecord): Promise<void> {
  const touchedSince = allIntents(record.root).filter(
    ({ ref, lastEventAt }) => ref.id !== record.ref.id && lastEventAt > startOf(record),
  );
  if (touchedSince.length > 0) await shareCheckout(record, touchedSince.slice(0, MOST_CLOSED));
}
