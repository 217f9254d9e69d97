import { loadConfig } from "../../core/files/config.ts";
import { requireRoot } from "../../core/files/root.ts";
import { collisionsIn, peersIn } from "../../memory/sessions/peers/check.ts";
import { type Peer, Survey } from "../../memory/sessions/peers/survey.ts";
import { hostTranscripts } from "./transcripts.ts";

export async function surveyFor(cwd: string): Promise<Survey> {
  const root = requireRoot(cwd);
  return new Survey(root, await hostTranscripts(), (await loadConfig(root)).sessions);
}

/** The latest first. One that ended without a purpose has nothing to tell. */
export const peersToShow = (survey: Survey): Peer[] =>
  peersIn(survey)
    .filter(({ purpose, state }) => purpose || state !== "ended")
    .sort((a, b) => b.lastActive - a.lastActive);

/** A pair counts if neither side takes the other for the session that it carries on from. */
export function collidingPairs(survey: Survey, peers: Peer[]) {
  const found = new Map(peers.map((peer) => [peer, collisionsIn(survey, peer, peers)]));
  return peers.flatMap((peer, index) =>
    (found.get(peer) ?? [])
      .filter(({ other }) => peers.indexOf(other) > index && found.get(other)?.some((back) => back.other === peer))
      .map(({ other, similarity, sharesIntent }) => ({
        sessions: [peer.id, other.id],
        similarity: Number(similarity.toFixed(2)),
        same_intent: sharesIntent,
      })),
  );
}
