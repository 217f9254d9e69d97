// Tokens and times in <user folder>/sessions/<year>/<month>/<day>/rollout-<time>-<thread>.jsonl.
import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { orNothing } from "../../../core/errors.ts";
import { nearestLine } from "../../../core/files/lines.ts";
import { fieldsOf, jsonIn } from "../../../core/text/json.ts";
import { activityAt, countOf, type UsageReader } from "../usage.ts";

const namesFrom = (folder: string, first: string) =>
  (orNothing(() => readdirSync(folder)) ?? []).filter((name) => name >= first);

/** The files that were begun on the same day as this one, or later. */
function rolloutsFrom(transcript: string): string[] {
  const store = join(transcript, "../../../..");
  const [year = "", month = "", day = ""] = dirname(transcript).split(/[\\/]/).slice(-3);
  return namesFrom(store, year)
    .flatMap((y) => namesFrom(join(store, y), y === year ? month : "").map((m) => join(store, y, m)))
    .flatMap((folder) => namesFrom(folder, folder === join(store, year, month) ? day : "").map((d) => join(folder, d)))
    .flatMap((folder) => namesFrom(folder, "rollout-").map((name) => join(folder, name)));
}

/** The first line names the main thread's session near its start, and goes on with all of the model's instructions. */
const sessionOf = (path: string) =>
  nearestLine(path, "first", (line) => /"session_id":"([^"]*)"/.exec(line)?.[1] ?? "");

/** The output of a question to the person, or of a call that they declined. */
const FROM_A_PERSON = /^\{"answers":|^.{0,200}rejected by user/;

export const usage: UsageReader = {
  subagentsOf: (transcript, session, since) =>
    rolloutsFrom(transcript).filter(
      (path) =>
        path !== transcript && (orNothing(() => statSync(path).mtimeMs) ?? 0) >= since && sessionOf(path) === session,
    ),
  needles: ['"token_usage_record"', '"task_started"', '"CommandExecution"', '"FileChange"', '_call_output"'],

  activitiesIn(line, path) {
    const { type, timestamp, payload } = fieldsOf(jsonIn(line));
    const fields = fieldsOf(payload);
    if (fields.type === "task_started") return activityAt(timestamp, { kind: "prompt" });
    if (String(fields.type).endsWith("_call_output"))
      return activityAt(timestamp, { kind: FROM_A_PERSON.test(String(fields.output)) ? "answer" : "result" });
    // An item starts once any dialog has been answered.
    if (fields.type === "item_completed")
      return [...activityAt(fields.started_at_ms, { kind: "start" }), ...activityAt(timestamp, { kind: "result" })];
    // A sub-agent's file may start with a copy of its parent's.
    if (type !== "token_usage_record" || !basename(path).includes(String(fields.thread_id))) return [];
    const used = fieldsOf(fields.usage);
    const [cache_read, cache_write] = [countOf(used.cached_input_tokens), countOf(used.cache_write_input_tokens)];
    const input = countOf(countOf(used.input_tokens) - cache_read - cache_write);
    const tokens = { input, output: countOf(used.output_tokens), cache_read, cache_write };
    return activityAt(timestamp, { kind: "reply", tokens });
  },
};
