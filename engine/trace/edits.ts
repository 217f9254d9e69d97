// An edit to an approved document, as a person and a model are shown it.
import { posix } from "node:path";
import { compareTexts } from "../../core/changes/compare.ts";
import { digestOf } from "../../core/digest.ts";
import { writeIfChanged } from "../../core/files/write.ts";
import { LOCAL } from "../../core/layout.ts";
import type { FileDigest } from "../../core/model/events.ts";
import { listSome } from "../../core/text/phrases.ts";
import { kindDefinedIn } from "../../core/trace/catalogue.ts";
import { idsChanged } from "../../core/trace/change.ts";
import { textAsOf, textNow } from "./versions.ts";

export interface Edit {
  path: string;
  /** Absent where the earlier text cannot be had. */
  before?: string;
  now: string;
}

export const editsSince = (root: string, documents: readonly FileDigest[]): Edit[] =>
  documents.map((document) => ({
    path: document.path,
    before: textAsOf(root, document),
    now: textNow(root, document.path),
  }));

/** `requirements.md (R2, R5)` */
export function nameEdit({ path, before, now }: Edit): string {
  const name = posix.basename(path);
  const kind = kindDefinedIn(name);
  const ids = kind && before !== undefined ? idsChanged(before, now, kind) : [];
  return ids.length > 0 ? `${name} (${listSome(ids, 12)})` : name;
}

export const diffOf = ({ path, before, now }: Edit): string => compareTexts(path, "before", before, now);

/** In a file, it costs a model nothing until it is opened. */
export function writeDiff(root: string, edits: readonly Edit[]): string {
  const text = `${edits.map(diffOf).join("\n\n")}\n`;
  const file = `${LOCAL}/texts/${digestOf(text, 12)}.diff`;
  writeIfChanged(root, file, text);
  return file;
}
