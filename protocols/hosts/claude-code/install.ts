import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, parse, resolve } from "node:path";
import { attempt, type DiagnosisCode } from "../../../core/errors.ts";
import { agentFile } from "../agent-file.ts";
import { diagnoseHooks, diagnosePath, diagnoseSyntax } from "../diagnose.ts";
import type { Diagnosis, Installer } from "../host.ts";
import { isInPlace, type SettingsEntry } from "../install/wants.ts";
import { sealed, stateOf } from "../sealed.ts";
import { skillAt } from "../skill.ts";
import { PERMISSIONS, PERSONAL_HOOKS, PROJECT_HOOKS } from "./entries.ts";
import { AGENTS_DIR, LOCAL_SETTINGS_FILE, SETTINGS_FILE, SKILL_FILE } from "./names.ts";
import { blockingRules, readSettings } from "./settings.ts";

export const installer: Installer = {
  wants: ({ scope, root, agents }) => [
    {
      kind: "entries",
      path: scope === "local" ? LOCAL_SETTINGS_FILE : SETTINGS_FILE,
      entries: [...(scope === "local" && !hasOwnCopy(root) ? PERSONAL_HOOKS : PROJECT_HOOKS), ...PERMISSIONS],
    },
    ...[skillAt(root, SKILL_FILE), ...agents.map((agent) => agentFile(AGENTS_DIR, agent))].map(sealed),
  ],
  // No skill: a person's own would hide the project's, with the team's edits to it.
  forUser: () => ({
    folder: userFolder(),
    wants: [{ kind: "entries", path: userSettingsFile(), entries: [...PERSONAL_HOOKS, ...PERMISSIONS] }],
  }),
  diagnose,
};

const hasOwnCopy = (root: string) => existsSync(join(root, "node_modules/.bin/aidlc"));
const userFolder = () => resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"));
const userSettingsFile = () => join(userFolder(), "settings.json");

function diagnose(root: string): Diagnosis[] {
  const [shared, local] = [readSettings(root, SETTINGS_FILE), readSettings(root, LOCAL_SETTINGS_FILE)];
  const personal = attempt(() => readSettings(parse(userFolder()).root, userSettingsFile())).value;
  const isMissing = (entry: SettingsEntry) =>
    !entry.optional && ![shared, local, personal].some((settings) => isInPlace(settings, entry));
  const permissions = PERMISSIONS.filter(isMissing).map(({ value }) => value);
  const state = stateOf(root, skillAt(root, SKILL_FILE));
  const reinstall = "Run `aidlc init`, then restart Claude Code.";
  const problems = diagnoseHooks(SETTINGS_FILE, PROJECT_HOOKS, [shared, local, personal], reinstall);
  const report = (code: DiagnosisCode, file: string, cause: string, fix = reinstall) =>
    problems.push({ code, file, message: `${file} ${cause}.`, fix });

  if (permissions.length > 0) report("PERMISSIONS_MISSING", SETTINGS_FILE, `does not allow ${permissions.join(", ")}`);
  for (const [file, settings] of Object.entries({ [SETTINGS_FILE]: shared, [LOCAL_SETTINGS_FILE]: local })) {
    const rules = blockingRules(settings).join(", ");
    const fix = 'Remove that from "permissions.deny", or narrow it.';
    if (rules) report("COMMANDS_DENIED", file, `denies ${rules}, so the agent cannot run the workflow`, fix);
  }
  if (state === "absent" || state === "outdated") report("SKILL_OUTDATED", SKILL_FILE, `is ${state}`);
  const byPrecedence = { [LOCAL_SETTINGS_FILE]: local, [SETTINGS_FILE]: shared, [userSettingsFile()]: personal };
  const deciding = Object.entries(byPrecedence).find(([, settings]) => settings?.disableAllHooks !== undefined);
  if (deciding?.[1]?.disableAllHooks === true)
    report("HOOKS_DISABLED", deciding[0], "switches every hook off", 'Remove "disableAllHooks" from it.');
  for (const [file, settings] of Object.entries(byPrecedence)) {
    const hasOurs = [...PROJECT_HOOKS, ...PERSONAL_HOOKS].some((hook) => isInPlace(settings, hook));
    const top = file === userSettingsFile() ? parse(file).root : root;
    if (hasOurs) problems.push(...diagnoseSyntax(top, file, "Claude Code", ["byte order mark"]));
  }
  return [...problems, ...diagnosePath(root, SETTINGS_FILE)];
}
