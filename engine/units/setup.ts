// A new worktree lacks what git ignores, such as installed dependencies, until the project's set-up command has run.
import { digestOf } from "../../core/digest.ts";
import { loadConfig } from "../../core/files/config.ts";
import { askGit } from "../../core/files/git.ts";
import { listFolder } from "../../core/files/read.ts";
import { APPROVE, intentLanguage, wording } from "../../core/language/language.ts";
import type { Ask } from "../../core/model/directives.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { MANIFESTS } from "../checks/detect.ts";
import { mayRun } from "../checks/permission.ts";
import { Runs } from "../checks/runs.ts";
import { DEFAULT_SECONDS } from "../checks/select.ts";
import { patienceOf } from "../checks/stage-checks.ts";
import { trustedCommands } from "../checks/trust.ts";
import type { Call } from "../conductor/call.ts";
import { askConsent, declinedConsents } from "../consent/consent.ts";
import type { IntentRecord } from "../store/record.ts";
import type { Worktree } from "./worktree.ts";

/** By lock file. None of these changes it. */
const INSTALLERS = {
  "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
  "yarn.lock": "yarn install --frozen-lockfile",
  "bun.lock": "bun install --frozen-lockfile",
  "package-lock.json": "npm ci",
  "uv.lock": "uv sync --frozen",
  "poetry.lock": "poetry install",
  "composer.lock": "composer install",
};

const WORDS = wording(
  {
    ask: "May aidlc run this command to set up each unit's worktree, now and later in this clone?",
    decline: "Do not run it",
  },
  {
    ask: "各ユニットの worktree を準備するために、このクローンで今後も次のコマンドを実行してよいですか？",
    decline: "実行しない",
  },
);

async function setupOf(root: string) {
  const { setup, timeout, wait } = (await loadConfig(root)).checks ?? {};
  const files = listFolder(root, ".").map(({ name }) => name);
  const command = setup ?? Object.entries(INSTALLERS).find(([lock]) => files.includes(lock))?.[1];
  return command
    ? { rule: "setup", command, folder: "", seconds: timeout ?? DEFAULT_SECONDS.project, wait }
    : undefined;
}

/** The question that has to be answered before the command can run, if there is one. */
export async function askToSetUp({ root, session }: Call, { ref, intent }: IntentRecord): Promise<Ask | undefined> {
  const { command } = (await setupOf(root)) ?? {};
  const subject = `${ref.id} setup`;
  if (!command || session.unattended || trustedCommands(root).includes(command)) return undefined;
  if (declinedConsents(root, "trust", subject).some(({ trust }) => trust.includes(command))) return undefined;
  const language = intentLanguage(intent);
  const { ask: question, decline } = WORDS[language];
  const options: [string, string] = [APPROVE[language], decline];
  return askConsent(root, { topic: "trust", subject, question, options, trust: [command], edits: [] });
}

/** Runs the command, if it is trusted, and again whenever a manifest has changed. A failure is noted for the brief. */
export async function setUp({ root, session }: Call, record: IntentRecord, worktree: Worktree): Promise<void> {
  const setup = await setupOf(root);
  if (!setup) return;
  const manifests = [...MANIFESTS, ...Object.keys(INSTALLERS)].map((name) => `:(glob)**/${name}`);
  const digest = digestOf([setup.command, askGit(worktree.root, ["ls-files", "--stage", "--", ...manifests])], 16);
  if (worktree.notes.setUp?.digest === digest) return;

  const allowed = session.unattended
    ? await mayRun({ record, project: {}, detected: false, unattended: true }, [setup])
    : new Set(trustedCommands(root));
  const named = `The set-up command \`${oneLine(setup.command)}\``;
  if ("kind" in allowed || !allowed.has(setup.command))
    return worktree.note({ setUp: { digest: "", problem: `${named} is not trusted, so it has not run.` } });
  const runs = new Runs(worktree.root, { patience: patienceOf(setup) });
  const { exitCode, logFile } = await runs.onWorkingTree(setup);
  const problem = exitCode === 0 ? undefined : `${named} failed: see ${worktree.path}/${logFile}`;
  worktree.note({ setUp: { digest, problem } });
}
