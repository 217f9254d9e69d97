// What can be told of a tool call at a glance.
import { isAmongTests } from "../../core/checks/test-files.ts";
import type { HookEvent } from "../../core/model/hook.ts";

/** Folders above the project say nothing about its files. */
export const isTestFile = (root: string, path: string): boolean =>
  isAmongTests(path.replace(root, "").replaceAll("\\", "/"));

/** A pipe into `tail`, or `|| true`, gives a failed command the exit status of success. */
export const mayHideFailure = (command: string, { output, mayHaveFailed }: HookEvent<"after-tool">): boolean =>
  (mayHaveFailed || /[|;]/.test(command)) && /error|fail|not found|conflict/i.test(output);
