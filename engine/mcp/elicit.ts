// A question reserved for a person goes to them in the client's own form, past the model.
import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import { WorkflowError } from "../../core/errors.ts";
import { gitIdentity } from "../../core/files/git.ts";
import { requireRoot } from "../../core/files/root.ts";
import type { Ask, Directive } from "../../core/model/directives.ts";
import { toJsonLine } from "../../core/text/wire.ts";
import { assentIn, correctionsIn } from "../../core/workflow/reply.ts";
import { readSession } from "../../memory/sessions/store.ts";
import { correctConsent, NOT_A_CORRECTION } from "../questions/consent.ts";
import { settleAsk } from "../questions/settle.ts";
import { takesCorrections } from "../records/consents.ts";
import { type Caller, run } from "./run.ts";

/** The SDK's default is a minute, which is no time to read a design in. */
const PATIENCE_MS = 24 * 60 * 60 * 1000;

interface Reply {
  option?: string;
  note: string;
}

/** No option is preset, so a client that accepts forms by itself chooses nothing. One that fails is as good as closed. */
async function replyTo(server: Server, ask: Ask, isCorrectable: boolean, options: RequestOptions): Promise<Reply> {
  const decision = { type: "string" as const, title: "Your decision", enum: ask.options };
  const note = { type: "string" as const, title: "What should change?", description: "Leave it empty to approve." };
  const correction = {
    type: "string" as const,
    title: "Corrections",
    description: "Such as test: pnpm test; lint: none",
  };
  const properties = { decision, ...(ask.topic === "gate" && { note }), ...(isCorrectable && { correction }) };
  const { action, content } = await server
    .elicitInput(
      { message: ask.question, requestedSchema: { type: "object", properties, required: ["decision"] } },
      { ...options, timeout: PATIENCE_MS },
    )
    .catch(() => ({ action: "cancel", content: undefined }));
  if (action !== "accept") return { note: "" };
  return {
    option: ask.options.find((option) => option === content?.decision),
    note: String((isCorrectable ? content?.correction : content?.note) ?? "").trim(),
  };
}

/** Puts each reserved question to the person, until there is a step for the agent or one is left unanswered. */
export async function askingThePerson(
  server: Server,
  caller: Caller,
  printed: string,
  options: RequestOptions,
): Promise<string> {
  const ask: Directive = JSON.parse(printed);
  if (ask.kind !== "ask" || !ask.reserved || !server.getClientCapabilities()?.elicitation) return printed;
  const root = requireRoot(caller.cwd);
  // Read first: the session may turn to other work while the form is open.
  const { intent } = readSession(root, caller.sessionId);
  const isCorrectable = ask.topic === "trust" && takesCorrections(root, ask.id);
  const { option, note } = await replyTo(server, ask, isCorrectable, options);
  const told = (warning: string) => toJsonLine({ ...ask, context_warnings: [warning] });
  if (option === undefined) {
    return told(
      "The person left the form unanswered. End your turn. `next` shows it again; `aidlc approve` in their terminal works too.",
    );
  }

  const accepted = option === ask.options[0];
  // "Approve, but change X" is no approval, here as in chat.
  if (ask.topic === "gate" && note && (!accepted || assentIn(note) === "none")) {
    const args = [
      "revise",
      "--note=-",
      ...(intent ? [`--intent=${intent.id}`] : []),
      ...(ask.stage ? [`--stage=${ask.stage}`] : []),
    ];
    return run(caller, { args, input: note });
  }
  if (ask.topic === "gate" && !accepted) return told("The person wants changes. Ask them which, then call `revise`.");
  if (isCorrectable && accepted && note && assentIn(note) === "none") {
    const trouble = await troubleCorrecting(root, ask, note);
    if (trouble) return told(`Nothing was recorded. Tell the person: ${trouble} \`next\` shows the form again.`);
  } else await settleAsk(root, intent, ask, accepted, { via: "elicitation", by: gitIdentity(root) });
  return askingThePerson(server, caller, await run(caller, { args: ["next"] }), options);
}

/** Records the corrections, or says why they cannot be. */
async function troubleCorrecting(root: string, ask: Ask, text: string): Promise<string | undefined> {
  const corrections = correctionsIn(text);
  if (!corrections) return `${NOT_A_CORRECTION.message} ${NOT_A_CORRECTION.fix}`;
  try {
    await correctConsent(root, ask.id, corrections);
    return undefined;
  } catch (error) {
    if (error instanceof WorkflowError) return `${error.problem.message} ${error.problem.fix}`;
    throw error;
  }
}
