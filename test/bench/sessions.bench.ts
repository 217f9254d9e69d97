// How well purposes are told apart, and what the comparison costs a hook.
import { readFileSync } from "node:fs";
import { formatBytes } from "../../core/limits.ts";
import { SessionsConfig } from "../../core/model/config.ts";
import { enrol } from "../../memory/sessions/peers/roster.ts";
import { likeness, noiseFloorOf, pairsOf, tokensOf } from "../../memory/sessions/purpose/similarity.ts";
import { Session } from "../support/session.ts";
import { Transcript } from "../support/transcripts.ts";
import { hookCall, peakMemory, time, timeRow } from "./measure.ts";
import type { Row } from "./rows.ts";
import { scratchFolder, scratchProject } from "./scratch.ts";

const { threshold } = SessionsConfig.parse({});

const purposes = readFileSync(new URL("purposes.txt", import.meta.url), "utf8")
  .split("\n")
  .filter((line) => line && !line.startsWith("#"))
  .flatMap((line, job) =>
    line.split(" | ").map((text) => ({ purpose: text, job, isJapanese: /[ぁ-ん]/.test(line), tokens: tokensOf(text) })),
  );

/** Pairs across the two languages are left out: they score nothing, which would flatter the false alarms. */
function scoresOf(some) {
  const pairs = pairsOf<(typeof purposes)[number]>(some).filter(([a, b]) => a.isJapanese === b.isJapanese);
  const scores = (isOneJob) => pairs.filter(([a, b]) => (a.job === b.job) === isOneJob).map(([a, b]) => likeness(a, b));
  return { same: scores(true), unrelated: scores(false) };
}

function warned(scores: number[], from = threshold) {
  const count = scores.filter((score) => score >= from).length;
  return {
    share: count / scores.length,
    text: `${((100 * count) / scores.length).toFixed(1)}% (${count} of ${scores.length})`,
  };
}

function* accuracy(): Generator<Row> {
  const { same, unrelated } = scoresOf(purposes);
  const [caught, alarms, floor] = [warned(same), warned(unrelated), noiseFloorOf(unrelated)];
  yield {
    what: `Noise floor of ${purposes.length} purposes`,
    measured: floor.toFixed(2),
    budget: `< ${threshold}`,
    holds: floor < threshold,
  };
  yield { what: "False alarms", measured: alarms.text, budget: "< 1%", holds: alarms.share < 0.01 };
  yield { what: "Catches", measured: caught.text, budget: "> 90%", holds: caught.share > 0.9 };

  const both = ({ same, unrelated }, from?) => `${warned(same, from).text}; ${warned(unrelated, from).text}`;
  const parts = {
    English: ({ isJapanese }) => !isJapanese,
    Japanese: ({ isJapanese }) => isJapanese,
    "held-out half": ({ job }) => job % 2 === 1,
  };
  for (const [name, holds] of Object.entries(parts)) {
    yield { what: `Catches; false alarms: ${name}`, measured: both(scoresOf(purposes.filter(holds))) };
  }
  for (const from of [0.1, 0.125, 0.15, 0.25]) {
    yield { what: `Catches; false alarms: threshold ${from}`, measured: both({ same, unrelated }, from) };
  }
}

/** Holds each ticket of a table against the five after it in its project, as if those were worked on at the same time. */
function* distinctTickets(table): Generator<Row> {
  const [, ...rows] = readFileSync(table, "utf8").trim().split(/\r?\n/);
  const tickets = rows.map((row) => row.split("\t"));
  const pairs = tickets.flatMap((a, at) =>
    tickets.slice(at + 1, at + 6).flatMap((b) => (b[0] === a[0] && b[2] !== a[2] ? [[a, b]] : [])),
  );
  const forms = {
    "by title alone": ([, , title]) => title,
    "with their numbers": ([, number, title]) => `#${number} ${title}`,
  };
  for (const [name, purposeOf] of Object.entries<(ticket) => string>(forms)) {
    const scores = pairs.map((pair) => {
      const [a, b] = pair.map(purposeOf).map((purpose) => ({ purpose, tokens: tokensOf(purpose) }));
      return likeness(a, b);
    });
    yield { what: `Distinct tickets warned about, ${name}`, measured: warned(scores).text };
  }
}

/** 200 transcripts, all active just now, of which the session's own has 100 MB and grows before every sample. */
function* speed(): Generator<Row> {
  const [project, home] = [scratchProject(), scratchFolder()];
  const own = new Transcript(home, project.root)
    .user("Hello")
    .assistant("**[Session purpose]** Rotate the signing keys");
  const filling = own.line({ type: "user", message: { content: "Some purpose is served here. ".repeat(150) } });
  own.raw(filling.repeat(Math.ceil(100e6 / filling.length)));
  for (const { purpose: text } of purposes.slice(0, 199)) {
    const other = new Transcript(home, project.root).user("Hello").assistant(`**[Session purpose]** ${text}`);
    enrol(project.root, other.id, { transcript: other.raw(filling.repeat(20)).path });
  }
  const session = new Session(project, own.id);
  const call = (event, fields, prints = /^$/) => {
    own.assistant("Still at it.");
    return hookCall(session, event, { transcript_path: own.path, ...fields }, prints);
  };
  const prompt = (prints?) => call("UserPromptSubmit", { prompt: "Go on" }, prints);
  const uncached = () => {
    if (project.has("aidlc/.local/cache/purposes")) project.remove("aidlc/.local/cache/purposes");
    return prompt();
  };
  yield timeRow("Prompt hook, 200 transcripts, none cached", time(uncached, 3));
  yield { what: "Its peak memory", measured: formatBytes(peakMemory(uncached())) };
  yield timeRow(
    "Prompt hook, 200 transcripts, cached",
    time(() => prompt()),
    2.5,
  );
  const listing = { tool_name: "Bash", tool_input: { command: "ls" } };
  yield timeRow(
    "Hook before a command, same transcripts",
    time(() => call("PreToolUse", listing)),
    1.5,
  );

  // Silence above must have come from a comparison, not from the lack of one.
  own.assistant(`**[Session purpose]** ${purposes[0].purpose}`);
  peakMemory(prompt(/similarity 1\.00/));
}

export default function* sessions([table]) {
  yield* accuracy();
  if (table) yield* distinctTickets(table);
  yield* speed();
}
