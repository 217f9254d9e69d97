// The parts of hook input. Hosts change their fields between versions, so one of the wrong type counts as absent.
import * as z from "zod/mini";

export const maybe = <Schema extends z.ZodMiniType>(schema: Schema) => z.catch(z.optional(schema), undefined);
export const text = maybe(z.string());
export const fields = maybe(z.record(z.string(), z.unknown()));

/** The fields that Claude Code, Codex and Gemini CLI all send. */
export const COMMON_INPUT = {
  hook_event_name: z.string(),
  session_id: z.string(),
  cwd: text,
  source: text,
  prompt: text,
  tool_name: text,
  tool_input: fields,
  stop_hook_active: maybe(z.boolean()),
};
