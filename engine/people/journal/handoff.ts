// `save` and `load`. Notes are kept; what the engine and git know is read afresh, so it is never out of date.

import { attempt, WorkflowError } from "../../../core/errors.ts";
import { askGit, namesIn } from "../../../core/files/git.ts";
import { requireRoot } from "../../../core/files/root.ts";
import { WORKSPACE } from "../../../core/layout.ts";
import { formatBytes, KIB } from "../../../core/limits.ts";
import { suggest } from "../../../core/text/nearest.ts";
import { listSome, oneLine, paragraphs, plural } from "../../../core/text/phrases.ts";
import { progressOf } from "../../../core/workflow/intent.ts";
import { summarize } from "../../../core/workflow/summary.ts";
import {
  allHandoffs,
  type Handoff,
  handoffOf,
  latestHandoff,
  type Notes,
  saveHandoff,
} from "../../../memory/lessons/handoff.ts";
import { readJournal } from "../../../memory/lessons/journal.ts";
import { countFailures, sinceLastReview } from "../../../memory/lessons/review.ts";
import { scrubberFor } from "../../../memory/lessons/scrub.ts";
import { readSession } from "../../../memory/sessions/store.ts";
import { callingSession } from "../../../protocols/hosts/index.ts";
import { asTyped } from "../../../protocols/hosts/typed.ts";
import type { Invocation, Report } from "../../cli/command.ts";
import { hostAtHand } from "../../install/receipt.ts";
import { latestAmong, sessionIntent, unfinishedIntents } from "../../store/find.ts";
import { IntentRecord } from "../../store/record.ts";
import { minuteOf } from "./text.ts";

/** Three of these still arrive whole in a command's output. */
const LONGEST_NOTE = 8 * KIB;

export async function save({ cwd, words, text }: Invocation): Promise<Report> {
  const root = requireRoot(cwd);
  const typed = { progress: [text("progress"), ...words].join(" "), decisions: text("decisions"), next: text("next") };
  const notes = notesIn(root, typed);
  const session = callingSession();
  const [only, another] = unfinishedIntents(root);
  const record = sessionIntent(root, readSession(root, session)) ?? (another ? undefined : only);
  const change = { intent: record?.ref, last_request: undefined, last_reply: undefined, notes };
  const handoff = await saveHandoff(root, session, change);
  const awaiting = awaitingRetro(root);
  return {
    json: { saved: handoff, awaiting_retro: awaiting },
    text: paragraphs(
      asTyped("Saved. In a new session, type /aidlc load.", hostAtHand(root)),
      !notes &&
        "To carry over what only this conversation knows, run `aidlc save --progress '<what is done>' --decisions '<what was decided, and why>' --next '<the next step>'`.",
      asTyped(awaitingText(awaiting), hostAtHand(root)),
    ),
  };
}

function notesIn(root: string, typed: Notes): Notes | undefined {
  const scrub = scrubberFor(root);
  const given = Object.entries(typed).flatMap(([name, note = ""]) => {
    if (Buffer.byteLength(note) <= LONGEST_NOTE) return note.trim() ? [[name, scrub(note.trim())]] : [];
    const message = `--${name} is over the limit of ${formatBytes(LONGEST_NOTE)}, so nothing was saved.`;
    throw new WorkflowError({ code: "TOO_LARGE", message, fix: "Put the detail in a file, and name it in the note." });
  });
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}

