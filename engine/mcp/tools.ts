// Makes an MCP tool of each command whose row has one.

import * as z from "zod/mini";
import { type Command, commandsFrom, type FlagKind, type McpTool } from "../../core/commands.ts";
import { DEPTHS } from "../../core/model/terms.ts";
import { CONDUCTOR_VERBS, isConductorVerb } from "../../core/model/verbs.ts";

/** `input` is the command's standard input, which has room for more text than an argument. */
export interface CommandLine {
  args: string[];
  input?: string;
}

interface Tool {
  description: string;
  readOnly: boolean;
  schema: z.ZodMiniObject;
  commandLine(given: unknown): CommandLine;
}

export const INSTRUCTIONS = `When the person asks for aidlc, conduct its workflow with these tools; where a text says \`aidlc <verb>\`, call the tool of that name. Start with next, then act on each directive's kind:
- load-steering: rules_content binds all that you do in this stage. Call continue.
- run-stage, review: read stage_file and inline_context_paths, do the work, write every file in outputs, then call report.
- ask: call answer, unless it is reserved. Then only the person can answer: show the question and follow context_warnings.
- wait: call next again. error: follow fix. done, parked, print: relay message and stop.`;

/** A flag of any other kind takes a string. */
const INPUTS: Partial<Record<FlagKind, z.ZodMiniType>> = {
  switch: z.boolean(),
  number: z.int(),
  depth: z.enum(DEPTHS),
  stages: z.array(z.string()),
};

/** Models fill optional inputs with "", false and [], which mean nothing. With `=`, a value is never read as a flag. */
const argumentOf = (flag: string, value: unknown) =>
  value === true ? `--${flag}` : value && String(value) ? `--${flag}=${value}` : [];

function toolOf(name: string, command: Command, { description, stdin, words = [], flags = [] }: McpTool): Tool {
  const shape: Record<string, z.ZodMiniType> = {};
  if (stdin) shape[stdin.input] = stdin.optional ? z.optional(z.string()) : z.string();
  for (const word of words) shape[word] = z.string();
  for (const flag of flags) shape[flag] = z.optional(INPUTS[command.flags?.[flag] ?? "text"] ?? z.string());
  const schema = z.strictObject(shape);
  const readOnly = !isConductorVerb(name);

  function commandLine(given: unknown): CommandLine {
    const values = schema.parse(given);
    const input = stdin && String(values[stdin.input] ?? "");
    const args = [
      ...name.split(" "),
      ...(readOnly ? ["--json"] : []),
      ...flags.flatMap((flag) => argumentOf(flag, values[flag])),
      ...(input ? [stdin.argument] : []),
      ...(words.length > 0 ? ["--", ...words.map((word) => String(values[word]))] : []),
    ];
    return { args, input };
  }
  return { description, readOnly, schema, commandLine };
}

/** By the tool's name. Clients show them in this order, so the workflow's come first. */
export const TOOLS: [string, Tool][] = commandsFrom(...CONDUCTOR_VERBS, "status", "adr find").flatMap(([name, row]) =>
  row.tool ? [[name.replace(" ", "_"), toolOf(name, row, row.tool)]] : [],
);
