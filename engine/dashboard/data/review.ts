import { digestOf } from "../../../core/digest.ts";
import { peekText } from "../../../core/files/read.ts";
import { APPROVE, type Language, wording } from "../../../core/language/language.ts";
import type { Ask } from "../../../core/model/directives.ts";
import type { Proposal } from "../../../core/model/events.ts";
import type { GatePosition } from "../../../core/workflow/position.ts";
import { rowOf, TOPICS, type WaitingTopic } from "../../../core/workflow/topics.ts";
import { waitingIn, wordProposal } from "../../questions/proposal.ts";
import { codeChanges } from "../../records/code-changes.ts";
import { editsOf, openConsents, takesCorrections } from "../../records/consents.ts";
import { listIntents } from "../../records/find.ts";
import { IntentRecord } from "../../records/record.ts";
import type { FileDiff } from "../model/content.ts";
import type { Review } from "../model/views.ts";
import type { Checkout } from "./checkouts.ts";
import { diffOfTexts, diffsOf } from "./diffs.ts";
import { diffSince, gateOf } from "./gate.ts";

export interface Pending {
  review: Review;
  record?: IntentRecord;
  /** A gate's question is put only once the person answers, so this is the id that it will get. */
  ask: Ask | { gate: GatePosition; id: string };
}

const EMPTY = { covers: [], documents: [], checks: [], reviews: [], warnings: [], adrs: [] };

/** `id` is a consent's or an intent's. */
export async function pendingAt({ key, root, worktree }: Checkout, id: string): Promise<Pending | undefined> {
  const place = { checkout: key, id, worktree };
  const questionOf = (
    topic: WaitingTopic,
    ask: Ask,
    code: FileDiff[],
    worded: (language: Language) => Ask,
  ): Review => ({
    ...EMPTY,
    ...place,
    seen: digestOf([ask, code]),
    code,
    topic,
    title: TOPICS[topic].title,
    stage: ask.stage,
    question: wording(worded("en"), worded("ja")),
  });

  const consent = openConsents(root).find((ask) => ask.id === id);
  if (consent) {
    const code = editsOf(root, id).map(({ path, text }) => diffOfTexts(path, peekText(root, path) ?? "", text));
    // Its question was worded when it was stored, and every consent is agreed to with the same word.
    const worded = (language: Language) => ({ ...consent, options: consent.options.with(0, APPROVE[language]) });
    return {
      ask: consent,
      review: { ...questionOf(consent.topic, consent, code, worded), takesCorrections: takesCorrections(root, id) },
    };
  }
  const ref = listIntents(root).find((each) => each.id === id);
  const record = ref && new IntentRecord(root, ref);
  if (!record?.exists || !waitingIn(record.intent, record.documents)) return undefined;
  const { intent, position, passableGate: gate } = record;
  if (position.at === "proposal") {
    const worded = (language?: Language) => wordProposal(intent, position, language);
    const [ask, code] = [worded(), await changesBehind(record, position.proposal)];
    return {
      record,
      ask,
      review: { ...questionOf(position.proposal.topic, ask, code, worded), request: intent.request },
    };
  }
  const shown = gate && (await gateOf(record, gate));
  return shown && { record, ask: { gate, id: shown.id }, review: { ...shown.review, ...place } };
}

/** What the question only names: the edit that made work stale, or code that no gate has shown. */
async function changesBehind(record: IntentRecord, proposal: Proposal): Promise<FileDiff[]> {
  if ("documents" in proposal)
    return proposal.documents.map(({ path, digest }) => diffSince(record.root, path, digest));
  return rowOf(proposal).showsCode?.(proposal) ? diffsOf((await codeChanges(record)).patches ?? []) : [];
}
