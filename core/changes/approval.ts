// Which of a branch's changed lines no person has approved. Lines are matched by file and text, never by position, so an
// approval outlives a rebase.
import { sha256 } from "../digest.ts";
import { countEach, takerOf } from "../groups.ts";
import { type FilePatch, LINE_ENDS, type PatchLine, RENAMED } from "./patch.ts";

/** A changed line or mark: its sign, and then six characters of its hash. */
export type Key = string;

const KEY_LENGTH = 7;
/** A longer patch, such as a lock file's, is approved only as a whole, so that the log stays small. */
const MOST_KEYS = 2000;

type Change = { sign: string; text: string };

export const keyOfLine = ({ sign, text }: Change): Key =>
  sign +
  Buffer.from(sha256(text).slice(0, 10), "hex")
    .toString("base64url")
    .slice(0, KEY_LENGTH - 1);
const keyOfMark = ({ sign, text }: Change) => keyOfLine({ sign, text: `\0${text}` });
const opposite = (key: Key) => (key.startsWith("+") ? "-" : "+") + key.slice(1);
/** No change undoes these marks, so they are left out when several patches are added up. */
const UNCOUNTABLE = [RENAMED, LINE_ENDS].map((text) => keyOfMark({ sign: "+", text }));

export const keysOf = ({ hunks, marks }: FilePatch): Key[] => [
  ...hunks.flat().flatMap((line) => (line.sign === " " ? [] : keyOfLine(line))),
  ...marks.map(keyOfMark),
];

/** Returns nothing for a list that is too long to store. */
export const packKeys = (keys: readonly Key[]): string | undefined =>
  keys.length > MOST_KEYS ? undefined : keys.join("");
export const unpackKeys = (packed: string): Key[] => packed.match(new RegExp(`.{${KEY_LENGTH}}`, "g")) ?? [];

/** The keys that adding a file with these lines would have. */
export const keysOfText = (lines: readonly string[]): Key[] => [
  keyOfMark({ sign: "+", text: "exists" }),
  ...lines.map((text) => keyOfLine({ sign: "+", text })),
];

/** What remains of `keys` once each has cancelled one that is its opposite. */
function netOf(keys: readonly Key[]): Key[] {
  const takeOpposite = takerOf(keys.map(opposite));
  return keys.filter((key) => !takeOpposite(key) && !UNCOUNTABLE.includes(key));
}

export interface Unapproved {
  /** The patch with every approved line as context. */
  patch: FilePatch;
  /** The approved changes that the file no longer has, each given as the change that undid it. */
  undone: Key[];
  /** Approved lines stand in another order than they did. */
  isReordered: boolean;
}

/** `approvals` are the keys that each approval of the file had. `landed` are the changes that the base has taken since. */
export function unapprovedIn(patch: FilePatch, approvals: readonly Key[][], landed: readonly Key[] = []): Unapproved {
  const takeApproved = takerOf(approvals.flat());
  const changes = patch.hunks.map((hunk) => hunk.filter(({ sign }) => sign !== " "));
  const unseen = new Set(changes.flat().filter((line) => !takeApproved(keyOfLine(line))));
  // git may align blank lines and braces differently in a combined diff than in the separate diffs that were approved.
  // So in a hunk of a file with several approvals, such a line that is both removed and added counts as approved.
  const summed = approvals.length > 1 ? changes.filter((lines) => lines.some((line) => !unseen.has(line))) : [];
  const fillers = summed.flat().filter((line) => unseen.has(line) && !/[\p{L}\p{N}]/u.test(line.text));
  const takePartner = takerOf(fillers.map((line) => opposite(keyOfLine(line))));
  for (const line of fillers) if (takePartner(keyOfLine(line))) unseen.delete(line);
  const asShown = (line: PatchLine): PatchLine[] =>
    unseen.has(line) ? [line] : line.sign === "-" ? [] : [{ ...line, sign: " " }];
  const rest = {
    ...patch,
    hunks: patch.hunks.map((hunk) => hunk.flatMap(asShown)).filter((hunk) => hunk.some(({ sign }) => sign !== " ")),
    marks: patch.marks.filter((mark) => !takeApproved(keyOfMark(mark))),
  };

  const [keys, takeLanded] = [keysOf(patch), takerOf(netOf(landed))];
  const missing = netOf([...approvals.flat(), ...keysOf(rest), ...keys.map(opposite)]).filter(
    (key) => !takeLanded(key),
  );
  return {
    patch: rest,
    undone: missing.map(opposite),
    isReordered: approvals.some((each) =>
      differInOrder(each, keys, approvals.filter((other) => other !== each).flat()),
    ),
  };
}

/**
 * Compares the order of the added lines that occur equally often on both sides. A repeated line, such as a brace, is
 * skipped if it is also in `others`, the keys of the file's other approvals, since its copies cannot be told apart.
 */
function differInOrder(approved: readonly Key[], now: readonly Key[], others: readonly Key[]): boolean {
  const [before, after] = [approved, now].map((keys) => countEach(keys));
  const shared = new Set(others.map((key) => key.slice(1)));
  const isComparable = (key: Key) => {
    const count = before?.get(key);
    return key.startsWith("+") && count === after?.get(key) && (count === 1 || !shared.has(key.slice(1)));
  };
  return approved.filter(isComparable).join() !== now.filter(isComparable).join();
}
