import type { Claim } from "../../core/checks/claims.ts";
import { attempt, problemOf } from "../../core/errors.ts";
import { listFolder } from "../../core/files/read.ts";
import { requireRoot } from "../../core/files/root.ts";
import { readStdin } from "../../core/files/stdio.ts";
import { userLanguage } from "../../core/files/user-language.ts";
import { languageWritten } from "../../core/language/language.ts";
import { CONSENTS } from "../../core/layout.ts";
import { MIB } from "../../core/limits.ts";
import type { Ask } from "../../core/model/ask.ts";
import { isActive, stagesOf } from "../../core/workflow/intent.ts";
import { changedSinceApproval } from "../../core/workflow/position.ts";
import { readSession } from "../../memory/sessions/store.ts";
import type { Host } from "../../protocols/hosts/host.ts";
import { callingSession, DEFAULT_HOST } from "../../protocols/hosts/index.ts";
import { usageError } from "../cli/arguments.ts";
import type { Invocation, Report } from "../cli/command.ts";
import { importHint } from "../import/pending.ts";
import { hostAtHand } from "../install/receipt.ts";
import { allIntents, intentInHand, intentNamed, latestAmong, latestIntent, unfinishedIntents } from "../store/find.ts";
import type { IntentRecord } from "../store/record.ts";
import { summaryOf } from "../store/summary.ts";
import { screenOf } from "../terminal/screen.ts";
import { nextStep, type Status, StatusText } from "../terminal/status-text.ts";
import { STATUS_WORDS } from "../terminal/status-words.ts";
import { unitStepsInDoubt } from "../trace/foresee.ts";

const NONE: Status = { intent: null, scope: null, state: null, stages: [] };

const jsonFor = (host: Host) => (status: Status) => ({ ...status, next: nextStep(status, "en", host) });

export async function status({ cwd, words, text, has }: Invocation): Promise<Report> {
  const forms = ["all", "line", "mermaid"].filter(has);
  if (forms.length > 1 || (words.length > 0 && !(words[0] === "-" && has("line")))) {
    throw usageError(
      "That is not a form of `aidlc status`.",
      "Usage: aidlc status [--intent ID] [--mermaid | --line [-]], or aidlc status --all",
    );
  }
  // A status bar is drawn in every folder.
  if (has("line") && attempt(() => requireRoot(cwd)).problem) return { json: jsonFor(DEFAULT_HOST)(NONE), text: "" };
  const root = requireRoot(cwd);
  const host = hostAtHand(root);
  const jsonOf = jsonFor(host);
  const session = readSession(root, (words[0] && sessionOnStdin()) || callingSession());
  const named = text("intent");
  const own = has("all") ? undefined : named ? intentNamed(root, named) : await intentInHand(root, session);
  // Finding out means a look at every intent, which a session that has its own can do without.
  const hint = own ? undefined : importHint(root);
  const report = (json: object, ...lines: unknown[]) => ({
    json: { ...json, not_imported: hint || undefined },
    text: lines.filter(Boolean).join("\n"),
  });

  if (has("all")) {
    const intents = await Promise.all(allIntents(root).map((record) => statusOf(record)));
    const page = new StatusText(await userLanguage(root, languageWritten(intents[0]?.request ?? "")), screenOf(), host);
    return report({ intents: intents.map(jsonOf) }, page.list(intents) || page.full(NONE), hint);
  }

  const unfinished = own ? [own] : unfinishedIntents(root);
  const another = unfinished.length > 1;
  const record = latestAmong(root, unfinished) ?? latestIntent(root);
  const standing = record ? await statusOf(record, await consentsFor(record)) : NONE;
  const loss = await record?.refuseLoss().catch(problemOf);
  const found = loss ? { ...standing, problem: loss } : standing;
  const language = await userLanguage(root, languageWritten(found.request ?? "") ?? session.language);
  const page = new StatusText(language, screenOf(), host);

  if (has("line")) return report({ ...jsonOf(found), line: page.line(found) }, page.line(found));
  if (has("mermaid")) {
    const { stagesAsMermaid } = await import("../terminal/mermaid.ts");
    const mermaid = stagesAsMermaid(record?.salvaged?.plan.graph.stages ?? [], found);
    return report({ ...jsonOf(found), mermaid }, mermaid);
  }
  const shown = { ...found, checks: record && !found.problem ? await claimsIn(record) : undefined };
  return report(jsonOf(shown), page.full(shown), another && page.prose(STATUS_WORDS[language].others), hint);
}

async function claimsIn(record: IntentRecord): Promise<Claim[] | undefined> {
  const { intent } = record;
  if (!Object.values(intent.progress).some(({ report }) => report?.checks.length)) return undefined;
  return (await import("../checks/present.ts")).claimsNow(record, stagesOf(intent));
}

/** A host hands its status bar's command a JSON object that names the session. */
function sessionOnStdin(): string | undefined {
  return /"session_id"\s*:\s*"([^"\\]+)"/.exec(readStdin(MIB) ?? "")?.[1];
}

/** They are asked while a stage is running, and hold it up. */
async function consentsFor({ root, salvaged }: IntentRecord): Promise<Ask[]> {
  if (!salvaged || !isActive(salvaged) || listFolder(root, CONSENTS).length === 0) return [];
  const { openConsents } = await import("../consent/consent.ts");
  return openConsents(root).filter(({ topic }) => topic !== "lesson");
}

async function statusOf(record: IntentRecord, consents: Ask[] = []): Promise<Status> {
  const { ref, salvaged, damage, documents } = record;
  if (!salvaged) return { ...NONE, intent: ref.id, problem: damage };
  const { summary = NONE, problem } = summaryOf(record, documents, await unitStepsInDoubt(record));
  if (problem) return { ...summary, problem };

  const { position, passableGate } = record;
  const waiting = [
    ...consents.map(({ topic }) => ({ topic })),
    ...(position.at === "proposal" ? [{ topic: position.proposal.topic }] : []),
    ...(passableGate ? [{ topic: "gate", stage: passableGate.stage.slug }] : []),
  ];
  const stages = isActive(salvaged) ? stagesOf(salvaged) : [];
  const changed = [...new Set(stages.flatMap((stage) => changedSinceApproval(salvaged, stage, documents)))];
  return { ...summary, ...(waiting.length > 0 && { waiting }), ...(changed.length > 0 && { changed }) };
}
