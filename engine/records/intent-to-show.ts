import { readSession } from "../../memory/sessions/store.ts";
import { callingSession } from "../../protocols/hosts/index.ts";
import { intentNamed, latestAmong, latestIntent, sessionIntent, unfinishedIntents } from "./find.ts";
import type { IntentRecord } from "./record.ts";

/** The intent that is named or, failing that, the session's own, one in progress, or the latest. */
export function intentToShow(root: string, named: string | undefined): IntentRecord | undefined {
  if (named) return intentNamed(root, named);
  const own = sessionIntent(root, readSession(root, callingSession()));
  return own ?? latestAmong(root, unfinishedIntents(root)) ?? latestIntent(root);
}
