// Asking the person at the terminal.
import { createInterface } from "node:readline";
import { isatty } from "node:tty";
import { assentIn } from "../../core/workflow/reply.ts";
import { isAgentShell } from "../../protocols/hosts/index.ts";

export const isPersonTyping = (): boolean => isatty(0) && !isAgentShell();

/** Input and output must both be a terminal, since what is printed into a pipe is not shown to a person. */
export const isPersonWatching = (): boolean => isPersonTyping() && isatty(1);

/** A line from the person. Nothing once they have ended the input. */
export async function readAnswer(prompt: string): Promise<string | undefined> {
  if (process.stdin.readableEnded) return undefined;
  // The terminal itself edits the line, so it keeps what is typed ahead for the next question, and Ctrl-C ends the command.
  const lines = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  return new Promise((resolve) => {
    lines.once("close", () => resolve(undefined));
    lines.question(prompt, (answer) => {
      resolve(answer);
      lines.close();
    });
  });
}

/** Any reply that would approve at a gate counts as yes. Anything else is no. */
export const confirm = async (question: string): Promise<boolean> =>
  assentIn((await readAnswer(`${question} [y/N] `)) ?? "") !== "none";
