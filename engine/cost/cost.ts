// An intent's cost: the figures in its log, and what the hosts' transcripts on this machine show of the work since.
import { type Activity, type Cost, costOfAll, costOfStages, fuller, idOfMark, spentBy } from "../../core/cost.ts";
import { readTally } from "../../core/files/tally.ts";
import { groupBy, lastOf } from "../../core/groups.ts";
import type { Spent } from "../../core/model/events.ts";
import { type Intent, progressOf, stagesOf } from "../../core/workflow/intent.ts";
import { stageOfStep } from "../../core/workflow/steps.ts";
import type { JournalEntry } from "../../memory/lessons/schema.ts";
import { listIntents } from "../records/find.ts";
import { IntentRecord } from "../records/record.ts";
import { marksFile } from "./marks.ts";
import { StoredMark } from "./validators.ts";

/** Of the stages that have begun, or of those named. Nothing before the first has. */
export async function costOf(record: IntentRecord, only?: readonly string[]): Promise<Cost | undefined> {
  const { salvaged: intent } = record;
  if (!intent) return undefined;
  const logged = intent.spent ?? {};
  const isUnsettled = (own: StoredMark[]) =>
    own.at(-1)?.stage !== undefined || own.some((mark) => mark.stage && !logged[idOfMark(mark)]);
  const spent = Object.values({ ...logged, ...(await readSpent(record, isUnsettled)) });
  // A stage that was dropped from the plan after it had begun has still been paid for.
  const stages = [...new Set([...begunStages(intent), ...spent.map(({ stage }) => stage)])];
  const shown = stages.filter((stage) => only?.includes(stage) ?? true);
  return shown.length > 0 ? costOfStages(shown, spent) : undefined;
}

const begunStages = (intent: Intent) =>
  stagesOf(intent).flatMap(({ slug, mode }) =>
    mode !== "engine" && progressOf(intent, slug).attempt > 0 ? stageOfStep(slug) : [],
  );

/** What the stages that these entries are runs of have cost, in the intents that this branch has. */
export async function costOfRuns(root: string, entries: readonly JournalEntry[]): Promise<Cost | undefined> {
  const runs = groupBy(
    entries.filter(({ kind }) => kind === "stage"),
    ({ context }) => context?.intent,
  );
  const costs: Cost[] = [];
  for (const ref of listIntents(root)) {
    const stages = runs.get(ref.id)?.map(({ skill }) => stageOfStep(skill));
    const cost = stages && (await costOf(new IntentRecord(root, ref), stages));
    if (cost) costs.push(cost);
  }
  return costs.length > 0 ? costOfAll(costs) : undefined;
}

/** Puts the figures into the log, where a teammate without the transcripts finds them. */
export async function logCost(record: IntentRecord): Promise<void> {
  const logged = record.intent.spent ?? {};
  const read = Object.values(await readSpent(record, () => true));
  const spent = read.filter((each) => each !== logged[each.id]);
  // Where no host has recorded anything, the log says as much without an event.
  const hasFigures = [...read, ...Object.values(logged)].some(({ tokens }) => tokens);
  if (hasFigures && spent.length > 0) await record.commit({ type: "NoteCost", spent });
}

async function readSpent({ root, ref, salvaged }: IntentRecord, isWanted: (own: StoredMark[]) => boolean) {
  const marks = readTally(root, marksFile(ref.id), StoredMark);
  const found: Record<string, Spent> = {};
  for (const [session, own] of groupBy(marks, (mark) => mark.session)) {
    if (!isWanted(own)) continue;
    const activities: Activity[] = lastOf(own).transcript
      ? await (await import("./activities.ts")).activitiesOf(root, own[0], lastOf(own))
      : [];
    for (const each of spentBy(session, marks, activities)) found[each.id] = fuller(salvaged?.spent?.[each.id], each);
  }
  return found;
}
