// A host runs `aidlc report` unasked, so a command out of a repository file must never run on the file's word alone.

import { textAt } from "../../core/files/commit-copy.ts";
import { configFileIn, parseConfig } from "../../core/files/config.ts";
import { readText } from "../../core/files/read.ts";
import { repositoryOf } from "../../core/files/root.ts";
import { forkPoint } from "../../core/files/trunk.ts";
import { APPROVE, intentLanguage, type Language, wording } from "../../core/language/language.ts";
import { CONFIG_FILE } from "../../core/layout.ts";
import { KIB } from "../../core/limits.ts";
import type { ChecksConfig } from "../../core/model/config/checks.ts";
import type { Ask } from "../../core/model/directives.ts";
import { eolOf, withEol } from "../../core/text/encoding.ts";
import { itemsWithin } from "../../core/text/wire.ts";
import { parseChecks } from "../../memory/rules/checks.ts";
import { askConsent, declinedConsents, editOf } from "../consent/consent.ts";
import type { IntentRecord } from "../store/record.ts";
import { detectChecks } from "./detect.ts";
import { allCommandsOf, type CommandCheck } from "./select.ts";
import { trustedCommands } from "./trust.ts";

const WORDS = wording(
  {
    mayRun: (one: boolean): string =>
      one
        ? "May aidlc run this command to check the work? It remembers the exact text in this clone, and asks again if that changes."
        : "May aidlc run these commands to check the work? It remembers their exact texts in this clone, and asks again if one changes.",
    saves: (file: string) => ` Approving also writes the checks found in the project's files to ${file}.`,
    decline: (one: boolean): string => (one ? "Do not run it" : "Do not run them"),
  },
  {
    mayRun: () =>
      "作業のチェックのため、次のコマンドを aidlc が実行してよいですか？ 許可はこのクローン内でコマンドの文字列ごとに記憶し、文字列が変われば再度確認します。",
    saves: (file) => `承認すると、プロジェクトから検出したチェックを ${file} にも保存します。`,
    decline: () => "実行しない",
  },
);

interface Situation {
  record: IntentRecord;
  project: ChecksConfig;
  detected: boolean;
  unattended: boolean;
}

/** The commands that may run, or the question to put to the person first. */
export async function mayRun(
  { record, project, detected, unattended }: Situation,
  due: CommandCheck[],
): Promise<Set<string> | Ask> {
  const { root, ref, intent } = record;
  const trusted = new Set(trustedCommands(root));
  if (unattended) {
    const untrusted = due.filter(({ command }) => !trusted.has(command));
    return new Set([...trusted, ...(await commandsOnTrunk(record, untrusted))]);
  }
  return (
    (await askToTrust({ root, project, detected, intent: ref.id, language: intentLanguage(intent) }, due)) ?? trusted
  );
}

interface Asking {
  root: string;
  project: ChecksConfig;
  /** The project's commands were detected just now, so an approval also saves them. */
  detected: boolean;
  language: Language;
  /** The id of the intent, for which a refusal then holds. Without one, the person is asked again the next time. */
  intent?: string;
}

/**
 * Stores and returns the question that has to be answered before the due commands can run, if there is one. The answer
 * may correct the config, so work out the due commands again after it.
 */
export async function askToTrust(
  { root, project, detected, language, intent }: Asking,
  due: readonly CommandCheck[],
): Promise<Ask | undefined> {
  const trusted = new Set(trustedCommands(root));
  const usesProject = due.some(({ check }) => !check);
  const untrusted = due.filter(({ command }) => !trusted.has(command));

  // The project's commands are asked for together, so that later stages need not ask again.
  const declined = intent ? declinedConsents(root, "trust", intent).flatMap(({ trust }) => trust) : [];
  const confirms = detected && usesProject;
  const wanted = new Set([...untrusted.map(({ command }) => command), ...(usesProject ? allCommandsOf(project) : [])]);
  const isOpen = (command: string) => !declined.includes(command) && (confirms || !trusted.has(command));
  if (!due.some(({ command }) => wanted.has(command) && isOpen(command))) return undefined;

  const file = configFileIn(root) ?? CONFIG_FILE;
  const trust = itemsWithin([...wanted].filter(isOpen), 20 * KIB);
  const isOne = trust.length === 1;
  const words = WORDS[language];
  return askConsent(root, {
    topic: "trust",
    subject: intent ?? "check",
    question: words.mayRun(isOne) + (confirms ? words.saves(file) : ""),
    options: [APPROVE[language], words.decline(isOne)],
    trust,
    edits: confirms ? [editOf(root, file, await withChecks(readText(root, file) ?? "", project))] : [],
  });
}

async function withChecks(config: string, checks: ChecksConfig): Promise<string> {
  const { stringify } = await import("yaml");
  const rest = config.replace(/^checks:[ \t]*$/im, "").trimEnd();
  const text = `${rest && `${rest}\n\n`}${stringify({ checks })}`;
  return withEol(text, eolOf(config));
}

/** With no one to ask, what the team has already merged stands in for a person's trust. */
async function commandsOnTrunk({ root, intent }: IntentRecord, wanted: CommandCheck[]): Promise<string[]> {
  const repository = repositoryOf(root);
  const start = intent.origin?.base;
  const trunk =
    repository && wanted.length > 0 && ((await forkPoint(repository, intent.plan.settings.trunk, start)) ?? start);
  if (!trunk) return [];

  const read = (path: string) => textAt(root, trunk, path);
  const file = configFileIn(root) ?? CONFIG_FILE;
  const config = await parseConfig(file, read(file) ?? "").catch(() => undefined);
  const commands = allCommandsOf(config?.checks ?? detectChecks(root, read));
  for (const path of new Set(wanted.flatMap(({ check }) => check?.file ?? []))) {
    const checks = await parseChecks(path, read(path) ?? "").catch(() => []);
    commands.push(...checks.flatMap(({ kind, value }) => (kind === "run" ? value : [])));
  }
  return commands;
}
