import { diffWordsWithSpace, structuredPatch } from "diff";
import { type FilePatch, notesOnMode, type PatchLine, parseHunk, RENAMED } from "../../../core/changes/patch.ts";
import { CONTEXT, nearChanges } from "../../../core/changes/render.ts";
import type { DiffLine, FileDiff } from "../model/content.ts";

/** A browser lays out this many rows without a pause. The page says how many more were left out. */
const MOST_LINES = { file: 2000, page: 20_000 };
const LONGEST_COMPARED = 2000;

export function diffsOf(patches: readonly FilePatch[]): FileDiff[] {
  let room = MOST_LINES.page;
  return patches.map((patch) => {
    const diff = diffOf(patch, Math.min(room, MOST_LINES.file));
    room -= diff.hunks.flat().length;
    return diff;
  });
}

export function diffOf(patch: FilePatch, most = MOST_LINES.file): FileDiff {
  const { path, oldPath, hunks, marks, lost } = patch;
  const passages = hunks.flatMap(nearChanges);
  const lines = passages.flat();
  const exists = marks.find(({ text }) => text === "exists");
  const notes = marks
    .filter(({ text }) => text !== "exists" && text !== RENAMED)
    .map(({ sign, text }) => (text.startsWith("binary") ? "binary" : `${sign}${text}`));
  let room = most;
  const shown = passages.flatMap((passage) => {
    const part = passage.slice(0, room);
    room -= part.length;
    return part.length > 0 ? [withChangedWords(part)] : [];
  });
  return {
    path,
    oldPath: oldPath === path ? undefined : oldPath,
    status: exists && (exists.sign === "+" ? "added" : "deleted"),
    notes: [...new Set(notes), ...notesOnMode(patch), ...(lost ? [`${lost} earlier changes are gone`] : [])],
    added: lines.filter(({ sign }) => sign === "+").length,
    removed: lines.filter(({ sign }) => sign === "-").length,
    hunks: shown,
    omitted: Math.max(0, lines.length - most),
  };
}

/** If a text is missing, or the two differ too much to compare quickly, the result only says that the file changed. */
export function diffOfTexts(path: string, before: string | undefined, after: string | undefined): FileDiff {
  const options = { context: CONTEXT, maxEditLength: 2000, stripTrailingCr: true };
  const patch = before !== undefined && after !== undefined && structuredPatch("", "", before, after, "", "", options);
  const hunks = (patch ? patch.hunks : []).map(({ newStart, lines }) =>
    parseHunk([`+${newStart}`, ...lines].join("\n")),
  );
  return { ...diffOf({ path, oldPath: path, hunks, marks: [] }), ...(!patch && { status: "incomparable" }) };
}

/** A paragraph is one long line, so where lines are replaced one for one, the words that differ are marked. */
function withChangedWords(passage: PatchLine[]): DiffLine[] {
  const lines = passage.map(({ sign, number, text }) => ({ sign, number, pieces: [text] }));
  const signs = passage.map(({ sign }) => sign).join("");
  for (const { index, 1: removed = "", 2: added = "" } of signs.matchAll(/(-+)(\+*)/g)) {
    for (let at = index; at < index + Math.min(removed.length, added.length); at++) {
      const [old, now] = [lines[at], lines[at + removed.length]];
      if (old && now) markWords(old, now);
    }
  }
  return lines;
}

function markWords(old: DiffLine, now: DiffLine): void {
  const [before, after] = [old.pieces.join(""), now.pieces.join("")];
  if (before.length + after.length > 2 * LONGEST_COMPARED) return;
  const changes = diffWordsWithSpace(before, after, { maxEditLength: 60 }) ?? [];
  const kept = changes.reduce((sum, { added, removed, value }) => sum + (added || removed ? 0 : value.length), 0);
  // Between unrelated lines the marks would be noise.
  if (kept === 0 || kept < Math.min(before.length, after.length) / 2) return;
  const piecesWithout = (other: "added" | "removed") =>
    changes.flatMap((change) => {
      if (change[other]) return [];
      return change.added || change.removed ? ["", change.value] : [change.value, ""];
    });
  [old.pieces, now.pieces] = [piecesWithout("added"), piecesWithout("removed")];
}
