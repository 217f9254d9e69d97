// Plays Claude Code's part: a tool call goes through the real hook first, and happens only if the hook lets it.
import { join } from "node:path";
import * as z from "zod/mini";
import { writeFile } from "../../core/files/write.ts";
import { type Ask, Directive } from "../../core/model/directives.ts";
import { shellWord } from "../../core/text/phrases.ts";
import { claudeCode } from "../../protocols/hosts/claude-code/host.ts";
import type { Outcome, Sandbox } from "./sandbox.ts";
import type { Story } from "./story.ts";

const SESSION = "demo";

const HookOutput = z.object({
  hookSpecificOutput: z.optional(
    z.object({
      permissionDecisionReason: z.optional(z.string()),
      updatedInput: z.optional(z.object({ prompt: z.string() })),
    }),
  ),
});

export class StandInHost {
  constructor(
    private readonly sandbox: Sandbox,
    private readonly story: Story,
  ) {}

  start(): void {
    this.#fire("SessionStart", { source: "startup" });
  }

  type(prompt: string): void {
    this.#fire("UserPromptSubmit", { prompt });
  }

  /** The person is shown the engine's question in the picker, and takes its first option. */
  accept({ question, options }: Ask): void {
    const questions = [{ question, options: options.map((label) => ({ label })) }];
    const call = { tool_name: "AskUserQuestion", tool_input: { questions } };
    this.#fire("PostToolUse", { ...call, tool_response: { questions, answers: { [question]: options[0] } } });
  }

  /** Why the hook would keep the agent from running `aidlc` with these words, if it would. */
  refusalToRun(...args: string[]): string | undefined {
    return this.#before("Bash", { command: ["aidlc", ...args].map(shellWord).join(" ") }).permissionDecisionReason;
  }

  refusalToWrite(path: string, content: string): string | undefined {
    return this.#before("Write", { file_path: join(this.sandbox.root, path), content }).permissionDecisionReason;
  }

  conduct(...args: string[]): Directive {
    const refusal = this.refusalToRun(...args);
    if (refusal) throw this.story.failure(`a hook refused \`aidlc ${args[0]}\``, refusal);
    return this.#read(Directive, this.sandbox.aidlc(args, { env: { [claudeCode.sessionVariable]: SESSION } }));
  }

  /** What one of the people's commands prints with `--json`. */
  inspect<T>(command: string, schema: z.ZodMiniType<T>): T {
    return this.#read(schema, this.sandbox.aidlc([command, "--json"]));
  }

  write(path: string, content: string): void {
    const refusal = this.refusalToWrite(path, content);
    if (refusal) throw this.story.failure(`a hook refused an edit of ${path}`, refusal);
    writeFile(this.sandbox.root, path, content);
  }

  /** The brief as a sub-agent would receive it. */
  dispatch(prompt: string): string {
    return this.#before("Agent", { subagent_type: "general-purpose", prompt }).updatedInput?.prompt ?? prompt;
  }

  #before(tool_name: string, tool_input: object) {
    return this.#fire("PreToolUse", { tool_name, tool_input });
  }

  #fire(hook_event_name: string, fields: object) {
    const { root } = this.sandbox;
    const input = JSON.stringify({ hook_event_name, session_id: SESSION, cwd: root, ...fields });
    const outcome = this.sandbox.aidlc(["hook", claudeCode.name], { input });
    if (!outcome.ok) throw this.story.failure(`the ${hook_event_name} hook failed`, outcome.stderr);
    return this.#read(HookOutput, { ...outcome, stdout: outcome.stdout || "{}" }).hookSpecificOutput ?? {};
  }

  #read<T>(schema: z.ZodMiniType<T>, { stdout, stderr }: Outcome): T {
    try {
      return schema.parse(JSON.parse(stdout));
    } catch {
      throw this.story.failure("aidlc gave an answer that the script does not expect", stdout + stderr);
    }
  }
}
