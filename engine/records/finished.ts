// Whether the work that a session named as its purpose is over, in which case it is in nobody's way.
import { orNothing } from "../../core/errors.ts";
import { askGit } from "../../core/files/git.ts";
import type { Peer, Survey } from "../../memory/sessions/peers/survey.ts";
import { similarity } from "../../memory/sessions/purpose/similarity.ts";
import { hasWorkLeft, isSetAside } from "./closed.ts";
import { listIntents } from "./find.ts";
import { IntentRecord } from "./record.ts";

export function withStanding(survey: Survey, peer: Peer): Peer {
  if (peer.source === "claim") return peer;
  const records = recordsOf(survey, peer);
  const over = records.find((record) => !hasWorkLeft(record) && !isSetAside(record));
  if (!over) return records.length === 0 && hasLeftItsBranch(survey, peer) ? { ...peer, isFinished: true } : peer;

  // The session may have gone on to another job, and an agent may also repeat the old one as it sums up.
  const isDeclaredSince = (peer.declaredAt ?? 0) > Date.parse(over.lastEventAt);
  const ofRequest = survey.tokensOf(over.salvaged?.request ?? "");
  const hasGoneOn = isDeclaredSince && similarity(peer.tokens, ofRequest) < survey.config.threshold;
  return hasGoneOn ? { ...peer, intent: undefined, tickets: undefined } : { ...peer, isFinished: true };
}

/** The intent's record where the session works, and here, since a merge may have brought a later one. */
function recordsOf({ root, roster }: Survey, { id, intent }: Peer): IntentRecord[] {
  return [...new Set(intent ? [roster.get(id)?.root ?? root, root] : [])]
    .flatMap((each) =>
      (orNothing(() => listIntents(each)) ?? []).flatMap((ref) =>
        ref.id === intent ? new IntentRecord(each, ref) : [],
      ),
    )
    .filter(({ salvaged }) => salvaged);
}

/** Without a record, work counts as finished once its session is over and its branch is merged here or deleted. */
function hasLeftItsBranch({ root }: Survey, { state, branch }: Peer): boolean {
  if (state === "open" || !branch || branch === "HEAD") return false;
  const ref = `refs/heads/${branch}`;
  const checkedOut = askGit(root, ["for-each-ref", "--format=at %(worktreepath)", ref]);
  // A branch that is checked out may have work that is not committed yet.
  if (checkedOut !== "")
    return checkedOut === "at" && askGit(root, ["merge-base", "--is-ancestor", ref, "HEAD"]) === "";
  const moves = askGit(root, ["log", "--no-show-signature", "--walk-reflogs", "--format=%gs", "HEAD", "--"]) ?? "";
  return state === "ended" || moves.includes(`checkout: moving from ${branch} to `);
}
