import { readActivity } from "../../../../memory/decisions/activity.ts";
import { recordsForBranch } from "../../../../memory/decisions/branch.ts";
import { INDEX_MARKER, sessionIndex } from "../../../../memory/decisions/session-index.ts";
import { projectTranscripts } from "../../../../memory/sessions/checkouts.ts";
import { HOSTS } from "../../../../protocols/hosts/index.ts";
import { openProject } from "../../../decisions/project.ts";
import { table } from "../../../terminal/table.ts";
import type { Invocation, Report } from "../../command.ts";

const shareOf = (part: number, whole: number) => (whole > 0 ? part / whole : null);

const inWords = (part: number, whole: number, noun: string) =>
  `${part} of ${whole} ${noun}${whole > 0 ? ` (${Math.round((100 * part) / whole)}%)` : ""}`;

/** From the transcripts, since a hook that never ran leaves no trace of its own. */
async function deliveries(root: string): Promise<boolean[]> {
  const readers = await Promise.all(HOSTS.map((host) => host.transcripts()));
  return readers.flatMap((transcripts) =>
    projectTranscripts(root, transcripts).map(
      ({ path }) => transcripts.read(path, { kind: "hook-context", containing: [INDEX_MARKER] }).records.length > 0,
    ),
  );
}

export async function stats({ cwd }: Invocation): Promise<Report> {
  const { root, catalogue } = await openProject(cwd, "summary");
  const sessions = await deliveries(root);
  const delivered = sessions.filter(Boolean).length;

  const [suggested, opened, caught] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const { session, kind, path, option, where } of readActivity(root)) {
    const pair = `${session} ${path}`;
    if (kind === "suggested") suggested.add(pair);
    else if (kind === "contradicted") caught.add(`${where} ${pair} ${option}`);
    else if (suggested.has(pair)) opened.add(pair);
  }
  const caughtIn = (where: string) => [...caught].filter((key) => key.startsWith(where)).length;
  const contradictions = {
    caught: caught.size,
    prompts: caughtIn("prompt"),
    documents: caughtIn("document"),
    dependencies: caughtIn("dependency"),
  };

  const { shown } = await sessionIndex(catalogue, () => recordsForBranch(root, catalogue));
  const coverage = {
    found: catalogue.records.length,
    live: catalogue.live.length,
    shown,
    unreadable: catalogue.problems.length,
  };
  return {
    json: {
      sessions: { total: sessions.length, delivered, share: shareOf(delivered, sessions.length) },
      suggestions: { total: suggested.size, opened: opened.size, share: shareOf(opened.size, suggested.size) },
      contradictions,
      coverage,
    },
    text: table([
      ["Index delivered", inWords(delivered, sessions.length, "sessions")],
      ["Opened", inWords(opened.size, suggested.size, "suggested records")],
      [
        "Contradictions",
        `${caught.size} caught (prompts ${contradictions.prompts}, documents ${contradictions.documents}, dependencies ${contradictions.dependencies})`,
      ],
      [
        "Coverage",
        `${coverage.found} found, ${coverage.live} live, ${shown} shown at session start${coverage.unreadable ? `, ${coverage.unreadable} unreadable` : ""}`,
      ],
    ]),
  };
}
