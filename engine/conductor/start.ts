import { compile } from "../../core/compile.ts";
import { originAtTrunk, recordOrigin } from "../../core/files/changes.ts";
import { loadConfig } from "../../core/files/config.ts";
import { gitIdentity } from "../../core/files/git.ts";
import { maskText } from "../../core/files/mask.ts";
import { randomHex } from "../../core/files/secrets.ts";
import { userLanguage } from "../../core/files/user-language.ts";
import { languageWritten, wording } from "../../core/language.ts";
import type { Directive } from "../../core/model/directives.ts";
import type { IntentEvent, Plan } from "../../core/model/events.ts";
import type { Work } from "../../core/model/session.ts";
import { rankScopes } from "../../core/recommend.ts";
import { MASK } from "../../core/secrets/texts.ts";
import { oneLine, plural } from "../../core/text/phrases.ts";
import { takesWholeBranch } from "../../core/workflow/intent.ts";
import { planWithout } from "../../core/workflow/replan.ts";
import { makeKnowledgeFolder } from "../../knowledge/folder.ts";
import { beginStartOf } from "../../memory/sessions/session.ts";
import { updateSession } from "../../memory/sessions/store.ts";
import { methodTextIn } from "../../protocols/japanese.ts";
import { loadMethod } from "../../protocols/load.ts";
import { noteRulesAtStart } from "../checks/weakened.ts";
import { planFor } from "../method/plan.ts";
import { keepTexts } from "../method/texts.ts";
import type { Workspace } from "../method/workspace.ts";
import { IntentRecord } from "../records/record.ts";
import { askOpenQuestion, type Call } from "./call.ts";
import { currentStep } from "./step.ts";

export async function startWork(call: Call, work: Work): Promise<Directive> {
  const { root } = call;
  const { request, space, route, tickets } = work;
  makeKnowledgeFolder(root, space);
  if (route.scope === undefined && !route.stages && !route.only) return askScope(call, work);

  const compiled = planFor(root, space, route, await loadConfig(root));
  const hasEngineStage = compiled.graph.stages.some(({ mode }) => mode === "engine");
  const workspace = hasEngineStage ? (await import("../method/workspace.ts")).detectWorkspace(root) : undefined;
  const plan = workspace ? await withoutNeedlessSurvey(root, work, compiled, workspace) : compiled;

  const name = tickets?.read[0]?.title ?? request;
  const record = new IntentRecord(root, { space, id: intentId(maskText(name), new Date(), randomHex(4)) });
  const { trunk } = plan.settings;
  const origin = await (takesWholeBranch(plan) ? originAtTrunk(root, trunk) : recordOrigin(root, record.ref, trunk));
  const rules = noteRulesAtStart(root, plan.graph);
  keepTexts(root, plan.graph);
  // The question is logged in the same write as the start, so a route that an agent composed never runs unaccepted.
  const acceptance: IntentEvent[] = route.stages
    ? [{ type: "ProposalMade", id: `route-${randomHex(8)}`, proposal: { topic: "route" } }]
    : [];
  // After a crash, the same request or answer must find this intent, and not start a second.
  updateSession(root, call.sessionId, (session) => beginStartOf(session, record.ref));
  await record.start([
    { type: "IntentStarted", request, plan, origin, rules, by: gitIdentity(root), tickets },
    ...acceptance,
  ]);
  if (workspace) await (await import("../method/workspace.ts")).runEngineStages(record, workspace);
  return currentStep(call, record);
}

async function withoutNeedlessSurvey(
  root: string,
  { space, request }: Work,
  plan: Plan,
  { packages }: Workspace,
): Promise<Plan> {
  const stage = plan.graph.stages.find(({ codebase }) => codebase);
  if (!stage) return plan;
  if (packages.size === 0) return planWithout(plan, stage.slug, "there is no code yet");
  const { surveyFor } = await import("../method/survey.ts");
  const isCurrent = surveyFor(root, space, [...packages.keys()], request).length === 0;
  return isCurrent ? planWithout(plan, stage.slug, "the notes on the code are up to date") : plan;
}

const MOST_SCOPES = 30;
/** A picker shows this many options, so only these scopes are compiled to count their stages and gates. */
const MOST_SIZED = 4;

const WORDS = wording(
  {
    which: (scope = "", size = "") => `Which scope fits this work? Recommended: ${scope} (${size}).`,
    size: (stages: number, gates: number) => `${plural(stages, "stage")}, ${plural(gates, "gate")}`,
  },
  {
    which: (scope = "", size = "") => `この作業に合うスコープはどれですか？ おすすめ: ${scope}（${size}）`,
    size: (stages, gates) => `${stages}ステージ、承認${gates}回`,
  },
);

async function askScope(call: Call, work: Work): Promise<Directive> {
  const [method, config] = [loadMethod(call.root, work.space), await loadConfig(call.root)];
  const scopes = rankScopes(work.request, method.scopes.values()).slice(0, MOST_SCOPES);
  const language = await userLanguage(call.root, languageWritten(work.request));
  const sizeOf = (scope: string) => {
    const stages = compile(method, () => [], { scope }, config).stages.filter(({ mode }) => mode !== "engine");
    return WORDS[language].size(stages.length, stages.filter(({ gate }) => gate).length);
  };
  const described = scopes.map(({ name, header, body }, rank) => {
    const size = rank < MOST_SIZED ? sizeOf(name) : undefined;
    return {
      name,
      size,
      text: methodTextIn(language, oneLine(header.description ?? body, 240)) + (size ? ` (${size})` : ""),
    };
  });
  const question = WORDS[language].which(described[0]?.name, described[0]?.size);
  const details = Object.fromEntries(described.map(({ name, text }) => [name, text]));
  const ticket = work.tickets && (await import("./tickets.ts")).quoteTickets(call.root, work.tickets.read);
  return askOpenQuestion(
    call,
    { topic: "scope", question, options: scopes.map(({ name }) => name), details, ticket },
    work,
  );
}

const FILLER = new Set("a an and at by for fix in is it of on please the this that to with".split(" "));
const LABEL_LENGTH = 24;

/** `<YYMMDD>-<label>-<suffix>`. The label is short because the id is part of every output path that a model reads. */
function intentId(request: string, date: Date, suffix: string): string {
  const day = [date.getFullYear() % 100, date.getMonth() + 1, date.getDate()]
    .map((part) => String(part).padStart(2, "0"))
    .join("");
  const opening = request.slice(0, 400).replaceAll(MASK, " ").normalize("NFKC").toLowerCase();
  // Compiling the Unicode classes takes milliseconds.
  const pattern = /^[\s -~]*$/.test(opening) ? /[a-z\d]+/g : /[\p{L}\p{M}\p{N}]+/gu;
  const words = (opening.match(pattern) ?? []).filter((each) => !FILLER.has(each));
  let label = [...(words[0] ?? "work")].slice(0, LABEL_LENGTH).join("");
  for (const word of words.slice(1)) {
    if (label.length + word.length >= LABEL_LENGTH) break;
    label += `-${word}`;
  }
  return `${day}-${label}-${suffix}`;
}
