import { usageError } from "../../../../core/errors.ts";
import { requireRoot } from "../../../../core/files/root.ts";
import { randomHex } from "../../../../core/files/secrets.ts";
import { choice } from "../../../../core/text/nearest.ts";
import { isActive } from "../../../../core/workflow/intent.ts";
import { recognise } from "../../../../memory/lessons/categories.ts";
import { CATEGORIES, type JournalEntry, OUTCOMES } from "../../../../memory/lessons/entry.ts";
import { ownJournal, record, sharedJournal, tidy } from "../../../../memory/lessons/journal.ts";
import { scrubberFor } from "../../../../memory/lessons/scrub.ts";
import { changeTrail } from "../../../../memory/lessons/trail.ts";
import { readTrailSummary } from "../../../../memory/lessons/trail-summary.ts";
import { readSession } from "../../../../memory/sessions/store.ts";
import { callingSession } from "../../../../protocols/hosts/index.ts";
import { sessionIntent } from "../../../records/find.ts";
import type { Invocation, Report } from "../../command.ts";
import { choiceFlag, countFlag } from "../../flag-values.ts";

export async function log(invocation: Invocation): Promise<Report> {
  const root = requireRoot(invocation.cwd);
  const intent = sessionIntent(root, readSession(root, callingSession()))?.salvaged;
  const ref = intent && isActive(intent) ? intent.ref : undefined;
  const draft = entryIn(invocation);
  const context = { ...draft.context, space: ref?.space, intent: ref?.id };
  const entry = tidy({ ...draft, id: takeOverRun(root, draft.skill) ?? draft.id, context }, scrubberFor(root));
  await record(root, ref ? sharedJournal(root, ref.space) : await ownJournal(root), [entry]);
  return {
    json: { entry },
    text: `Recorded ${entry.skill}: ${entry.outcome}${entry.error ? ` (${entry.error.category})` : ""}.`,
  };
}

function entryIn(invocation: Invocation): JournalEntry {
  const { words, text } = invocation;
  const [skill = "", typedOutcome = ""] = words;
  if (!skill.trim()) throw usageError("The skill's name is empty.", "For example: aidlc journal log ship success");
  const category = choiceFlag(invocation, "error-category", CATEGORIES);
  const [message = "", phase, action] = [text("error-msg"), text("error-phase"), text("recovery")];
  const turns_spent = countFlag(invocation, "recovery-turns");
  const issue = text("issue")?.replace(/^#/, "");
  const found = category && !message.includes("\n") ? undefined : recognise(message);
  return {
    kind: "skill",
    id: randomHex(12),
    timestamp: new Date().toISOString(),
    skill,
    outcome: choice("outcome", typedOutcome, OUTCOMES),
    duration_turns: countFlag(invocation, "duration-turns"),
    context: { issue: /^\d{1,9}$/.test(issue ?? "") ? Number(issue) : issue, mode: text("mode") },
    error:
      category || message || phase
        ? { phase, category: category ?? found?.category ?? "runtime", message: found?.message ?? message }
        : undefined,
    recovery: action || turns_spent !== undefined ? { action, successful: true, turns_spent } : undefined,
  };
}

/** A skill that logs its own run must not be counted again when the turn ends. */
function takeOverRun(root: string, skill: string): string | undefined {
  if (!readTrailSummary(root, callingSession()).skill) return undefined;
  return changeTrail(root, callingSession(), (trail) => {
    const id = trail.skill?.skill === skill ? trail.skill.id : undefined;
    if (id) trail.skill = undefined;
    return id;
  });
}
