// A person's answer from the page. Only a request that carried the secret gets here.
import { WorkflowError } from "../../../core/errors.ts";
import { gitIdentity } from "../../../core/files/git.ts";
import { oneLine, printable } from "../../../core/text/phrases.ts";
import { openGate } from "../../conductor/gate.ts";
import { journalRevision } from "../../lessons/runs.ts";
import { recordAnswer } from "../../questions/answer.ts";
import { correctionsTyped } from "../../questions/consent.ts";
import type { Answer, Comment } from "../model/views.ts";
import type { Checkout } from "./checkouts.ts";
import { pendingAt } from "./review.ts";

const LONGEST_QUOTE = 600;

export const changedMeanwhile = (): WorkflowError =>
  new WorkflowError({
    code: "NOT_ASKED",
    message: "This changed after the page showed it, so nothing was recorded.",
    fix: "Read the new version, then answer again.",
  });

export async function answer(checkout: Checkout, { id, seen, choice, stage, note, comments }: Answer): Promise<void> {
  const { root } = checkout;
  const pending = await pendingAt(checkout, id);
  // Comments quote their passage, so they are taken even after an edit. A verdict must be on exactly what was shown.
  if (!pending || (choice === "revise" ? pending.review.stage !== stage : pending.review.seen !== seen))
    throw changedMeanwhile();
  const { record, ask } = pending;
  const wishes = revisionNote(note, comments);
  if (choice !== "approve" && ("gate" in ask ? choice !== "revise" || !wishes : choice === "revise")) {
    const message = "A gate is declined by saying what should change, and any other question by declining it.";
    throw new WorkflowError({ code: "USAGE", message, fix: "Add a comment or a note, or pick another answer." });
  }

  // Opening the gate logs what was shown, and keeps its text for comparing with the next showing.
  const put = "gate" in ask ? record && (await openGate(record, ask.gate)) : ask;
  if (put?.id !== ask.id) throw changedMeanwhile();
  if (choice !== "revise" || !record) {
    const accepted = choice === "approve";
    const corrections =
      accepted && pending.review.takesCorrections && note?.trim() ? correctionsTyped(note) : undefined;
    return recordAnswer(root, record?.ref, put, { accepted, via: "dashboard", corrections });
  }
  await record.commit({ type: "Revise", note: wishes, stage, verdict: { via: "dashboard", by: gitIdentity(root) } });
  await journalRevision(root, record.intent, wishes);
}

/** A quotation stays on its one marked line, so a document's words cannot pass for the person's. */
function revisionNote(note = "", comments: readonly Comment[] = []): string {
  const passages = comments.map(({ path, line, quote, text }) =>
    [
      `${oneLine(path, 600)}${line ? `:${line}` : ""}`,
      quote.trim() && `> ${oneLine(quote, LONGEST_QUOTE)}`,
      text.trim(),
    ]
      .filter(Boolean)
      .join("\n"),
  );
  return printable([note.trim(), ...passages].filter(Boolean).join("\n\n"));
}
