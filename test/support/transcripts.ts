// Writes transcripts as Claude Code does, under a home of the test's own.
import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";

export class Transcript {
  readonly path;
  /** The time of the records to come. Unset, it is the present. */
  at?: Date;
  branch = "main";

  constructor(
    home,
    readonly cwd,
    readonly id: string = randomUUID(),
  ) {
    this.path = join(home, ".claude/projects", cwd.replace(/[^A-Za-z0-9]/g, "-"), `${id}.jsonl`);
  }

  raw(text) {
    mkdirSync(dirname(this.path), { recursive: true });
    appendFileSync(this.path, text);
    if (this.at) utimesSync(this.path, this.at, this.at);
    return this;
  }

  line(fields) {
    const timestamp = (this.at ?? new Date()).toISOString();
    const place = { uuid: randomUUID(), timestamp, cwd: this.cwd, sessionId: this.id, gitBranch: this.branch };
    return `${JSON.stringify({ isSidechain: false, ...place, ...fields })}\n`;
  }

  record(fields) {
    return this.raw(this.line(fields));
  }

  user(content) {
    return this.record({ type: "user", message: { role: "user", content } });
  }

  /** `said` is a text, or one content block. */
  assistant(said, { id = `msg_${randomUUID()}`, ...fields }: Record<string, unknown> = {}) {
    const content = [typeof said === "string" ? { type: "text", text: said } : said];
    return this.record({ type: "assistant", message: { id, role: "assistant", content }, ...fields });
  }

  /** A reply that cost `output` tokens, and ten times as many of each kind of input. */
  reply(output, id = `msg_${randomUUID()}`) {
    const input = output * 10;
    const usage = {
      input_tokens: input,
      cache_read_input_tokens: input,
      cache_creation_input_tokens: input,
      output_tokens: output,
    };
    return this.record({ type: "assistant", message: { id, role: "assistant", content: [], usage } });
  }

  hookContext(text) {
    return this.record({ type: "attachment", attachment: { type: "hook_additional_context", content: [text] } });
  }
}
