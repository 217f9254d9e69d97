import { recordOrigin } from "../../core/files/changes.ts";
import { loadConfig } from "../../core/files/config.ts";
import { gitIdentity } from "../../core/files/git.ts";
import { maskText } from "../../core/files/mask.ts";
import { isShared } from "../../core/files/root.ts";
import { randomHex } from "../../core/files/secrets.ts";
import type { Directive } from "../../core/model/directives.ts";
import type { IntentEvent, Origin, Plan } from "../../core/model/events.ts";
import type { Work } from "../../core/model/session.ts";
import { MASK } from "../../core/secrets/texts.ts";
import { takesWholeBranch } from "../../core/workflow/intent.ts";
import { makeKnowledgeFolder } from "../../knowledge/folder.ts";
import { beginStartOf, dropQuestion } from "../../memory/sessions/session.ts";
import { updateSession } from "../../memory/sessions/store.ts";
import { noteRulesAtStart } from "../checks/weakened.ts";
import { Planner } from "../method/planner.ts";
import { keepTexts } from "../method/texts.ts";
import { splitClosed } from "../records/closed.ts";
import { listIntents } from "../records/find.ts";
import { IntentRecord } from "../records/record.ts";
import type { Call } from "./call.ts";
import { planOrQuestion } from "./scope.ts";
import { currentStep } from "./step.ts";

/** Settles the work's scope and its place, starts its intent, and gives the first step. */
export async function startWork(call: Call, asked: Work): Promise<Directive> {
  const { root, session } = call;
  makeKnowledgeFolder(root, asked.space);
  const planner = new Planner(root, asked, await loadConfig(root));
  const plan = await planOrQuestion(call, asked, planner);
  if ("kind" in plan) return plan;
  const work = { ...asked, route: { ...asked.route, scope: plan.route.scope, reason: plan.route.reason } };

  const existing = takesWholeBranch(plan)
    ? await (await import("./existing-work.ts")).originOfExistingWork(root, plan)
    : undefined;
  if (existing && "kind" in existing) {
    dropQuestion(session);
    return existing;
  }
  if (!existing && work.place === "worktree") return startApart(call, work);
  const unfinished = splitClosed(root, listIntents(root)).open;
  if (!existing && !work.place && !session.unattended && unfinished.length > 0) {
    const question = await (await import("./place.ts")).askWhere(call, work, unfinished);
    if (question) return question;
  }

  const record = newRecord(root, work);
  // After a crash, the same request or answer must find this intent, and not start a second.
  updateSession(root, call.sessionId, (stored) => beginStartOf(stored, record.ref));
  await begin(record, work, plan, planner, existing);
  if (unfinished.length > 0 || isShared(root))
    await (await import("../records/turns.ts")).shareCheckout(record, unfinished);
  return currentStep(call, record);
}

async function startApart(call: Call, work: Work): Promise<Directive> {
  return (await import("./place.ts")).startInWorktree(call, work, labelOf(work), async (root) => {
    // The trunk may have other rules and other code than this checkout, so the plan is made there.
    const [planner, record] = [new Planner(root, work, await loadConfig(root)), newRecord(root, work)];
    await begin(record, work, await planner.plan(work.route), planner);
    return record;
  });
}

/** `existing` is the origin of work that is already done. Other work begins at the tree as it is. */
async function begin(record: IntentRecord, work: Work, plan: Plan, { workspace }: Planner, existing?: Origin) {
  const [{ root, ref }, { request, route, tickets }] = [record, work];
  const origin = existing ?? (await recordOrigin(root, ref, plan.settings.trunk));
  const rules = noteRulesAtStart(root, plan.graph);
  keepTexts(root, plan.graph);
  // The question is logged in the same write as the start, so a route that an agent composed never runs unaccepted.
  const acceptance: IntentEvent[] = route.stages
    ? [{ type: "ProposalMade", id: `route-${randomHex(8)}`, proposal: { topic: "route" } }]
    : [];
  await record.start([
    { type: "IntentStarted", request, plan, origin, rules, by: gitIdentity(root), tickets },
    ...acceptance,
  ]);
  if (plan.graph.stages.some(({ mode }) => mode === "engine"))
    await (await import("../method/workspace.ts")).runEngineStages(record, workspace);
}

/** Its id is `<YYMMDD>-<label>-<suffix>`. */
function newRecord(root: string, work: Work): IntentRecord {
  const date = new Date();
  const day = [date.getFullYear() % 100, date.getMonth() + 1, date.getDate()]
    .map((part) => String(part).padStart(2, "0"))
    .join("");
  return new IntentRecord(root, { space: work.space, id: `${day}-${labelOf(work)}-${randomHex(4)}` });
}

const FILLER = new Set("a an and at by for fix in is it of on please the this that to with".split(" "));
const LABEL_LENGTH = 24;

/** The label is short because the id is part of every output path that a model reads. */
function labelOf({ request, tickets }: Work): string {
  const name = maskText(tickets?.read[0]?.title ?? request);
  const opening = name.slice(0, 400).replaceAll(MASK, " ").normalize("NFKC").toLowerCase();
  // Compiling the Unicode classes takes milliseconds.
  const pattern = /^[\s -~]*$/.test(opening) ? /[a-z\d]+/g : /[\p{L}\p{M}\p{N}]+/gu;
  const words = (opening.match(pattern) ?? []).filter((each) => !FILLER.has(each));
  let label = [...(words[0] ?? "work")].slice(0, LABEL_LENGTH).join("");
  for (const word of words.slice(1)) {
    if (label.length + word.length >= LABEL_LENGTH) break;
    label += `-${word}`;
  }
  return label;
}
