// A question reserved for a person goes to them in the client's own form, past the model.
import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import { WorkflowError } from "../../core/errors.ts";
import { requireRoot } from "../../core/files/root.ts";
import type { Ask, Directive } from "../../core/model/directives.ts";
import { toJsonLine } from "../../core/text/wire.ts";
import { assentIn } from "../../core/workflow/reply.ts";
import { TOPICS } from "../../core/workflow/topics.ts";
import { readSession } from "../../memory/sessions/store.ts";
import { recordAnswer } from "../questions/answer.ts";
import { correctionsTyped } from "../questions/consent.ts";
import { takesCorrections } from "../records/consents.ts";
import { type Caller, run } from "./run.ts";

/** The SDK's default is a minute, which is no time to read a design in. */
const PATIENCE_MS = 24 * 60 * 60 * 1000;

interface Reply {
  option?: string;
  note: string;
}

/** No option is preset, so a client that accepts forms by itself chooses nothing. A form that fails counts as closed. */
async function replyTo(server: Server, ask: Ask, isCorrectable: boolean, options: RequestOptions): Promise<Reply> {
  const decision = { type: "string" as const, title: "Your decision", enum: ask.options };
  const note = { type: "string" as const, title: "What should change?", description: "Leave it empty to approve." };
  const correction = {
    type: "string" as const,
    title: "Corrections",
    description: "Such as test: pnpm test; lint: none",
  };
  const properties = {
    decision,
    ...(TOPICS[ask.topic].declinedWithNote && { note }),
    ...(isCorrectable && { correction }),
  };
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
  const isCorrectable = takesCorrections(root, ask.id);
  const { option, note } = await replyTo(server, ask, isCorrectable, options);
  const told = (warning: string) => toJsonLine({ ...ask, context_warnings: [warning] });
  if (option === undefined) {
    return told(
      "The person left the form unanswered. End your turn. `next` shows it again; `aidlc approve` in their terminal works too.",
    );
  }

  const accepted = option === ask.options[0];
  const { declinedWithNote } = TOPICS[ask.topic];
  // "Approve, but change X" is no approval, here as in chat.
  if (declinedWithNote && note && (!accepted || assentIn(note) === "none")) {
    const args = [
      "revise",
      "--note=-",
      ...(intent ? [`--intent=${intent.id}`] : []),
      ...(ask.stage ? [`--stage=${ask.stage}`] : []),
    ];
    return run(caller, { args, input: note });
  }
  if (declinedWithNote && !accepted) return told("The person wants changes. Ask them which, then call `revise`.");
  const corrects = isCorrectable && accepted && note && assentIn(note) === "none";
  try {
    const corrections = corrects ? correctionsTyped(note) : undefined;
    await recordAnswer(root, intent, ask, { accepted, via: "elicitation", corrections });
  } catch (error) {
    if (!corrects || !(error instanceof WorkflowError)) throw error;
    const { message, fix } = error.problem;
    return told(`Nothing was recorded. Tell the person: ${message} ${fix} \`next\` shows the form again.`);
  }
  return askingThePerson(server, caller, await run(caller, { args: ["next"] }), options);
}
