// The space and the agent that a knowledge command is about.
import { WorkflowError } from "../../../../core/errors.ts";
import { loadConfig } from "../../../../core/files/config.ts";
import { requireRoot } from "../../../../core/files/root.ts";
import { SHARED_KNOWLEDGE } from "../../../../core/layout.ts";
import { suggest } from "../../../../core/text/nearest.ts";
import { foldName, shellWord } from "../../../../core/text/phrases.ts";
import { personasIn } from "../../../../knowledge/agents.ts";
import { type Catalogue, loadCatalogue } from "../../../../knowledge/catalogue.ts";
import { readSession } from "../../../../memory/sessions/store.ts";
import { callingSession } from "../../../../protocols/hosts/index.ts";
import { currentSpace, spaceNamed } from "../../../records/spaces.ts";
import type { Invocation } from "../../command.ts";

export async function spaceFor({ cwd, text }: Invocation, implied?: string): Promise<{ root: string; space: string }> {
  const root = requireRoot(cwd);
  return { root, space: spaceNamed(root, text("space") ?? implied ?? (await spaceAtWork(root))) };
}

/** An agent in the middle of an intent stays in that intent's space, whichever is current. */
async function spaceAtWork(root: string): Promise<string | undefined> {
  const session = readSession(root, callingSession());
  if (!session.intent || session.intent.space === currentSpace(root)) return undefined;
  const { sessionIntent } = await import("../../../records/find.ts");
  const { isActive } = await import("../../../../core/workflow/intent.ts");
  const intent = sessionIntent(root, session)?.salvaged;
  return intent && isActive(intent) ? intent.ref.space : undefined;
}

/** What a printed command needs in order to stay in the space that was asked for. */
export const spaceFlag = ({ text }: Invocation, space: string): string =>
  text("space") === undefined ? "" : ` --space ${shellWord(space)}`;

export async function catalogueFor(invocation: Invocation): Promise<Catalogue> {
  const { root, space } = await spaceFor(invocation);
  return loadCatalogue(root, space, (await loadConfig(root)).knowledge);
}

/** `developer` is short for `aidlc-developer-agent`. */
export function agentNamed(root: string, space: string, typed: string | undefined): string | undefined {
  if (typed === undefined) return undefined;
  const known = [SHARED_KNOWLEDGE, ...personasIn(root, space).keys()];
  const name = foldName(typed);
  const agent = [name, `aidlc-${name}`, `aidlc-${name}-agent`].find((form) => known.includes(form));
  if (agent) return agent;
  throw new WorkflowError({
    code: "UNKNOWN_AGENT",
    message: `There is no agent "${typed}".`,
    fix: suggest(typed, known),
  });
}
