// Tokens and times in Claude Code's transcripts.
import type { Activity } from "../../../core/cost.ts";
import { type Fields, fieldsOf, jsonIn } from "../../../core/text/json.ts";
import { activityAt, countOf, transcriptsBelow, type UsageReader } from "../usage.ts";

export const usage: UsageReader = {
  subagentsOf: (transcript) => transcriptsBelow(`${transcript.replace(/\.jsonl$/, "")}/subagents`),
  needles: ['"assistant"', '"user"', '"call-started"'],

  activitiesIn(line) {
    const record = fieldsOf(jsonIn(line));
    const activity = activityOf(record);
    return activity ? activityAt(record.timestamp, activity) : [];
  },
};

function activityOf(record: Fields): Omit<Activity, "at"> | undefined {
  const { id, model, content, usage: used } = fieldsOf(record.message);
  // The host writes this once any dialog has been answered.
  if (record.type === "call-started") return { kind: "start" };
  // The host files its own error messages as the assistant's, from the model "<synthetic>".
  if (record.type === "assistant" && model !== "<synthetic>") {
    const { input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens } = fieldsOf(used);
    const tokens = {
      input: countOf(input_tokens),
      output: countOf(output_tokens),
      cache_read: countOf(cache_read_input_tokens),
      cache_write: countOf(cache_creation_input_tokens),
    };
    return { kind: "reply", id: typeof id === "string" ? id : undefined, tokens: used ? tokens : undefined };
  }
  if (record.type !== "user") return undefined;
  if (record.isCompactSummary) return { kind: "result" };
  // Text that the host put in begins no turn, though the session may have been idle before it.
  if (record.isMeta) return { kind: "start" };
  if (!Array.isArray(content) || fieldsOf(content[0]).type !== "tool_result") return { kind: "prompt" };
  const { source, reasonType } = fieldsOf(record.permissionDecision);
  const hadDialog = String(source).startsWith("user_") && reasonType !== "rule";
  return { kind: hadDialog || fieldsOf(record.toolUseResult).answers ? "answer" : "result" };
}
