// What an intent cost: divides a session's activity among the stages that it worked on, and adds the parts up.
import { digestOf } from "./digest.ts";
import { groupBy } from "./groups.ts";
import type { Spent, Tokens } from "./model/events.ts";

/** One line of a host's record of a session, or of one of its sub-agents. `at` is milliseconds since 1970. */
export interface Activity {
  at: number;
  /**
   * - `prompt`: a person began a turn.
   * - `reply`: the model answered. A host may write one reply several times under its `id`, and the last counts.
   * - `start`: a tool began to run, perhaps after a dialog.
   * - `result`: a tool ended.
   * - `answer`: a call ended that a person had to decide on. Unless the tool was seen to start, it only waited for them.
   */
  kind: "prompt" | "reply" | "start" | "result" | "answer";
  id?: string;
  tokens?: Tokens;
}

/** The moment at which a session took up a stage or, with no `stage`, stopped for a gate or at the end. */
export interface Mark {
  session: string;
  host: string;
  at: number;
  stage?: string;
  /** The session turned to other work, so the rest of its turn is not this intent's. */
  leaves?: boolean;
  /** What the session did up to this time belongs to another intent. */
  since?: number;
}

const NO_TOKENS: Tokens = { input: 0, output: 0, cache_read: 0, cache_write: 0 };

const plus = (a: Tokens, b = NO_TOKENS): Tokens => ({
  input: a.input + b.input,
  output: a.output + b.output,
  cache_read: a.cache_read + b.cache_read,
  cache_write: a.cache_write + b.cache_write,
});

export const allTokens = ({ input, output, cache_read, cache_write } = NO_TOKENS): number =>
  input + output + cache_read + cache_write;

/** A longer silence is a sleeping machine or a dialog that the host did not record, since tools time out sooner. */
const LONGEST_SILENCE_MS = 30 * 60_000;

export const idOfMark = ({ session, at }: Mark): string => digestOf([session, at], 8);

interface Share {
  ms: number;
  tokens: Tokens;
}

/**
 * What one session spent on each stage that it took up. `marks` are all of the intent's, oldest first. The turn in
 * which a stage is handed out counts from its prompt, and the turn that reaches a gate counts to its end.
 */
export function spentBy(session: string, marks: readonly Mark[], activities: readonly Activity[]): Spent[] {
  const shares = new Map<Mark, Share>();
  /** The latest stage's share, and the share that is growing. They differ in a turn that no mark has claimed yet. */
  let [latest, growing]: (Share | undefined)[] = [];
  let [isResting, turnBegan] = [true, 0];
  let previous: Mark | Activity | undefined;

  for (const moment of [...lastVersions(activities), ...marksOf(session, marks)].sort((a, b) => a.at - b.at)) {
    if (growing && previous && isWork(previous, moment)) growing.ms += moment.at - previous.at;
    previous = moment;
    if ("kind" in moment) {
      if (growing && moment.tokens) growing.tokens = plus(growing.tokens, moment.tokens);
      if (moment.kind === "prompt" && isResting) [growing, turnBegan] = [{ ms: 0, tokens: NO_TOKENS }, moment.at];
      continue;
    }
    const claimsTurn: boolean = growing !== latest && !moment.leaves && turnBegan > (moment.since ?? 0);
    const unclaimed: Share | undefined = claimsTurn ? growing : undefined;
    if (moment.stage) {
      latest = unclaimed ?? { ms: 0, tokens: NO_TOKENS };
      shares.set(moment, latest);
    } else if (latest && unclaimed) {
      latest.ms += unclaimed.ms;
      latest.tokens = plus(latest.tokens, unclaimed.tokens);
    }
    [growing, isResting] = [moment.leaves ? undefined : latest, !moment.stage];
  }

  const isRecorded = activities.some(({ tokens }) => tokens);
  return [...shares].map(([mark, { ms, tokens }]) => ({
    id: idOfMark(mark),
    stage: mark.stage ?? "",
    host: mark.host,
    ...(isRecorded && { seconds: Math.round(ms / 100) / 10, tokens }),
  }));
}

