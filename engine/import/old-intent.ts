// Reads one intent's folder as AI-DLC v2 left it.
import * as z from "zod/mini";
import { WorkflowError } from "../../core/errors.ts";
import { findEntry, listFolder, readBytes, readJson, readText } from "../../core/files/read.ts";
import { type IntentRef, intentDir, intentsDir } from "../../core/layout.ts";
import { LIMITS, MIB } from "../../core/limits.ts";
import type { Phase } from "../../core/model/graph.ts";
import { clip } from "../../core/text/wire.ts";
import { STATE_FILE } from "../records/old-intents.ts";
import { type History, historyOf } from "./history.ts";
import { parseStateFile } from "./state-file.ts";
import { parseTrail } from "./trail.ts";

export interface OldIntent {
  ref: IntentRef;
  version: number | undefined;
  request: string;
  history: History;
  /** The repositories whose notes in `codekb/` it worked from; all if it names none. */
  repos: string[] | undefined;
  lastActive: string;
}

const SHARD_LIMIT = 64 * MIB;

const Registry = z.array(
  z.catch(z.looseObject({ dirName: z.optional(z.string()), repos: z.optional(z.array(z.string())) }), {}),
);

export function readOldIntent(root: string, ref: IntentRef, phaseOf: (slug: string) => Phase | undefined): OldIntent {
  const folder = intentDir(ref);
  const file = findEntry(root, folder, STATE_FILE) ?? `${folder}/${STATE_FILE}`;
  const text = readText(root, file, LIMITS.definitionFile);
  if (text === undefined) {
    const fix = "Restore it from git, then import again.";
    throw new WorkflowError({ code: "FILE_MISSING", file, message: `${file} is missing.`, fix });
  }
  const state = parseStateFile(file, text);
  const audit = findEntry(root, folder, "audit");
  const shards = (audit ? listFolder(root, audit) : []).filter(({ name }) => /\.md$/i.test(name));
  // Shards quote messages that were cut to length, perhaps inside a character, so they need not be valid UTF-8.
  const trail = parseTrail(
    shards.map(({ name }) => readBytes(root, `${audit}/${name}`, SHARD_LIMIT)?.toString() ?? ""),
  );
  const history = historyOf(state, trail, phaseOf);

  const request = [
    readJson(root, `${folder}/project-description.json`, z.string()),
    history.request?.replace(/^[/$]aidlc\b\s*/, "").replaceAll("\\n", "\n"),
    state.fields.get("project"),
  ].find((words) => words?.trim() && words !== history.scope && !/^\[[^\]]*\]$/.test(words));
  return {
    ref,
    version: state.version,
    request: clip(request?.trim() ?? ref.id.replace(/^\d{6}-/, "").replaceAll("-", " "), LIMITS.request),
    history,
    repos: readJson(root, `${intentsDir(ref.space)}/intents.json`, Registry)?.find(({ dirName }) => dirName === ref.id)
      ?.repos,
    lastActive: trail.at(-1)?.at ?? state.fields.get("last updated") ?? "",
  };
}
