// What aidlc wants in Claude Code's settings.

import { type Command, commandsFrom } from "../../../core/commands.ts";
import { CONDUCTOR_VERBS, isConductorVerb } from "../../../core/model/verbs.ts";
import { hookEntries, NOT_INSTALLED } from "../install/hook-entries.ts";
import type { SettingsEntry } from "../install/wants.ts";
import { LOCAL_SETTINGS_FILE, NAME, SETTINGS_FILE, TOOLS } from "./names.ts";

const INVOCATION = `hook ${NAME}`;

const TOOLS_HEARD = {
  SessionStart: [],
  UserPromptSubmit: [],
  PreToolUse: [...TOOLS.shell, ...TOOLS.edit, ...TOOLS.dispatch, ...TOOLS.picker, ...TOOLS.schedule],
  PostToolUse: [...TOOLS.shell, ...TOOLS.edit, ...TOOLS.read, ...TOOLS.skill, ...TOOLS.picker],
  PostToolUseFailure: [...TOOLS.shell, ...TOOLS.skill],
  PreCompact: [],
  Stop: [],
  SessionEnd: [],
};

function hooksThatRun(stepsOn: (event: string) => string[]): SettingsEntry[] {
  const groups = Object.entries(TOOLS_HEARD).map(([event, tools]) => {
    const hooks = [{ type: "command", command: stepsOn(event).join("; ") }];
    return [event, { ...(tools.length > 0 && { matcher: tools.join("|") }), hooks }];
  });
  return hookEntries(NAME, Object.fromEntries(groups));
}

/** The project's own copy wins over a global one. Nothing is fetched, and a teammate without either sees no error. */
export const PROJECT_HOOKS = hooksThatRun((event) => [
  'aidlc="$CLAUDE_PROJECT_DIR/node_modules/.bin/aidlc"',
  '[ -x "$aidlc" ] || aidlc=aidlc',
  `command -v "$aidlc" >/dev/null || ${event === "SessionStart" ? `{ echo '${NOT_INSTALLED}'; exit 0; }` : "exit 0"}`,
  `exec "$aidlc" ${INVOCATION}`,
]);

/**
 * For `--user` and `--local` alike, since the host runs a command only once however many files name it. They give way
 * to the entries above. They run in any folder that a person opens, so they run no program that lies there.
 */
export const PERSONAL_HOOKS = hooksThatRun(() => [
  `[ "$CLAUDE_PROJECT_DIR" -ef "$HOME" ] || ! grep -qs '${INVOCATION}' "$CLAUDE_PROJECT_DIR/${SETTINGS_FILE}" || exit 0`,
  `! grep -qs '[$]aidlc' "$CLAUDE_PROJECT_DIR/${LOCAL_SETTINGS_FILE}" || exit 0`,
  "command -v aidlc >/dev/null || exit 0",
  `exec aidlc ${INVOCATION}`,
]);

const allowing = (command: string, optional: boolean): SettingsEntry => ({
  at: ["permissions", "allow"],
  value: `Bash(aidlc ${command})`,
  inList: true,
  optional,
});

/** In the order that earlier releases wrote, so that an upgrade does not reorder a team's files. */
const commandsThat = (wanted: Command["permission"]) =>
  commandsFrom(...CONDUCTOR_VERBS, "status", "trace", "compile", "schema", "space list").flatMap(
    ([name, { permission }]) => (permission === wanted ? name : []),
  );

export const PERMISSIONS = [
  ...commandsThat("allow").map((name) => allowing(`${name} *`, !isConductorVerb(name))),
  ...commandsThat("allow without flags").flatMap((name) => [allowing(name, true), allowing(`${name} --json`, true)]),
];
