// Tokens and times in Gemini CLI's transcripts. Those of sub-agents lie in a folder that is named after the session.
import { dirname, join } from "node:path";
import { fieldsOf, jsonIn } from "../../../core/text/json.ts";
import { activityAt, countOf, transcriptsBelow, type UsageReader } from "../usage.ts";
import { TOOLS } from "./names.ts";

export const usage: UsageReader = {
  subagentsOf: (transcript, session) => transcriptsBelow(join(dirname(transcript), session)),
  needles: ['"type":"gemini"', '"type":"user"'],

  activitiesIn(line) {
    const { id, type, timestamp, content, tokens: used } = fieldsOf(jsonIn(line));
    if (type === "user") {
      const { name } = fieldsOf(fieldsOf([content].flat()[0]).functionResponse);
      // The host does not record its dialogs. Every other tool ends at once, unless it waits for the person.
      const takesTime = name === TOOLS.shell || name === TOOLS.dispatch;
      return activityAt(timestamp, { kind: name === undefined ? "prompt" : takesTime ? "result" : "answer" });
    }
    if (type !== "gemini") return [];
    const { input, output, cached, thoughts, tool } = fieldsOf(used);
    const tokens = {
      input: countOf(countOf(input) - countOf(cached)) + countOf(tool),
      output: countOf(output) + countOf(thoughts),
      cache_read: countOf(cached),
      cache_write: 0,
    };
    return activityAt(timestamp, { kind: "reply", id: String(id), tokens: used ? tokens : undefined });
  },
};
