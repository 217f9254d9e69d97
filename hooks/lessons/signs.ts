// Cheap tests of a tool call, which decide whether the rest of the feature is loaded.
import { isAmongTests } from "../../core/checks/test-files.ts";
import type { HookEvent } from "../../core/model/hook.ts";

/** The project's own path is dropped, since it may lie in a folder called `test`. */
export const isTestFile = (root: string, path: string): boolean =>
  isAmongTests(path.replace(root, "").replaceAll("\\", "/"));

/** A pipe into `tail`, or `|| true`, gives a failed command the exit status of success. */
export const mayHideFailure = (command: string, { output, mayHaveFailed }: HookEvent<"after-tool">): boolean =>
  (mayHaveFailed || /[|;]/.test(command)) && /error|fail|not found|conflict/i.test(output);
