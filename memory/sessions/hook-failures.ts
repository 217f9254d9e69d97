// The log of hook failures. A failing hook lets the host carry on, so this log is the only trace that it leaves.
import { readJson } from "../../core/files/read.ts";
import { remove, writeFile } from "../../core/files/write.ts";
import { LOCAL } from "../../core/layout.ts";
import type { Valid } from "../../core/validator.ts";
import { Failures } from "./validators.ts";

export const HOOK_FAILURES_FILE = `${LOCAL}/hook-failures.json`;
const MOST_KEPT = 20;
const SHOWN_FOR_MS = 7 * 24 * 3_600_000;

export const recentHookFailures = (root: string): Valid<typeof Failures> =>
  (readJson(root, HOOK_FAILURES_FILE, Failures) ?? []).filter(({ at }) => Date.now() - Date.parse(at) < SHOWN_FOR_MS);

export function logHookFailure(root: string, event: string, message: string): void {
  const failures = [...recentHookFailures(root), { at: new Date().toISOString(), event, message }];
  writeFile(root, HOOK_FAILURES_FILE, JSON.stringify(failures.slice(-MOST_KEPT), null, 2));
}

export const clearHookFailures = (root: string): void => remove(root, HOOK_FAILURES_FILE);
