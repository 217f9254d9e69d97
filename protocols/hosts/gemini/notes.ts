// Keeps what Gemini CLI's events leave out, from one hook of a session to the next.

import { statSync } from "node:fs";
import { searchLines } from "../../../core/files/lines.ts";
import { withLock } from "../../../core/files/lock.ts";
import { readJson } from "../../../core/files/read.ts";
import { writeFile } from "../../../core/files/write.ts";
import { LOCAL } from "../../../core/layout.ts";
import { Notes } from "./validators.ts";

/** The file lies beside the session's other files, so that it is pruned with them. */
export function changeNotes<T>(root: string, session: string, change: (notes: Notes, isNew: boolean) => T): T {
  const name = `gemini-${session.replace(/[^\w-]/g, "_").slice(-180)}`;
  const file = `${LOCAL}/sessions/${name}.json`;
  return withLock(root, name, () => {
    const stored = readJson(root, file, Notes);
    const notes = Notes.parse(stored ?? {});
    const result = change(notes, !stored);
    if (JSON.stringify(notes) !== JSON.stringify(stored)) writeFile(root, file, JSON.stringify(notes));
    return result;
  });
}

// Reads from the session's transcript what the host tells no hook.

/** After a loss of context, this many calls go unchecked. An oversized history is trimmed at every single step. */
const UNCHECKED_CALLS = 20;

export const sizeOf = (transcript = ""): number => statSync(transcript, { throwIfNoEntry: false })?.size ?? 0;

function search(transcript: string, from: number, needles: string[], matches: (line: string) => boolean) {
  let isFound = false;
  const offset = searchLines(transcript, { from, needles, isWhole: () => false }, (line) => {
    isFound ||= matches(line);
  });
  return { isFound, offset };
}

/** The main thread is silent while sub-agents work, so a message ends a dispatch even if a person refused that one. */
export const hasSpokenSince = (transcript: string, offset: number): boolean =>
  search(transcript, offset, ['"type":"gemini"'], () => true).isFound;

const dropsTurns = (line: string) => line.startsWith('{"$rewindTo"') || line.includes('"removeIds":[');
/**
 * Whether the host cut rules out of an old result. Past 256 KiB of history it keeps only the first 2 KiB of all but the
 * last three results. Later passes cut only the length of its own note, which loses nothing more.
 */
function trimsRules(line: string): boolean {
  const pieces = line.split("Tool output collapsed from previous turn: ");
  const bytesCutAfter = (index: number) => Number.parseInt(pieces[index + 1] ?? "", 10);
  return pieces.some((piece, index) => piece.includes("load-steering") && bytesCutAfter(index) > 200);
}

/**
 * Whether the host has compressed or rewound the chat, or cut rules out of old output, since the last time.
 * Its PreCompress event is no help: it fires before every request, whether or not anything is compressed.
 */
export function hasLostContext(notes: Notes, transcript: string): boolean {
  if (notes.respite > 0) return false;
  const needles = ['{"$patch":', '{"$rewindTo":'];
  const losesContext = (line: string) => dropsTurns(line) || trimsRules(line);
  const { isFound, offset } = search(transcript, notes.searched, needles, losesContext);
  notes.searched = offset;
  if (isFound) notes.respite = UNCHECKED_CALLS;
  return isFound;
}
