import { basename } from "node:path";
import { projectPath } from "../../core/files/paths.ts";
import type { IntentRef } from "../../core/layout.ts";
import type { ToolCall } from "../../core/model/hook.ts";
import { KEYWORDS, mayName } from "../../core/shell/keywords.ts";
import { operandsOf } from "../../core/shell/read.ts";
import { recordUse, usageOf } from "../../knowledge/usage.ts";
import { effectsOf } from "../shell-effects.ts";

/** Counts an offered file as opened when the host's read tool, or a command that prints files, names it. */
export function noteOpened(
  root: string,
  intent: IntentRef,
  tool: Extract<ToolCall, { kind: "read" | "shell" }>,
  cwd: string,
): void {
  if (tool.kind === "shell" && !mayName(tool.command, [...KEYWORDS.prints, "knowledge"])) return;
  const { printed, aidlcCalls } =
    tool.kind === "shell" ? effectsOf(tool.command, cwd) : { printed: [tool.path], aidlcCalls: [] };
  // `show` takes any ending of a path, as in `clients.md#Retries`.
  const shown = aidlcCalls.flatMap(({ args }) => {
    const [command, action, name] = operandsOf(args);
    return command === "knowledge" && action === "show" && name ? `/${name.split("#")[0]}` : [];
  });
  const isOpened = (path: string) =>
    shown.some((ending) => `/${path}`.endsWith(ending)) ||
    printed.some(
      (file) => basename(file) === basename(path) && projectPath(root, file, cwd) === projectPath(root, path),
    );
  const opened = [...usageOf(root, intent).offered].filter(isOpened);
  if (opened.length > 0) recordUse(root, intent, "opened", opened);
}
