// Faults that the installations of several hosts can have.

import { existsSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { type DiagnosisCode, placeOf } from "../../core/errors.ts";
import { bomOf, readText } from "../../core/files/read.ts";
import { lineNumberAt } from "../../core/text/encoding.ts";
import type { Diagnosis } from "./host.ts";
import { isInPlace, type SettingsEntry } from "./install/wants.ts";

export const diagnoseAbsent = (root: string, file: string, code: DiagnosisCode): Diagnosis[] =>
  existsSync(join(root, file)) ? [] : [{ code, file, message: `${file} is absent.`, fix: "Run `aidlc init`." }];

/** `settings` are the files in any of which a hook may stand. */
export function diagnoseHooks(file: string, hooks: SettingsEntry[], settings: unknown[], fix: string): Diagnosis[] {
  const events = hooks.filter((hook) => !settings.some((each) => isInPlace(each, hook))).map(({ at }) => at.at(-1));
  const message = `${file} lacks aidlc's hooks for ${events.join(", ")}.`;
  return events.length > 0 ? [{ code: "HOOKS_MISSING", file, message, fix }] : [];
}

/** What aidlc reads beyond plain JSON. A host that does not drops the whole file, mostly without a word. */
type Liberty = "comment" | "trailing comma" | "byte order mark";

/** For a file that `readJsonc` has accepted. `allowed` is what the pinned release of the host was seen to read. */
export function diagnoseSyntax(root: string, file: string, host: string, allowed: Liberty[]): Diagnosis[] {
  const [text, errors] = [readText(root, file) ?? "", [] as ParseError[]];
  parse(text, errors, { disallowComments: true, allowEmptyContent: true });
  const taken = errors.map(({ error, offset }): [Liberty, number] =>
    printParseErrorCode(error) === "InvalidCommentToken"
      ? ["comment", offset]
      : ["trailing comma", text.lastIndexOf(",", offset)],
  );
  if (bomOf(root, file)) taken.unshift(["byte order mark", 0]);
  const [liberty, offset] = taken.find(([each]) => !allowed.includes(each)) ?? [];
  if (!liberty) return [];
  const line = lineNumberAt(text, offset);
  const message = `${placeOf(file, line)} has a ${liberty}, so ${host} reads none of the file and runs no hook from it.`;
  return [{ code: "HOOKS_DISABLED", file, message, fix: `Take out every ${liberty}, then restart ${host}.` }];
}

export function diagnosePath(root: string, file: string): Diagnosis[] {
  const folders = [join(root, "node_modules/.bin"), ...(process.env.PATH ?? "").split(delimiter)];
  // An empty entry or `.` is the project, where `aidlc` is the workspace's folder.
  const isProgram = (path: string) => existsSync(path) && statSync(path).isFile();
  if (folders.some((folder) => isProgram(join(folder, "aidlc")))) return [];
  const message = `${file} has hooks that find aidlc neither on PATH nor in node_modules.`;
  const fix = "Install the aidlc package globally, or as a dev dependency of this project.";
  return [{ code: "NOT_ON_PATH", file, message, fix }];
}
