// Finds the intent that was worked on last. git's order decides, since a clock may be fast or may have been set back.
import { askGit, namesIn } from "../../core/files/git.ts";
import { eventsDir, type IntentRef, SPACES } from "../../core/layout.ts";

const EVENTS = ["-z", "--", `:(glob)${SPACES}/*/intents/*/events/*`];
const NAMES = ["--name-only", "--no-renames", "--relative"];

/** The intents with uncommitted events or, failing that, with events in the last commit that has any. Otherwise all. */
export function loggedLast<Each extends { ref: IntentRef }>(root: string, intents: readonly Each[]): readonly Each[] {
  if (intents.length < 2) return intents;
  const listedBy = (...commands: string[][]) => {
    const paths = commands.flatMap((args) => namesIn(askGit(root, [...args, ...EVENTS])));
    const folders = new Set(paths.map((path) => path.slice(0, path.lastIndexOf("/"))));
    const listed = intents.filter(({ ref }) => folders.has(eventsDir(ref)));
    return listed.length > 0 ? listed : undefined;
  };
  return (
    listedBy(["diff", ...NAMES, "HEAD"], ["ls-files", "--others"]) ??
    listedBy(["log", "--no-show-signature", "-1", "--no-merges", "--topo-order", "--format=", ...NAMES]) ??
    intents
  );
}
