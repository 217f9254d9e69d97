import type { Host, Installer } from "../host.ts";
import { sealed } from "../sealed.ts";
import { SHARED_SKILL_FILE } from "../shared-names.ts";
import { diagnoseSkill, skillAt } from "../skill.ts";

/** Every agent reads this in every session, so it only points. */
const SECTION = `## aidlc

When the person types \`/aidlc\` or asks for aidlc, read \`${SHARED_SKILL_FILE}\` and follow it. Only a person approves at its gates. The team's rules are in \`aidlc/spaces/*/memory/\`.
`;

export function installerFor({ name, skillFile }: Host, mcpFile: string): Installer {
  const skills = (root: string) => [...new Set([SHARED_SKILL_FILE, skillFile])].map((path) => skillAt(root, path));
  const server = { command: "aidlc", args: ["mcp"], env: { AIDLC_HOST: name } };
  return {
    wants: ({ root }) => [
      { kind: "entries", path: mcpFile, entries: [{ at: ["mcpServers", "aidlc"], value: server }] },
      { kind: "section", path: "AGENTS.md", text: SECTION },
      ...skills(root).map(sealed),
    ],
    diagnose: (root) => skills(root).flatMap((skill) => diagnoseSkill(root, name, skill)),
  };
}