function lastVersions(activities: readonly Activity[]): Activity[] {
  const last = new Map(activities.map((activity) => [activity.id, activity]));
  return activities.map((each) => (each.id && last.get(each.id) !== each ? { ...each, tokens: undefined } : each));
}

/** A session that never comes back leaves its stage when another one ends that stage. */
function marksOf(session: string, marks: readonly Mark[]): Mark[] {
  const own = marks.filter((mark) => mark.session === session);
  const last = own.at(-1);
  const end = last?.stage && marks.find(({ at, stage }) => at > last.at && stage !== last.stage);
  return end ? [...own, { ...last, at: end.at, stage: undefined, leaves: true }] : own;
}

/** Whether the agent or its tools were busy from one moment to the next, as opposed to waiting for a person. */
function isWork(from: Mark | Activity, to: Mark | Activity): boolean {
  // An MCP form keeps the call that reached the gate open until the person has answered.
  if (to.at - from.at > LONGEST_SILENCE_MS || !("kind" in from || from.stage)) return false;
  if (!("kind" in to)) return !to.leaves;
  if (to.kind === "answer") return !("kind" in from) || from.kind === "start";
  return to.kind === "reply" || to.kind === "result";
}

/** Of two readings of the same work, the one that saw more. A transcript may have been deleted in between. */
export const fuller = (known: Spent | undefined, read: Spent): Spent =>
  known && allTokens(known.tokens) >= allTokens(read.tokens) ? known : read;

/** `seconds` and `tokens` are null where no host recorded anything. */
export interface Figures {
  seconds: number | null;
  tokens: Tokens | null;
  /** False if some of the work has no figures, so that the true cost is higher. */
  complete: boolean;
}

export interface Cost extends Figures {
  stages: (Figures & { stage: string })[];
  /** The hosts in which work was done and whose records were not found, or are not read. */
  unrecorded_hosts: string[];
}

function sumOf(parts: readonly Figures[]): Figures {
  const tokens = parts.reduce((sum, part) => plus(sum, part.tokens ?? undefined), NO_TOKENS);
  if (allTokens(tokens) === 0) return { seconds: null, tokens: null, complete: false };
  const seconds = Math.round(parts.reduce((sum, part) => sum + (part.seconds ?? 0), 0) * 10) / 10;
  return { seconds, tokens, complete: parts.every(({ complete }) => complete) };
}

/** The cost of the `stages` that were begun. One that nothing was spent on has an unknown cost, and not none. */
export function costOfStages(stages: readonly string[], spent: readonly Spent[]): Cost {
  const byStage = groupBy(spent, ({ stage }) => stage);
  const figuresOf = ({ seconds, tokens }: Spent) => ({
    seconds: seconds ?? null,
    tokens: tokens ?? null,
    complete: tokens !== undefined,
  });
  const rows = stages.map((stage) => ({ stage, ...sumOf((byStage.get(stage) ?? []).map(figuresOf)) }));
  const unrecorded = spent.flatMap(({ stage, host, tokens }) => (tokens || !stages.includes(stage) ? [] : host));
  return { ...sumOf(rows), stages: rows, unrecorded_hosts: [...new Set(unrecorded)] };
}

/** The cost of several intents together, stage by stage. */
export function costOfAll(costs: readonly Cost[]): Cost {
  const byStage = groupBy(
    costs.flatMap(({ stages }) => stages),
    ({ stage }) => stage,
  );
  const stages = [...byStage].map(([stage, parts]) => ({ stage, ...sumOf(parts) }));
  return { ...sumOf(stages), stages, unrecorded_hosts: [...new Set(costs.flatMap((cost) => cost.unrecorded_hosts))] };
}
