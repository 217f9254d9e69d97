import { diagnoseHooks, diagnoseSyntax } from "../diagnose.ts";
import type { Installer } from "../host.ts";
import { readJsonc } from "../install/json.ts";
import { sealed } from "../sealed.ts";
import { SHARED_SKILL_FILE } from "../shared-names.ts";
import { diagnoseSkill, skillAt } from "../skill.ts";
import { HOOKS } from "./entries.ts";
import { HOOKS_FILE, NAME } from "./names.ts";
import { diagnoseTrust } from "./trust.ts";

/** No permission rule: the conductor's commands need nothing that Codex's sandbox withholds. */
export const installer: Installer = {
  wants: ({ root }) => [
    { kind: "entries", path: HOOKS_FILE, entries: HOOKS },
    sealed(skillAt(root, SHARED_SKILL_FILE)),
  ],

  diagnose(root) {
    const settings = readJsonc(root, HOOKS_FILE);
    return [
      ...diagnoseHooks(HOOKS_FILE, HOOKS, [settings], `Run \`aidlc init --host ${NAME}\`.`),
      ...diagnoseSyntax(root, HOOKS_FILE, "Codex", []),
      ...diagnoseSkill(root, NAME),
      ...diagnoseTrust(root, settings, HOOKS),
    ];
  },
};
