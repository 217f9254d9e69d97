// The findings that people have waived. A waiver is in an intent's log or, with no intent, in a file of its own.

import { digestOf } from "../../core/digest.ts";
import { askGit, gitIdentity, namesIn } from "../../core/files/git.ts";
import { maskTexts } from "../../core/files/mask.ts";
import { listFolder, readJson } from "../../core/files/read.ts";
import { writeFile } from "../../core/files/write.ts";
import { type Language, listIn, wording } from "../../core/language.ts";
import { WAIVERS } from "../../core/layout.ts";
import type { CheckFinding, CheckResult } from "../../core/model/checks.ts";
import type { Waiver, WaiverRecord } from "../../core/model/events.ts";
import { oneLine } from "../../core/text/phrases.ts";
import { minuteOf } from "../../core/text/time.ts";
import type { Intent } from "../../core/workflow/intent.ts";
import { StoredWaiver } from "./validators.ts";

/** A person has to read every finding before agreeing, so one waiver holds no more than this. */
const MOST_WAIVED = 40;

export const waiverOf = (findings: readonly CheckFinding[], reason: string): Waiver => ({
  topic: "waiver",
  findings: findings.slice(0, MOST_WAIVED).map(({ id, covers, message, check }) => ({ id, covers, message, check })),
  reason,
});

/** Leaves out the waivers that the base has: they were given for other work, and must not excuse the same fault again. */
export function recordedWaivers(root: string, base: string | null): WaiverRecord[] {
  const paths = listFolder(root, WAIVERS).map(({ name }) => `${WAIVERS}/${name}`);
  const old = paths.length > 0 && base ? namesIn(askGit(root, ["ls-tree", "-rz", "--name-only", base, WAIVERS])) : [];
  return paths.filter((path) => !old.includes(path)).flatMap((path) => readJson(root, path, StoredWaiver) ?? []);
}

/** Returns the file, which is to be committed with the change. */
export function recordWaiver(root: string, waiver: Pick<WaiverRecord, "findings" | "reason" | "allowed">): string {
  const { findings, reason, allowed } = maskTexts(waiver);
  const [at, verdict] = [
    new Date().toISOString(),
    { via: allowed ? "typed" : "terminal", by: gitIdentity(root) } as const,
  ];
  const record: WaiverRecord = { v: 1, at, findings, reason, verdict, allowed };
  const file = `${WAIVERS}/${at.slice(0, 10)}-${digestOf(record, 8)}.json`;
  writeFile(root, file, `${JSON.stringify(record, null, 2)}\n`);
  return file;
}

/** Adds to the record of an allowed action what that action turned out to leave behind. */
export function addToWaiver(root: string, file: string, findings: readonly CheckFinding[]): void {
  const record = readJson(root, file, StoredWaiver);
  const all = [...(record?.findings ?? []), ...findings.map(({ id, message }) => maskTexts({ id, message }))];
  if (record) writeFile(root, file, `${JSON.stringify({ ...record, findings: all }, null, 2)}\n`);
}

const ALLOWED = wording(
  (action: string, rules: string, who: string) => `${action}, against ${rules}. Recorded as allowed by ${who}`,
  (action, rules, who) => `${action}（ルール: ${rules}）。${who} が許可したと記録されています`,
);

/** One line for each action that a person allowed: what, against which rules, by whom, when and why. */
export const describeAllowances = (records: readonly WaiverRecord[], language: Language = "en"): string[] =>
  records.flatMap(({ allowed, verdict, at, reason }) => {
    if (!allowed) return [];
    const rules = allowed.rules.map(({ rule, rule_file }) => `"${rule}"${rule_file ? ` (${rule_file})` : ""}`);
    const who = `${verdict.by ?? "?"} (${minuteOf(at)} UTC)`;
    const lead = ALLOWED[language](oneLine(allowed.action, 300), listIn(language, [...new Set(rules)], 3), who);
    return oneLine(reason ? `${lead}: ${reason}` : lead, 1000);
  });

/** Release 0.1.0 gave waived failures no id. This makes one from the logged result, so that it holds for the same tree. */
export const idOfOldWaiver = ({ command, folder, exit_code, code_digest }: Omit<CheckResult, "outcome">): string =>
  digestOf(["0.1.0", command, folder, exit_code, code_digest], 12);

/** The reason for each fault that a person has waived. */
export function reasonsOf(intents: readonly Intent[], recorded: readonly WaiverRecord[]): Map<string, string> {
  const given = [...intents.flatMap(({ waivers }) => waivers), ...recorded].flatMap(({ findings, reason }) =>
    findings.flatMap(({ id, covers = [] }) => [id, ...covers].map((each) => [each, reason] as const)),
  );
  const old = intents
    .flatMap(({ progress }) => Object.values(progress).flatMap(({ report }) => report?.checks ?? []))
    .filter(({ outcome, command, check }) => outcome === "waived" && command && !check)
    .map((result) => [idOfOldWaiver(result), result.note ?? ""] as const);
  return new Map([...given, ...old]);
}
