import { listSome, oneLine, paragraphs } from "../../../../core/text/phrases.ts";
import { lastOutcome } from "../../../../memory/sessions/claims/local.ts";
import { type Peer, type Survey, shortId } from "../../../../memory/sessions/peers/survey.ts";
import { agoOf, whereaboutsOf } from "../../../../memory/sessions/peers/wording.ts";
import { callingSession } from "../../../../protocols/hosts/index.ts";
import { collidingPairs, peersToShow, surveyFor } from "../../../records/peers.ts";
import { table } from "../../../terminal/table.ts";
import type { Invocation, Report } from "../../command.ts";

const MOST_PAIRS = 10;

export async function list({ cwd }: Invocation): Promise<Report> {
  const survey = await surveyFor(cwd);
  const peers = peersToShow(survey);
  survey.save();
  const pairs = collidingPairs(survey, peers);
  const { window_hours, share } = survey.config;

  const rows = peers.map((peer) => [
    `${oneLine(shortId(peer))}${peer.id === callingSession() ? " (this)" : ""}`,
    `${agoOf(peer.lastActive)}${peer.state === "ended" ? ", ended" : ""}`,
    whereaboutsOf(peer, survey.worktree),
    `${oneLine(peer.purpose ?? "(none declared)", 300)}${peer.intent ? ` [${peer.intent}]` : ""}`,
  ]);
  const named = pairs.map(({ sessions, similarity, same_intent }) => {
    const ids = sessions.map((id) => oneLine(shortId({ id }))).join(" and ");
    return `${ids} (${same_intent ? "same intent" : similarity.toFixed(2)})`;
  });
  const parts = [
    peers.length > 0
      ? table([["session", "active", "where", "purpose"], ...rows])
      : `No session of this repository was active in the last ${window_hours} h.`,
    pairs.length > 0 && `May be on the same job: ${listSome(named, MOST_PAIRS)}.`,
    share && exchangeLine(survey),
  ];
  return {
    json: { sessions: peers.map(jsonOf), collisions: pairs, window_hours },
    text: paragraphs(...parts),
  };
}

const jsonOf = ({ id, lastActive, state, purpose, source, intent, branch, worktree, author }: Peer) => ({
  id,
  last_active: new Date(lastActive).toISOString(),
  state,
  purpose: purpose ?? null,
  source: source ?? null,
  intent,
  branch,
  worktree,
  author,
});

function exchangeLine({ root, config }: Survey): string {
  const outcome = lastOutcome(root);
  const when = outcome && `${outcome.failure ? "failed" : "was"} ${agoOf(outcome.at)}`;
  const state = when
    ? `The last exchange with ${config.remote} ${when}`
    : `Nothing has been exchanged with ${config.remote} yet`;
  return `${state}${outcome?.failure ? ` (${outcome.failure})` : ""}. \`aidlc claims sync\` does it now.`;
}
