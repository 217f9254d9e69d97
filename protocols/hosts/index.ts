import { existsSync } from "node:fs";
import { join } from "node:path";
import { claudeCode } from "./claude-code/host.ts";
import { codex } from "./codex/host.ts";
import { gemini } from "./gemini/host.ts";
import { copilot, cursor, generic, kiro } from "./generic/hosts.ts";
import type { Host } from "./host.ts";
import { opencode } from "./opencode/host.ts";

export const DEFAULT_HOST: Host = claudeCode;

export const HOSTS: readonly Host[] = [
  claudeCode,
  codex,
  opencode,
  gemini,
  // The hosts without hooks come last.
  cursor,
  copilot,
  kiro,
  generic,
];

const setting = (variable: string | undefined) => (variable && process.env[variable]) || undefined;

/**
 * The host whose agent runs this command. A host started from another's shell inherits its variables. It is most often
 * an editor that starts a host with hooks, or Claude Code that starts another, so those win.
 */
export function hostOfShell(): Host | undefined {
  const shown = HOSTS.filter(
    ({ sessionVariable, agentVariable }) => setting(sessionVariable) ?? setting(agentVariable),
  );
  return (
    shown.findLast(({ dialect }) => dialect) ?? shown[0] ?? HOSTS.find(({ name }) => name === setting("AIDLC_HOST"))
  );
}

/** The id that hooks receive for the calling session. Commands typed in a terminal share one of their own. */
export const callingSession = (): string =>
  setting("AIDLC_SESSION") ?? setting(hostOfShell()?.sessionVariable) ?? "terminal";

/** An editor's agent has a real terminal, and only these variables show that it is not a person typing there. */
const AGENT_VARIABLES = ["AI_AGENT", "COPILOT_AGENT"];

export const isAgentShell = (): boolean =>
  [...HOSTS.map(({ agentVariable }) => agentVariable), ...AGENT_VARIABLES].some(setting);

/** The host that makes this call, if there is a sign of one. */
export const knownHost = (session: { host?: string }): Host | undefined =>
  HOSTS.find(({ name }) => name === session.host) ?? hostOfShell();

/** The host that makes this call. If there is no sign of one, it may be any agent that reads the shared skill. */
export const callingHost = ({ root, session }: { root: string; session: { host?: string } }): Host =>
  knownHost(session) ?? (existsSync(join(root, generic.skillFile)) ? generic : DEFAULT_HOST);