export async function load({ cwd, text }: Invocation): Promise<Report> {
  const root = requireRoot(cwd);
  const named = text("session");
  const handoff = named === undefined ? await latestHandoff(root) : handoffNamed(root, named);
  const work = workOf(root, handoff);
  const changed = uncommitted(root);
  const awaiting = awaitingRetro(root);
  const others = allHandoffs(root).filter(({ session, noted_at }) => noted_at && session !== handoff?.session);
  const otherLines = others.slice(0, 3).map(({ session, at, notes }) => {
    return `  ${session} (${minuteOf(at)}): ${oneLine(notes.next ?? notes.progress ?? "", 80)}`;
  });
  return {
    json: { saved: handoff ?? null, work: work?.json ?? null, uncommitted: changed, awaiting_retro: awaiting },
    text: paragraphs(
      handoff ? savedText(handoff) : "Nothing has been saved in this checkout. `aidlc save` does that.",
      work?.text,
      changed.length > 0 && `Not committed: ${listSome(changed, 15)}.`,
      others.length > 0 && ["Other saves, for `aidlc load --session <id>`:", ...otherLines].join("\n"),
      asTyped(awaitingText(awaiting), hostAtHand(root)),
    ),
  };
}

function handoffNamed(root: string, session: string): Handoff {
  const handoff = handoffOf(root, session);
  if (handoff) return handoff;
  const known = allHandoffs(root).map((each) => each.session);
  const fix = known.length > 0 ? suggest(session, known) : "Run `aidlc save` first.";
  throw new WorkflowError({ code: "NOT_FOUND", message: `The session "${session}" saved nothing here.`, fix });
}

function savedText({ at, noted_at = at, branch, notes, last_request, last_reply }: Handoff): string {
  const parts = [
    ["Progress", notes.progress],
    ["Decisions", notes.decisions],
    ["Next step", notes.next],
    ["Before compaction, the person last asked", last_request && JSON.stringify(last_request)],
    ["Before compaction, the agent last said", last_reply && JSON.stringify(last_reply)],
  ];
  const older = minuteOf(noted_at) === minuteOf(at) ? "" : `; its notes are of ${minuteOf(noted_at)}`;
  const head = `Saved ${minuteOf(at)} UTC${branch ? ` on ${branch}` : ""}${older}.`;
  return [head, ...parts.flatMap(([label, note]) => (note ? `${label}: ${note}` : []))].join("\n");
}

function workOf(root: string, handoff: Handoff | undefined) {
  const record = handoff?.intent ? new IntentRecord(root, handoff.intent) : latestAmong(root, unfinishedIntents(root));
  if (!record) return undefined;
  const read = attempt(() => summarize(record.intent, record.documents));
  if (read.problem) return { json: { problem: read.problem }, text: `${read.problem.message} ${read.problem.fix}` };

  const { intent, request, state, stages } = read.value;
  const decisions = stages.flatMap(({ slug }) => {
    const { approval, revision } = progressOf(record.intent, slug);
    const documents = approval?.documents.map(({ path }) => path).join(", ");
    return approval
      ? `${slug} was approved${documents ? `: ${documents}` : ""}`
      : revision
        ? `${slug}: ${oneLine(revision, 600)}`
        : [];
  });
  const verb = state === "parked" || state === "abandoned" ? "restore" : "next";
  const next = state === "done" ? undefined : `aidlc ${verb} --intent ${intent}`;
  const lines = [
    `${intent} (${JSON.stringify(oneLine(request))}) is ${state}: ${stages.map((stage) => `${stage.slug} ${stage.state}`).join(", ")}.`,
    ...decisions.map((decision) => `  ${decision}`),
    ...(next ? [`To carry on with it, run \`${next}\`.`] : []),
  ];
  return { json: { ...read.value, decisions, next }, text: lines.join("\n") };
}

function uncommitted(root: string): string[] {
  const paths = ["--", ".", `:(exclude)${WORKSPACE}`];
  const lists = [
    ["diff", "-z", "--name-only", "--relative", "HEAD", ...paths],
    ["ls-files", "-z", "--others", "--exclude-standard", ...paths],
  ];
  return lists.flatMap((args) => namesIn(askGit(root, args))).flatMap((path) => oneLine(path) || []);
}

const awaitingRetro = (root: string) => countFailures(sinceLastReview(root, readJournal(root).entries).entries);

const awaitingText = (count: number) =>
  `${plural(count, "failure")} ${count === 1 ? "awaits" : "await"} a retrospective${count > 0 ? ": type /aidlc retro" : ""}.`;
