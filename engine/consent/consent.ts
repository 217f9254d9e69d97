// What the engine does only once a person has agreed, outside any intent's record: trusting commands, changing files.
import * as z from "zod/mini";
import { digestOf, digestOfText } from "../../core/digest.ts";
import { WorkflowError } from "../../core/errors.ts";
import { withLock } from "../../core/files/lock.ts";
import { bomOf, listFolder, readJson, readText } from "../../core/files/read.ts";
import { remove, writeFile } from "../../core/files/write.ts";
import { askLanguage } from "../../core/language/language.ts";
import { CONSENTS } from "../../core/layout.ts";
import { CONSENT_TOPICS } from "../../core/model/ask.ts";
import type { Ask } from "../../core/model/directives.ts";
import type { Verdict } from "../../core/model/events.ts";
import { BOM } from "../../core/text/encoding.ts";
import { toJsonLine } from "../../core/text/wire.ts";
import { notAsked } from "../../core/workflow/refusals.ts";
import type { Correction } from "../../core/workflow/reply.ts";
import { trustCommands } from "../checks/trust.ts";

/** `before` is the digest of the text that the edit was made for, null if there was no file. */
const Edit = z.object({ path: z.string(), before: z.nullable(z.string()), text: z.string() });

const Consent = z.object({
  topic: z.enum(CONSENT_TOPICS),
  /** What it is about, in the asking feature's own terms. A newer consent on the same subject replaces the older. */
  subject: z.string(),
  /** The commands to be trusted are added to it. */
  question: z.string(),
  /** The agreeing option, then the declining one. */
  options: z.tuple([z.string(), z.string()]),
  trust: z.array(z.string()),
  /** What each of those commands is for, in the same order. */
  labels: z.optional(z.array(z.string())),
  /** Those of them that rules run, which no correction replaces. */
  ofRules: z.optional(z.array(z.string())),
  edits: z.array(Edit),
  /** Set if the person may correct the project's commands: the config, holding them, that corrections start from. */
  config: z.optional(Edit),
  declined: z.optional(z.boolean()),
});
export type Consent = z.infer<typeof Consent>;

const idOf = ({ topic, subject, question, trust, edits, labels, config }: Consent) =>
  `${topic}-${digestOf([subject, question, trust, edits, ...(labels ?? []), ...(config ? [config] : [])], 8)}`;
const fileOf = (id: string) => `${CONSENTS}/${id.replace(/[^\w-]/g, "")}.json`;

function digestNow(root: string, path: string): string | null {
  const text = readText(root, path);
  return text === undefined ? null : digestOfText(text);
}

export const editOf = (root: string, path: string, text: string): Consent["edits"][number] => ({
  path,
  before: digestNow(root, path),
  text,
});

/** Quoted as JSON when a command holds anything that could hide a part of it. */
const shown = (command: string) => (/[\p{C}\u2028\u2029]/u.test(command) ? toJsonLine(command) : command);

/** A command keeps a line to itself, so that nothing else can be taken for a part of it. */
const commandLines = ({ trust, labels }: Consent) =>
  trust.flatMap((command, index) => [...(labels?.[index] ? [`${labels[index]}:`] : []), `$ ${shown(command)}`]);

const askOf = (consent: Consent): Ask => ({
  kind: "ask",
  id: idOf(consent),
  topic: consent.topic,
  question: [consent.question, ...commandLines(consent)].join("\n"),
  options: consent.options,
  reserved: true,
});

const stored = (root: string): Consent[] =>
  listFolder(root, CONSENTS).flatMap(({ name }) => readJson(root, `${CONSENTS}/${name}`, Consent) ?? []);

/** Stores the question, so that a hook or `aidlc approve` can settle it. */
export function askConsent(root: string, consent: Consent): Ask {
  for (const older of stored(root)) {
    if (older.topic === consent.topic && older.subject === consent.subject && !older.declined)
      remove(root, fileOf(idOf(older)));
  }
  writeFile(root, fileOf(idOf(consent)), JSON.stringify(consent));
  return askOf(consent);
}

export const openConsents = (root: string): Ask[] =>
  stored(root)
    .filter(({ declined }) => !declined)
    .map(askOf);

export const editsOf = (root: string, id: string): Consent["edits"] => readJson(root, fileOf(id), Consent)?.edits ?? [];

export const declinedConsents = (root: string, topic: Consent["topic"], subject: string): Consent[] =>
  stored(root).filter((each) => each.declined && each.topic === topic && each.subject === subject);

/** For a field that is meant for corrections, and holds something else. */
export const NOT_A_CORRECTION = {
  code: "USAGE",
  message: "That is not a correction.",
  fix: "Write it as `test: pnpm test`, `web test: pnpm test` or `lint: none`.",
} as const;

export const takesCorrections = (root: string, id: string): boolean =>
  readJson(root, fileOf(id), Consent)?.config !== undefined;

function openConsent(root: string, id: string): Consent {
  const open = readJson(root, fileOf(id), Consent);
  if (!open || open.declined || idOf(open) !== id) throw new WorkflowError(notAsked(id));
  return open;
}

/**
 * Agrees to a trust question as the person corrected it: saves the config, and trusts what they typed and what was
 * shown, less what they replaced. Only a caller that has heard the person themself may pass corrections on.
 */
export async function correctConsent(root: string, id: string, corrections: readonly Correction[]): Promise<void> {
  const consent = openConsent(root, id);
  const { config } = consent;
  if (!config) {
    const message = "These commands are a rule's, so they cannot be corrected here.";
    throw new WorkflowError({ code: "USAGE", message, fix: "Approve or decline them, or edit the rule." });
  }
  const { correctConfig } = await import("../checks/detect/corrections.ts");
  const { text, commands } = await correctConfig(root, config, corrections, askLanguage(consent));
  const typed = corrections.flatMap(({ command }) => command || []);
  const inUse = [...commands, ...(consent.ofRules ?? [])];
  const trust = [...consent.trust, ...typed].filter((command) => inUse.includes(command));
  withLock(root, "consents", () =>
    carryOut(root, id, { ...openConsent(root, id), edits: [{ ...config, text }], trust }),
  );
}

export async function settleConsent(root: string, id: string, accepted: boolean, verdict: Verdict): Promise<void> {
  const consent = withLock(root, "consents", () => {
    const open = openConsent(root, id);
    if (accepted) carryOut(root, id, open);
    else writeFile(root, fileOf(id), JSON.stringify({ ...open, declined: true }));
    return open;
  });
  if (consent.topic === "lesson")
    await (await import("../lessons/settled.ts")).lessonSettled(root, consent.subject, accepted, verdict);
}

/** Does what was agreed to, unless a file has changed since the person was shown its edit. */
function carryOut(root: string, id: string, consent: Consent): void {
  const isOutdated = consent.edits.some(({ path, before }) => digestNow(root, path) !== before);
  if (!isOutdated) apply(root, consent);
  remove(root, fileOf(id));
  if (isOutdated)
    throw new WorkflowError({ ...notAsked(id), ...(consent.topic === "lesson" && { fix: "Run `aidlc retro`." }) });
}

function apply(root: string, { edits, trust }: Consent): void {
  for (const { path, text } of edits) writeFile(root, path, text.startsWith(BOM) ? text : bomOf(root, path) + text);
  if (trust.length > 0) trustCommands(root, trust);
}
