// A question that an intent's log holds, worded for the agent, the terminal and the dashboard alike.
import { intentLanguage, listIn } from "../../core/language.ts";
import type { Ask } from "../../core/model/ask.ts";
import type { Proposal } from "../../core/model/events.ts";
import { oneLine } from "../../core/text/phrases.ts";
import type { Documents, Intent } from "../../core/workflow/intent.ts";
import { passableGate, positionOf } from "../../core/workflow/position.ts";
import { isReserved, rowOf, type WaitingTopic } from "../../core/workflow/topics.ts";
import { methodTextIn } from "../../protocols/japanese.ts";
import type { IntentRecord } from "../records/record.ts";

type OpenProposal = NonNullable<Intent["proposal"]>;

const stageOf = (proposal: Proposal) => ("stage" in proposal ? proposal.stage : undefined);

export function wordProposal(intent: Intent, { id, proposal }: OpenProposal, language = intentLanguage(intent)): Ask {
  const [row, reserved] = [rowOf(proposal), isReserved(intent, proposal)];
  const lines = row.question(proposal, {
    intent,
    language,
    say: (en, ja) => ({ en, ja })[language],
    translate: (text) => methodTextIn(language, text),
  });
  const shortened = lines.map((line) => oneLine(line, lines.length > 12 ? 500 : 1500));
  const question = listIn(language, shortened, 45, "\n");
  const options = reserved ? [row.agree.label[language], row.decline.label[language]] : ["apply", "keep"];
  return { kind: "ask", id, topic: proposal.topic, question, options, reserved, stage: stageOf(proposal) };
}

/** The question and, if it is about edited documents, a file with their diff. */
export async function askProposal({ root, intent }: IntentRecord, open: OpenProposal): Promise<Ask> {
  const ask = wordProposal(intent, open);
  if (!("documents" in open.proposal)) return ask;
  return { ...ask, diff_file: (await import("../trace/stale.ts")).diffSince(root, open.proposal.documents) };
}

/** What an intent waits for a person to decide. It runs no git, so it is cheap to ask of every intent. */
export function waitingIn(intent: Intent, documents: Documents): { topic: WaitingTopic; stage?: string } | undefined {
  const position = positionOf(intent, documents);
  const gate = passableGate(intent, position);
  if (gate) return { topic: "gate", stage: gate.stage.slug };
  if (position.at !== "proposal" || !isReserved(intent, position.proposal)) return undefined;
  return { topic: position.proposal.topic, stage: stageOf(position.proposal) };
}
