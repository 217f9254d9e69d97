// Journal entries, and the tool events that make them.
import { JournalEntry } from "../../memory/lessons/schema.ts";

let count = 0;

export const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();

export const run = (fields = {}) =>
  JournalEntry.parse({
    kind: "skill",
    id: `e${++count}`,
    timestamp: daysAgo(1),
    skill: "ship",
    outcome: "success",
    ...fields,
  });

export const failure = (category, message, fields = {}) =>
  run({ outcome: "failure", error: { category, message }, ...fields });

export const times = (length, make) => Array.from({ length }, (_, index) => make(index));

export const commandFails = (session, command, error, fields = {}) =>
  session.hook("PostToolUseFailure", { tool_name: "Bash", tool_input: { command }, error, ...fields });

export const commandPasses = (session, command, stdout = "", fields = {}) =>
  session.hook("PostToolUse", { tool_name: "Bash", tool_input: { command }, tool_response: { stdout }, ...fields });

export const edited = (session, path) =>
  session.hook("PostToolUse", {
    tool_name: "Write",
    tool_input: { file_path: session.project.path(path), content: "x" },
  });

export const missingPackage = (file = "src/app.js") =>
  `Exit code 1\nError [ERR_MODULE_NOT_FOUND]: Cannot find package 'left-pad' imported from /home/dev/shop/${file}`;
