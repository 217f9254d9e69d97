import { digestOfText } from "../../core/digest.ts";
import { digestOfWording } from "../../core/unformatted.ts";

/** The digests of what aidlc put into one file, by where it stands: `file`, a section's marker, or a JSON pointer. */
export type Added = Record<string, string[]>;

/** One file's way from what it holds to what is wanted. With nothing wanted, that takes aidlc out of it. */
export interface Change<W> {
  path: string;
  /** Without a BOM, and empty for a file that does not exist. */
  text: string;
  wanted: W[];
  /** All that this release would put there for any host. Where no receipt says what was added, these tell. */
  known: W[];
  added: Added | undefined;
  /** Whether the team's edits to what aidlc added give way. */
  force: boolean;
}

export interface Edited {
  text: string;
  added: Added;
  /** Where the team's version stays although this release has another. */
  clashes: string[];
}

export const fingerprint = (text: string): string => digestOfText(text).slice(0, 8);

/** What a formatter has done to a text is no edit. In a script, that includes adding and dropping brackets. */
export const wordingPrint = (path: string, text: string): string =>
  digestOfWording(path, path.endsWith(".js") ? text.replace(/[()]/g, " ") : text).slice(0, 8);
