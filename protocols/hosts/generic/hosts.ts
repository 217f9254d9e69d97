// Agents in which aidlc has no hooks. They get the shared skill, a section in AGENTS.md and the MCP server.
import { KIB } from "../../../core/limits.ts";
import { type Host, KIRO_SKILL_FILE, noTranscripts, SHARED_SKILL_FILE } from "../host.ts";

type Particulars = Pick<Host, "name" | "title" | "signs"> & Partial<Host>;

function withoutHooks(particulars: Particulars, mcpFile: string): Host {
  const host: Host = {
    invocation: "/aidlc",
    // Where no limit is documented, the lowest that any host is known to have.
    outputLimit: 10_000,
    subagentRules: "none",
    pushesOn: false,
    skillFile: SHARED_SKILL_FILE,
    transcripts: noTranscripts,
    installer: async () => (await import("./install.ts")).installerFor(host, mcpFile),
    ...particulars,
  };
  return host;
}

export const cursor = withoutHooks(
  {
    name: "cursor",
    title: "Cursor",
    signs: { paths: [".cursor", ".cursorrules"], commands: ["cursor-agent"] },
    instructions: {
      files: [{ name: "AGENTS.md" }, { name: "CLAUDE.md" }],
      folder: { path: ".cursor/rules", ending: ".mdc", needsHeader: true },
    },
    sessionVariable: "CURSOR_CONVERSATION_ID",
    agentVariable: "CURSOR_AGENT",
  },
  ".cursor/mcp.json",
);

export const copilot = withoutHooks(
  {
    name: "copilot",
    title: "GitHub Copilot",
    outputLimit: 20 * KIB,
    signs: { paths: [".github/copilot-instructions.md", ".github/copilot"], commands: ["copilot"] },
    instructions: {
      files: [{ name: "AGENTS.md" }, { name: ".github/copilot-instructions.md" }],
      folder: { path: ".github/instructions", ending: ".instructions.md", needsHeader: true },
    },
    sessionVariable: "COPILOT_AGENT_SESSION_ID",
    agentVariable: "COPILOT_CLI",
  },
  ".github/mcp.json",
);

export const kiro = withoutHooks(
  {
    name: "kiro",
    title: "Kiro",
    signs: { paths: [".kiro"], commands: ["kiro-cli"] },
    instructions: { files: [{ name: "AGENTS.md" }], folder: { path: ".kiro/steering", ending: ".md" } },
    sessionVariable: "KIRO_SESSION_ID",
    agentVariable: "KIRO_SESSION_ID",
    skillFile: KIRO_SKILL_FILE,
  },
  ".kiro/settings/mcp.json",
);

export const generic = withoutHooks(
  { name: "generic", title: "Any other agent", signs: { paths: [], commands: [] } },
  ".mcp.json",
);
