// Faults that the installations of several hosts can have.

import { existsSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { DiagnosisCode } from "../../core/errors.ts";
import type { Diagnosis } from "./host.ts";
import { type Entry, isInPlace } from "./install/wants.ts";

export const diagnoseAbsent = (root: string, file: string, code: DiagnosisCode): Diagnosis[] =>
  existsSync(join(root, file)) ? [] : [{ code, file, message: `${file} is absent.`, fix: "Run `aidlc init`." }];

/** `settings` are the files in any of which a hook may stand. */
export function diagnoseHooks(file: string, hooks: Entry[], settings: unknown[], fix: string): Diagnosis[] {
  const events = hooks.filter((hook) => !settings.some((each) => isInPlace(each, hook))).map(({ at }) => at.at(-1));
  const message = `${file} lacks aidlc's hooks for ${events.join(", ")}.`;
  return events.length > 0 ? [{ code: "HOOKS_MISSING", file, message, fix }] : [];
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
