// `aidlc retro propose` and `aidlc retro reject`.

import { usageError, WorkflowError } from "../../../core/errors.ts";
import { maskCredentials, maskText } from "../../../core/files/mask.ts";
import { requireRoot } from "../../../core/files/root.ts";
import { printable, shellWord } from "../../../core/text/phrases.ts";
import { toJsonLine } from "../../../core/text/wire.ts";
import { PERSON_ONLY } from "../../../core/workflow/refusals.ts";
import { kindsWhere } from "../../../memory/rules/kinds.ts";
import { noteQuestion, resetReplies } from "../../../memory/sessions/session.ts";
import { updateSession } from "../../../memory/sessions/store.ts";
import { callingSession } from "../../../protocols/hosts/index.ts";
import { putProposal, ruleIn } from "../../lessons/put.ts";
import type { Wording } from "../../lessons/wordings.ts";
import { recordAnswer } from "../../questions/answer.ts";
import { isPersonTyping } from "../../terminal/prompt.ts";
import type { Invocation, Report } from "../command.ts";

export async function propose(invocation: Invocation): Promise<Report> {
  const root = requireRoot(invocation.cwd);
  const { ask, proposal } = await putProposal(root, invocation.words[0] ?? "", wordingIn(root, invocation));
  if (callingSession() === "terminal") {
    const how = "Run `aidlc approve` to approve or reject it, or this command with --rule to put it in your own words.";
    return { json: { ...ask, proposal }, text: printable(`${ask.question}\n\n${how}`) };
  }
  updateSession(root, callingSession(), (session) => {
    noteQuestion(session, ask);
    resetReplies(session);
  });
  return { json: { ...ask, proposal }, text: toJsonLine(ask) };
}

/** A rejection is committed, and keeps the proposal from the whole team, so only a person may make one. */
export async function reject(invocation: Invocation): Promise<Report> {
  const root = requireRoot(invocation.cwd);
  if (!isPersonTyping()) {
    const id = shellWord(invocation.words[0] ?? "");
    const fix = `Run \`aidlc retro propose ${id}\`, so that they can pick Reject. Or they run this command in their own terminal.`;
    throw new WorkflowError({ ...PERSON_ONLY, fix });
  }
  const { ask, proposal } = await putProposal(root, invocation.words[0] ?? "", {});
  await recordAnswer(root, undefined, ask, { accepted: false, via: "terminal" });
  return { json: { rejected: proposal.id }, text: `Rejected ${proposal.id}. It returns only if the failure does.` };
}

function wordingIn(root: string, { text, has }: Invocation): Wording {
  const typed = text("rule");
  const rule = typed === undefined ? undefined : ruleIn(root, typed);
  const fields = [...kindsWhere(), "in"].flatMap((key) => (has(key) ? [[key, text(key) ?? ""] as const] : []));
  if (fields.some(([, value]) => /[\r\n]/.test(value)))
    throw usageError("A check must fit on one line.", "Put it in a script, and --run that.");
  // A mask would change what the check does. A pattern may well describe a secret, as `password=\w+` does.
  const commandKeys: string[] = kindsWhere(({ syntax }) => syntax === "command");
  if (fields.some(([key, value]) => (commandKeys.includes(key) ? maskText : maskCredentials)(value) !== value))
    throw usageError("A check is committed, and this one holds a secret.", "Name a variable, or match its form.");
  const to = text("to");
  return {
    ...(rule && { rule }),
    ...(to && { to }),
    ...(fields.length > 0 && { check: Object.fromEntries(fields) }),
    ...(has("no-check") && { check: {} }),
  };
}
