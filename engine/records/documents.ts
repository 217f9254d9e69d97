import { digestOfText, sha256 } from "../../core/digest.ts";
import { Log, type LogFile } from "../../core/files/log.ts";
import { decodeUtf8, peekText, readBytes } from "../../core/files/read.ts";
import { eventsDir } from "../../core/layout.ts";
import { LIMITS } from "../../core/limits.ts";
import { refuseConflict } from "../../core/text/conflicts.ts";
import { hasContent } from "../../core/text/scan.ts";
import { toJsonLine } from "../../core/text/wire.ts";
import { digestOfWording } from "../../core/unformatted.ts";
import type { Documents } from "../../core/workflow/intent.ts";
import type { KnownDigests } from "./checkpoint.ts";
import { StoredEvent } from "./validators.ts";

/** The digests of stage outputs on disk, each read at most once. A caller that has already read the log passes it. */
export function documentsIn(root: string, earlier?: KnownDigests, log?: () => readonly LogFile[]): Documents {
  const known = new Map<string, string | undefined>();
  return (path) => {
    const read = () => digestOfDocument(root, path, log ?? (() => logAbove(root, path)));
    if (!known.has(path)) known.set(path, earlier ? earlier.digestOf(path, read) : read());
    return known.get(path);
  };
}

/** Refuses documents with conflict markers, before they are reported or approved. */
export function refuseConflicted(root: string, paths: readonly string[]): void {
  for (const path of paths) refuseConflict(path, peekText(root, path, LIMITS.document) ?? "");
}

function logAbove(root: string, path: string): LogFile[] {
  const [, space, id] = /^aidlc\/spaces\/([^/]+)\/intents\/([^/]+)\//.exec(path) ?? [];
  const log = space && id ? new Log(root, eventsDir({ space, id }), StoredEvent) : undefined;
  return log?.files().map((file) => ({ file, text: log.textOf(file) })) ?? [];
}

/** Digests the wording, so that formatting voids no approval. A release 0.1 digest of the exact text still counts. */
function digestOfDocument(root: string, path: string, log: () => readonly LogFile[]): string | undefined {
  const bytes = readBytes(root, path, LIMITS.document);
  if (!bytes) return undefined;
  const text = decodeUtf8(bytes);
  if (text === undefined) return sha256(bytes);
  if (!hasContent(text)) return undefined;
  const digest = digestOfText(text);
  const logged = toJsonLine({ path, digest }).slice(1, -1);
  return log().some((file) => file.text.includes(logged)) ? digest : digestOfWording(path, text);
}
