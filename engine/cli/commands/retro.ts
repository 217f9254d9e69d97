import { requireRoot } from "../../../core/files/root.ts";
import { listSome, oneLine, paragraphs, plural } from "../../../core/text/phrases.ts";
import { minuteOf } from "../../../core/text/time.ts";
import type { Axes } from "../../../memory/lessons/axes.ts";
import type { Period } from "../../../memory/lessons/effect.ts";
import { percent } from "../../../memory/lessons/figures.ts";
import { INCLUDE_FROM, type Pattern } from "../../../memory/lessons/patterns.ts";
import type { Proposal } from "../../lessons/draft.ts";
import { finishRetrospective, type RetroReport, reportOn } from "../../lessons/report.ts";
import type { Learned } from "../../lessons/retrospective.ts";
import { skippedText } from "../../terminal/skipped.ts";
import { table } from "../../terminal/table.ts";
import type { Handlers, Invocation, Report } from "../command.ts";
import { sinceFlag } from "../flag-values.ts";

export const RETRO: Handlers<"retro"> = {
  retro,
  "retro propose": async (invocation) => (await import("./retro-propose.ts")).propose(invocation),
  "retro reject": async (invocation) => (await import("./retro-propose.ts")).reject(invocation),
  "retro finish": finish,
};

async function retro(invocation: Invocation) {
  const since = sinceFlag(invocation);
  const json = await reportOn(requireRoot(invocation.cwd), since);
  return { json, text: renderRetro(json) };
}

function finish({ cwd }: Invocation): Report {
  const { entries, failures, unsettled } = finishRetrospective(requireRoot(cwd));
  return {
    json: { finished: true, entries, failures, unsettled },
    text: paragraphs(
      `The retrospective is finished, with ${plural(failures, "failure")} reviewed. \`aidlc retro --since 7d\` still looks back.`,
      unsettled.length > 0 &&
        `No person has decided on ${listSome(unsettled, 10)}. \`aidlc retro propose <id>\` still asks them.`,
    ),
  };
}

const MOST_PATTERNS = 12;
const MOST_NAMED = 5;

function renderRetro(report: RetroReport): string {
  const { since, entries, runs, failures, patterns, axes, proposals, more_proposals, learned, damaged } = report;
  const period = since ? `since ${minuteOf(since)} UTC` : "in the journal";
  return paragraphs(
    entries > 0
      ? `${plural(runs, "run")} and ${plural(failures, "failure")} ${period}.`
      : `There is nothing ${period}.`,
    patternsText(patterns),
    entries > 0 && axesText(axes, patterns),
    learned.length > 0 && ["Learned rules", ...learned.map(learnedText)].join("\n"),
    ...proposals.map(proposalText),
    more_proposals > 0 && `${more_proposals} more will be proposed once these are settled.`,
    proposals.length > 0 && HOW_TO_PROPOSE,
    entries > 0 &&
      "Once the person has seen all this, `aidlc retro finish` makes the next retrospective start from here.",
    skippedText(damaged),
  );
}

const HOW_TO_PROPOSE = `Nothing has been changed. For one proposal at a time, find the cause, word a rule that prevents it in one sentence, and run
  aidlc retro propose <id> --rule '<the rule>'
which cites the evidence and asks the person. --to project|team|<stage or skill> chooses another file; --run <command>, or --forbid or --require <regex> with --in <glob>, sets the check, and --no-check drops it. Only the person approves or rejects; for their edit, propose it again.`;

const shownOf = (patterns: readonly Pattern[]) =>
  patterns.slice(0, MOST_PATTERNS).filter(({ action }) => action !== "leave");

function patternsText(patterns: readonly Pattern[]): string {
  const shown = shownOf(patterns);
  const rows = shown.map(({ id, score, frequency, impact, preventability, category, message }) => [
    id,
    `${score} = ${frequency} × ${impact} × ${preventability}`,
    category,
    oneLine(message) || "(no message)",
  ]);
  const left = patterns.length - shown.length;
  const why = shown.length < MOST_PATTERNS ? `scoring under ${INCLUDE_FROM}` : "with lower scores";
  return [
    ...(rows.length > 0 ? ["Patterns (score = frequency × impact × preventability)", table(rows, "  ")] : []),
    ...(left > 0 ? [`Left out: ${plural(left, "pattern")} ${why}, listed with --json.`] : []),
  ].join("\n");
}

function axesText(axes: Axes, patterns: readonly Pattern[]): string {
  // The id of a pattern that the table leaves out tells the reader nothing, so its message is shown instead.
  const unlisted = new Map(patterns.slice(shownOf(patterns).length).map(({ id, message }) => [id, message]));
  const nameOf = (id: string) => (unlisted.get(id) ? JSON.stringify(oneLine(unlisted.get(id) ?? "", 50)) : id);
  const names = (ids: string[]) => ids.map((id, index) => (index < MOST_NAMED ? nameOf(id) : id));
  const revised = axes.instruction_gaps.revised.map(
    ({ skill, count, notes }) =>
      `${skill} revised ${count} times (${JSON.stringify(oneLine(notes.at(-1) ?? "", 100))})`,
  );
  const slow = axes.slow_recovery.map(
    ({ pattern, turns, severe }) => `${nameOf(pattern)} ${turns} turns${severe ? " (severe)" : ""}`,
  );
  const clusters = axes.env_clusters.map(({ count, from }) => `${count} from ${minuteOf(from)}`);
  const stages = axes.slow_stages.map(
    ({ skill, runs, turns, median }) => `${skill} ${turns} turns in ${plural(runs, "run")} (median ${median})`,
  );
  const trend = axes.trend
    .filter(({ skill, flagged }) => flagged || skill === null)
    .map(({ skill, last_week, this_week, change, flagged }) => {
      return `${skill ?? "all runs"} ${last_week} → ${this_week}${flagged ? ` (up ${percent(change)})` : ""}`;
    });
  const lines: [string, string[]][] = [
    ["Recurring failures", names(axes.recurring)],
    ["Instruction gaps", [...revised, ...names(axes.instruction_gaps.patterns)]],
    ["Missing guards", names(axes.missing_guards)],
    ["Slow recovery", slow],
    ["Env error clusters", clusters],
    ["Over twice the median", stages],
    ["Turns, week on week", trend],
    ["No records", axes.no_records],
  ];
  return table(lines.map(([axis, items]) => [axis, listSome(items, MOST_NAMED) || "-"]));
}

const periodText = ({ failures, runs, rate, days }: Period) =>
  `${plural(failures, "failure")} in ${rate === null ? plural(days, "day") : `${percent(rate)} of ${plural(runs, "run")}`}`;

const learnedText = ({ pattern, rule, file, before, after, effect }: Learned) =>
  `  ${pattern} ${effect}: ${oneLine(rule, 100)} (${file})\n    before: ${periodText(before)}; after: ${periodText(after)}`;

function proposalText({ id, kind, check, diff }: Proposal): string {
  const lacks = check ? "" : ", and needs one: give --run, --forbid or --require";
  const why = kind === "check" ? `: its rule keeps failing, so it is proposed as a check${lacks}` : "";
  return `Proposal ${id}${why}\n${diff.trimEnd()}`;
}
