// A new worktree lacks what git ignores, such as installed dependencies, until the project's set-up command has run.
import { digestOf } from "../../../core/digest.ts";
import { askGit } from "../../../core/files/git.ts";
import { APPROVE, intentLanguage, listIn, wording } from "../../../core/language.ts";
import type { Ask } from "../../../core/model/directives.ts";
import { oneLine } from "../../../core/text/phrases.ts";
import { MANIFESTS } from "../../checks/detect/project.ts";
import { configWith, mayRun } from "../../checks/permission.ts";
import { Runs } from "../../checks/runs.ts";
import { LOCK_FILES, setupOf } from "../../checks/setup.ts";
import { patienceOf } from "../../checks/stage-checks.ts";
import { askConsent, declinedConsents } from "../../records/consents.ts";
import type { IntentRecord } from "../../records/record.ts";
import { trustedCommands } from "../../records/trust.ts";
import type { Worktree } from "../../units/worktree.ts";
import type { Call } from "../call.ts";

const WORDS = wording(
  {
    ask: (one: boolean): string =>
      `May aidlc run ${one ? "this command" : "these commands"} to set up each unit's worktree, now and later in this clone? To correct that, reply \`setup: <command>\`.`,
    decline: (one: boolean): string => (one ? "Do not run it" : "Do not run them"),
  },
  {
    ask: () =>
      "各ユニットの worktree を準備するために、このクローンで今後も次のコマンドを実行してよいですか？ 直すには `setup: <コマンド>` と返信してください。",
    decline: () => "実行しない",
  },
);

/** The question that has to be answered before the commands can run, if there is one. */
export async function askToSetUp({ root, session }: Call, { ref, intent }: IntentRecord): Promise<Ask | undefined> {
  if (session.unattended) return undefined;
  const { steps, checks, isStated } = await setupOf(root);
  const subject = `${ref.id} setup`;
  const settled = [...trustedCommands(root), ...declinedConsents(root, "trust", subject).flatMap(({ trust }) => trust)];
  const trust = [...new Set(steps.map(({ command }) => command))].filter((command) => !settled.includes(command));
  if (trust.length === 0) return undefined;
  const [language, isOne] = [intentLanguage(intent), trust.length === 1];
  const { ask, decline } = WORDS[language];
  const labelOf = (command: string) => {
    const folders = steps.flatMap((step) => (step.command === command ? oneLine(step.folder || ".") : []));
    return folders.join() === "." ? "setup" : `setup (${listIn(language, folders, 4)})`;
  };
  return askConsent(root, {
    topic: "trust",
    subject,
    question: ask(isOne),
    options: [APPROVE[language], decline(isOne)],
    trust,
    labels: trust.map(labelOf),
    edits: [],
    // Once `checks` is in the config nothing is detected, so a correction has to save the other commands too.
    config: await configWith(root, isStated ? undefined : checks),
  });
}

/** Runs the commands, if they are trusted, and again whenever a manifest has changed. A failure is noted for the brief. */
export async function setUp({ root, session }: Call, record: IntentRecord, worktree: Worktree): Promise<void> {
  const { steps, checks } = await setupOf(root);
  if (steps.length === 0) return;
  const manifests = [...MANIFESTS, ...LOCK_FILES].map((name) => `:(glob)**/${name}`);
  const commands = steps.map(({ command }) => command);
  const digest = digestOf([...commands, askGit(worktree.root, ["ls-files", "--stage", "--", ...manifests])], 16);
  if (worktree.notes.setUp?.digest === digest) return;

  const allowed = session.unattended
    ? await mayRun({ record, project: {}, detected: false, unattended: true }, steps)
    : new Set(trustedCommands(root));
  const named = (command: string) => `The set-up command \`${oneLine(command)}\``;
  const untrusted = commands.find((command) => "kind" in allowed || !allowed.has(command));
  const runs = new Runs(worktree.root, { patience: patienceOf(checks) });
  const problems = untrusted ? [`${named(untrusted)} is not trusted, so it has not run.`] : [];
  for (const step of "kind" in allowed ? [] : steps.filter(({ command }) => allowed.has(command))) {
    const { exitCode, logFile } = await runs.onWorkingTree(step);
    if (exitCode !== 0) problems.push(`${named(step.command)} failed: see ${worktree.path}/${logFile}`);
  }
  worktree.note({ setUp: { digest: untrusted ? "" : digest, problem: problems.join(" ") || undefined } });
}
