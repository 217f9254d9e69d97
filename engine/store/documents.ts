import { digestOfText, sha256 } from "../../core/digest.ts";
import { decodeUtf8, peekText, readBytes } from "../../core/files/read.ts";
import { LIMITS } from "../../core/limits.ts";
import { refuseConflict } from "../../core/text/conflicts.ts";
import { hasContent } from "../../core/text/scan.ts";
import type { Documents } from "../../core/workflow/intent.ts";
import type { KnownDigests } from "./known-digests.ts";

/** Stage outputs as they are on disk, each read at most once. */
export function documentsIn(root: string, earlier?: KnownDigests): Documents {
  const known = new Map<string, string | undefined>();
  return (path) => {
    const read = () => digestOfDocument(root, path);
    if (!known.has(path)) known.set(path, earlier ? earlier.digestOf(path, read) : read());
    return known.get(path);
  };
}

/** For documents that are about to be reported or approved. */
export function refuseConflicted(root: string, paths: readonly string[]): void {
  for (const path of paths) refuseConflict(path, peekText(root, path, LIMITS.document) ?? "");
}

function digestOfDocument(root: string, path: string): string | undefined {
  const bytes = readBytes(root, path, LIMITS.document);
  if (!bytes) return undefined;
  const text = decodeUtf8(bytes);
  if (text === undefined) return sha256(bytes);
  return hasContent(text) ? digestOfText(text) : undefined;
}
