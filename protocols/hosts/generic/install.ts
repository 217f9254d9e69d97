import { type Host, type Installer, SHARED_SKILL_FILE } from "../host.ts";
import { sealed } from "../host-file.ts";
import { diagnoseSkill, skillAt } from "../skill.ts";

/** Every agent reads this section in every session, so it only points to the skill. */
const SECTION = `## aidlc

When the person types \`/aidlc\` or asks for aidlc, read \`${SHARED_SKILL_FILE}\` and follow it. Only a person approves at its gates. The team's rules are in \`aidlc/spaces/*/memory/\`.
`;

export function installerFor({ name, skillFile }: Host, mcpFile: string): Installer {
  const skills = (root: string) => [...new Set([SHARED_SKILL_FILE, skillFile])].map((path) => skillAt(root, path));
  const server = { command: "aidlc", args: ["mcp"], env: { AIDLC_HOST: name } };
  return {
    resources: ({ root }) => [
      { kind: "entries", path: mcpFile, entries: [{ at: ["mcpServers", "aidlc"], value: server }] },
      { kind: "section", path: "AGENTS.md", text: SECTION },
      ...skills(root).map(sealed),
    ],
    diagnose: (root) => skills(root).flatMap((skill) => diagnoseSkill(root, name, skill)),
  };
}
