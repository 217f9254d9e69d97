import { readSession } from "../../memory/sessions/store.ts";
import { callingSession } from "../../protocols/hosts/index.ts";
import { intentNamed, latestAmong, latestIntent, sessionIntent, unfinishedIntents } from "./find.ts";
import type { IntentRecord } from "./record.ts";

/** The one that is named or, as for `aidlc status`, the session's own, one in progress, or the latest. */
export function intentAtHand(root: string, named: string | undefined): IntentRecord | undefined {
  if (named) return intentNamed(root, named);
  const own = sessionIntent(root, readSession(root, callingSession()));
  return own ?? latestAmong(root, unfinishedIntents(root)) ?? latestIntent(root);
}
