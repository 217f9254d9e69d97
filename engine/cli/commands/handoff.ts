// `aidlc save` and `aidlc load`.

import { listSome, oneLine, paragraphs, plural } from "../../../core/text/phrases.ts";
import { minuteOf } from "../../../core/text/time.ts";
import type { Handoff } from "../../../memory/lessons/validators.ts";
import { asTyped } from "../../../protocols/hosts/host.ts";
import { callingSession } from "../../../protocols/hosts/index.ts";
import { hostToName } from "../../install/receipt.ts";
import { awaitingRetro, loadNotes, type SavedWork, saveNotes } from "../../lessons/handoff.ts";
import type { Invocation, Report } from "../command.ts";

export async function save({ root, words, text }: Invocation): Promise<Report> {
  const typed = { progress: [text("progress"), ...words].join(" "), decisions: text("decisions"), next: text("next") };
  const { saved, hasNotes } = await saveNotes(root, callingSession(), typed);
  const awaiting = awaitingRetro(root);
  return {
    json: { saved, awaiting_retro: awaiting },
    text: paragraphs(
      asTyped("Saved. In a new session, type /aidlc load.", hostToName(root)),
      !hasNotes &&
        "To carry over what only this conversation knows, run `aidlc save --progress '<what is done>' --decisions '<what was decided, and why>' --next '<the next step>'`.",
      asTyped(awaitingText(awaiting), hostToName(root)),
    ),
  };
}

export async function load({ root, text }: Invocation): Promise<Report> {
  const { saved, others, work, uncommitted } = await loadNotes(root, text("session"));
  const awaiting = awaitingRetro(root);
  const otherLines = others.slice(0, 3).map(({ session, at, notes }) => {
    return `  ${session} (${minuteOf(at)}): ${oneLine(notes.next ?? notes.progress ?? "", 80)}`;
  });
  return {
    json: { saved: saved ?? null, work: work ?? null, uncommitted, awaiting_retro: awaiting },
    text: paragraphs(
      saved ? savedText(saved) : "Nothing has been saved in this checkout. `aidlc save` does that.",
      work && workText(work),
      uncommitted.length > 0 && `Not committed: ${listSome(uncommitted, 15)}.`,
      others.length > 0 && ["Other saves, for `aidlc load --session <id>`:", ...otherLines].join("\n"),
      asTyped(awaitingText(awaiting), hostToName(root)),
    ),
  };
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

function workText(work: SavedWork): string {
  if (!("stages" in work)) return `${work.problem.message} ${work.problem.fix}`;
  const { intent, request, state, stages, decisions, next } = work;
  return [
    `${intent} (${JSON.stringify(oneLine(request))}) is ${state}: ${stages.map((stage) => `${stage.slug} ${stage.state}`).join(", ")}.`,
    ...decisions.map((decision) => `  ${decision}`),
    ...(next ? [`To carry on with it, run \`${next}\`.`] : []),
  ].join("\n");
}

const awaitingText = (count: number) =>
  `${plural(count, "failure")} ${count === 1 ? "awaits" : "await"} a retrospective${count > 0 ? ": type /aidlc retro" : ""}.`;
