// What aidlc wants in Gemini CLI's settings. Not `tools.allowed`: allowing one command there denies every other.
import { hookEntries, NOT_INSTALLED } from "../install/hook-entries.ts";
import type { SettingsEntry } from "../install/wants.ts";
import { NAME, TOOLS } from "./names.ts";

export const HOOK_NAME = "aidlc";

/** Hooks run in the folder that holds the settings. No variable is used, since the host expands them as it reads. */
const commandFor = (event: string) =>
  [
    `[ -x node_modules/.bin/aidlc ] && exec node_modules/.bin/aidlc hook ${NAME}`,
    `command -v aidlc >/dev/null && exec aidlc hook ${NAME}`,
    event === "SessionStart" ? `echo '${NOT_INSTALLED}'` : "exit 0",
  ].join("; ");

const MATCHERS = {
  SessionStart: "",
  BeforeAgent: "",
  BeforeTool: [TOOLS.shell, TOOLS.write, TOOLS.edit, TOOLS.dispatch, TOOLS.picker].join("|"),
  AfterTool: Object.values(TOOLS).join("|"),
  PreCompress: "manual",
  AfterAgent: "",
  SessionEnd: "",
};

const groups = Object.entries(MATCHERS).map(([event, matcher]) => [
  event,
  { ...(matcher && { matcher }), hooks: [{ name: HOOK_NAME, type: "command", command: commandFor(event) }] },
]);

export const HOOKS = hookEntries(NAME, Object.fromEntries(groups));

/** The host makes a command of the skill that other hosts use, and then renames both, so `/aidlc` would be gone. */
export const SHARED_SKILL_OFF: SettingsEntry = { at: ["skills", "disabled"], value: "aidlc", inList: true };

/**
 * Otherwise output is read back from an emulated terminal, which puts a space wherever a wide character wraps and, on a
 * busy machine, loses the end.
 */
export const PLAIN_SHELL: SettingsEntry = { at: ["tools", "shell", "enableInteractiveShell"], value: false };
